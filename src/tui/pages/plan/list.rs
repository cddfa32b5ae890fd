//! Lays out the rows of a plan that are on the screen.

use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::listing::PlanItem;
use super::row::PlanRow;
use crate::migration::{DeploymentId, PlanKind};
use crate::plan::{Row, Verdict};
use crate::report::Cleaner;
use crate::tui::stack::Plans;
use crate::tui::widgets::fit;
use crate::tui::widgets::theme::{self, DIM, GOOD, PLAIN};

const CHECKBOX_WIDTH: usize = 4;
/// An id is not shortened further to make room for a whole address.
const SHORT_ID: usize = 12;
/// The same for what is kept, whose id is the evidence. It fits that of an EBS volume.
const SHORT_KEPT_ID: usize = 21;
/// Any less of an id says nothing.
const SHORTEST_ID: usize = 7;

/// A row's cleaned text, before it is fitted into columns.
#[derive(Default)]
struct Cells {
    checkbox: &'static str,
    action: Span<'static>,
    name: String,
    /// If there are several.
    deployment: Option<String>,
    /// Of what holds data.
    id: Option<String>,
    short_id: usize,
    size: Option<String>,
}

pub fn lines(
    items: &[&PlanItem],
    kind: PlanKind,
    plans: &Plans,
    cleaner: &Cleaner,
    width: usize,
) -> Vec<Line<'static>> {
    let cells = Vec::from_iter(
        items
            .iter()
            .map(|item| Cells::of(item, kind, plans, cleaner)),
    );
    let has_checkboxes =
        kind == PlanKind::Migrated && cells.iter().any(|it| !it.checkbox.is_empty());
    let checkbox_width = if has_checkboxes { CHECKBOX_WIDTH } else { 0 };
    let action_width = fit::widest(cells.iter().map(|cells| &cells.action.content)) + 1;
    let room = width.saturating_sub(checkbox_width + action_width + 1);

    let names = Vec::from_iter(cells.iter().map(|cells| cells.name.clone()));
    let facts_width = |spare: usize| {
        fit::widest(
            cells
                .iter()
                .map(|cells| cells.facts(cells.short_id + spare)),
        )
    };
    let spare = room.saturating_sub(fit::widest(&names) + facts_width(0));
    // The facts give way to the name itself, though not to its module and type.
    let least = fit::widest(names.iter().map(|name| fit::own_name(name))) + 1;
    let left = room.saturating_sub(facts_width(spare).min(width / 2));
    let name_width = fit::widest(&names).min(left.max(least)).min(room);

    let line = |(item, cells): (&&PlanItem, &Cells)| {
        if let PlanItem::Heading(heading) = item {
            return Line::raw(*heading);
        }
        let name = fit::distinct(&cells.name, name_width, &names);
        let checkbox = if has_checkboxes { cells.checkbox } else { "" };
        let (left, id_width) = (room - name_width, cells.short_id + spare);
        let excess = cells.facts(id_width).width().saturating_sub(left);
        let facts = fit::cut_end(&cells.facts(id_width.saturating_sub(excess)), left);
        Line::from(vec![
            Span::raw(fit::padded(checkbox, checkbox_width)),
            cells.action.clone(),
            Span::raw(" ".repeat(action_width - cells.action.width())),
            Span::raw(fit::padded(&name, name_width + 1)),
            Span::styled(facts, DIM),
        ])
    };
    items.iter().zip(&cells).map(line).collect()
}

impl Cells {
    fn of(item: &PlanItem, kind: PlanKind, plans: &Plans, cleaner: &Cleaner) -> Self {
        let deployment = |id: &DeploymentId| {
            (plans.report.deployments.len() > 1).then(|| cleaner.name(&id.to_string()))
        };
        let clean = |text: &Option<String>| text.as_ref().map(|text| cleaner.line(text));
        match item {
            PlanItem::Heading(_) => Self::default(),
            PlanItem::Change(row) => Self {
                checkbox: checkbox(row, plans),
                action: action(&row.change, kind),
                short_id: SHORT_ID,
                name: cleaner.name(&row.change.subject.to_string()),
                deployment: deployment(&row.deployment),
                id: clean(&row.change.id).filter(|_| row.change.holds.is_some()),
                size: clean(&row.change.size),
            },
            PlanItem::Kept(kept) => Self {
                action: Span::styled("keep", GOOD),
                name: cleaner.name(&kept.address.to_string()),
                deployment: deployment(&kept.deployment),
                id: clean(&kept.resource.new_id),
                short_id: SHORT_KEPT_ID,
                ..Self::default()
            },
        }
    }

    fn facts(&self, id_width: usize) -> String {
        let id = self.id.as_ref().filter(|_| id_width >= SHORTEST_ID);
        let id = id.map(|id| fit::cut_end(id, id_width));
        let facts = [self.deployment.clone(), id, self.size.clone()];
        Vec::from_iter(facts.into_iter().flatten()).join(" ")
    }
}

fn checkbox(row: &PlanRow, plans: &Plans) -> &'static str {
    if row.change.risk == Verdict::Safe {
        ""
    } else if row.blocks_commit(plans) {
        "[ ]"
    } else {
        "[x]"
    }
}

/// The colours of danger are for the plan that would be applied.
fn action(change: &Row, kind: PlanKind) -> Span<'static> {
    let word = change.action.to_string();
    let style = match kind {
        PlanKind::Migrated => theme::of_change(change),
        PlanKind::Today | PlanKind::WithoutMoves => PLAIN,
    };
    match change.risk {
        Verdict::DataAtRisk => Span::styled(word.to_uppercase(), style),
        Verdict::Safe | Verdict::NeedsReview => Span::styled(word, style),
    }
}
