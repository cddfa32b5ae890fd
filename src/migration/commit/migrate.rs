//! Commits a rehearsal: its files and states together, and only if none has changed since.

use std::collections::HashSet;
use std::sync::Arc;

use super::in_place::check_in_place;
use super::rewrite::file_writes;
use super::state_locks::with_both_locks;
use super::transaction::{Locks, Transaction};
use crate::migration::analysis::{Analysis, OpenedBackend, Stack};
use crate::migration::backend::{Connection, Connections};
use crate::migration::journal::{JournalEntry, Operation, StateWrite, Writes, refuse_unfinished};
use crate::migration::rehearsal::Rehearsal;
use crate::migration::results::{RehearsalReport, Status};
use crate::migration::threads::side_by_side;
use crate::migration::{Context, DeploymentId, Error, Step};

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
    let connections = connect_unchanged(rehearsal, &writes, &uninterruptible)?;
    if context.runner.cancel_token().is_cancelled() {
        return Err(Error::Interrupted);
    }
    context.step(Step::Backup);
    // A recovery has only the stored report.
    report.renew_losses_step();
    let entry = JournalEntry::begin(&writes, Some(&report), &uninterruptible)?;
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
        report.renew_losses_step();
        entry.save_report(&report)?;
    }
    Ok(report)
}

fn writes(rehearsal: &Rehearsal) -> Result<Writes, Error> {
    let analysis = &rehearsal.analysis;
    let mut states = Vec::new();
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
        }
    }
    let pushed: HashSet<&DeploymentId> = states.iter().map(|write| &write.id).collect();
    let untouched = analysis
        .deployments()
        .filter(|one| one.is_in_use() && !pushed.contains(&one.id));
    let untouched = untouched
        .map(|one| one.state().content_fingerprint())
        .collect();
    Ok(Writes {
        operation: Operation::Migrate,
        home: analysis.home.clone(),
        stacks: analysis.stack_dirs(),
        files: [file_writes(&analysis.proposal), rehearsal.guards.clone()].concat(),
        states,
        untouched,
        reads: reads(analysis),
    })
}

fn reads(analysis: &Analysis) -> Vec<(String, String)> {
    let mut pairs = Vec::new();
    for id in analysis.order() {
        let upstream = analysis
            .reads_of(id)
            .iter()
            .filter_map(|read| read.upstream_id());
        pairs.extend(upstream.map(|upstream| (id.to_string(), upstream.to_string())));
    }
    pairs
}

/// Opens each stack's backend, and checks that the files, the workspaces and the states are as they were rehearsed.
fn connect_unchanged(
    rehearsal: &Rehearsal,
    writes: &Writes,
    context: &Context,
) -> Result<Connections, Error> {
    if let Some(path) = rehearsal.changed_file()? {
        return Err(Error::FileChanged(path));
    }
    let stacks = rehearsal
        .analysis
        .stacks
        .iter()
        .filter(|stack| stack.is_chosen());
    let backends: Vec<_> = stacks
        .flat_map(|stack| stack.backends.iter().map(move |backend| (stack, backend)))
        .collect();
    let connect = |(stack, backend): &(&Stack, &Arc<OpenedBackend>)| {
        let block = rehearsal.analysis.graph.backend_of(&stack.dir);
        let connection = Connection::open(
            &backend.entry,
            &with_both_locks(&backend.settings, block, writes),
            &rehearsal.binaries,
            context,
        )?;
        if connection.list()?.workspaces != backend.workspaces {
            return Err(Error::WorkspacesChanged(stack.dir.clone()));
        }
        for deployment in stack.deployments_in(backend) {
            let serial =
                connection.expect_unchanged(&deployment.id.workspace, &deployment.snapshot)?;
            if serial != deployment.state().serial() {
                return Err(Error::StateChanged(deployment.id.clone()));
            }
        }
        Ok(connection)
    };
    let mut connections = Connections::default();
    for connection in side_by_side(rehearsal.analysis.options.jobs, &backends, connect) {
        connections.add(connection?);
    }
    Ok(connections)
}
