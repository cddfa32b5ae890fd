//! What the dashboard's status line advises.

use ratatui::text::Span;

use super::page::DashboardPage;
use crate::tui::pages::page::Page;
use crate::tui::stack::{NO_CREDENTIALS, OpenStack, Standing};
use crate::tui::widgets::theme::{ALARM, CAUTION};

impl DashboardPage {
    pub(super) fn next_move(&self, stack: &OpenStack) -> Span<'static> {
        let tally = &self.tally;
        let commit = if stack.is_read_only {
            "--read-only disables the commit"
        } else {
            "Press C to review and commit"
        };
        if !self.selection.is_empty() {
            let count = self.selection.len();
            format!("{count} selected. {commit}; p plans, esc clears the selection.").into()
        } else if self.rows.is_empty() {
            "".into()
        } else if !self.filter().is_empty() && self.rows.selected().is_some() {
            let count = self.rows.shown().len();
            format!("{count} shown. {commit}; p plans, esc clears the filter.").into()
        } else if self.rows.shown().any(|line| line.lacks_credentials) {
            Span::styled(NO_CREDENTIALS, ALARM)
        } else if tally.has(Standing::NotVerified) {
            Span::styled(
                "Do not apply what is not verified. Press 6 on its row to see why.",
                ALARM,
            )
        } else if tally.all_open(|_| false) && tally.has(Standing::Migrated) {
            format!(
                "Every deployment is at {}. Press y to verify.",
                stack.target()
            )
            .into()
        } else if tally.all_open(|_| false) && tally.losing_data > 0 {
            Span::styled(
                "The next apply erases what is under At risk, as you accepted.",
                ALARM,
            )
        } else if tally.all_open(|_| false) {
            format!("Every deployment is at {}.", stack.target()).into()
        } else if tally.has(Standing::Stale) {
            let warning = "Press p to plan again. Only what is stale or unplanned takes time.";
            Span::styled(warning, CAUTION)
        } else if tally.has(Standing::NotPlanned) {
            "Press p to plan on copies. Nothing is written before you commit.".into()
        } else if !self.obstacles.is_empty() {
            "An obstacle blocks a commit of these deployments. Press tab to read it.".into()
        } else if tally.all_open(Standing::is_ready) {
            format!("All are ready. {commit}; space selects fewer.").into()
        } else if (self.rows.selected()).is_some_and(|line| line.standing == Standing::Unreachable)
        {
            "Press e to edit its entry, r to try again, or s to select those that are safe.".into()
        } else if tally.has_ready() {
            "Press enter on a row that is not safe, or s to select those that are.".into()
        } else {
            "Press enter on a row to see what stands in its way.".into()
        }
    }
}
