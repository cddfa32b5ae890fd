//! Commits a rehearsal: its files and states together, and only if none has changed since.

use super::in_place::check_in_place;
use super::rewrite::file_writes;
use super::transaction::{Locks, Transaction};
use crate::migration::backend::{Connection, Connections};
use crate::migration::journal::{JournalEntry, Operation, StateWrite, Writes, refuse_unfinished};
use crate::migration::rehearsal::Rehearsal;
use crate::migration::results::{RehearsalReport, Status};
use crate::migration::{Context, Error, Step};

/// Writes what was rehearsed, unless something in its report has yet to be accepted.
pub fn commit(rehearsal: &Rehearsal, context: &Context) -> Result<RehearsalReport, Error> {
    let mut report = rehearsal.report.clone();
    if report.is_blocked() {
        return Err(Error::Blocked);
    }
    if report.status != Status::Rehearsed {
        return Ok(report);
    }
    let writes = writes(rehearsal)?;
    let locks = Locks::take(&writes.home, &writes.stacks)?;
    refuse_unfinished(&writes.stacks)?;
    let uninterruptible = context.uninterruptible();
    let connections = connect_unchanged(rehearsal, &uninterruptible)?;
    if context.runner.cancel_token().is_cancelled() {
        return Err(Error::Interrupted);
    }
    context.step(Step::Backup);
    let entry = JournalEntry::begin(&writes, Some(&report))?;
    let entry = Transaction {
        entry,
        writes: &writes,
        connections: &connections,
        locks: &locks,
        context: &uninterruptible,
    }
    .run()?;

    report.status = Status::Committed;
    if check_in_place(rehearsal, &mut report, context) {
        entry.save_report(&report)?;
    }
    Ok(report)
}

fn writes(rehearsal: &Rehearsal) -> Result<Writes, Error> {
    let analysis = &rehearsal.analysis;
    let (mut states, mut untouched) = (Vec::new(), Vec::new());
    for report in &rehearsal.report.deployments {
        let id = &report.id;
        let (Some(deployment), Some(migrated)) =
            (analysis.deployment(id), rehearsal.migrated.get(id))
        else {
            return Err(Error::Blocked);
        };
        if report.is_pushed {
            states.push(StateWrite {
                id: id.clone(),
                before: deployment.snapshot.clone(),
                via: migrated.moved.via.clone(),
                after: migrated.moved.state.clone(),
            });
        } else {
            untouched.push(deployment.state().fingerprint());
        }
    }
    Ok(Writes {
        operation: Operation::Migrate,
        home: analysis.home.clone(),
        stacks: analysis.stack_dirs(),
        files: file_writes(&analysis.proposal),
        states,
        untouched,
    })
}

/// Opens each stack's backend, and checks that the files, the workspaces and the states are as they were rehearsed.
fn connect_unchanged(rehearsal: &Rehearsal, context: &Context) -> Result<Connections, Error> {
    if let Some(path) = rehearsal.changed_file()? {
        return Err(Error::FileChanged(path));
    }
    let mut connections = Connections::default();
    for stack in &rehearsal.analysis.stacks {
        // Only a scan leaves the states unread, and nothing is committed from a scan.
        let settings = stack.settings().ok_or(Error::Blocked)?;
        let connection = Connection::open(&stack.dir, settings, &rehearsal.binaries, context)?;
        let rehearsed = stack
            .deployments
            .iter()
            .map(|deployment| &deployment.id.workspace);
        if !connection.list()?.workspaces.iter().eq(rehearsed) {
            return Err(Error::WorkspacesChanged(stack.dir.clone()));
        }
        for deployment in &stack.deployments {
            let serial =
                connection.expect_unchanged(&deployment.id.workspace, &deployment.snapshot)?;
            if serial != deployment.state().serial() {
                return Err(Error::StateChanged(deployment.id.clone()));
            }
        }
        connections.add(connection);
    }
    Ok(connections)
}
