//! Tables with one row for each deployment.

use std::fmt::Write;

use super::table::{BOLD, colour, table};
use super::{Cleaner, words};
use crate::migration::{Analysis, DeploymentReport, NextAction, StatusRow};
use crate::plan::counted;

pub fn status(analysis: &Analysis, rows: &[StatusRow], cleaner: &Cleaner) -> String {
    let mut lines = vec![
        ["Deployment", "Backend", "Files", "State", "Next"]
            .map(str::to_owned)
            .to_vec(),
    ];
    let mut errors = String::new();
    for row in rows {
        let id = cleaner.name(&row.id.to_string());
        let state = match (&row.next, row.state) {
            (NextAction::Unknown(_), _) => "?".to_owned(),
            (_, Some(release)) => release.to_string(),
            (_, None) => "none".to_owned(),
        };
        if let NextAction::Unknown(Some(error)) = &row.next {
            let _ = writeln!(
                errors,
                "\n{BOLD}{id}{BOLD:#}: {}",
                cleaner.lines(&error.with_hints())
            );
        }
        lines.push(vec![
            id,
            cleaner.name(&row.backend.to_string()),
            row.files.to_string(),
            state,
            match (&row.next, row.state) {
                (NextAction::Nothing, None) => "no state found".to_owned(),
                (next, _) => next.to_string(),
            },
        ]);
    }
    let done = rows
        .iter()
        .filter(|row| matches!(row.next, NextAction::Nothing));
    let without_state = match done.clone().filter(|row| row.state.is_none()).count() {
        0 => String::new(),
        count => format!(", {count} of them without any state"),
    };
    format!(
        "{}{errors}\nAt {}: {} of {}{without_state}.\n",
        table(lines),
        analysis.target,
        done.count(),
        counted(rows.len(), "deployment")
    )
}

pub fn verdicts(reports: &[DeploymentReport], cleaner: &Cleaner) -> String {
    let mut lines = vec![
        ["Deployment", "Backend", "Moves", "Plan"]
            .map(str::to_owned)
            .to_vec(),
    ];
    for report in reports {
        let outcome = report.deciding();
        let verdict = outcome.assessment().map(|assessment| assessment.verdict);
        let style = colour(verdict);
        let headline = match verdict {
            Some(_) => words::headline(outcome),
            None => "see above",
        };
        lines.push(vec![
            cleaner.name(&report.id.to_string()),
            cleaner.name(&report.backend.to_string()),
            report.moves.len().to_string(),
            format!("{style}{}{style:#}: {}", words::verdict(verdict), headline),
        ]);
    }
    table(lines)
}
