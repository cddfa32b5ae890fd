//! What the lists of the Findings, Terraform and Plan steps hold.

use super::rows::Entry;
use crate::migration::{Analysis, PlanKind, RehearsalReport};
use crate::plan::{self, Row};
use crate::propose::moves::Move;
use crate::propose::{Finding, Rename, RenameKind, Resolution};
use crate::report::{Cleaner, findings};
use crate::terraform::Binary;
use crate::version::Release;

pub enum Item {
    Heading(String),
    /// A position in the proposal's renames.
    Rename(usize),
    Move(Move),
    Finding(Finding),
}

pub enum Tool {
    Found(Binary),
    Missing(Release),
}

/// A row of one workspace's plan.
#[derive(Clone, Copy)]
pub struct PlanItem {
    pub workspace: usize,
    row: usize,
    kind: PlanKind,
}

/// What a renamed resource holds, such as "volume".
pub fn holds(analysis: &Analysis, rename: &Rename) -> Option<&'static str> {
    let RenameKind::Resource { type_name } = &rename.kind else {
        return None;
    };
    plan::holds(type_name, &analysis.options.protected)
}

/// Offending resources first, those that hold data before the rest; then the other findings by kind.
pub fn list(analysis: &Analysis, cleaner: &Cleaner) -> Vec<Entry<Item>> {
    let mut entries = Vec::new();
    let mut section = |title: &str, rows: Vec<Entry<Item>>| {
        if !rows.is_empty() {
            entries.push(Entry::heading(Item::Heading(format!(
                "{title} ({})",
                rows.len()
            ))));
            entries.extend(rows);
        }
    };
    let renames = |wanted: &dyn Fn(&Rename) -> bool| {
        let chosen = analysis
            .proposal
            .renames
            .iter()
            .enumerate()
            .filter(|(_, rename)| wanted(rename));
        chosen
            .map(|(index, rename)| {
                Entry::new(
                    Item::Rename(index),
                    &format!("{} {}", rename.key, rename.new),
                )
            })
            .collect()
    };
    section(
        "Names to change, on resources that hold data",
        renames(&|rename| holds(analysis, rename).is_some()),
    );
    section(
        "Names to change",
        renames(&|rename| holds(analysis, rename).is_none()),
    );
    let moved = |listed: &Move| {
        Entry::new(
            Item::Move(listed.clone()),
            &format!(
                "{} {}",
                listed.moved.old_text(),
                listed.moved.new_text().unwrap_or_default()
            ),
        )
    };
    section(
        "Entries of the state to move",
        findings::state_only_moves(analysis)
            .into_iter()
            .map(moved)
            .collect(),
    );
    for kind in findings::others(analysis).chunk_by(|a, b| a.fix == b.fix) {
        let entry = |finding: &&Finding| {
            let text = format!(
                "{} {} {}",
                finding.rule,
                findings::place(&finding.location, cleaner),
                finding.message
            );
            Entry::new(Item::Finding((*finding).clone()), &text)
        };
        let title = match kind[0].fix {
            Resolution::Manual => "To fix by hand",
            Resolution::Offered => "Fixes on offer",
            Resolution::Automatic => "Fixed by the rewrite",
            Resolution::Note => "Worth knowing",
        };
        section(title, kind.iter().map(entry).collect());
    }
    entries
}

/// The rows of all workspaces' plans of one kind, the most alarming first.
pub fn plan_rows(record: &RehearsalReport, kind: PlanKind) -> Vec<Entry<PlanItem>> {
    let mut rows: Vec<(&Row, PlanItem)> = Vec::new();
    for (workspace, outcome) in record
        .deployments
        .iter()
        .map(|workspace| workspace.outcome(kind))
        .enumerate()
    {
        let planned = outcome
            .and_then(|outcome| outcome.assessment())
            .into_iter()
            .flat_map(|assessment| &assessment.rows);
        rows.extend(planned.enumerate().map(|(row, planned)| {
            (
                planned,
                PlanItem {
                    workspace,
                    row,
                    kind,
                },
            )
        }));
    }
    rows.sort_by_key(|(row, _)| std::cmp::Reverse(row.risk));
    let entry = |(row, item): (&Row, PlanItem)| {
        let place = record.deployments[item.workspace].id.to_string();
        Entry::new(
            item,
            &format!(
                "{} {} {} {place}",
                row.action,
                row.subject,
                row.id.as_deref().unwrap_or_default()
            ),
        )
    };
    rows.into_iter().map(entry).collect()
}

impl PlanItem {
    pub fn row(self, record: &RehearsalReport) -> Option<&Row> {
        record
            .deployments
            .get(self.workspace)?
            .outcome(self.kind)?
            .assessment()?
            .rows
            .get(self.row)
    }
}
