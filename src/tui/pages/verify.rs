//! Step 6: the real files against the real state, beside what was rehearsed.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::page::Page;
use super::verified;
use crate::migration::Verification;
use crate::plan::{Assessment, CHECK_THE_ACCOUNT};
use crate::tui::command::{Command, Offer, offer_command};
use crate::tui::keymap::{Intent, Motion};
use crate::tui::questions::RunbookQuestion;
use crate::tui::stack::{
    NO_CREDENTIALS, News, OpenStack, Refusal, StackRequest, is_about_credentials,
};
use crate::tui::widgets::pane;
use crate::tui::widgets::rows::Scroll;
use crate::tui::widgets::text::Text;
use crate::tui::widgets::theme::{ALARM, DIM};
use crate::tui::work::{JobKind, ResultAge};

const PURPOSE: &str = "This plans the real files against the real state, with the providers that init would \
    choose, and compares the result with the rehearsal. It changes neither.";

#[derive(Default)]
pub struct VerifyPage {
    scroll: Scroll,
}

impl Page for VerifyPage {
    fn offer<'a>(&'a mut self, intent: Intent, stack: &'a OpenStack) -> Offer<'a> {
        match intent {
            Intent::Verify => {
                if stack.jobs.runs(|job| job.plans() || job.writes()) {
                    stack.check_idle()?;
                }
                offer_command(verify())
            }
            Intent::Runbook => RunbookQuestion::offer(stack),
            _ => Err(Refusal::Silent),
        }
    }

    fn go(&mut self, motion: Motion) {
        self.scroll.go(motion);
    }

    fn hear(&mut self, news: &News, _stack: &OpenStack) -> Vec<Command> {
        if matches!(news, News::Verified) {
            self.scroll = Scroll::default();
        }
        Vec::new()
    }

    fn hear_while_shown(&self, news: &News, stack: &OpenStack) -> Vec<Command> {
        let has_failed = stack
            .records
            .verification
            .as_deref()
            .is_none_or(|last| last.has_failed() || misses_most_objects(last));
        match news {
            News::EnvironmentChanged if has_failed && stack.standing_commit().is_some() => {
                vec![verify()]
            }
            _ => Vec::new(),
        }
    }

    fn enter(&mut self, stack: &OpenStack) -> Vec<Command> {
        let is_due = stack.is_migrated() && stack.records.verification.is_none();
        if is_due && stack.problem.is_none() {
            vec![verify()]
        } else {
            Vec::new()
        }
    }

    fn guides_after_commit(&self) -> bool {
        true
    }

    fn guidance(&self, stack: &OpenStack) -> Span<'static> {
        let Some(verification) = &stack.records.verification else {
            return match stack.standing_commit() {
                Some(_) => "Press enter to verify.".into(),
                None => "Commit first, in step 5. If that was done elsewhere, press enter.".into(),
            };
        };
        let mut failures = verification
            .deployments
            .iter()
            .flat_map(|one| one.outcome.failure());
        if failures.any(is_about_credentials) {
            Span::styled(NO_CREDENTIALS, ALARM)
        } else if verification.has_failed() {
            "Correct the cause and press enter. v, V and E set inputs, R skips the refresh.".into()
        } else if misses_most_objects(verification) {
            Span::styled(format!("{CHECK_THE_ACCOUNT}. Press E to set them."), ALARM)
        } else if verification.holds() && stack.records.verification_age == ResultAge::Earlier {
            "Files or state may have changed since. Press enter to verify again.".into()
        } else if verification.holds() {
            "Press w to write the runbook with this result. Step 5 has the next steps.".into()
        } else {
            Span::styled(
                "Do not apply until you know why. Press enter to verify again.",
                ALARM,
            )
        }
    }

    fn draw(&mut self, stack: &OpenStack, frame: &mut Frame, area: Rect) {
        let inside = pane::framed(frame, area, "Verify");
        let text = match &stack.records.verification {
            _ if stack.jobs.wanted_verification.is_some() => under_way(stack, inside.height.into()),
            Some(verification) => verified::of_all(
                verification,
                stack.records.verification_age,
                &stack.cleaner,
                inside.width.into(),
            ),
            None => Text::of(format!("\n{PURPOSE}")),
        };
        text.draw_scrolled(frame, inside, &mut self.scroll);
    }
}

fn misses_most_objects(verification: &Verification) -> bool {
    let plans = verification.deployments.iter();
    let mut plans = plans.filter_map(|one| one.outcome.assessment());
    plans.any(Assessment::misses_most_objects)
}

fn verify() -> Command {
    StackRequest::Verify(Vec::new()).into()
}

/// With the last lines of each plan that runs.
fn under_way(stack: &OpenStack, height: usize) -> Text {
    let mut text = Text::of(format!("\n{PURPOSE}"));
    if !stack.jobs.runs(|job| job == JobKind::Verify) {
        return text;
    }
    let lanes = Vec::from_iter(
        stack
            .jobs
            .activity
            .lanes
            .iter()
            .filter(|lane| lane.is_running),
    );
    for lane in &lanes {
        text.section(&stack.cleaner.name(&lane.step.to_string()));
        // A line may take two rows.
        let most = height / (3 * lanes.len());
        for line in lane
            .lines
            .iter()
            .skip(lane.lines.len().saturating_sub(most))
        {
            text.styled(stack.cleaner.line(line), DIM);
        }
    }
    text
}
