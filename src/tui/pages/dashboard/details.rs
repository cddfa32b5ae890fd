//! The texts beside the table: one deployment, the obstacles, and the next steps.

use std::collections::BTreeSet;

use ratatui::text::Span;

use super::line::{DeploymentLine, counted_alike, style};
use crate::migration::{
    DeploymentReport, NextAction, Obstacle, Outcome, RehearsalReport, Upstream,
};
use crate::plan::{Verdict, counted, some_of, utc};
use crate::report::{Cleaner, findings, words};
use crate::tui::deployment_list::{DeploymentRow, FindingCounts};
use crate::tui::pages::advice::{add_next_steps, loss_warning, losses_ahead};
use crate::tui::pages::verified;
use crate::tui::site_text;
use crate::tui::stack::{OpenStack, Overview, Standing};
use crate::tui::widgets::fit;
use crate::tui::widgets::text::Text;
use crate::tui::widgets::theme::{self, ACCENT, ALARM, BOLD, CAUTION, DIM};

/// The six steps have the rest.
const MOST_LISTED: usize = 20;
const LABEL_WIDTH: usize = 10;

pub fn of_deployment(line: &DeploymentLine, overview: &Overview, stack: &OpenStack) -> Text {
    let (row, cleaner) = (&line.row, &stack.cleaner);
    let planned = overview.result(&row.id);
    let report = planned.map(|planned| &planned.report);
    let report = report.filter(|_| line.standing.is_verdict());
    let verified = stack.records.verified.get(&row.id);
    let headline = match (line.standing, report) {
        (_, Some(report)) => words::sentence(words::headline(report.deciding())),
        (Standing::Unreachable, _) => "Its state could not be read.".into(),
        (Standing::Stale, _) => match planned {
            Some(planned) if planned.digest.files != row.digest.files => {
                "Its files have changed since it was planned.".into()
            }
            _ => "A decision or its state has changed since it was planned.".into(),
        },
        (Standing::Migrated, _) => format!("Its files and state are ready for {}.", stack.target()),
        (Standing::Verified | Standing::NotVerified, _) if let Some(one) = verified => {
            format!("On {}. Press 6 for all of it.", utc(one.at))
        }
        (Standing::Planning, _) => "Terraform is planning it on a copy.".into(),
        (Standing::Queued, _) => "It waits for its turn.".into(),
        (Standing::NotRead, _) => "Its state has yet to be read.".into(),
        _ => "Press p to plan on a copy.".into(),
    };
    let mut text = Text::default();
    let badge = theme::badge(&line.standing.to_string(), style(line.standing));
    text.hanging(vec![badge, Span::styled(format!(" {headline}"), BOLD)], 1);
    if line.will_lose_data {
        let losses = stack.records.losses_of(&row.id);
        let losses = losses.filter(|loss| loss.risk == Verdict::DataAtRisk);
        let names = listed(losses.map(|loss| loss.subject.to_string()), cleaner);
        text.styled(
            format!("As you accepted, the next apply erases the data of {names}."),
            ALARM,
        );
    }
    if let Some(error) = &row.error {
        text.plain(words::sentence(&cleaner.lines(error)));
    } else if let Some(report) = report {
        add_plan(&mut text, report, stack);
    }
    // The files may look like work again just because of what the verification has found.
    if let Some(one) = verified.filter(|one| line.standing.is_migrated() || !one.holds()) {
        verified::add_result(&mut text, one, cleaner);
    }
    for finding in row.findings.manual.iter().take(MOST_LISTED) {
        let place = findings::place(&finding.location, cleaner);
        let message = format!("{place}: {}", cleaner.line(&finding.message));
        text.hanging(vec![Span::styled("! ", ALARM), Span::raw(message)], 2);
    }
    add_facts(&mut text, row, report, overview, stack);
    text
}

/// Why the plan failed, or its changes that are not safe.
fn add_plan(text: &mut Text, report: &DeploymentReport, stack: &OpenStack) {
    let cleaner = &stack.cleaner;
    if let Outcome::Failed(failure) = report.deciding() {
        text.plain(cleaner.lines(&failure.to_string()));
    }
    let rows = report.deciding().rows().iter();
    let mut risky = rows.filter(|row| row.risk != Verdict::Safe);
    for row in risky.by_ref().take(MOST_LISTED) {
        let is_accepted = stack.accepted.covers_row(&report.id, row);
        let change = format!("{} {}", row.action, cleaner.name(&row.subject.to_string()));
        let remark = if is_accepted {
            "You accepted this.".to_owned()
        } else {
            cleaner.line(&row.why)
        };
        let change = Span::styled(change, theme::of_change(row));
        text.hanging(vec![change, Span::raw(format!("  {remark}"))], 2);
    }
    if risky.next().is_some() {
        text.styled("Press 4 for the whole plan.", DIM);
    }
}

fn add_facts(
    text: &mut Text,
    row: &DeploymentRow,
    report: Option<&DeploymentReport>,
    overview: &Overview,
    stack: &OpenStack,
) {
    let cleaner = &stack.cleaner;
    let mut add = |label: &str, fact: String| {
        if !fact.is_empty() {
            let label = Span::styled(fit::padded(label, LABEL_WIDTH), DIM);
            text.hanging(vec![label, Span::raw(fact)], LABEL_WIDTH);
        }
    };
    if let Some(site) = &row.site {
        add("State", cleaner.name(&site.place));
        add("", site_text::facts(site, cleaner));
    }
    let as_upstream = Upstream::Known(row.id.clone());
    let readers = (overview.rows.iter()).filter(|other| other.reads.contains(&as_upstream));
    let readers = readers.map(|reader| reader.id.to_string());
    add("Reads", listed(upstream(&row.reads).into_iter(), cleaner));
    add("Read by", listed(readers, cleaner));
    if let Some(note) = note(&row.next) {
        add("Note", note.to_owned());
    }
    add("Findings", counts(&row.findings));
    let moves = report.map_or(row.moves, |report| report.moves.len());
    if moves > 0 {
        add("Moves", moves.to_string());
    }
    let data = report.iter().flat_map(|report| &report.data);
    let nouns: Vec<&str> = data.map(|object| object.holds.as_str()).collect();
    if !nouns.is_empty() {
        add("Data", counted_alike(&nouns));
    }
    if let Some(one) = stack.records.verified.get(&row.id) {
        add("Ids", verified::kept_ids(&one.data));
    }
    if row.files > 0 {
        add("Files", format!("{} to write", row.files));
    }
}

/// Names the deployments that are read, and counts the other states.
fn upstream(reads: &[Upstream]) -> Vec<String> {
    let mut names = BTreeSet::new();
    for read in reads {
        if let Upstream::Known(id) = read {
            names.insert(id.to_string());
        }
    }
    let mut names = Vec::from_iter(names);
    for (kind, which) in [
        (Upstream::Outside, "outside the estate"),
        (Upstream::Unresolved, "that the files do not identify"),
    ] {
        if let count @ 1.. = reads.iter().filter(|read| **read == kind).count() {
            names.push(format!("{} {which}", counted(count, "state")));
        }
    }
    names
}

fn note(next: &NextAction) -> Option<&'static str> {
    match next {
        NextAction::MoveState => Some("Its files are migrated, and its state has yet to move."),
        NextAction::FetchFiles => Some("Its state has left 0.11. Fetch the migrated files."),
        NextAction::WaitForOthers => {
            Some("A guard file holds Terraform off until the stack's other states have moved.")
        }
        _ => None,
    }
}

fn listed(names: impl Iterator<Item = String>, cleaner: &Cleaner) -> String {
    cleaner.name(&some_of(names, MOST_LISTED))
}

fn counts(findings: &FindingCounts) -> String {
    let kinds = [
        (findings.manual.len(), "to fix by hand"),
        (findings.offered, "offered"),
        (findings.automatic, "fixed automatically"),
        (findings.notes, "worth knowing"),
    ];
    let present = kinds.iter().filter(|(count, _)| *count > 0);
    let parts: Vec<String> = present
        .map(|(count, kind)| format!("{count} {kind}"))
        .collect();
    parts.join(", ")
}

pub fn of_obstacles(obstacles: &[Obstacle], are_stale: bool, cleaner: &Cleaner) -> Text {
    let mut text = Text::default();
    if are_stale {
        let warning = "Stale: something has changed since. Press p to plan again.";
        text.styled(warning, CAUTION);
    }
    for (obstacle, remedy) in words::with_remedies(obstacles.iter().take(MOST_LISTED)) {
        text.bullet("•", cleaner.line(&obstacle.message));
        if let Some(remedy) = remedy {
            let remedy = Span::styled(cleaner.line(remedy), ACCENT);
            text.hanging(vec![Span::raw("  "), remedy], 2);
        }
    }
    if obstacles.len() > MOST_LISTED {
        text.bullet("•", format!("and {} more", obstacles.len() - MOST_LISTED));
    }
    if obstacles.iter().any(|obstacle| obstacle.name.is_some()) {
        text.styled("To go on regardless, press C and then space.", DIM);
    }
    text
}

pub fn of_next_steps(report: &RehearsalReport, stack: &OpenStack) -> Text {
    let mut text = Text::default();
    if report.is_blocked() {
        let warning = "Do not apply: a plan in the real folder differs from the rehearsal. Press P to see it.";
        text.styled(warning, ALARM);
    }
    if let Some(warning) = loss_warning(&losses_ahead(report, &stack.records)) {
        text.line(warning);
    }
    add_next_steps(&mut text, report, stack);
    text
}
