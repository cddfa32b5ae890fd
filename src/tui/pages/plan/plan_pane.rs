//! Draws one of the three plans: its verdict, and then its failure, or its changes and what it keeps.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Span;

use super::banner::{self, Banner};
use super::list;
use super::listing::Listing;
use crate::migration::{PlanFailure, PlanKind, Refresh, RehearsalReport};
use crate::tui::stack::OpenStack;
use crate::tui::widgets::pane;
use crate::tui::widgets::text::{Text, draw_message};
use crate::tui::widgets::theme::{BOLD, GOOD};

pub struct PlanPane<'a> {
    pub kind: PlanKind,
    pub has_cursor: bool,
    pub listing: &'a mut Listing,
    pub stack: &'a OpenStack,
}

impl PlanPane<'_> {
    pub fn draw(self, frame: &mut Frame, area: Rect) {
        let Some(plans) = &self.stack.plans else {
            let inside = pane::framed(frame, area, "Plan");
            draw_message(frame, inside, "Nothing has been planned.");
            return;
        };
        let title = self.title(&plans.report);
        let inside = pane::framed(frame, area, &title);
        let Some(text) = self.text() else {
            draw_message(frame, inside, self.why_there_is_none());
            return;
        };
        if plans.failure(self.kind).is_some() {
            text.draw(frame, inside, "…");
            return;
        }
        if let Some(keeps) = &self.listing.keeps
            && title.len() + keeps.len() + 2 < inside.width.into()
        {
            pane::corner(frame, area, vec![Span::styled(format!(" {keeps} "), GOOD)]);
        }
        let banner_height = Constraint::Length(text.height(inside.width));
        let [banner_area, list_area] =
            Layout::vertical([banner_height, Constraint::Fill(1)]).areas(inside);
        text.draw(frame, banner_area, "");
        let rows = &mut self.listing.rows;
        rows.fit(list_area.height.into());
        let window = Vec::from_iter(rows.window());
        let cleaner = &self.stack.cleaner;
        let lines = list::lines(&window, self.kind, plans, cleaner, inside.width.into());
        let mut extent = rows.extent();
        if !self.has_cursor {
            extent.cursor = None;
        }
        pane::list(frame, list_area, lines, extent);
    }

    /// The lines that it needs inside a frame of this width.
    pub fn height(&self, width: u16) -> usize {
        let text = self.text().map_or(0, |text| text.height(width - 4));
        usize::from(text) + self.listing.rows.len()
    }

    /// All but the rows. `None` if there is no such plan.
    fn text(&self) -> Option<Text> {
        let (kind, stack, rows) = (self.kind, self.stack, &self.listing.rows);
        let plans = stack.plans.as_ref()?;
        let banner = Banner {
            kind,
            report: &plans.report,
            worst: plans.worst(kind)?,
            stack,
        };
        let mut text = banner.text();
        banner::add_filter(&mut text, rows.filter(), rows.shown().len(), stack);
        if let Some(failed) = banner.worst.1.failure() {
            self.add_failure(&mut text, failed);
        }
        Some(text)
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
        if self.kind != PlanKind::Today && self.stack.committed.is_some() {
            "This comparison was not made before the commit, and the state has moved since."
        } else if self.kind != PlanKind::Today {
            "This plan has not been made. Press p to plan."
        } else if let Some(analysis) = &self.stack.analysis
            && analysis.files_release() == analysis.target
        {
            "The files are already written for the target, so no older Terraform can plan them. The plan without the moves shows the stack as it is."
        } else {
            "There is no plan for today: no installed binary reads both these files and this state."
        }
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
}
