//! The line that names the three plans and sums each up.

use enum_map::EnumMap;
use ratatui::text::{Line, Span};

use super::listing::Listing;
use crate::migration::PlanKind;
use crate::plan::counted;
use crate::tui::stack::OpenStack;
use crate::tui::widgets::theme::{self, ALARM, BOLD, DIM, GOOD, PLAIN, REVERSED};

pub fn line(
    shown: PlanKind,
    listings: &EnumMap<PlanKind, Listing>,
    stack: &OpenStack,
) -> Line<'static> {
    let mut line = Line::from(" ");
    for (kind, listing) in listings {
        let Span { content, style } =
            summary(kind, listing.change_count, stack).unwrap_or_default();
        line.push_span(if kind == shown {
            Span::styled(
                format!("[{kind}{content}]"),
                style.patch(BOLD).patch(REVERSED),
            )
        } else {
            Span::styled(format!(" {kind}{content} "), style)
        });
    }
    line
}

/// `None` for a plan that is yet to come.
fn summary(kind: PlanKind, changes: usize, stack: &OpenStack) -> Option<Span<'static>> {
    if stack.jobs.is_planning(kind) {
        return None;
    }
    let Some((_, outcome)) = stack.plans.as_ref()?.worst(kind) else {
        return (kind == PlanKind::Today).then_some(Span::styled(": no plan", DIM));
    };
    let summary = match outcome.assessment() {
        None => Span::styled(": failed", ALARM),
        Some(_) if changes == 0 => Span::styled(": no changes", GOOD),
        Some(assessment) => Span::styled(
            format!(": {}", counted(changes, "change")),
            theme::of(Some(assessment.verdict)),
        ),
    };
    // Only the plan that is committed has a verdict's colour.
    Some(match kind {
        PlanKind::Migrated => summary,
        PlanKind::Today | PlanKind::WithoutMoves => summary.style(PLAIN),
    })
}
