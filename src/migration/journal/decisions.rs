//! The decisions that survive quitting the UI. Variables and backend settings may be secret, and are not kept.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::migration::results::{Acceptance, AcceptedChange, ObstacleName, Particulars};
use crate::migration::store::Store;
use crate::migration::{DeploymentId, Error, Options, disk};
use crate::plan::{Action, AttributeChange, Verdict};
use crate::propose::providers::{FIRST_FOR_UPGRADES, Upgrades};
use crate::version::Release;

const FILE: &str = "decisions.json";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Saved {
    decisions: SavedDecisions,
    target: Option<Release>,
    terraform: Vec<PathBuf>,
    upgrades_all: bool,
    upgrades: BTreeMap<String, String>,
    accepted: Vec<SavedAcceptance>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedDecisions {
    renames: BTreeMap<String, String>,
    vendor: bool,
    tidy: bool,
    provider_sources: BTreeMap<String, String>,
    accepted_fixes: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum SavedAcceptance {
    Change {
        address: String,
        action: Action,
        risk: Verdict,
        #[serde(default)]
        particulars: Option<SavedParticulars>,
    },
    Obstacle(String),
}

#[derive(Serialize, Deserialize)]
struct SavedParticulars {
    /// Relative to the home folder.
    stack: PathBuf,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    entry: String,
    workspace: String,
    id: Option<String>,
    attributes: Vec<AttributeChange>,
}

/// Fills in what the command line leaves open, and returns what was accepted.
pub fn restore_decisions(options: &mut Options) -> Result<BTreeSet<Acceptance>, Error> {
    let Some(saved) = Store::of(options.home()).load::<Saved>(FILE)? else {
        return Ok(BTreeSet::new());
    };
    let decisions = &mut options.decisions;
    for (old, new) in &saved.decisions.renames {
        decisions
            .renames
            .entry(old.as_str().into())
            .or_insert_with(|| new.as_str().into());
    }
    for (name, source) in saved.decisions.provider_sources {
        decisions.provider_sources.entry(name).or_insert(source);
    }
    decisions
        .accepted_fixes
        .extend(saved.decisions.accepted_fixes);
    decisions.vendor |= saved.decisions.vendor;
    decisions.tidy |= saved.decisions.tidy;
    options.target = options.target.or(saved.target);
    if options.upgrades == Upgrades::default()
        && options
            .target
            .is_none_or(|target| target >= FIRST_FOR_UPGRADES)
    {
        let named = saved.upgrades.into_iter();
        options.upgrades = Upgrades {
            all: saved.upgrades_all,
            named: named
                .filter_map(|(name, upgrade)| Some((name, upgrade.parse().ok()?)))
                .collect(),
        };
    }
    if options.terraform.is_empty() {
        options.terraform = saved.terraform;
        options.terraform.retain(|path| path.is_file());
    }
    let home = fs_err::canonicalize(options.home())?;
    Ok(saved
        .accepted
        .into_iter()
        .map(|saved| saved.restored(&home))
        .collect())
}

pub fn save_decisions(options: &Options, accepted: &BTreeSet<Acceptance>) -> Result<(), Error> {
    let home = fs_err::canonicalize(options.home())?;
    let decisions = options.decisions.clone();
    let renames = decisions
        .renames
        .iter()
        .map(|(old, new)| (old.to_string(), new.to_string()));
    let saved = Saved {
        decisions: SavedDecisions {
            renames: renames.collect(),
            vendor: decisions.vendor,
            tidy: decisions.tidy,
            provider_sources: decisions.provider_sources,
            accepted_fixes: decisions.accepted_fixes,
        },
        target: options.target,
        upgrades_all: options.upgrades.all,
        upgrades: options
            .upgrades
            .named
            .iter()
            .map(|(name, upgrade)| (name.clone(), upgrade.to_string()))
            .collect(),
        terraform: options
            .terraform
            .iter()
            .filter_map(|path| std::path::absolute(path).ok())
            .collect(),
        accepted: accepted
            .iter()
            .filter_map(|item| SavedAcceptance::of(item, &home))
            .collect(),
    };
    Store::of(&home).save(FILE, &saved)
}

pub fn forget_decisions(options: &Options) -> Result<(), Error> {
    Store::of(options.home()).save(FILE, &Saved::default())
}

impl SavedAcceptance {
    /// `None` for what has to be accepted anew each time: a loss of data, and an obstacle that is about states or
    /// checkouts, which may be different by then.
    fn of(acceptance: &Acceptance, home: &Path) -> Option<Self> {
        match acceptance.clone() {
            Acceptance::Change(change) if change.risk != Verdict::DataAtRisk => {
                Some(Self::Change {
                    address: change.accept_as,
                    action: change.action,
                    risk: change.risk,
                    particulars: change.particulars.map(|particulars| SavedParticulars {
                        stack: disk::relative(home, &particulars.deployment.stack),
                        entry: particulars.deployment.entry,
                        workspace: particulars.deployment.workspace,
                        id: particulars.object_id,
                        attributes: particulars.attributes,
                    }),
                })
            }
            Acceptance::Obstacle(ObstacleName::Rule(name)) => Some(Self::Obstacle(name)),
            _ => None,
        }
    }

    fn restored(self, home: &Path) -> Acceptance {
        match self {
            Self::Change {
                address,
                action,
                risk,
                particulars,
            } => Acceptance::Change(AcceptedChange {
                accept_as: address,
                action,
                risk,
                particulars: particulars.map(|saved| Particulars {
                    deployment: DeploymentId::new(
                        &disk::resolve(home, &saved.stack),
                        &saved.entry,
                        &saved.workspace,
                    ),
                    object_id: saved.id,
                    attributes: saved.attributes,
                }),
            }),
            // The first release saved obstacles of every kind. As a rule's name, the others accept nothing.
            Self::Obstacle(name) => Acceptance::Obstacle(ObstacleName::Rule(name)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_decisions_of_format_1_open_whole_and_are_saved_again() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::of(folder.path());
        store.create().unwrap();
        let stored = r#"{"format": 1, "target": "0.13", "terraform": [],
            "decisions": {"renames": {"a_b.1c": "d", "var.1x": "x"}, "vendor": true,
                "provider_sources": {"x": "acme/x"}, "accepted_fixes": ["id"]},
            "accepted": [{"change": {"address": "a_b.e", "action": "update", "risk": "needs-review"}},
                {"obstacle": "unsupported"}]}"#;
        fs_err::write(store.path(FILE), stored).unwrap();
        let open = || {
            let mut options = Options {
                roots: vec![folder.path().to_owned()],
                ..Options::default()
            };
            let accepted = restore_decisions(&mut options).unwrap();
            (options, accepted)
        };

        let (mut options, accepted) = open();
        let decisions = &options.decisions;
        assert_eq!(
            (options.target, decisions.vendor, accepted.len()),
            (Some(Release::V0_13), true, 2)
        );
        assert_eq!(decisions.new_name("a_b.1c").as_deref(), Some("d"));
        assert_eq!(decisions.new_name("var.1x").as_deref(), Some("x"));
        assert_eq!(decisions.provider_sources["x"], "acme/x");
        assert!(decisions.accepted_fixes.contains("id"));
        assert!(!decisions.tidy);
        options.decisions.tidy = true;
        save_decisions(&options, &accepted).unwrap();
        assert!(open() == (options, accepted));
    }
}
