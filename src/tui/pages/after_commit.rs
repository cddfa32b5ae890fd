//! What step 5 shows of a commit that stands.

use ratatui::text::Span;

use super::advice;
use crate::migration::{EditKind, RehearsalReport};
use crate::plan::{counted, utc};
use crate::tui::stack::OpenStack;
use crate::tui::widgets::text::Text;
use crate::tui::widgets::theme::{self, ALARM, BOLD, CAUTION, DIM, GOOD};

pub fn after_commit(report: &RehearsalReport, stack: &OpenStack) -> Text {
    let mut text = Text::default();
    let deployments = || report.deployments.iter();
    let moves = deployments().map(|deployment| deployment.moves.len());
    let mut edits = deployments().flat_map(|deployment| &deployment.edits);
    let kept = if stack.is_not_verified() || stack.records.changed_since_commit.is_some() {
        ""
    } else if edits.any(|edit| edit.kind == EditKind::NewId) {
        "; every object is kept"
    } else {
        "; every object has its id"
    };
    if stack.is_not_verified() {
        let warning = Span::styled(
            " Do not apply until you know why. Step 6 has the result.",
            ALARM,
        );
        text.line(vec![theme::badge("not verified", ALARM), warning])
            .gap();
    }
    let summary = format!(
        " {} written, {} made{kept}.",
        counted(report.files.len(), "file"),
        counted(moves.sum(), "move")
    );
    text.line(vec![
        theme::badge("committed", BOLD.patch(GOOD)),
        Span::styled(summary, BOLD),
    ]);
    if stack.committed.is_none() {
        let time = utc(report.at);
        text.styled(
            format!("For {}, as rehearsed on {time}.", report.target),
            DIM,
        );
    }
    if let [only] = &report.deployments[..]
        && stack.committed.is_none()
        && !only.site.place.is_empty()
    {
        text.styled(
            format!("It was for {}.", stack.cleaner.name(&only.site.place)),
            DIM,
        );
    }
    if let Some(verification) = stack.full_verification() {
        let time = utc(verification.at);
        text.styled(format!("Verified on {time}. Step 6 has the result."), GOOD);
    } else if report.is_blocked() {
        let warning = "Do not apply: the plan in the real folder differs from the rehearsal. Step 6 shows it.";
        text.gap().styled(warning, ALARM);
    }
    if let Some(warning) = advice::loss_warning(&advice::losses_ahead(report, &stack.records)) {
        text.gap().line(warning);
    }
    if stack.analysis.is_some() && stack.jobs.is_idle() && !stack.is_migrated() {
        let more = format!(
            "There is more to do for {}. Press p to plan it.",
            stack.target()
        );
        text.gap().styled(more, CAUTION);
    }
    advice::add_next_steps(text.section("Next steps"), report, stack);
    text
}
