//! The state's moves, as the last tab of the Changes page lists them.

use ratatui::text::{Line, Span};

use crate::migration::{Analysis, DeploymentId};
use crate::propose::moves::Move;
use crate::report::Cleaner;
use crate::tui::pages::move_text::MoveText;
use crate::tui::stack::OpenStack;
use crate::tui::widgets::theme::{DIM, GOOD};

const MOST_EVIDENCE: usize = 3;

pub struct StateMove<'a> {
    /// Its position among all moves.
    pub index: usize,
    /// `None` if there is only one.
    deployment: Option<&'a DeploymentId>,
    listed: &'a Move,
}

/// The rehearsal's moves while it is current, since they include the pairs that its plans found.
pub fn state_moves<'a>(stack: &'a OpenStack, analysis: &'a Analysis) -> Vec<StateMove<'a>> {
    let has_several = analysis.deployments().count() > 1;
    let mut all = Vec::new();
    let mut add = |deployment, moves: &'a [Move]| {
        for listed in moves {
            all.push(StateMove {
                index: all.len(),
                deployment: has_several.then_some(deployment),
                listed,
            });
        }
    };
    if let Some(plans) = stack.current_plans() {
        for deployment in &plans.report.deployments {
            add(&deployment.id, &deployment.moves);
        }
    } else {
        for deployment in analysis.deployments() {
            add(&deployment.id, &deployment.moves.listed);
        }
    }
    all
}

impl StateMove<'_> {
    /// The old address, the new one, and the evidence for a pair.
    pub fn lines(&self, cleaner: &Cleaner) -> Vec<Line<'static>> {
        let text = MoveText::of(&self.listed.moved, cleaner);
        let to = Span::styled(format!("  → {}", text.destination()), GOOD);
        let mut from = Line::raw(text.old);
        if let Some(deployment) = self.deployment {
            from.push_span(Span::styled(cleaner.name(&format!("  {deployment}")), DIM));
        }
        let mut lines = vec![from, to.into()];
        for agreement in self.listed.evidence.iter().take(MOST_EVIDENCE) {
            let same = format!("    same {}", cleaner.line(agreement));
            lines.push(Span::styled(same, DIM).into());
        }
        lines
    }

    /// As [`Self::lines`], with the two addresses and the cause on one line.
    pub fn wide_lines(&self, column: usize, cleaner: &Cleaner) -> Vec<Line<'static>> {
        let mut lines = self.lines(cleaner);
        let to = lines.remove(1);
        let first = &mut lines[0];
        first.push_span(" ".repeat(column.saturating_sub(first.width())));
        first.extend(to);
        let gap = (2 * column + 10).saturating_sub(first.width()).max(2);
        let cause = format!("{:gap$}{}", "", self.listed.cause);
        first.push_span(Span::styled(cause, DIM));
        lines
    }

    pub fn text(&self, cleaner: &Cleaner) -> String {
        let lines = self.lines(cleaner);
        Vec::from_iter(lines.iter().map(Line::to_string)).join("\n")
    }
}
