//! The intents that mean the same on every page.

use crate::tui::command::{Command, Offer, OverlayKind, offer_command, offered};
use crate::tui::keymap::{Direction, Intent, PageId};
use crate::tui::pages::PageSet;
use crate::tui::questions::{
    BackQuestion, BackendSetting, Confirmation, EnvironmentQuestion, QuitQuestion, VarFileQuestion,
    VariableName,
};
use crate::tui::stack::{INTERRUPTED, OpenStack, Refusal, StackRequest};
use crate::tui::work::JobKind;

/// What an intent would do now, or why it is refused. Any that is not global is left to the current page.
pub fn offer<'a>(intent: Intent, pages: &'a mut PageSet, stack: &'a OpenStack) -> Offer<'a> {
    let is_terraform_busy = stack.jobs.runs(|job| job.plans() || job.writes());
    // A verification takes inputs after the commit too.
    let check_takes_inputs = || match pages.shown {
        PageId::Verify => Refusal::unless(!stack.jobs.is_writing()),
        _ => stack.check_can_decide(),
    };
    match intent {
        Intent::Move(motion) => offer_command(Command::Move(motion)),
        Intent::GoToPage(page) => offer_command(Command::TurnTo(page)),
        Intent::TurnPage(direction) => match pages.shown.neighbour(direction) {
            Some(page) => offer_command(Command::TurnTo(page)),
            None if direction == Direction::Previous => offer_back_to_dashboard(stack),
            None => Err(Refusal::Silent),
        },
        Intent::BackToDashboard => offer_back_to_dashboard(stack),
        Intent::Help => offer_command(Command::Open(OverlayKind::Help)),
        Intent::Commands => offer_command(Command::Open(OverlayKind::CommandLog)),
        Intent::Back if !pages.current().filter().is_empty() => {
            offer_command(Command::SetFilter(String::new()))
        }
        Intent::Back => {
            let on_page = pages.current_mut().offer(intent, stack);
            on_page.or_else(|_| offer_back_to_dashboard(stack))
        }
        Intent::Edit => {
            stack.check_can_decide()?;
            let place = pages
                .current()
                .place_to_edit(stack)
                .ok_or(Refusal::Silent)?;
            offer_command(Command::Edit(place))
        }
        Intent::Plan if !matches!(pages.shown, PageId::Dashboard | PageId::Verify) => {
            stack.check_can_decide()?;
            offer_command(Command::PlanAgain)
        }
        Intent::Reload => {
            Refusal::unless(!stack.jobs.is_writing())?;
            offer_command(StackRequest::Reload)
        }
        Intent::SetVariable => {
            check_takes_inputs()?;
            Refusal::unless(stack.analysis.is_some())?;
            let target = pages.current().target().ok_or(Refusal::Silent)?;
            offered(|| vec![Command::ask(VariableName::new(target, stack))])
        }
        Intent::SetVarFile => {
            check_takes_inputs()?;
            let target = pages.current().target().ok_or(Refusal::Silent)?;
            offered(|| {
                vec![Command::ask(VarFileQuestion::new(
                    target,
                    String::new(),
                    stack,
                ))]
            })
        }
        Intent::SetEnvironment => {
            Refusal::unless(!stack.jobs.is_writing())?;
            offer_command(Command::ask(EnvironmentQuestion::default()))
        }
        Intent::SetBackend => offer_command(Command::ask(BackendSetting)),
        Intent::FinishCommit => {
            Refusal::unless(stack.is_interrupted())?;
            stack.check_idle()?;
            offer_command(Command::ask(Confirmation::recover(stack)))
        }
        Intent::ToggleRefresh => {
            check_takes_inputs()?;
            offer_command(StackRequest::ToggleRefresh)
        }
        Intent::ToggleTidy => {
            stack.check_can_decide()?;
            offer_command(StackRequest::ToggleTidy)
        }
        Intent::Undo => offer_undo(stack),
        Intent::Cancel => offer_cancel(stack),
        Intent::Interrupt if is_terraform_busy => offer_cancel(stack),
        Intent::Quit | Intent::Interrupt if is_terraform_busy || stack.has_planning_estate => {
            offer_command(Command::ask(QuitQuestion))
        }
        Intent::Quit | Intent::Interrupt => offer_command(Command::Quit),
        _ => pages.current_mut().offer(intent, stack),
    }
}

fn offer_back_to_dashboard(stack: &OpenStack) -> Offer<'_> {
    Refusal::unless(stack.is_part())?;
    if stack.jobs.is_writing() {
        return Err(Refusal::because("Wait for the running work to end."));
    }
    if stack.jobs.runs(JobKind::plans) {
        return offer_command(Command::ask(BackQuestion));
    }
    offer_command(Command::BackToDashboard)
}

fn offer_undo(stack: &OpenStack) -> Offer<'_> {
    if stack.is_read_only {
        return Err(Refusal::because("Undo is disabled by --read-only."));
    }
    if stack.is_interrupted() {
        return Err(Refusal::because(INTERRUPTED));
    }
    if let Some(id) = &stack.records.changed_since_commit {
        return Err(Refusal::because(format!(
            "It is too late to undo: the state of {id} has changed since the commit."
        )));
    }
    let Some(undo) = &stack.records.undoable else {
        return Err(Refusal::because("There is nothing to undo."));
    };
    stack.check_idle()?;
    offered(|| vec![Command::ask(Confirmation::undo(undo, stack))])
}

fn offer_cancel(stack: &OpenStack) -> Offer<'_> {
    if stack.jobs.is_writing() {
        return Err(Refusal::because(
            "A commit runs to its end, so that files and state agree.",
        ));
    }
    Refusal::unless(!stack.jobs.is_idle())?;
    offer_command(StackRequest::Cancel)
}
