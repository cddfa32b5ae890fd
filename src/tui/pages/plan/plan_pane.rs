//! Draws one of the three plans: its verdict, and then its failure, its changes or what it keeps.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Span;

use super::list;
use super::row::PlanRow;
use crate::migration::{DeploymentId, Outcome, PlanFailure, PlanKind, Refresh, RehearsalReport};
use crate::plan::{self, counted};
use crate::report::words;
use crate::tui::stack::OpenStack;
use crate::tui::widgets::rows::Rows;
use crate::tui::widgets::text::{Text, draw_message};
use crate::tui::widgets::theme::{self, BOLD, CAUTION, DIM, GOOD};
use crate::tui::widgets::{fit, pane};

const MOST_KEPT: usize = 60;
const KEEP: &str = "keep ";

pub struct PlanPane<'a> {
    pub kind: PlanKind,
    pub has_cursor: bool,
    pub rows: &'a mut Rows<PlanRow>,
    pub stack: &'a OpenStack,
}

impl PlanPane<'_> {
    pub fn draw(self, frame: &mut Frame, area: Rect) {
        let Some(plans) = &self.stack.plans else {
            let inside = pane::framed(frame, area, "Plan");
            draw_message(frame, inside, "Nothing has been planned.");
            return;
        };
        let inside = pane::framed(frame, area, &self.title(&plans.report));
        let Some((deployment, outcome)) = plans.worst(self.kind) else {
            draw_message(frame, inside, self.why_there_is_none());
            return;
        };
        let mut text = self.banner(&plans.report, deployment, outcome);
        if let Some(failed) = outcome.failure() {
            self.add_failure(&mut text, failed);
            text.draw(frame, inside, "…");
        } else if self.rows.is_empty() {
            self.add_kept(&mut text, &plans.report, inside.width.into());
            text.draw(frame, inside, "the runbook lists all");
        } else {
            let banner_height = Constraint::Length(text.height(inside.width));
            let [banner_area, list_area] =
                Layout::vertical([banner_height, Constraint::Fill(1)]).areas(inside);
            text.draw(frame, banner_area, "");
            self.rows.fit(list_area.height.into());
            let window: Vec<&PlanRow> = self.rows.window().collect();
            let lines = list::lines(
                &window,
                self.kind,
                plans,
                &self.stack.cleaner,
                inside.width.into(),
            );
            let mut extent = self.rows.extent();
            if !self.has_cursor {
                extent.cursor = None;
            }
            pane::list(frame, list_area, lines, extent);
        }
    }

    fn title(&self, report: &RehearsalReport) -> String {
        match (self.kind, &report.today) {
            (PlanKind::Today, None) => "Plan".to_owned(),
            (PlanKind::Today, Some(today)) => format!("{today}: files and state as they are"),
            (PlanKind::WithoutMoves, _) => format!("{}: new files, state as it is", report.target),
            (PlanKind::Migrated, _) => format!("{}: new files, moved state", report.target),
        }
    }

    fn why_there_is_none(&self) -> &'static str {
        if self.kind != PlanKind::Today {
            "This plan has not been made. Press p to plan."
        } else if let Some(analysis) = &self.stack.analysis
            && analysis.files_release() == analysis.target
        {
            "The files are already written for the target, so no older Terraform can plan them. The plan without the moves shows the stack as it is."
        } else {
            "There is no plan for today: no installed binary reads both these files and this state."
        }
    }

    /// `outcome` is the worst of all deployments, and that of `deployment`.
    fn banner(
        &self,
        report: &RehearsalReport,
        deployment: &DeploymentId,
        outcome: &Outcome,
    ) -> Text {
        let cleaner = &self.stack.cleaner;
        let assessment = outcome.assessment();
        let badge = if self.stack.is_stale() {
            theme::badge("stale", CAUTION)
        } else if self.kind == PlanKind::Migrated {
            theme::verdict(report.verdict())
        } else {
            theme::verdict(assessment.map(|assessment| assessment.verdict))
        };
        let headline = Span::styled(
            format!(" {}", self.headline(report, deployment, outcome)),
            BOLD,
        );
        let mut text = Text::default();
        text.hanging(vec![badge, headline], 1);
        let obstacles = report.open_obstacles().count();
        if self.kind == PlanKind::Migrated && obstacles > 0 {
            text.styled(
                format!("Step 5 lists {} besides.", counted(obstacles, "obstacle")),
                CAUTION,
            );
        }
        let filter = self.rows.filter();
        if !filter.is_empty() {
            let rows = counted(self.rows.shown().len(), "row");
            text.styled(format!("{rows} with \"{}\"", cleaner.name(filter)), DIM);
        }
        text
    }

    /// Sums up all deployments whose plan is as bad as `worst`, which is that of `deployment`.
    fn headline(
        &self,
        report: &RehearsalReport,
        deployment: &DeploymentId,
        worst: &Outcome,
    ) -> String {
        if report.deployments.len() == 1 {
            return words::headline(worst).to_owned();
        }
        if let Some(worst) = worst.assessment() {
            let plans = report
                .deployments
                .iter()
                .filter_map(|other| other.outcome(self.kind)?.assessment());
            let alike: Vec<_> = plans
                .filter(|plan| {
                    plan.verdict == worst.verdict && plan.rows.is_empty() == worst.rows.is_empty()
                })
                .collect();
            if alike.len() > 1 {
                return format!(
                    "{} in {} workspaces",
                    plan::headline(alike.iter().flat_map(|plan| &plan.rows)),
                    alike.len()
                );
            }
        }
        format!(
            "{} in {}",
            words::headline(worst),
            self.stack.cleaner.name(&deployment.to_string())
        )
    }

    fn add_failure(&self, text: &mut Text, failed: &PlanFailure) {
        text.gap()
            .plain(self.stack.cleaner.lines(&failed.to_string()));
        if let Some(failure) = &failed.failure
            && failure.without_refresh
            && self.stack.options.refresh == Refresh::Live
        {
            let advice = "Press R, then p, to plan without contacting the infrastructure.";
            text.gap().styled(advice, BOLD);
        }
    }

    /// An empty plan shows what it leaves alone.
    fn add_kept(&self, text: &mut Text, report: &RehearsalReport, width: usize) {
        let cleaner = &self.stack.cleaner;
        let mut names = Vec::new();
        let mut ids = Vec::new();
        let resources = report
            .deployments
            .iter()
            .flat_map(|deployment| &deployment.data);
        for resource in resources.take(MOST_KEPT) {
            let address = match self.kind {
                PlanKind::Migrated => &resource.new_address,
                PlanKind::Today | PlanKind::WithoutMoves => &resource.address,
            };
            names.push(cleaner.name(&address.to_string()));
            let id = cleaner.line(resource.new_id.as_deref().unwrap_or_default());
            ids.push(fit::cut_end(&id, width / 3));
        }
        if names.is_empty() {
            return;
        }
        let mut all = report
            .deployments
            .iter()
            .flat_map(|deployment| &deployment.data);
        text.gap()
            .plain(if all.all(|resource| resource.id == resource.new_id) {
                "Whatever holds data keeps its id:"
            } else {
                "Whatever holds data is kept, though a new provider may know it by another id:"
            });
        let name_width = fit::widest(&names).min(width - KEEP.len() - fit::widest(&ids) - 2);
        for (name, id) in names.iter().zip(ids) {
            let name = fit::padded(&fit::distinct(name, name_width, &names), name_width + 2);
            text.line(vec![
                Span::styled(KEEP, GOOD),
                Span::raw(name),
                Span::styled(id, DIM),
            ]);
        }
    }
}
