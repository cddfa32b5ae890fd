//! Step 5: what will be written, and afterwards what to do next.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::page::Page;
use super::route::add_route;
use crate::migration::{
    Acceptance, Caution, DeploymentId, DeploymentReport, EditKind, PlanKind, RehearsalReport,
    StateEdit, Status,
};
use crate::plan::{Row, counted};
use crate::report::{Cleaner, words};
use crate::tui::command::{Command, Offer, offer_command};
use crate::tui::keymap::{Intent, Motion};
use crate::tui::questions::{Confirmation, RunbookQuestion};
use crate::tui::stack::{News, OpenStack, Refusal, StackRequest};
use crate::tui::widgets::pane;
use crate::tui::widgets::rows::Scroll;
use crate::tui::widgets::text::Text;
use crate::tui::widgets::theme::{self, ACCENT, ALARM, BOLD, CAUTION, GOOD};

/// Longer lists are in the runbook.
const MOST_LISTED: usize = 30;

#[derive(Default)]
pub struct CommitPage {
    scroll: Scroll,
}

impl Page for CommitPage {
    fn offer<'a>(&'a mut self, intent: Intent, stack: &'a OpenStack) -> Offer<'a> {
        match intent {
            Intent::Commit => {
                let plans = stack.check_can_commit()?;
                offer_command(Command::ask(confirm_commit(&plans.report)))
            }
            Intent::Accept => {
                stack.check_can_decide()?;
                stack.check_not_stale()?;
                let question = confirm_obstacle(stack).ok_or(Refusal::Silent)?;
                offer_command(Command::ask(question))
            }
            Intent::Runbook => RunbookQuestion::offer(stack),
            _ => Err(Refusal::Silent),
        }
    }

    fn go(&mut self, motion: Motion) {
        self.scroll.go(motion);
    }

    fn hear(&mut self, news: &News, _stack: &OpenStack) -> Vec<Command> {
        if matches!(news, News::Rehearsed | News::Committed) {
            self.scroll = Scroll::default();
        }
        Vec::new()
    }

    fn enter(&mut self, _stack: &OpenStack) -> Vec<Command> {
        vec![StackRequest::CheckFiles.into()]
    }

    fn guidance(&self, stack: &OpenStack) -> Span<'static> {
        match stack.commit_blocker() {
            Some(blocker) => blocker.into(),
            None => "Press enter to commit. You will be asked to type a word.".into(),
        }
    }

    fn draw(&mut self, stack: &OpenStack, frame: &mut Frame, area: Rect) {
        let text = if let Some(report) = &stack.committed {
            after_commit(report, &stack.cleaner)
        } else if let Some(plans) = &stack.plans {
            before_commit(&plans.report, stack)
        } else {
            before_rehearsal(stack)
        };
        let inside = pane::framed(frame, area, "Commit");
        text.draw_scrolled(frame, inside, &mut self.scroll);
    }
}

fn confirm_commit(report: &RehearsalReport) -> Confirmation {
    let files = counted(report.files.len(), "file");
    let states = counted(pushed(report).count(), "state");
    Confirmation {
        title: "Commit",
        consequence: format!("This writes {files} and {states}, and changes no infrastructure."),
        phrase: "commit".into(),
        border: ACCENT,
        request: StackRequest::Commit,
    }
}

/// For the first obstacle that stands and can be accepted.
fn confirm_obstacle(stack: &OpenStack) -> Option<Confirmation> {
    let mut obstacles = stack.plans.as_ref()?.report.open_obstacles();
    let obstacle = obstacles.find(|obstacle| obstacle.name.is_some())?;
    let name = obstacle.name.clone()?;
    let message = stack.cleaner.line(&obstacle.message);
    Some(Confirmation {
        title: "Go on regardless",
        consequence: format!("{message}\nThis accepts every obstacle of its kind."),
        phrase: name.to_string(),
        border: ACCENT,
        request: StackRequest::Accept(vec![Acceptance::Obstacle(name)]),
    })
}

fn pushed(report: &RehearsalReport) -> impl Iterator<Item = &DeploymentReport> {
    report
        .deployments
        .iter()
        .filter(|deployment| deployment.is_pushed)
}

fn before_rehearsal(stack: &OpenStack) -> Text {
    let mut text = Text::default();
    if stack.is_part() && stack.jobs.is_planning(PlanKind::Migrated) {
        let message = "Reading the files and states again, and planning what has no current plan…";
        text.line("").plain(message);
        return text;
    }
    text.line("")
        .plain("Only what was rehearsed can be committed. Press p to plan on a copy.");
    if let Some(undo) = &stack.undoable {
        let time = undo.at.strftime("%F %T UTC");
        text.gap()
            .plain(format!("Press z to undo the {} of {time}.", undo.operation));
    }
    text
}

fn before_commit(report: &RehearsalReport, stack: &OpenStack) -> Text {
    let cleaner = &stack.cleaner;
    let mut text = Text::default();
    let badge = if stack.is_stale() {
        theme::badge("stale", CAUTION)
    } else {
        theme::verdict(report.verdict())
    };
    text.line(vec![
        badge,
        Span::styled(format!(" {}", words::versions(report)), BOLD),
    ]);
    add_list(&mut text, "Blocking the commit", blocking(report, cleaner));
    let (left_behind, cautions): (Vec<_>, Vec<_>) =
        (report.cautions.iter()).partition(|caution| matches!(caution, Caution::LeftBehind(..)));
    for caution in left_behind {
        text.gap()
            .styled(cleaner.name(&caution.to_string()), CAUTION);
    }
    let accepted = report.accepted_rows().into_iter();
    add_list(
        &mut text,
        "You accepted; the next apply will do it",
        accepted.map(|(id, row)| describe_change(report, id, row, cleaner)),
    );
    if report.status == Status::NothingToDo {
        text.gap().plain(format!(
            "Nothing to write: the files and the state are ready for {}.",
            report.target
        ));
        return text;
    }
    let states = pushed(report).map(|deployment| describe_push(deployment, cleaner));
    let files = report.files.iter().map(|file| cleaner.path(file));
    add_list(
        &mut text,
        "Will be changed, after a backup to .tfuplift/",
        states.chain(files),
    );
    let cautions = cautions.into_iter();
    add_list(
        &mut text,
        "Before you commit",
        cautions.map(|caution| cleaner.name(&caution.to_string())),
    );
    for deployment in pushed(report) {
        let edits = StateEdit::lines(&deployment.edits).into_iter();
        let title = format!(
            "Edits of the state of {} alone",
            cleaner.name(&deployment.id.to_string())
        );
        add_list(
            &mut text,
            &title,
            edits.map(|(label, what)| format!("{label} {}", cleaner.name(&what)).trim().to_owned()),
        );
    }
    if report.route.len() > 1 {
        add_route(text.section("Route"), &report.route);
    }
    text
}

fn blocking(report: &RehearsalReport, cleaner: &Cleaner) -> impl Iterator<Item = String> {
    let failures = report.failures().map(|failure| {
        let message = failure.to_string();
        cleaner.line(message.lines().next().unwrap_or_default())
    });
    let obstacles = words::with_remedies(report.open_obstacles()).into_iter();
    let obstacles = obstacles.map(|(obstacle, remedy)| match remedy {
        Some(remedy) => cleaner.line(&format!("{} {remedy}", obstacle.message)),
        None => cleaner.line(&obstacle.message),
    });
    let changes = report
        .blockers()
        .into_iter()
        .map(|(id, row)| describe_change(report, id, row, cleaner));
    failures.chain(obstacles).chain(changes)
}

fn describe_change(
    report: &RehearsalReport,
    id: &DeploymentId,
    row: &Row,
    cleaner: &Cleaner,
) -> String {
    let subject = cleaner.name(&report.name_of(id, row));
    let risk = row.risk.to_string().to_lowercase();
    format!("{} {subject} ({risk})", row.action)
}

fn describe_push(deployment: &DeploymentReport, cleaner: &Cleaner) -> String {
    let id = cleaner.name(&deployment.id.to_string());
    let backend = cleaner.name(&deployment.backend.to_string());
    let moves = counted(deployment.moves.len(), "move");
    format!("the state of {id}, in the {backend} backend: {moves}")
}

fn after_commit(report: &RehearsalReport, cleaner: &Cleaner) -> Text {
    let mut text = Text::default();
    let moves = report
        .deployments
        .iter()
        .map(|deployment| deployment.moves.len());
    let mut edits = report
        .deployments
        .iter()
        .flat_map(|deployment| &deployment.edits);
    let kept = if edits.any(|edit| edit.kind == EditKind::NewId) {
        "is kept"
    } else {
        "has its id"
    };
    let summary = format!(
        " {} written, {} made; every object {kept}.",
        counted(report.files.len(), "file"),
        counted(moves.sum(), "move")
    );
    text.line(vec![
        theme::badge("committed", BOLD.patch(GOOD)),
        Span::styled(summary, BOLD),
    ]);
    if report.is_blocked() {
        let warning = "Do not apply: the plan in the real folder differs from the rehearsal. Step 4 shows it.";
        text.gap().styled(warning, ALARM);
    }
    add_next_steps(text.section("Next steps"), report, cleaner);
    text
}

pub fn add_next_steps(text: &mut Text, report: &RehearsalReport, cleaner: &Cleaner) {
    for (number, step) in (1..).zip(&report.next_steps) {
        text.bullet(&format!("{number}."), cleaner.name(&step.to_string()));
    }
}

/// Adds nothing if there are no items.
fn add_list(text: &mut Text, title: &str, items: impl Iterator<Item = String>) {
    let mut items = items.peekable();
    if items.peek().is_some() {
        text.section(title);
    }
    for item in items.by_ref().take(MOST_LISTED) {
        text.bullet("•", item);
    }
    if items.next().is_some() {
        text.bullet("•", "and more; the runbook lists them all");
    }
}
