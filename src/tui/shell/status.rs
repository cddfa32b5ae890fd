//! The line under a page: what has happened, what is happening, or what to do next.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::migration;
use crate::tui::jobs::RunningJob;
use crate::tui::pages::Page;
use crate::tui::stack::{INTERRUPTED, NO_CREDENTIALS, OpenStack, Plans, SuggestedAction};
use crate::tui::widgets::fit;
use crate::tui::widgets::theme::{ACCENT, ALARM, BOLD};
use crate::tui::work::JobKind;

const BAR_WIDTH: u64 = 20;

pub fn draw(
    notice: Option<&str>,
    page: &dyn Page,
    stack: &OpenStack,
    frame: &mut Frame,
    area: Rect,
) {
    let status = if let Some(notice) = notice {
        Span::styled(stack.cleaner.line(notice), BOLD)
    } else if let Some(job) = stack.jobs.running() {
        Span::styled(progress(job, stack), ACCENT)
    } else if let Some(problem) = &stack.problem {
        Span::styled(advice(problem.suggested), ALARM)
    } else if stack.current_plans().is_some_and(Plans::lack_credentials) {
        Span::styled(NO_CREDENTIALS, ALARM)
    } else if stack.committed.is_some() && !page.guides_after_commit() {
        Span::raw("Committed. Step 5 has the next steps, and step 6 verifies; z undoes.")
    } else {
        page.guidance(stack)
    };
    let text = fit::cut_end(&status.content, usize::from(area.width) - 2);
    frame.render_widget(Span::styled(format!(" {text}"), status.style), area);
}

fn advice(suggested: SuggestedAction) -> &'static str {
    match suggested {
        SuggestedAction::FinishCommit => INTERRUPTED,
        SuggestedAction::SetCredentials => NO_CREDENTIALS,
        SuggestedAction::SetBackend => {
            "The state has not been read. Press b to give a backend setting, r to retry."
        }
        SuggestedAction::ChooseBinary => "A binary is needed. Choose or install it in step 3.",
        SuggestedAction::Retry => "The last step failed. Correct the cause, then press r.",
    }
}

fn progress(job: &RunningJob, stack: &OpenStack) -> String {
    let seconds = job.since.elapsed().as_secs();
    format!("{} {} · {seconds}s", job.spinner(), doing(job, stack))
}

fn doing(job: &RunningJob, stack: &OpenStack) -> String {
    if job.is_cancelled() {
        return "Waiting for Terraform to stop; c kills it".to_owned();
    }
    match &stack.jobs.activity.step {
        Some(step @ migration::Step::Install(download)) if let Some(total) = download.total => {
            format!("{step} {}", bar(download.bytes, total))
        }
        Some(migration::Step::Write(path)) => format!("Writing {}", stack.cleaner.path(path)),
        // Plans run side by side, so no one step stands for them all.
        Some(step) if !job.kind.plans() => stack.cleaner.name(&step.to_string()),
        _ if let (JobKind::RehearsePart, Some(overview)) = (job.kind, stack.overview()) => {
            let wanted = stack.jobs.wanted_deployments().len();
            let done = wanted.saturating_sub(overview.pending_count());
            format!(
                "{} {} {done} of {wanted}",
                job.kind,
                bar(done as u64, wanted as u64)
            )
        }
        _ if job.kind.reads() && stack.overview().is_some() => "Reading the estate".to_owned(),
        _ => job.kind.to_string(),
    }
}

fn bar(done: u64, total: u64) -> String {
    let filled = (done * BAR_WIDTH / total.max(1)).min(BAR_WIDTH);
    "█".repeat(filled as usize) + &"░".repeat((BAR_WIDTH - filled) as usize)
}
