//! Lays out the rows of a plan that are on the screen.

use ratatui::text::{Line, Span};

use super::row::PlanRow;
use crate::migration::PlanKind;
use crate::plan::{Row, Verdict};
use crate::report::Cleaner;
use crate::tui::stack::Plans;
use crate::tui::widgets::fit;
use crate::tui::widgets::theme::{self, DIM, PLAIN};

const CHECKBOX_WIDTH: usize = 4;
const ACTION_WIDTH: usize = 9;

pub fn lines(
    rows: &[&PlanRow],
    kind: PlanKind,
    plans: &Plans,
    cleaner: &Cleaner,
    width: usize,
) -> Vec<Line<'static>> {
    let names: Vec<String> = rows
        .iter()
        .map(|row| cleaner.name(&row.change.subject.to_string()))
        .collect();
    let facts: Vec<String> = rows
        .iter()
        .map(|row| facts(row, plans, cleaner, width))
        .collect();
    let has_checkboxes =
        kind == PlanKind::Migrated && rows.iter().any(|row| row.change.risk != Verdict::Safe);
    let mut used = ACTION_WIDTH + 1 + fit::widest(&facts).min(width / 2);
    if has_checkboxes {
        used += CHECKBOX_WIDTH;
    }
    let name_width = fit::widest(&names).min(width.saturating_sub(used));

    let mut lines = Vec::new();
    for ((row, name), facts) in rows.iter().zip(&names).zip(facts) {
        let name = fit::distinct(name, name_width, &names);
        lines.push(Line::from(vec![
            Span::raw(if has_checkboxes {
                checkbox(row, plans)
            } else {
                ""
            }),
            action(&row.change),
            Span::raw(fit::padded(&name, name_width + 1)),
            Span::styled(facts, DIM),
        ]));
    }
    lines
}

fn checkbox(row: &PlanRow, plans: &Plans) -> &'static str {
    if row.change.risk == Verdict::Safe {
        "    "
    } else if row.blocks_commit(plans) {
        "[ ] "
    } else {
        "[x] "
    }
}

fn action(change: &Row) -> Span<'static> {
    let word = fit::padded(&change.action.to_string(), ACTION_WIDTH);
    let style = theme::of(Some(change.risk));
    match change.risk {
        Verdict::Safe => Span::styled(word, PLAIN),
        Verdict::NeedsReview => Span::styled(word, style),
        Verdict::DataAtRisk => Span::styled(word.to_uppercase(), style),
    }
}

/// The deployment if there are several, and the id and size of what holds data.
fn facts(row: &PlanRow, plans: &Plans, cleaner: &Cleaner, width: usize) -> String {
    let mut facts = Vec::new();
    if plans.report.deployments.len() > 1 {
        facts.push(cleaner.name(&row.deployment.to_string()));
    }
    if row.change.holds.is_some()
        && let Some(id) = &row.change.id
    {
        facts.push(fit::cut_end(&cleaner.line(id), (width / 6).max(12)));
    }
    if let Some(size) = &row.change.size {
        facts.push(cleaner.line(size));
    }
    facts.join(" ")
}
