//! `rehearse`, `migrate`, `undo` and `runbook`.

use serde_json::json;

use super::args::Flags;
use super::console::Console;
use super::exit::Exit;
use crate::migration::history::History;
use crate::migration::{
    self, Access, Binaries, Error, Extent, Operation, Options, PlanFailure, Recovery, Rehearsal,
    RehearsalReport, Status, UsageError,
};
use crate::plan::{FailureKind, utc};
use crate::report::{json, runbook, text};

pub fn rehearse(options: &Options, flags: &Flags, console: &Console) -> Result<Exit, Error> {
    let binaries = Binaries::new(&options.terraform, &console.context)?;
    let rehearsal = rehearsed(options, &binaries, flags, console)?;
    console.say(|cleaner| text::rehearsal(&rehearsal.report, cleaner))?;
    conclude(&rehearsal.report, console)
}

pub fn migrate(options: &Options, flags: &Flags, console: &Console) -> Result<Exit, Error> {
    let binaries = Binaries::new(&options.terraform, &console.context)?;
    let recoveries = recover(options, &binaries, flags, console)?;
    let recovered: Vec<_> = recoveries
        .into_iter()
        .filter_map(|one| one.report)
        .collect();
    let rehearsal = rehearsed(options, &binaries, flags, console);
    let is_finished = rehearsal
        .as_ref()
        .is_ok_and(|one| one.report.status == Status::NothingToDo);
    if !is_finished {
        // Whatever comes of the new rehearsal, these are committed.
        for report in &recovered {
            console.aside(|cleaner| text::committed(report, cleaner));
        }
    }
    let rehearsal = rehearsal?;
    match options.extent {
        Extent::FilesOnly if rehearsal.report.status == Status::NothingToDo => {
            console.aside(|_| {
                "No file needs to change. `tfuplift status` shows which states have yet to move."
                    .into()
            })
        }
        Extent::FilesAndStates => {
            console.say(|cleaner| text::rehearsal(&rehearsal.report, cleaner))?
        }
        // Standard output is kept for the summary.
        Extent::FilesOnly => console.aside(|cleaner| text::rehearsal(&rehearsal.report, cleaner)),
    }
    if is_finished {
        return conclude_finished(&rehearsal, &recovered, console);
    }
    if rehearsal.report.is_blocked() {
        return conclude(&rehearsal.report, console);
    }
    if !flags.yes && !console.confirm("commit")? {
        return conclude(&rehearsal.report, console).map(|_| Exit::Attention);
    }
    commit(&rehearsal, console)
}

/// Nothing is left to write, so the commit that got the stack there gives the next steps.
fn conclude_finished(
    rehearsal: &Rehearsal,
    recovered: &[RehearsalReport],
    console: &Console,
) -> Result<Exit, Error> {
    let report = &rehearsal.report;
    for finished in recovered {
        announce(finished, rehearsal.analysis.options.extent, console)?;
    }
    if let Some(finished) = recovered.last() {
        return conclude(
            if report.is_blocked() {
                report
            } else {
                finished
            },
            console,
        );
    }
    // The rehearsal has the next steps of the standing migration, with the losses that are still to come.
    if !report.next_steps.is_empty()
        && rehearsal.analysis.options.extent == Extent::FilesAndStates
        && let Some(mut standing) = migration::standing_report(&rehearsal.analysis.home)?
    {
        standing.next_steps = report.next_steps.clone();
        console.say(|cleaner| {
            let time = utc(standing.at);
            format!(
                "\nFrom the migration that was rehearsed at {time}:{}",
                text::committed(&standing, cleaner)
            )
        })?;
    }
    conclude(report, console)
}

/// Settles an interrupted commit. That writes, so it is confirmed like any commit.
fn recover(
    options: &Options,
    binaries: &Binaries,
    flags: &Flags,
    console: &Console,
) -> Result<Vec<Recovery>, Error> {
    if let Err(unfinished @ Error::Unfinished(_)) =
        migration::refuse_unfinished(&options.journal_folders())
        && !flags.yes
    {
        console.warn(
            "A commit was interrupted. It will be finished, or rolled back if someone has written since.",
        );
        if !console.confirm("finish")? {
            return Err(unfinished);
        }
    }
    let recoveries = migration::recover(options, binaries, &console.context)?;
    for recovery in recoveries.iter() {
        console.warn(&console.cleaner.lines(&recovery.to_string()));
    }
    Ok(recoveries)
}

pub fn rehearsed(
    options: &Options,
    binaries: &Binaries,
    flags: &Flags,
    console: &Console,
) -> Result<Rehearsal, Error> {
    let analysis = migration::analyse(options, Access::Everything(binaries), &console.context)?;
    let mut rehearsal = migration::rehearse(analysis.into(), binaries, &console.context)?;
    rehearsal.report.accepted.extend(&flags.accepted());
    migration::save_rehearsal(&rehearsal.report)?;
    Ok(rehearsal)
}

pub fn commit(rehearsal: &Rehearsal, console: &Console) -> Result<Exit, Error> {
    let report = migration::commit(rehearsal, &console.context)?;
    announce(&report, rehearsal.analysis.options.extent, console)?;
    conclude(&report, console)
}

fn announce(committed: &RehearsalReport, extent: Extent, console: &Console) -> Result<(), Error> {
    match extent {
        Extent::FilesAndStates => console.say(|cleaner| text::committed(committed, cleaner))?,
        Extent::FilesOnly => {
            console.say(|cleaner| runbook::pull_request(committed, cleaner))?;
            console.aside(|cleaner| text::committed(committed, cleaner));
        }
    }
    Ok(())
}

pub fn conclude(report: &RehearsalReport, console: &Console) -> Result<Exit, Error> {
    console.document(|cleaner| json::rehearsal(report, cleaner))?;
    let is_verdict = |failure: &PlanFailure| {
        failure
            .failure
            .as_ref()
            .is_some_and(|failure| matches!(failure.kind, FailureKind::PreventDestroy(_)))
    };
    let is_explained =
        report.open_obstacles().next().is_some() || report.status == Status::Committed;
    Ok(if !report.is_blocked() {
        Exit::Done
    } else if is_explained || report.failures().all(is_verdict) {
        Exit::Attention
    } else {
        Exit::Failed
    })
}

pub fn undo(options: &Options, flags: &Flags, console: &Console) -> Result<Exit, Error> {
    // A commit is undone whole.
    if !options.only.is_empty() {
        return Err(UsageError::NoEffect("--only").into());
    }
    let binaries = Binaries::new(&options.terraform, &console.context)?;
    for recovery in recover(options, &binaries, flags, console)? {
        // Finishing an interrupted undo, or rolling back anything else, is all that was asked for.
        let has_gone_back = match recovery.operation {
            Operation::Undo(_) => recovery.rolled_back.is_none(),
            Operation::Migrate | Operation::Rewrite => recovery.rolled_back.is_some(),
        };
        if has_gone_back {
            console.document(|_| json!({"is_undone": true}))?;
            return Ok(Exit::Done);
        }
    }
    let undo = match migration::undoable(options.subject()) {
        Err(nothing @ Error::NothingToUndo(_)) => {
            console.say(|cleaner| {
                format!("Nothing changed: {}.\n", cleaner.name(&nothing.to_string()))
            })?;
            console.document(|_| json!({"is_undone": false}))?;
            return Ok(Exit::Done);
        }
        undo => undo?,
    };
    console.say(|cleaner| text::undo(&undo, cleaner))?;
    let is_undone = flags.yes || console.confirm("undo")?;
    if is_undone {
        migration::undo(options, &flags.accepted(), &binaries, &console.context)?;
        console.say(|_| {
            "Restored. If a later Terraform has run `init` here, run the old one's `init` again.\n".into()
        })?;
    }
    console
        .document(|cleaner| json!({"is_undone": is_undone, "undo": json::undo(&undo, cleaner)}))?;
    Ok(if is_undone {
        Exit::Done
    } else {
        Exit::Attention
    })
}

pub fn runbook(options: &Options, console: &Console) -> Result<Exit, Error> {
    let history = History::of(options)?;
    console.say(|cleaner| runbook::of_history(&history, cleaner))?;
    if let Some(report) = history.last_report() {
        console.document(|cleaner| json::rehearsal(report, cleaner))?;
    }
    Ok(Exit::Done)
}
