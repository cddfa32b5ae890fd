//! The rows of the Findings page. A worker lists them, since there may be thousands.

use std::sync::Arc;

use super::widgets::rows::ListEntry;
use crate::migration::{Analysis, RehearsalReport};
use crate::plan;
use crate::propose::moves::{Cause, Move};
use crate::propose::{Finding, Rename, RenameKind, Resolution};
use crate::report::{Cleaner, findings};

pub type FindingList = Arc<[ListEntry<FindingRow>]>;

#[derive(Clone)]
pub enum FindingRow {
    Heading(String),
    Rename(Rename),
    Move(Move),
    Finding(Finding),
}

/// What a renamed resource holds, such as "volume".
pub fn holds(analysis: &Analysis, rename: &Rename) -> Option<&'static str> {
    let RenameKind::Resource { type_name } = &rename.kind else {
        return None;
    };
    plan::holds(type_name, &analysis.options.protected)
}

/// Offending names first, those that hold data before the rest; then the other findings by kind.
pub fn list(analysis: &Analysis, cleaner: &Cleaner) -> FindingList {
    let mut entries = Vec::new();
    let mut section = |title: &str, rows: Vec<ListEntry<FindingRow>>| {
        if !rows.is_empty() {
            let heading = format!("{title} ({})", rows.len());
            entries.push(ListEntry::heading(FindingRow::Heading(heading)));
            entries.extend(rows);
        }
    };
    let renames = analysis.proposal.renames.iter();
    let (with_data, without_data): (Vec<_>, Vec<_>) =
        renames.partition(|rename| holds(analysis, rename).is_some());
    section(
        "Names to change, on resources that hold data",
        with_data.into_iter().map(rename_entry).collect(),
    );
    section(
        "Names to change",
        without_data.into_iter().map(rename_entry).collect(),
    );
    let moves = findings::state_only_moves(analysis);
    section(
        "Entries of the state to move",
        moves.into_iter().map(move_entry).collect(),
    );
    for group in findings::others(analysis).chunk_by(|a, b| a.fix == b.fix) {
        let title = match group[0].fix {
            Resolution::Manual => "To fix by hand",
            Resolution::Offered => "Fixes on offer",
            Resolution::Automatic => "Fixed by the rewrite",
            Resolution::Note => "Worth knowing",
        };
        let rows = group.iter().map(|finding| finding_entry(finding, cleaner));
        section(title, rows.collect());
    }
    entries.into()
}

/// The list, below the pairs that only a plan could find.
pub fn with_pairs(list: &FindingList, report: &RehearsalReport) -> FindingList {
    let moves = report.deployments.iter().flat_map(|one| &one.moves);
    let mut pairs = Vec::from_iter(moves.filter(|listed| listed.cause == Cause::Paired));
    if pairs.is_empty() {
        return list.clone();
    }
    pairs.sort_by_cached_key(|listed| (listed.moved.old_text(), listed.moved.new_text()));
    pairs.dedup_by(|a, b| a.moved == b.moved);
    let title = format!(
        "Objects that the plan found under a new name ({})",
        pairs.len()
    );
    let mut entries = vec![ListEntry::heading(FindingRow::Heading(title))];
    entries.extend(pairs.into_iter().map(move_entry));
    entries.extend(list.iter().cloned());
    entries.into()
}

fn rename_entry(rename: &Rename) -> ListEntry<FindingRow> {
    let text = format!("{} {}", rename.key, rename.new);
    ListEntry::new(FindingRow::Rename(rename.clone()), &text)
}

fn move_entry(listed: &Move) -> ListEntry<FindingRow> {
    let new = listed.moved.new_text().unwrap_or_default();
    let text = format!("{} {new}", listed.moved.old_text());
    ListEntry::new(FindingRow::Move(listed.clone()), &text)
}

fn finding_entry(finding: &Finding, cleaner: &Cleaner) -> ListEntry<FindingRow> {
    let place = findings::place(&finding.location, cleaner);
    let text = format!("{} {place} {}", finding.rule, finding.message);
    ListEntry::new(FindingRow::Finding(finding.clone()), &text)
}
