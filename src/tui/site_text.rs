//! Where states are, in as many columns as there are.

use std::collections::BTreeSet;

use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::widgets::fit;
use super::widgets::theme::BOLD;
use crate::migration::{DeploymentId, Site};
use crate::plan::counted;
use crate::report::Cleaner;

/// More states are counted, and not named.
pub const MOST_SITES: usize = 3;
pub const SEPARATOR: &str = " · ";
/// More regions or accounts are counted, and not named.
const MOST_CLOUDS: usize = 2;

/// The sites of all that is open, in cleaned words.
pub struct SiteSummary {
    /// Each place, with its serial.
    places: Vec<(String, Option<u64>)>,
    /// The regions and the accounts.
    pub cloud: Vec<String>,
}

impl SiteSummary {
    pub fn of<'a>(sites: impl Iterator<Item = &'a Site> + Clone, cleaner: &Cleaner) -> Self {
        let regions: BTreeSet<_> = sites.clone().flat_map(|site| &site.regions).collect();
        let accounts: BTreeSet<_> = sites.clone().flat_map(|site| &site.accounts).collect();
        let mut cloud = Vec::new();
        for (names, noun, label) in [(regions, "region", ""), (accounts, "account", "account ")] {
            let names: Vec<String> = names.into_iter().map(|name| cleaner.name(name)).collect();
            match names.len() {
                0 => {}
                1..=MOST_CLOUDS => cloud.push(format!("{label}{}", names.join(", "))),
                count => cloud.push(counted(count, noun)),
            }
        }
        let places = sites.map(|site| (cleaner.name(&site.place), site.serial));
        Self {
            places: places.collect(),
            cloud,
        }
    }

    /// The places with their serials. Several that do not fit are counted, and one loses its middle.
    pub fn places(&self, room: usize) -> String {
        let serial = |serial: &Option<u64>| {
            serial.map_or_else(String::new, |serial| format!("{SEPARATOR}serial {serial}"))
        };
        if let [(place, own)] = &self.places[..] {
            let end = serial(own);
            return without_middle(place, room.saturating_sub(end.width())) + &end;
        }
        if self.places.len() <= MOST_SITES {
            let named = self.places.iter();
            let all = Vec::from_iter(named.map(|(place, own)| format!("{place}{}", serial(own))));
            if all.join(", ").width() <= room {
                return all.join(", ");
            }
        }
        let states = counted(self.places.len(), "state");
        match self.shared_folder() {
            Some(folder) => without_middle(&format!("{states} in {folder}"), room),
            None => states,
        }
    }

    /// What all places start with, up to a slash. A scheme alone is no folder.
    fn shared_folder(&self) -> Option<&str> {
        let (first, _) = self.places.first()?;
        let mut folders = first.rmatch_indices('/').map(|(at, _)| &first[..=at]);
        folders
            .find(|folder| {
                self.places
                    .iter()
                    .all(|(place, _)| place.starts_with(folder))
            })
            .filter(|folder| !folder.ends_with("//") && !folder.ends_with(":/"))
    }
}

/// Keeps the start, which has the bucket, and the end, which has the key.
fn without_middle(place: &str, width: usize) -> String {
    if place.width() <= width {
        return place.to_owned();
    }
    let start = fit::cut_end(place, width / 2);
    let end = fit::cut_start(place, width + 1 - start.width().min(width));
    start + end.trim_start_matches('…')
}

/// The serial, regions and accounts that are known.
pub fn facts(site: &Site, cleaner: &Cleaner) -> String {
    cleaner.name(&site.facts().join(SEPARATOR))
}

/// For a confirmation: each state's place in full, and its facts below.
pub fn lines(sites: &[(&DeploymentId, Site)], cleaner: &Cleaner) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for (id, site) in sites.iter().take(MOST_SITES) {
        let mut line = Line::from(Span::styled(cleaner.name(&site.place), BOLD));
        if sites.len() > 1 || id.is_listed() {
            line.spans
                .insert(0, cleaner.name(&format!("{id}: ")).into());
        }
        lines.push(line);
        if !site.facts().is_empty() {
            lines.push(format!("  {}", facts(site, cleaner)).into());
        }
    }
    if sites.len() > MOST_SITES {
        let rest = sites[MOST_SITES..].iter().map(|(_, site)| site);
        let mut words = vec![format!("and {} more", sites.len() - MOST_SITES)];
        words.extend(SiteSummary::of(rest, cleaner).cloud);
        lines.push(words.join(SEPARATOR).into());
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_keeps_its_serial_and_both_ends_in_any_room() {
        let site = |key: &str| Site {
            place: format!("s3://acme-state/clusters/eu/{key}.tfstate"),
            serial: Some(7),
            ..Site::default()
        };
        let sites = [site("prod"), site("dev")];
        let [one, both] = [1, 2].map(|n| SiteSummary::of(sites[..n].iter(), &Cleaner::default()));
        assert_eq!(
            one.places(43),
            "s3://acme-state…/eu/prod.tfstate · serial 7"
        );
        assert_eq!(both.places(70), "2 states in s3://acme-state/clusters/eu/");
        assert!(both.places(170).ends_with("dev.tfstate · serial 7"));
        for room in 30..120 {
            assert!(one.places(room).width() <= room && both.places(room).width() <= room);
        }
    }
}
