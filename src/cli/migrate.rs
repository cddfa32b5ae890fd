//! `rehearse`, `migrate`, `undo` and `runbook`.

use serde_json::json;

use super::args::Flags;
use super::console::Console;
use super::exit::Exit;
use crate::migration::{
    self, Access, Binaries, Error, Extent, Operation, Options, PlanFailure, Recovery, Rehearsal,
    RehearsalReport, Status, UsageError,
};
use crate::plan::FailureKind;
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
    let rehearsal = rehearsed(options, &binaries, flags, console)?;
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
    if rehearsal.report.is_blocked() || rehearsal.report.status == Status::NothingToDo {
        for finished in recoveries
            .iter()
            .filter_map(|recovery| recovery.report.as_ref())
        {
            console.say(|cleaner| text::committed(finished, cleaner))?;
        }
        return conclude(&rehearsal.report, console);
    }
    if !flags.yes && !console.confirm("commit")? {
        return conclude(&rehearsal.report, console).map(|_| Exit::Attention);
    }
    commit(&rehearsal, console)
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
    match rehearsal.analysis.options.extent {
        Extent::FilesAndStates => console.say(|cleaner| text::committed(&report, cleaner))?,
        Extent::FilesOnly => {
            console.say(|cleaner| runbook::pull_request(&report, cleaner))?;
            console.aside(|cleaner| text::committed(&report, cleaner));
        }
    }
    conclude(&report, console)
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
    let root = options.home();
    // A stack may have been migrated before its estate had a file.
    let report = migration::latest_report(root)?.or(migration::latest_report(options.subject())?);
    let report = report.ok_or(UsageError::NotRehearsed(root.to_owned()))?;
    console.say(|cleaner| runbook::runbook(&report, cleaner))?;
    console.document(|cleaner| json::rehearsal(&report, cleaner))?;
    Ok(Exit::Done)
}
