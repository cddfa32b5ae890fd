//! The line that names the three plans and sums each up.

use enum_map::EnumMap;
use ratatui::text::{Line, Span};

use super::row::PlanRow;
use crate::migration::PlanKind;
use crate::plan::counted;
use crate::tui::stack::OpenStack;
use crate::tui::widgets::rows::Rows;
use crate::tui::widgets::theme::{self, ALARM, BOLD, DIM, GOOD, REVERSED};

pub fn line(
    shown: PlanKind,
    rows: &EnumMap<PlanKind, Rows<PlanRow>>,
    stack: &OpenStack,
) -> Line<'static> {
    let mut line = Line::from(" ");
    for (kind, rows) in rows {
        let Span { content, style } = summary(kind, rows.len(), stack).unwrap_or_default();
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
    Some(match outcome.assessment() {
        None => Span::styled(": failed", ALARM),
        Some(_) if changes == 0 => Span::styled(": no changes", GOOD),
        Some(assessment) => Span::styled(
            format!(": {}", counted(changes, "change")),
            theme::of(Some(assessment.verdict)),
        ),
    })
}
