//! Step 5: what will be written, and afterwards what to do next.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::advice;
use super::after_commit::after_commit;
use super::page::{Page, UNSETTLED};
use super::route::add_route;
use crate::migration::{
    Acceptance, Caution, DeploymentId, DeploymentReport, PlanKind, RehearsalReport, StateEdit,
    Status,
};
use crate::plan::{Row, Verdict, counted, utc};
use crate::report::{Cleaner, words};
use crate::tui::command::{Command, Offer, OverlayKind, offer_command, offered};
use crate::tui::keymap::{Intent, Motion};
use crate::tui::questions::{Confirmation, Detailed, RunbookQuestion};
use crate::tui::site_text;
use crate::tui::stack::{News, OpenStack, Refusal, StackRequest};
use crate::tui::widgets::pane;
use crate::tui::widgets::rows::Scroll;
use crate::tui::widgets::text::Text;
use crate::tui::widgets::theme::{self, ACCENT, ALARM, BOLD, CAUTION, DIM, PLAIN};
use crate::tui::work::is_loss;

/// Longer lists are in the runbook.
const MOST_LISTED: usize = 30;
/// How many accepted destroys the confirmation names.
const MOST_CONFIRMED: usize = 3;

#[derive(Default)]
pub struct CommitPage {
    scroll: Scroll,
}

impl Page for CommitPage {
    fn offer<'a>(&'a mut self, intent: Intent, stack: &'a OpenStack) -> Offer<'a> {
        match intent {
            Intent::Commit if stack.is_migrated() => Err(Refusal::Silent),
            Intent::Commit => {
                let plans = stack.check_can_commit()?;
                offered(|| vec![Command::ask(confirm_commit(&plans.report, &stack.cleaner))])
            }
            Intent::Accept => {
                stack.check_can_decide()?;
                stack.check_not_stale()?;
                let question = confirm_obstacle(stack).ok_or(Refusal::Silent)?;
                offer_command(Command::ask(question))
            }
            Intent::CopyCommands => {
                Refusal::unless(!self.commands(stack).is_empty())?;
                offer_command(Command::Open(OverlayKind::CommandsToCopy))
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
        // The verdict and the losses are at the top.
        self.scroll = Scroll::default();
        vec![StackRequest::CheckFiles.into()]
    }

    fn guidance(&self, stack: &OpenStack) -> Span<'static> {
        if stack.is_migrated() {
            return guidance_after_commit(stack);
        }
        match stack.commit_blocker() {
            Some(blocker) => blocker.into(),
            None => "Press enter to commit. You will be asked to type a word.".into(),
        }
    }

    fn guides_after_commit(&self) -> bool {
        true
    }

    fn commands(&self, stack: &OpenStack) -> Vec<String> {
        let commands = match (shown_commit(stack), &stack.plans) {
            (Some(report), _) => advice::commands_in_next_steps(report, &stack.records),
            (None, Some(plans)) => plans
                .report
                .cautions
                .iter()
                .flat_map(advice::commands_of)
                .collect(),
            (None, None) => Vec::new(),
        };
        commands
            .iter()
            .map(|line| stack.cleaner.name(line))
            .collect()
    }

    fn draw(&mut self, stack: &OpenStack, frame: &mut Frame, area: Rect) {
        let text = if let Some(report) = shown_commit(stack) {
            after_commit(report, stack)
        } else if let Some(plans) = &stack.plans {
            before_commit(&plans.report, stack)
        } else {
            before_rehearsal(stack)
        };
        let inside = pane::framed(frame, area, "Commit");
        text.draw_scrolled(frame, inside, &mut self.scroll);
    }
}

fn guidance_after_commit(stack: &OpenStack) -> Span<'static> {
    if stack.is_not_verified() {
        return Span::styled("Not verified: do not apply. Press 6 to see why.", ALARM);
    }
    let start = match stack.full_verification() {
        Some(_) => "Verified. Press 6 for the result",
        None => "Committed. Press 6 to verify",
    };
    let end = if stack.is_part() {
        ". Press esc for the dashboard."
    } else if stack.records.changed_since_commit.is_some() {
        "; w writes the runbook."
    } else {
        "; w writes the runbook, z undoes."
    };
    format!("{start}{end}").into()
}

/// The commit whose next steps are shown, unless there are plans for a further one.
fn shown_commit(stack: &OpenStack) -> Option<&RehearsalReport> {
    let has_no_plans = stack.plans.is_none() && !stack.jobs.is_planning(PlanKind::Migrated);
    (stack.standing_commit()).filter(|_| stack.is_migrated() || has_no_plans)
}

fn confirm_commit(report: &RehearsalReport, cleaner: &Cleaner) -> Detailed {
    let files = counted(report.files.len(), "file");
    let states = counted(pushed(report).count(), "state");
    let sites = Vec::from_iter(pushed(report).map(|one| (&one.id, one.site.clone())));
    // The losses come first, since a small screen cuts off the end.
    let mut details = Vec::new();
    let mut border = ACCENT;
    let losses = advice::losses(report);
    if let Some(warning) = advice::loss_warning(&losses) {
        border = ALARM;
        details.push(warning.into());
        let named = losses.iter().take(MOST_CONFIRMED);
        details
            .extend(named.map(|(id, row)| Line::from(describe_change(report, id, row, cleaner))));
        if losses.len() > MOST_CONFIRMED {
            let more = format!("and {} more", losses.len() - MOST_CONFIRMED);
            details.push(Span::styled(more, ALARM).into());
        }
        details.push(Line::default());
    }
    details.extend(site_text::lines(&sites, cleaner));
    let confirmation = Confirmation {
        title: "Commit",
        consequence: format!("This writes {files} and {states}, and changes no infrastructure."),
        phrase: "commit".into(),
        border,
        request: StackRequest::Commit,
    };
    confirmation.with_details(details)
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
    if stack.is_interrupted() {
        text.line("").plain(UNSETTLED);
        return text;
    }
    if stack.is_part() && stack.jobs.is_planning(PlanKind::Migrated) {
        let message = "Reading the files and states again, and planning what has no current plan…";
        text.line("").plain(message);
        return text;
    }
    text.line("")
        .plain("Only what was rehearsed can be committed. Press p to plan on a copy.");
    if let Some(undo) = &stack.records.undoable
        && stack.records.changed_since_commit.is_none()
    {
        let time = utc(undo.at);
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
    if let Some(deployment) = words::misses_most_objects(report) {
        let headline = words::sentence(words::headline(deployment.deciding()));
        text.gap().styled(cleaner.line(&headline), ALARM);
        advice::add_place_in_doubt(&mut text, report, cleaner);
    }
    let title = match report.status {
        Status::NothingToDo => "To settle before the next apply",
        Status::Rehearsed | Status::Committed => "Blocking the commit",
    };
    add_list(&mut text, title, blocking(report, cleaner));
    let (left_behind, cautions): (Vec<_>, Vec<_>) =
        (report.cautions.iter()).partition(|caution| matches!(caution, Caution::LeftBehind(..)));
    for caution in left_behind {
        text.gap()
            .styled(cleaner.name(&caution.to_string()), CAUTION);
    }
    if let Some(warning) = advice::loss_warning(&advice::losses(report)) {
        text.gap().line(warning);
    }
    let mut accepted = report.accepted_rows();
    accepted.sort_by_key(|(_, row)| !is_loss(row));
    let accepted = accepted.into_iter();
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
    let (to_run, to_know): (Vec<_>, Vec<_>) =
        (cautions.into_iter()).partition(|caution| !advice::commands_of(caution).is_empty());
    advice::add_cautions(&mut text, "Do this first", &to_run, cleaner);
    let states = pushed(report).map(|deployment| describe_push(deployment, cleaner));
    let files = report.files.iter().map(|file| cleaner.path(file));
    add_list(
        &mut text,
        "Will be changed, after a backup to .tfuplift/",
        states.chain(files),
    );
    advice::add_cautions(&mut text, "Before you commit", &to_know, cleaner);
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

fn blocking(report: &RehearsalReport, cleaner: &Cleaner) -> impl Iterator<Item = Span<'static>> {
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
    failures.chain(obstacles).map(Span::raw).chain(changes)
}

fn describe_change(
    report: &RehearsalReport,
    id: &DeploymentId,
    row: &Row,
    cleaner: &Cleaner,
) -> Span<'static> {
    let subject = cleaner.name(&report.name_of(id, row));
    let remark = match (report.accepted.covers_row(id, row), row.risk) {
        (true, Verdict::DataAtRisk) => " (its data is lost)".to_owned(),
        (true, _) => String::new(),
        (false, risk) => format!(" ({})", risk.to_string().to_lowercase()),
    };
    let style = if is_loss(row) { ALARM } else { PLAIN };
    Span::styled(format!("{} {subject}{remark}", row.action), style)
}

fn describe_push(deployment: &DeploymentReport, cleaner: &Cleaner) -> String {
    let id = cleaner.name(&deployment.id.to_string());
    let site = cleaner.name(&deployment.site.to_string());
    let moves = counted(deployment.moves.len(), "move");
    format!("the state of {id} in {site}: {moves}")
}

/// Adds nothing if there are no items.
fn add_list(text: &mut Text, title: &str, items: impl Iterator<Item = impl Into<Span<'static>>>) {
    let mut items = items.peekable();
    if items.peek().is_some() {
        text.section(title);
    }
    for item in items.by_ref().take(MOST_LISTED) {
        text.hanging(vec![Span::styled("• ", DIM), item.into()], 2);
    }
    if items.next().is_some() {
        text.bullet("•", "and more; the runbook lists them all");
    }
}
