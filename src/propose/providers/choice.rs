//! The choice of one provider's versions.

use super::catalogue::{self, Known};
use super::{Availability, Course, Goal, Pick, ProviderChoice, ProviderOffer, Wanted, changes};
use crate::version::{Constraint, Version};

/// What a stack asks of a provider.
#[derive(Clone, Debug, Default)]
pub(super) struct Need {
    pub pins: Vec<Constraint>,
    pub source: Option<String>,
    /// Nothing speaks for a release that 0.11 can run too.
    pub is_past_0_11: bool,
}

pub(super) fn choose_one(
    name: &str,
    need: Need,
    offers: &[ProviderOffer],
    availability: Availability,
) -> ProviderChoice {
    let mut offers: Vec<_> = offers.iter().filter(|offer| offer.name == name).collect();
    offers.sort_by_key(|offer| (offer.in_use, &offer.version));
    let known = catalogue::known_as(name, need.source.as_deref());
    let floor = need
        .pins
        .iter()
        .filter_map(lowest)
        .max()
        .unwrap_or(Version::new(0, 0, 0));
    let pins = &need
        .pins
        .into_iter()
        .fold(Constraint::default(), Constraint::and);
    let chooser = Chooser {
        offers,
        known,
        pins,
        floor,
        availability,
        is_past_0_11: need.is_past_0_11,
    };
    ProviderChoice {
        today: chooser.today(),
        target: chooser.target(),
        declared_source: need.source,
        course: Course::Kept,
    }
}

/// The choice for a provider that the operator wants upgraded. A version is never lowered.
pub(super) fn choose_upgraded(
    name: &str,
    need: Need,
    goal: &Goal,
    offers: &[ProviderOffer],
    availability: Availability,
) -> ProviderChoice {
    let target = newest(name, goal, offers, availability);
    let kept = choose_one(name, need, offers, availability);
    let from = kept.target.clone();
    let is_lower = target
        .version()
        .zip(from.version())
        .is_some_and(|(to, from)| to < from);
    ProviderChoice {
        target: if is_lower && *goal == Goal::Latest {
            from.clone()
        } else {
            target
        },
        course: Course::Upgraded { from },
        ..kept
    }
}

/// The newest release that suits a goal.
pub(super) fn newest(
    name: &str,
    goal: &Goal,
    offers: &[ProviderOffer],
    availability: Availability,
) -> Pick {
    let range = goal.range();
    let is_exact = matches!(goal, Goal::Exactly(_));
    let own = offers
        .iter()
        .filter(|offer| offer.name == name)
        .map(|offer| &offer.version);
    let installed = own
        .filter(|version| range.allows(version) && (is_exact || version.pre.is_empty()))
        .max();
    let best = match goal {
        Goal::Exactly(version) => Some(version.clone()),
        // A scan asks no registry, so it goes by the newest release that the catalogue knows.
        _ if availability == Availability::Unknown => changes::releases(name)
            .filter(|release| range.allows(release))
            .max()
            .cloned(),
        _ => None,
    };
    match installed {
        Some(version) if best.as_ref().is_none_or(|best| best <= version) => {
            Pick::Installed(version.clone())
        }
        _ => Pick::Wanted(Wanted { range, best }),
    }
}

struct Chooser<'a> {
    /// The preferred offer is last: those in use, then the newest.
    offers: Vec<&'a ProviderOffer>,
    known: Option<&'static Known>,
    pins: &'a Constraint,
    /// No choice goes below what any pin asks for.
    floor: Version,
    availability: Availability,
    is_past_0_11: bool,
}

impl Chooser<'_> {
    fn today(&self) -> Pick {
        let range = self.pins.clone().and(self.runs_on_0_11());
        self.preferred(&range).unwrap_or_else(|| {
            Pick::Wanted(Wanted {
                best: self.newest_named(&range),
                range,
            })
        })
    }

    fn target(&self) -> Pick {
        let pinned = self.pins.clone().and(self.runs_on_0_12());
        let in_use = self
            .offers
            .iter()
            .rfind(|offer| offer.in_use && self.pins.allows(&offer.version));
        match in_use.map(|offer| &offer.version) {
            Some(version) if pinned.allows(version) => return Pick::Installed(version.clone()),
            Some(too_old) => return self.nearest_above(too_old),
            None => {}
        }
        let both = pinned.clone().and(self.runs_on_0_11());
        if let Some(pick) = self.preferred(&both).or_else(|| self.preferred(&pinned)) {
            return pick;
        }
        let nearest = self.nearest_above(&self.floor);
        let must_make_do =
            self.availability == Availability::OnlyThese && nearest.installed().is_some();
        match [both, pinned]
            .into_iter()
            .find(|range| lowest(range).is_some() && !must_make_do)
        {
            Some(range) => Pick::Wanted(Wanted {
                best: self.newest_named(&range),
                range,
            }),
            None => nearest,
        }
    }

    /// The oldest version from `floor` on that works with 0.12, and with 0.11 too if `floor` does.
    fn nearest_above(&self, floor: &Version) -> Pick {
        let floor = self.known.map_or(floor, |known| floor.max(&known.first));
        let ceiling =
            Some(self.runs_on_0_11()).filter(|ceiling| !self.is_past_0_11 && ceiling.allows(floor));
        let range = clause(">=", floor)
            .and(ceiling.unwrap_or_else(|| clause("<", &Version::new(floor.major + 1, 0, 0))));
        let usable = self
            .offers
            .iter()
            .map(|offer| &offer.version)
            .filter(|version| range.allows(version));
        match usable.min_by_key(|version| (!self.pins.allows(version), *version)) {
            Some(version) => Pick::Installed(version.clone()),
            None => Pick::Wanted(Wanted {
                range,
                best: Some(floor.clone()),
            }),
        }
    }

    fn preferred(&self, range: &Constraint) -> Option<Pick> {
        let offer = self
            .offers
            .iter()
            .rfind(|offer| range.allows(&offer.version))?;
        Some(Pick::Installed(offer.version.clone()))
    }

    /// The release that `init` would take from `range`, where that is known without asking a registry.
    fn newest_named(&self, range: &Constraint) -> Option<Version> {
        let last = self
            .known
            .and_then(|known| known.last.as_ref())
            .filter(|last| range.allows(last));
        let exact = || {
            range
                .bounds()
                .find(|bound| range.allows(bound) && !range.allows(&next_patch(bound)))
        };
        last.or_else(exact).cloned()
    }

    fn runs_on_0_11(&self) -> Constraint {
        self.known
            .filter(|_| !self.is_past_0_11)
            .and_then(|known| known.before.as_ref())
            .map(|before| clause("<", before))
            .unwrap_or_default()
    }

    fn runs_on_0_12(&self) -> Constraint {
        self.known
            .map(|known| clause(">=", &known.first))
            .unwrap_or_default()
    }
}

pub(super) fn clause(operator: &str, version: &Version) -> Constraint {
    format!("{operator} {version}").parse().unwrap_or_default()
}

/// The oldest version that `range` allows, if it allows any.
pub fn lowest(range: &Constraint) -> Option<Version> {
    let candidates = range
        .bounds()
        .flat_map(|bound| [bound.clone(), next_patch(bound)]);
    candidates
        .chain([Version::new(0, 0, 0)])
        .filter(|version| range.allows(version))
        .min()
}

fn next_patch(version: &Version) -> Version {
    Version::new(
        version.major,
        version.minor,
        version.patch.saturating_add(1),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Offers are written `1.0.0`, or `*1.0.0` when in use. A pick that is not installed starts with `get`.
    fn chosen(name: &str, pins: &str, offers: &str, availability: Availability) -> [String; 2] {
        let offer = |text: &str| ProviderOffer {
            name: name.to_owned(),
            version: text.trim_start_matches('*').parse().unwrap(),
            in_use: text.starts_with('*'),
        };
        let offers: Vec<_> = offers.split_whitespace().map(offer).collect();
        let pins = pins.split(';').map(|pin| pin.parse().unwrap()).collect();
        let choice = choose_one(
            name,
            Need {
                pins,
                ..Need::default()
            },
            &offers,
            availability,
        );
        [choice.today, choice.target].map(|pick| match pick {
            Pick::Installed(version) => version.to_string(),
            Pick::Wanted(Wanted {
                best: Some(best), ..
            }) => format!("get {best}"),
            Pick::Wanted(Wanted { best: None, .. }) => "get".to_owned(),
        })
    }

    #[test]
    fn the_version_in_use_stays_or_gives_way_to_the_nearest() {
        for (name, pins, offers, today, target) in [
            ("aws", "", "*2.20.0 2.70.0", "2.20.0", "2.20.0"),
            ("aws", "", "*1.60.0 2.20.0 2.70.0 3.1.0", "1.60.0", "2.20.0"),
            ("aws", "", "*1.60.0 3.1.0", "1.60.0", "get 2.7.0"),
            ("aws", "", "2.70.0 3.1.0", "2.70.0", "2.70.0"),
            ("aws", "", "*3.1.0 2.70.0", "2.70.0", "3.1.0"),
            ("aws", "", "", "get 2.70.0", "get 2.70.0"),
            ("aws", "2.46.0", "2.70.0", "get 2.46.0", "2.70.0"),
            ("aws", "2.46.0", "3.1.0", "get 2.46.0", "get 2.46.0"),
            ("aws", "~> 1.21", "", "get", "get 2.7.0"),
            ("aws", "~> 3.0", "2.70.0", "get", "get"),
            ("aws", ">= 1.13, < 3.0", "", "get 2.70.0", "get 2.70.0"),
            ("template", "~> 1.0", "1.0.0 2.2.0", "1.0.0", "2.2.0"),
            ("template", "", "1.0.0 2.2.0", "2.2.0", "2.2.0"),
            ("template", "", "*1.0.0 2.2.0", "1.0.0", "2.2.0"),
            ("acme", "~> 0.1", "*0.1.0 0.2.0", "0.1.0", "0.1.0"),
            ("aws", "< 3.0", "3.1.0", "get 2.70.0", "get 2.70.0"),
            ("aws", "2.20.0;2.46.0", "2.20.0", "get", "get 2.46.0"),
            ("acme", "", "", "get", "get"),
        ] {
            assert_eq!(
                chosen(name, pins, offers, Availability::OnlyThese),
                [today, target],
                "{name} {pins:?} with {offers:?}"
            );
        }
    }

    #[test]
    fn a_pin_that_works_gives_way_only_to_a_plugin_folder() {
        assert_eq!(
            chosen("aws", "2.46.0", "2.70.0", Availability::CanInstall),
            ["get 2.46.0", "get 2.46.0"]
        );
        assert_eq!(
            chosen("aws", "1.40.0", "2.70.0", Availability::CanInstall),
            ["get 1.40.0", "2.70.0"]
        );
    }
}
