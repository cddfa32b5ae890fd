//! Cautions, next steps and accepted destroys as the pages show them, and the commands in them.

use ratatui::text::Span;

use crate::migration::{
    Caution, DeploymentId, DeploymentReport, NextStep, RehearsalReport, StepKind,
};
use crate::plan::{self, Row, Verdict, counted};
use crate::report::{Cleaner, words};
use crate::tui::stack::OpenStack;
use crate::tui::widgets::fit;
use crate::tui::widgets::text::Text;
use crate::tui::widgets::theme::{ALARM, BOLD, CAUTION, DIM, PLAIN, REVERSED};
use crate::tui::work::{Records, is_loss};

/// The view for copying has the rest.
const MOST_COMMANDS: usize = 3;
const MOST_COMMAND_WIDTH: usize = 400;
const MOST_CAUTIONS: usize = 30;

pub fn add_next_steps(text: &mut Text, commit: &RehearsalReport, stack: &OpenStack) {
    for (number, step) in (1..).zip(open_steps(commit, &stack.records)) {
        add_item(text, &format!("{number}."), &stack.cleaner.name(&step));
    }
}

/// The next steps, without those that are done or no longer possible.
fn open_steps(commit: &RehearsalReport, records: &Records) -> Vec<String> {
    let is_verified = |one: &DeploymentReport| {
        records
            .verified
            .get(&one.id)
            .is_some_and(|last| last.holds())
    };
    let is_open = |step: &&NextStep| match step.kind() {
        Some(StepKind::Losses) => !losses_ahead(commit, records).is_empty(),
        Some(StepKind::Verify) => !commit.deployments.iter().all(is_verified),
        Some(StepKind::Undo) => records.changed_since_commit.is_none(),
        _ => true,
    };
    let open = commit.next_steps.iter().filter(is_open);
    open.map(ToString::to_string).collect()
}

/// Adds nothing unless the refresh found most objects of a deployment gone.
pub fn add_place_in_doubt(text: &mut Text, report: &RehearsalReport, cleaner: &Cleaner) {
    if let Some(deployment) = words::misses_most_objects(report) {
        let (id, site) = (&deployment.id, &deployment.site);
        let has_several = report.deployments.len() > 1;
        let which = has_several.then(|| format!("Most objects of {id} were not found."));
        let place = plan::named_place(&site.regions, &site.accounts);
        for sentence in which.into_iter().chain(place) {
            text.styled(cleaner.line(&sentence), CAUTION);
        }
    }
}

/// Adds nothing if there are none.
pub fn add_cautions(text: &mut Text, title: &str, cautions: &[&Caution], cleaner: &Cleaner) {
    if !cautions.is_empty() {
        text.section(title);
    }
    for caution in cautions.iter().take(MOST_CAUTIONS) {
        let Caution::Snapshots { objects, commands } = caution else {
            add_item(text, "•", &cleaner.name(&caution.to_string()));
            continue;
        };
        let words = format!("Snapshot {objects}; tfuplift does not. Press o to copy the commands.");
        add_item(text, "•", &cleaner.name(&words));
        for command in commands.iter().take(MOST_COMMANDS) {
            let command = fit::cut_end(&cleaner.name(command), MOST_COMMAND_WIDTH);
            text.hanging(
                vec![Span::styled("  $ ", DIM), Span::styled(command, BOLD)],
                4,
            );
        }
        if commands.len() > MOST_COMMANDS {
            text.plain(format!("  and {} more", commands.len() - MOST_COMMANDS));
        }
    }
    if cautions.len() > MOST_CAUTIONS {
        text.bullet("•", "and more; the runbook lists them all");
    }
}

/// What stands between backticks is bold.
fn add_item(text: &mut Text, mark: &str, words: &str) {
    let mut spans = vec![Span::styled(format!("{mark} "), DIM)];
    for (part, is_code) in words.split('`').zip([false, true].into_iter().cycle()) {
        spans.push(if is_code {
            Span::styled(format!("`{part}`"), BOLD)
        } else {
            Span::styled(part.to_owned(), PLAIN)
        });
    }
    text.hanging(spans, mark.chars().count() + 1);
}

/// Those that the operator is to run before the commit.
pub fn commands_of(caution: &Caution) -> Vec<String> {
    match caution {
        Caution::Snapshots { commands, .. } => commands.clone(),
        _ => Vec::new(),
    }
}

/// None has a comment, which an interactive zsh would take for arguments.
/// A code span of one word is a name, unless it sets an environment variable.
pub fn commands_in_next_steps(commit: &RehearsalReport, records: &Records) -> Vec<String> {
    let mut commands = Vec::new();
    for step in open_steps(commit, records) {
        for code in step.split('`').skip(1).step_by(2) {
            let command = match code.split_once(' ') {
                // These are only mentioned, and must not come along with a selection.
                Some(("tfuplift", "undo" | "migrate" | "migrate --providers latest")) => continue,
                Some(("tfuplift" | "terraform" | "tofu" | "terragrunt" | "git", _)) => {
                    code.to_owned()
                }
                None if code.starts_with(char::is_uppercase) && code.contains('=') => {
                    format!("export {code}")
                }
                _ => continue,
            };
            commands.push(command);
        }
    }
    commands
}

/// The accepted changes that destroy an object, those with data first.
pub fn losses(report: &RehearsalReport) -> Vec<(&DeploymentId, &Row)> {
    let mut rows = report.accepted_rows();
    rows.retain(|(_, row)| is_loss(row));
    rows.sort_by_key(|(_, row)| std::cmp::Reverse(row.risk));
    rows
}

/// Those of a commit that no verification has shown to be gone.
pub fn losses_ahead<'a>(
    commit: &'a RehearsalReport,
    records: &'a Records,
) -> Vec<(&'a DeploymentId, &'a Row)> {
    let mut losses = Vec::new();
    for one in &commit.deployments {
        losses.extend(records.losses_of(&one.id).map(|row| (&one.id, row)));
    }
    losses
}

pub fn loss_warning(losses: &[(&DeploymentId, &Row)]) -> Option<Vec<Span<'static>>> {
    let with_data = losses
        .iter()
        .filter(|(_, row)| row.risk == Verdict::DataAtRisk);
    let data = match with_data.count() {
        0 if losses.is_empty() => return None,
        0 => String::new(),
        count => format!(", {count} with data"),
    };
    let objects = counted(losses.len(), "object");
    Some(vec![
        Span::styled(" DESTROYS ", ALARM.patch(REVERSED)),
        Span::styled(
            format!(" The next apply can destroy {objects}{data}."),
            ALARM,
        ),
    ])
}
