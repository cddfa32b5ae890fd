//! A rehearsal or migration as text for a terminal or a log.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use strum::IntoEnumIterator;

use crate::migration::{
    DeploymentId, DeploymentReport, Hop, Obstacle, Outcome, PairingHint, PlanFailure, PlanKind,
    RehearsalReport, Site, StateEdit, Status, Undo, shell_words,
};
use crate::plan::{Row, Verdict, counted, utc};
use crate::propose::moves::Move;
use crate::report::table::{BOLD, DIM, colour, short_table, table};
use crate::report::{Cleaner, diff, estate, findings, words};

const MOST_ATTRIBUTES: usize = 8;
const MOST_EVIDENCE: usize = 3;

pub fn rehearsal(report: &RehearsalReport, cleaner: &Cleaner) -> String {
    let mut out = format!("{BOLD}{}{BOLD:#}\n", words::versions(report));
    let changed = report
        .providers
        .iter()
        .filter(|provider| provider.today.is_some() && provider.today != provider.target);
    out += &table(
        changed
            .map(|provider| {
                vec![
                    cleaner.name(&provider.name),
                    words::provider_versions(provider),
                ]
            })
            .collect(),
    );
    if report.route.len() > 1 {
        out += &route(&report.route);
    }
    let has_table = report.estate.is_some() && report.deployments.len() > 1;
    for deployment in &report.deployments {
        // Its row in the table says all there is to say.
        if has_table
            && deployment.needed_edit().is_none()
            && deployment
                .migrated
                .assessment()
                .is_some_and(|plan| plan.rows.is_empty())
        {
            continue;
        }
        let backend = format!("{} backend", deployment.backend);
        out += &heading(&deployment.id, &backend, &deployment.site, cleaner);
        moves(&mut out, &deployment.moves, cleaner);
        edits(&mut out, &deployment.edits, cleaner);
        plans(&mut out, deployment, cleaner);
    }
    if has_table {
        let mut all: Vec<Move> = report
            .deployments
            .iter()
            .flat_map(|one| one.moves.clone())
            .collect();
        all.sort_by_cached_key(|listed| (listed.moved.old_text(), listed.moved.new_text()));
        all.dedup_by(|a, b| a.moved == b.moved);
        if !all.is_empty() {
            let rows = all
                .iter()
                .map(|listed| findings::move_cells(listed, cleaner));
            let _ = write!(
                out,
                "\n{BOLD}Moves in the states{BOLD:#}\n{}",
                short_table(rows.collect())
            );
        }
    }
    if !report.files.is_empty() {
        let files = report.files.iter().map(|file| vec![cleaner.path(file)]);
        let _ = write!(
            out,
            "\n{BOLD}Files to change{BOLD:#}\n{}",
            short_table(files.collect())
        );
    }
    out += &states_to_write(&report.deployments, cleaner);
    if has_table {
        let _ = write!(out, "\n{}", estate::verdicts(&report.deployments, cleaner));
    }
    out += &obstacles(report.open_obstacles(), cleaner);
    out.push('\n');
    for caution in &report.cautions {
        let _ = writeln!(out, "{DIM}{}{DIM:#}", cleaner.name(&caution.to_string()));
    }
    out + &conclusion(report, cleaner)
}

/// A deployment's id with a few words, and below it where its state is.
pub(super) fn heading(id: &DeploymentId, detail: &str, site: &Site, cleaner: &Cleaner) -> String {
    let (id, detail) = (cleaner.name(&id.to_string()), cleaner.name(detail));
    let mut out = format!("\n{BOLD}{id}{BOLD:#} · {detail}\n");
    if !site.place.is_empty() {
        let _ = writeln!(out, "State: {}", cleaner.line(&site.to_string()));
    }
    out
}

/// All of them, as the operator is about to confirm this.
fn states_to_write(deployments: &[DeploymentReport], cleaner: &Cleaner) -> String {
    let pushed = deployments.iter().filter(|one| one.is_pushed);
    let row = |one: &DeploymentReport| {
        vec![
            cleaner.name(&one.id.to_string()),
            cleaner.line(&one.site.to_string()),
        ]
    };
    match Vec::from_iter(pushed.map(row)) {
        rows if rows.is_empty() => String::new(),
        rows => format!("\n{BOLD}States to write{BOLD:#}\n{}", table(rows)),
    }
}

pub(super) fn indented(failure: &PlanFailure, cleaner: &Cleaner) -> String {
    let text = cleaner.lines(&failure.to_string());
    text.lines().map(|line| format!("  {line}\n")).collect()
}

fn route(hops: &[Hop]) -> String {
    let mut rows = Vec::new();
    for hop in hops {
        let mut name = format!("{} → {}", hop.from, hop.to);
        let mut lines = hop.lines();
        if lines.is_empty() {
            lines.push("nothing changes".to_owned());
        }
        for line in lines {
            rows.push(vec![std::mem::take(&mut name), line]);
        }
    }
    table(rows)
}

pub fn obstacles<'a>(
    obstacles: impl IntoIterator<Item = &'a Obstacle>,
    cleaner: &Cleaner,
) -> String {
    let mut out = String::new();
    for (obstacle, remedy) in words::with_remedies(obstacles) {
        let _ = writeln!(out, "\n{}", cleaner.line(&obstacle.message));
        if let Some(remedy) = remedy {
            let _ = writeln!(out, "  {}", cleaner.line(remedy));
        }
    }
    out
}

fn moves(out: &mut String, moves: &[Move], cleaner: &Cleaner) {
    if moves.is_empty() {
        return;
    }
    let mut rows = Vec::new();
    for listed in moves {
        let mut row = findings::move_cells(listed, cleaner);
        if !listed.evidence.is_empty() {
            let evidence = listed.evidence.iter().take(MOST_EVIDENCE);
            let evidence: Vec<_> = evidence.map(|agreement| cleaner.line(agreement)).collect();
            row.push(format!("{DIM}same {}{DIM:#}", evidence.join(", ")));
        }
        rows.push(row);
    }
    let _ = write!(
        out,
        "{} in the state\n{}",
        counted(moves.len(), "move"),
        short_table(rows)
    );
}

fn edits(out: &mut String, edits: &[StateEdit], cleaner: &Cleaner) {
    if !edits.is_empty() {
        let rows = StateEdit::lines(edits)
            .into_iter()
            .map(|(label, text)| vec![label.to_owned(), cleaner.name(&text)]);
        let _ = write!(out, "Edits of the state alone\n{}", table(rows.collect()));
    }
}

fn plans(out: &mut String, deployment: &DeploymentReport, cleaner: &Cleaner) {
    for kind in PlanKind::iter() {
        let Some(outcome) = deployment.outcome(kind) else {
            continue;
        };
        let style = colour(outcome.assessment().map(|assessment| assessment.verdict));
        let _ = writeln!(
            out,
            "Plan {kind}: {style}{}{style:#}",
            words::headline(outcome)
        );
        match outcome {
            Outcome::Failed(failure) => *out += &indented(failure, cleaner),
            Outcome::Planned(assessment) if kind == PlanKind::Migrated => {
                rows(out, &assessment.rows, &deployment.hints, cleaner)
            }
            Outcome::Planned(assessment) => {
                *out += &short_table(
                    assessment
                        .rows
                        .iter()
                        .map(|row| summary(row, cleaner))
                        .collect(),
                )
            }
        }
    }
}

fn summary(row: &Row, cleaner: &Cleaner) -> Vec<String> {
    vec![
        row.action.to_string(),
        cleaner.name(&row.subject.to_string()),
        cleaner.line(&words::facts(row).join("  ")),
    ]
}

pub(super) fn rows(out: &mut String, rows: &[Row], hints: &[PairingHint], cleaner: &Cleaner) {
    let hints: HashMap<_, _> = hints.iter().map(|hint| (&hint.address, hint)).collect();
    let (safe, risky): (Vec<&Row>, Vec<&Row>) =
        rows.iter().partition(|row| row.risk == Verdict::Safe);
    for row in risky {
        let style = colour(Some(row.risk));
        let _ = writeln!(
            out,
            "  {style}{}{style:#}  {}  ({})",
            row.risk,
            summary(row, cleaner).join("  ").trim_end(),
            row.cause
        );
        let _ = writeln!(out, "      {}", cleaner.line(&row.why));
        let telling = row
            .attributes
            .iter()
            .filter(|change| change.forces_replacement || !row.action.destroys());
        for change in telling.take(MOST_ATTRIBUTES) {
            for line in diff::attribute_text(change, cleaner) {
                let _ = writeln!(out, "      {line}");
            }
        }
        if let Some(hint) = row.address().and_then(|address| hints.get(address)) {
            let new = match &hint.candidates[..] {
                [only] => only.to_string(),
                _ => "NEW".to_owned(),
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
    let with_cause = |row: &Row| [summary(row, cleaner), vec![format!("({})", row.cause)]].concat();
    *out += &short_table(safe.into_iter().map(with_cause).collect());
}

fn conclusion(report: &RehearsalReport, cleaner: &Cleaner) -> String {
    let style = colour(report.verdict());
    let mut out = format!(
        "Verdict: {style}{}{style:#}\n",
        words::qualified_verdict(report)
    );
    let mut names: Vec<String> = report
        .blockers()
        .iter()
        .map(|(_, row)| row.accept_as.clone())
        .collect();
    for obstacle in report.open_obstacles() {
        if let Some(name) = &obstacle.name {
            names.push(name.to_string());
        }
    }
    let mut seen = HashSet::new();
    names.retain(|name| seen.insert(name.clone()));
    let accepted = report.accepted_rows().len();
    let failed = report.failures().count();
    // Nothing can be accepted in place of a plan.
    if failed > 0 {
        names.clear();
    }
    if !names.is_empty() {
        out += "To go on regardless, accept each of these. Whatever holds data needs its exact address.\n";
        let option = |name: &String| vec![cleaner.name(&shell_words(["--allow", name]))];
        out += &table(names.iter().map(option).collect());
    } else if accepted > 0 {
        let _ = writeln!(out, "You accepted {}.", counted(accepted, "planned change"));
    }
    if report.estate.is_some() && failed > 0 && failed < report.deployments.len() {
        out += "Nothing is committed while a plan fails. --only chooses the deployments to go on with.\n";
    }
    if report.status == Status::NothingToDo {
        let _ = writeln!(
            out,
            "Nothing to write: the files and the state are ready for {}.",
            report.target
        );
    }
    out
}

pub fn committed(report: &RehearsalReport, cleaner: &Cleaner) -> String {
    let states = report
        .deployments
        .iter()
        .filter(|deployment| deployment.is_pushed)
        .count();
    let good = colour(Some(Verdict::Safe));
    let files = counted(report.files.len(), "file");
    // The next step after files alone is a commit in git, so that word is left to it.
    let mut out = if report.command.is_for_files_only() {
        format!("\n{good}Wrote{good:#} {files}, and no state.\n")
    } else {
        format!(
            "\n{good}Committed{good:#} {files} and {}.\n",
            counted(states, "state")
        )
    };
    for deployment in &report.deployments {
        let Some(outcome) = &deployment.in_place else {
            continue;
        };
        let id = cleaner.name(&deployment.id.to_string());
        let _ = writeln!(
            out,
            "Plan of {id} in its real folder: {}",
            words::headline(outcome)
        );
        match outcome {
            Outcome::Planned(assessment) => {
                rows(&mut out, &assessment.rows, &deployment.hints, cleaner)
            }
            Outcome::Failed(failure) => out += &(cleaner.lines(&failure.to_string()) + "\n"),
        }
    }
    if report.is_blocked() {
        let bad = colour(None);
        let _ = writeln!(
            out,
            "{bad}Do not apply{bad:#} until you understand that plan. `tfuplift undo` takes the commit back."
        );
    }
    let _ = writeln!(out, "\n{BOLD}Next steps{BOLD:#}");
    for (number, step) in (1..).zip(&report.next_steps) {
        let _ = writeln!(out, "  {number}. {}", cleaner.name(&step.to_string()));
    }
    out
}

pub fn undo(undo: &Undo, cleaner: &Cleaner) -> String {
    let files = undo
        .files
        .iter()
        .map(|file| vec!["file".to_owned(), cleaner.path(file)]);
    let states = undo.states.iter().map(|id| {
        let mut name = cleaner.name(&id.to_string());
        if let Some(site) = undo.places.get(id).filter(|site| !site.place.is_empty()) {
            name = format!("{name}, in {}", cleaner.line(&site.to_string()));
        }
        vec!["state".to_owned(), name]
    });
    let mut out = format!(
        "To undo, from the {} of {}:\n{}",
        undo.operation,
        utc(undo.at),
        short_table(states.chain(files).collect())
    );
    if let Some(caution) = undo.caution() {
        let _ = writeln!(out, "{BOLD}{caution}{BOLD:#}");
    }
    out
}
