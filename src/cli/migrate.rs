//! `rehearse`, `migrate`, `undo` and `runbook`.

use std::path::Path;

use serde_json::json;

use super::{Console, Exit, Flags};
use crate::migration::{
    self, Access, Analysis, Binaries, Error, Operation, Options, Recovery, Rehearsal,
    RehearsalReport, Status,
};
use crate::plan::FailureKind;
use crate::report::{json, runbook, text};

pub fn rehearse(options: &Options, flags: &Flags, console: &Console) -> Result<Exit, Error> {
    let toolbox = Binaries::new(&options.terraform, &console.context)?;
    let rehearsal = rehearsed(options, &toolbox, flags, console)?;
    console.say(|cleaner| text::rehearsal(&rehearsal.record, cleaner))?;
    conclude(&rehearsal.record, console)
}

pub fn migrate(options: &Options, flags: &Flags, console: &Console) -> Result<Exit, Error> {
    let toolbox = Binaries::new(&options.terraform, &console.context)?;
    let recoveries = recover(options, &toolbox, flags, console)?;
    let rehearsal = rehearsed(options, &toolbox, flags, console)?;
    console.say(|cleaner| text::rehearsal(&rehearsal.record, cleaner))?;
    if rehearsal.record.is_blocked() || rehearsal.record.status == Status::NothingToDo {
        for finished in recoveries
            .iter()
            .filter_map(|recovery| recovery.record.as_ref())
        {
            console.say(|cleaner| text::committed(finished, cleaner))?;
        }
        return conclude(&rehearsal.record, console);
    }
    if !flags.yes && !console.confirm("commit")? {
        return conclude(&rehearsal.record, console).map(|_| Exit::Attention);
    }
    commit(&rehearsal, console)
}

/// Settles an interrupted commit. That writes, so it is confirmed like any commit.
fn recover(
    options: &Options,
    toolbox: &Binaries,
    flags: &Flags,
    console: &Console,
) -> Result<Vec<Recovery>, Error> {
    if let Err(unfinished @ Error::Unfinished(_)) = migration::refuse_unfinished(&options.roots)
        && !flags.yes
    {
        console.warn(
            "A commit was interrupted. It will be finished, or rolled back if someone has written since.",
        );
        console.confirm("finish")?.then_some(()).ok_or(unfinished)?;
    }
    let recoveries = migration::recover(options, toolbox, &console.context)?;
    for recovery in recoveries.iter() {
        console.warn(&console.cleaner.lines(&recovery.to_string()));
    }
    Ok(recoveries)
}

pub fn rehearsed(
    options: &Options,
    toolbox: &Binaries,
    flags: &Flags,
    console: &Console,
) -> Result<Rehearsal, Error> {
    let analysis = Analysis::take(options, Access::Everything(toolbox), &console.context)?;
    let mut rehearsal = migration::rehearse(analysis.into(), toolbox, &console.context)?;
    rehearsal.record.allow.extend(flags.allow.iter().cloned());
    rehearsal.record.save()?;
    Ok(rehearsal)
}

pub fn commit(rehearsal: &Rehearsal, console: &Console) -> Result<Exit, Error> {
    let record = migration::commit(rehearsal, &console.context)?;
    console.say(|cleaner| text::committed(&record, cleaner))?;
    conclude(&record, console)
}

pub fn conclude(record: &RehearsalReport, console: &Console) -> Result<Exit, Error> {
    console.document(|cleaner| json::record(record, cleaner))?;
    let is_verdict = |trouble: &migration::record::PlanFailure| {
        trouble
            .failure
            .as_ref()
            .is_some_and(|failure| matches!(failure.kind, FailureKind::PreventDestroy(_)))
    };
    let is_explained =
        record.open_obstacles().next().is_some() || record.status == Status::Committed;
    Ok(match record.is_blocked() {
        false => Exit::Done,
        true if is_explained || record.troubles().all(is_verdict) => Exit::Attention,
        true => Exit::Failed,
    })
}

pub fn undo(options: &Options, flags: &Flags, console: &Console) -> Result<Exit, Error> {
    let (root, toolbox) = (
        &options.roots[0],
        Binaries::new(&options.terraform, &console.context)?,
    );
    for recovery in recover(options, &toolbox, flags, console)? {
        if matches!(recovery.operation, Operation::Undo(_)) == recovery.rolled_back.is_none() {
            console.document(|_| json!({"is_undone": true}))?;
            return Ok(Exit::Done);
        }
    }
    let undo = match migration::undoable(root) {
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
        migration::undo(root, options, &flags.allow, &toolbox, &console.context)?;
        console.say(|_| {
            "Restored. If a later Terraform has run `init` here, run the old one's `init` again.\n".into()
        })?;
    }
    console.document(|_| json!({"is_undone": is_undone, "undo": undo}))?;
    Ok(if is_undone {
        Exit::Done
    } else {
        Exit::Attention
    })
}

pub fn runbook(root: &Path, console: &Console) -> Result<Exit, Error> {
    let none = || {
        Error::Option(format!(
            "{} has not been rehearsed; run `tfuplift rehearse` first",
            root.display()
        ))
    };
    let record = RehearsalReport::latest(root)?.ok_or_else(none)?;
    console.say(|cleaner| runbook::runbook(&record, cleaner))?;
    console.document(|cleaner| json::record(&record, cleaner))?;
    Ok(Exit::Done)
}
