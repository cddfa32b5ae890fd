//! A rehearsal or migration as text for a terminal or a log.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::{Cleaner, findings, words};
use crate::migration::record::{DeploymentReport, Obstacle, shell_words};
use crate::migration::{Outcome, PlanKind, RehearsalReport, Status, Undo};
use crate::plan::{Row, Verdict};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
/// Lists that need no decision are cut after this many lines; `--json` and the runbook have them whole.
const LONGEST_LIST: usize = 25;
const MOST_ATTRIBUTES: usize = 8;

fn colour(verdict: Option<Verdict>) -> Style {
    match verdict {
        Some(Verdict::Safe) => AnsiColor::Green,
        Some(Verdict::NeedsReview) => AnsiColor::Yellow,
        Some(Verdict::DataAtRisk) | None => AnsiColor::Red,
    }
    .on_default()
    .bold()
}

/// Indented rows whose cells line up. Only the last cell may hold styles.
pub fn table(rows: Vec<Vec<String>>) -> String {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widest = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| cell.width())
            .max()
    };
    let widths: Vec<usize> = (0..columns)
        .map(|column| widest(column).unwrap_or(0))
        .collect();
    let mut out = String::new();
    for row in &rows {
        let padded = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("  {cell}{}", " ".repeat(width - cell.width())));
        out += padded.collect::<String>().trim_end();
        out.push('\n');
    }
    out
}

pub fn rehearsal(record: &RehearsalReport, cleaner: &Cleaner) -> String {
    let mut out = format!("{BOLD}{}{BOLD:#}\n", words::versions(record));
    if record.route.len() > 1 {
        let hop = |hop: &crate::migration::record::Hop| {
            vec![format!("{} → {}", hop.from, hop.to), hop.changes.join("; ")]
        };
        out += &table(record.route.iter().map(hop).collect());
    }
    for workspace in &record.workspaces {
        let _ = writeln!(
            out,
            "\n{BOLD}{}{BOLD:#} · {} backend",
            cleaner.name(&workspace.place()),
            cleaner.name(&workspace.backend)
        );
        plans(&mut out, workspace, cleaner);
    }
    if !record.files.is_empty() {
        let _ = write!(
            out,
            "\n{BOLD}Files to write{BOLD:#}\n{}",
            cut(record
                .files
                .iter()
                .map(|file| vec![cleaner.path(file)])
                .collect())
        );
    }
    out += &obstacles(record.open_obstacles(), cleaner);
    let _ = writeln!(out);
    out.extend(
        record
            .cautions
            .iter()
            .map(|caution| format!("{DIM}{}{DIM:#}\n", cleaner.name(caution))),
    );
    out + &conclusion(record, cleaner)
}

pub fn obstacles<'a>(
    obstacles: impl IntoIterator<Item = &'a Obstacle>,
    cleaner: &Cleaner,
) -> String {
    let mut out = String::new();
    for obstacle in obstacles {
        let _ = writeln!(
            out,
            "\n{}\n  {}",
            cleaner.line(&obstacle.message),
            cleaner.line(&obstacle.remedy)
        );
    }
    out
}

fn cut(mut rows: Vec<Vec<String>>) -> String {
    let rest = rows.len().saturating_sub(LONGEST_LIST);
    rows.truncate(LONGEST_LIST);
    table(rows)
        + &if rest > 0 {
            format!("  and {rest} more\n")
        } else {
            String::new()
        }
}

fn plans(out: &mut String, workspace: &DeploymentReport, cleaner: &Cleaner) {
    if !workspace.moves.is_empty() {
        let row = |listed: &crate::propose::moves::Move| {
            let mut row = findings::move_row(listed, cleaner);
            row.truncate(2);
            row.extend((!listed.evidence.is_empty()).then(|| {
                let evidence = listed
                    .evidence
                    .iter()
                    .take(3)
                    .map(|agreement| cleaner.line(agreement));
                format!(
                    "{DIM}same {}{DIM:#}",
                    evidence.collect::<Vec<_>>().join(", ")
                )
            }));
            row
        };
        let _ = write!(
            out,
            "{} in the state\n{}",
            words::count(workspace.moves.len(), "move"),
            cut(workspace.moves.iter().map(row).collect())
        );
    }
    for kind in PlanKind::ALL {
        let Some(outcome) = workspace.outcome(kind) else {
            continue;
        };
        let style = colour(outcome.assessment().map(|assessment| assessment.verdict));
        let _ = writeln!(
            out,
            "Plan {kind}: {style}{}{style:#}",
            words::headline(outcome)
        );
        match outcome {
            Outcome::Failed(trouble) => out.extend(
                cleaner
                    .lines(&trouble.to_string())
                    .lines()
                    .map(|line| format!("  {line}\n")),
            ),
            Outcome::Planned(assessment) if kind == PlanKind::Migrated => {
                rows(out, &assessment.rows, workspace, cleaner)
            }
            Outcome::Planned(assessment) => {
                *out += &cut(assessment
                    .rows
                    .iter()
                    .map(|row| summary(row, cleaner))
                    .collect())
            }
        }
    }
}

fn summary(row: &Row, cleaner: &Cleaner) -> Vec<String> {
    vec![
        row.action.to_string(),
        cleaner.name(&row.address),
        cleaner.line(&words::facts(row).join("  ")),
    ]
}

fn rows(out: &mut String, rows: &[Row], workspace: &DeploymentReport, cleaner: &Cleaner) {
    let hints: std::collections::HashMap<_, _> = workspace
        .hints
        .iter()
        .map(|hint| (&hint.address, hint))
        .collect();
    let (safe, risky): (Vec<&Row>, Vec<&Row>) =
        rows.iter().partition(|row| row.risk == Verdict::Safe);
    for row in risky {
        let style = colour(Some(row.risk));
        let _ = writeln!(
            out,
            "  {style}{}{style:#}  {}  ({})",
            row.risk,
            summary(row, cleaner).join("  ").trim_end(),
            row.origin
        );
        let _ = writeln!(out, "      {}", cleaner.line(&row.why));
        let telling = row
            .attributes
            .iter()
            .filter(|change| change.forces_replacement || !row.action.destroys());
        out.extend(
            telling
                .take(MOST_ATTRIBUTES)
                .map(|change| format!("      {}\n", cleaner.line(&words::change(change)))),
        );
        if let Some(hint) = hints.get(&row.address) {
            let new = if let [only] = &hint.candidates[..] {
                only.as_str()
            } else {
                "NEW"
            };
            let option = shell_words(["--rename", &format!("{}={new}", hint.stored_as)]);
            let _ = writeln!(
                out,
                "      {} To keep it: {}",
                cleaner.name(&words::hint(hint)),
                cleaner.name(&option)
            );
        }
    }
    let with_origin =
        |row: &Row| [summary(row, cleaner), vec![format!("({})", row.origin)]].concat();
    *out += &cut(safe.into_iter().map(with_origin).collect());
}

fn conclusion(record: &RehearsalReport, cleaner: &Cleaner) -> String {
    let style = colour(record.verdict());
    let mut out = format!(
        "Verdict: {style}{}{style:#}\n",
        words::qualified_verdict(record)
    );
    let blockers = record.blockers();
    let mut names: Vec<&str> = blockers.iter().map(|row| row.accept_as.as_str()).collect();
    names.extend(
        record
            .open_obstacles()
            .filter_map(|obstacle| obstacle.allow.as_deref()),
    );
    let mut seen = std::collections::HashSet::new();
    names.retain(|name| seen.insert(*name));
    if !names.is_empty() {
        let _ = writeln!(
            out,
            "To go on regardless, accept each of these. Whatever holds data needs its exact address."
        );
        out += &cut(names
            .iter()
            .map(|name| vec![cleaner.name(&shell_words(["--allow", name]))])
            .collect());
    } else if !record.accepted().is_empty() {
        let _ = writeln!(
            out,
            "You accepted {}.",
            words::count(record.accepted().len(), "planned change")
        );
    }
    if record.status == Status::NothingToDo {
        let _ = writeln!(
            out,
            "Nothing to write: the files and the state are ready for {}.",
            record.target
        );
    }
    out
}

pub fn committed(record: &RehearsalReport, cleaner: &Cleaner) -> String {
    let states = record
        .workspaces
        .iter()
        .filter(|workspace| workspace.is_pushed)
        .count();
    let good = colour(Some(Verdict::Safe));
    let mut out = format!(
        "\n{good}Committed{good:#} {} and {}.\n",
        words::count(record.files.len(), "file"),
        words::count(states, "state")
    );
    for workspace in &record.workspaces {
        let Some(outcome) = &workspace.in_place else {
            continue;
        };
        let _ = writeln!(
            out,
            "Plan of {} in its real folder: {}",
            cleaner.name(&workspace.place()),
            words::headline(outcome)
        );
        match outcome {
            Outcome::Planned(assessment) => rows(&mut out, &assessment.rows, workspace, cleaner),
            Outcome::Failed(trouble) => out += &(cleaner.lines(&trouble.to_string()) + "\n"),
        }
    }
    if record.is_blocked() {
        let bad = colour(None);
        let _ = writeln!(
            out,
            "{bad}Do not apply{bad:#} until you understand that plan. `tfuplift undo` takes the commit back."
        );
    }
    let _ = writeln!(out, "\n{BOLD}Next steps{BOLD:#}");
    out.extend(
        (1..)
            .zip(&record.next_steps)
            .map(|(number, step)| format!("  {number}. {}\n", cleaner.name(step))),
    );
    out
}

pub fn undo(undo: &Undo, cleaner: &Cleaner) -> String {
    let files = undo
        .files
        .iter()
        .map(|file| vec!["file".to_owned(), cleaner.path(file)]);
    let states = undo
        .states
        .iter()
        .map(|state| vec!["state".to_owned(), cleaner.name(state)]);
    format!(
        "To undo, from the {} of {}:\n{}",
        undo.operation,
        undo.at.strftime("%F %T UTC"),
        cut(states.chain(files).collect())
    ) + &undo
        .caution()
        .map(|caution| format!("{BOLD}{caution}{BOLD:#}\n"))
        .unwrap_or_default()
}
