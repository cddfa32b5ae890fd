//! What the Plan page lists for one plan: its changes, and then the data that it keeps.

use std::collections::BTreeSet;

use super::kept::{Kept, kept};
use super::row::PlanRow;
use crate::migration::{PlanKind, RehearsalReport};
use crate::plan::counted;
use crate::tui::widgets::rows::{ListEntry, Rows};

pub enum PlanItem {
    Change(PlanRow),
    Heading(&'static str),
    Kept(Kept),
}

#[derive(Default)]
pub struct Listing {
    pub rows: Rows<PlanItem>,
    pub change_count: usize,
    /// Such as "keeps 5 of 6 volumes". `None` if it keeps nothing that holds data.
    pub keeps: Option<String>,
}

impl Listing {
    /// Keeps the filter and the cursor's place.
    pub fn fill(&mut self, report: &RehearsalReport, kind: PlanKind) {
        let mut entries = Vec::new();
        for row in PlanRow::list(report, kind) {
            let PlanRow { deployment, change } = &row;
            let id = change.id.as_deref().unwrap_or_default();
            let text = format!("{} {} {id} {deployment}", change.action, change.subject);
            entries.push(ListEntry::new(PlanItem::Change(row), &text));
        }
        self.change_count = entries.len();

        let deployments = report.deployments.iter();
        let kept = Vec::from_iter(deployments.flat_map(|deployment| kept(deployment, kind)));
        let all = Vec::from_iter(report.deployments.iter().flat_map(|one| &one.data));
        let nouns = BTreeSet::from_iter(all.iter().map(|resource| &*resource.holds));
        let of_all = match Vec::from_iter(nouns)[..] {
            [noun] => counted(all.len(), noun),
            _ => format!("{} that hold data", all.len()),
        };
        self.keeps = match kept.len() {
            0 => None,
            count if count == all.len() => Some(format!("keeps {of_all}")),
            count => Some(format!("keeps {count} of {of_all}")),
        };
        if !kept.is_empty() {
            let heading = heading(&kept, all.len());
            entries.push(ListEntry::heading(PlanItem::Heading(heading)));
        }
        for one in kept {
            let id = one.resource.new_id.as_deref().unwrap_or_default();
            let text = format!("keep {} {id} {}", one.address, one.deployment);
            entries.push(ListEntry::new(PlanItem::Kept(one), &text));
        }
        self.rows.replace(entries);
    }

    pub fn selected_change(&self) -> Option<&PlanRow> {
        self.rows.selected()?.change()
    }
}

fn heading(kept: &[Kept], holding_data: usize) -> &'static str {
    let keeps_ids = kept
        .iter()
        .all(|one| one.resource.id == one.resource.new_id);
    match (kept.len() == holding_data, keeps_ids) {
        (true, true) => "Whatever holds data keeps its id:",
        (true, false) => "Whatever holds data is kept, though a new provider may use another id:",
        (false, true) => "Of what holds data, only these are kept, each with its id:",
        (false, false) => "Of what holds data, only these are kept:",
    }
}

impl PlanItem {
    pub fn change(&self) -> Option<&PlanRow> {
        match self {
            Self::Change(row) => Some(row),
            Self::Heading(_) | Self::Kept(_) => None,
        }
    }
}
