//! What a stack's standing migration has already settled, for a rehearsal that changes no file.

use crate::migration::results::{Acceptance, ObstacleName, Outcome, RehearsalReport, Status};
use crate::plan::{Assessment, ChangeCause, Row};

pub fn inherit(report: &mut RehearsalReport, done: &RehearsalReport) {
    let is_done = report.status == Status::NothingToDo;
    if is_done {
        inherit_changes(report, done);
    }
    // Whoever has accepted that these stacks have other states now migrates them one by one. An estate lists them.
    let known = done.stacks();
    let is_next_state =
        report.estate.is_none() && report.stacks().iter().all(|stack| known.contains(stack));
    for obstacle in &report.obstacles {
        if let Some(name) = &obstacle.name
            && (is_done || is_next_state && *name == ObstacleName::OtherState)
            && done.accepted.covers_obstacle(obstacle)
        {
            report
                .accepted
                .items
                .insert(Acceptance::Obstacle(name.clone()));
        }
    }
}

/// Keeps the verdict and the acceptance of `done` for each change that is still the same. That migration had a plan
/// of the old files to compare with.
fn inherit_changes(report: &mut RehearsalReport, done: &RehearsalReport) {
    for deployment in &mut report.deployments {
        // The checkout may have moved since, so the folders are not compared. A row's object id tells stacks apart.
        let namesakes = done.deployments.iter().filter(|old| {
            (&old.id.entry, &old.id.workspace) == (&deployment.id.entry, &deployment.id.workspace)
        });
        for old in namesakes {
            let old_rows = old.deciding().rows();
            if let Outcome::Planned(assessment) = &mut deployment.migrated {
                inherit_verdicts(assessment, old_rows);
            }
            for row in old_rows
                .iter()
                .filter(|row| done.accepted.covers_row(&old.id, row))
            {
                report
                    .accepted
                    .items
                    .insert(Acceptance::of(&deployment.id, row));
            }
        }
    }
}

fn inherit_verdicts(assessment: &mut Assessment, old_rows: &[Row]) {
    let mut rows = std::mem::take(&mut assessment.rows);
    for row in rows
        .iter_mut()
        .filter(|row| row.cause == ChangeCause::Unknown)
    {
        let is_same = |old: &&Row| {
            old.subject == row.subject
                && old.action == row.action
                && old.id == row.id
                && old.attributes == row.attributes
        };
        if let Some(old) = old_rows.iter().find(is_same) {
            *row = old.clone();
        }
    }
    *assessment = Assessment::of(rows);
}
