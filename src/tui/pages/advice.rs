//! Cautions, next steps and accepted destroys as the pages show them, and the commands in them.

use ratatui::text::Span;

use crate::migration::{Caution, DeploymentId, RehearsalReport};
use crate::plan::{Row, Verdict, counted};
use crate::report::Cleaner;
use crate::tui::widgets::fit;
use crate::tui::widgets::text::Text;
use crate::tui::widgets::theme::{ALARM, BOLD, DIM, PLAIN, REVERSED};

/// The view for copying has the rest.
const MOST_COMMANDS: usize = 3;
const MOST_COMMAND_WIDTH: usize = 400;
const MOST_CAUTIONS: usize = 30;

pub fn add_next_steps(text: &mut Text, report: &RehearsalReport, cleaner: &Cleaner) {
    for (number, step) in (1..).zip(&report.next_steps) {
        add_item(
            text,
            &format!("{number}."),
            &cleaner.name(&step.to_string()),
        );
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

/// Each with a comment that names its step. A code span of one word is a name, unless it sets an environment variable.
pub fn commands_in_next_steps(report: &RehearsalReport) -> Vec<String> {
    let mut commands = Vec::new();
    for (number, step) in (1..).zip(&report.next_steps) {
        for code in step.to_string().split('`').skip(1).step_by(2) {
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
            commands.push(format!("{command} # For next step {number}"));
        }
    }
    commands
}

pub fn is_loss(row: &Row) -> bool {
    row.risk == Verdict::DataAtRisk || row.action.destroys()
}

/// The accepted changes that destroy an object, those with data first.
pub fn losses(report: &RehearsalReport) -> Vec<(&DeploymentId, &Row)> {
    let mut rows = report.accepted_rows();
    rows.retain(|(_, row)| is_loss(row));
    rows.sort_by_key(|(_, row)| std::cmp::Reverse(row.risk));
    rows
}

pub fn loss_warning(report: &RehearsalReport) -> Option<Vec<Span<'static>>> {
    let losses = losses(report);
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
