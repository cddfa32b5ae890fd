//! The verdict and the headline above a plan. A plan that is never committed gets no verdict of its own.

use ratatui::text::Span;

use crate::migration::{DeploymentId, Outcome, PlanKind, RehearsalReport};
use crate::plan::{self, Assessment, counted};
use crate::report::words;
use crate::tui::pages::advice::add_place_in_doubt;
use crate::tui::stack::OpenStack;
use crate::tui::widgets::text::Text;
use crate::tui::widgets::theme::{self, BOLD, CAUTION, DIM, PLAIN};

pub struct Banner<'a> {
    pub kind: PlanKind,
    pub report: &'a RehearsalReport,
    /// The worst outcome of all deployments, and the first that has it.
    pub worst: (&'a DeploymentId, &'a Outcome),
    pub stack: &'a OpenStack,
}

impl Banner<'_> {
    pub fn text(&self) -> Text {
        let mut line = Vec::new();
        if self.stack.is_stale() {
            line.extend([theme::badge("stale", CAUTION), " ".into()]);
        }
        let (headline, mut text) = (self.headline(), Text::default());
        let comparison = theme::badge("comparison", PLAIN);
        match self.kind {
            PlanKind::Today => {
                let headline = format!(" Before the migration: {headline}");
                line.extend([comparison, Span::styled(headline, BOLD)]);
                text.hanging(line, 1);
            }
            PlanKind::WithoutMoves => {
                let headline = format!(" Without the moves: {headline}");
                line.extend([comparison, Span::styled(headline, BOLD)]);
                text.hanging(line, 1);
            }
            PlanKind::Migrated => {
                if line.is_empty() {
                    line.extend([theme::verdict(self.report.verdict()), " ".into()]);
                }
                line.push(Span::styled(headline, theme::of_headline(self.worst.1)));
                text.hanging(line, 1);
                if self.stack.committed.is_some() && !self.worst.1.rows().is_empty() {
                    text.plain("The commit changed no infrastructure. This is for the next apply.");
                }
                self.add_doubts(&mut text);
            }
        }
        text
    }

    fn add_doubts(&self, text: &mut Text) {
        add_place_in_doubt(text, self.report, &self.stack.cleaner);
        let obstacles = self.report.open_obstacles().count();
        if obstacles > 0 {
            let besides = format!("Step 5 lists {} besides.", counted(obstacles, "obstacle"));
            text.styled(besides, CAUTION);
        }
    }

    /// Sums up all deployments whose plan is as bad as the worst.
    fn headline(&self) -> String {
        let (deployment, outcome) = self.worst;
        let (headline, count) = match outcome.assessment() {
            Some(worst) => {
                let deployments = self.report.deployments.iter();
                let plans = deployments.filter_map(|one| one.outcome(self.kind)?.assessment());
                let alike = Vec::from_iter(plans.filter(|plan| is_as_bad(plan, worst)));
                let rows = alike.iter().flat_map(|plan| &plan.rows);
                (plan::headline(rows), alike.len())
            }
            None => (words::headline(outcome).to_owned(), 1),
        };
        if self.report.deployments.len() == 1 {
            headline
        } else if count > 1 {
            format!("{headline} in {count} workspaces")
        } else {
            let name = self.stack.cleaner.name(&deployment.to_string());
            format!("{headline} in {name}")
        }
    }
}

fn is_as_bad(plan: &Assessment, worst: &Assessment) -> bool {
    plan.verdict == worst.verdict && plan.rows.is_empty() == worst.rows.is_empty()
}

/// Says how many rows pass a filter.
pub fn add_filter(text: &mut Text, filter: &str, shown: usize, stack: &OpenStack) {
    if !filter.is_empty() {
        let (rows, filter) = (counted(shown, "row"), stack.cleaner.name(filter));
        text.styled(format!("{rows} with \"{filter}\""), DIM);
    }
}
