//! Undo: the last commit's writes in reverse, as a commit of its own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::recover::connect;
use super::transaction::{Locks, Transaction};
use crate::migration::backend::{Connection, Connections};
use crate::migration::id::DEFAULT_WORKSPACE;
use crate::migration::journal::{
    FileWrite, JournalEntry, Operation, StateWrite, Writes, refuse_unfinished,
};
use crate::migration::results::{Accepted, DeploymentReport, Obstacle, Site};
use crate::migration::{Binaries, Context, DeploymentId, Error, Options, Step, disk, obstacles};
use crate::terraform::LOCK_FILE;
use crate::version::Release;

/// What an undo restores.
#[derive(Clone, Debug)]
pub struct Undo {
    pub operation: Operation,
    pub at: Timestamp,
    pub files: Vec<PathBuf>,
    pub states: Vec<DeploymentId>,
    /// Where the states were at the commit, as far as its record says.
    pub places: BTreeMap<DeploymentId, Site>,
}

/// What `undo` would restore. Asks no backend.
pub fn undoable(root: &Path) -> Result<Undo, Error> {
    Ok(Undo::of(&last_standing(root)?))
}

/// Undoes the last commit to the stack or estate that the options name.
pub fn undo(
    options: &Options,
    accepted: &Accepted,
    binaries: &Binaries,
    context: &Context,
) -> Result<Undo, Error> {
    let seen = last_standing(options.subject())?;
    let locks = Locks::take(seen.home(), &seen.stacks())?;
    refuse_unfinished(&seen.stacks())?;
    // Another run may have committed before the locks were taken.
    let entry = last_standing(options.subject())?;
    let (done, context) = (entry.writes()?, &context.uninterruptible());
    let connections = connect(&done, options, binaries, context)?;
    let writes = Writes {
        operation: Operation::Undo(entry.number),
        files: done
            .files
            .iter()
            .map(reverse_file)
            .collect::<Result<_, _>>()?,
        states: done
            .states
            .iter()
            .map(|write| reverse_state(write, &connections, accepted))
            .collect::<Result<_, _>>()?,
        untouched: Vec::new(),
        reads: Vec::new(),
        home: done.home.clone(),
        stacks: done.stacks.clone(),
    };
    if entry.writes_files() {
        refuse_new_states(&done, &connections, accepted)?;
    }
    for obstacle in obstacles::of_undo(&entry, context)? {
        refuse_unless_accepted(obstacle, accepted)?;
    }
    context.step(Step::Backup);
    Transaction {
        entry: JournalEntry::begin(&writes, None, context)?,
        writes: &writes,
        connections: &connections,
        locks: &locks,
        context,
    }
    .run()
    .map_err(|error| match error {
        Error::RolledBack(cause) => Error::UndoFailed(cause),
        other => other,
    })?;
    Ok(Undo::of(&entry))
}

impl Undo {
    /// What to know first, if addresses go back.
    pub fn caution(&self) -> Option<&'static str> {
        let caution = "Any checkout or CI job that has the new files would then plan to destroy what was moved. \
                       Revert their merge first.";
        (!self.states.is_empty()).then_some(caution)
    }

    fn of(entry: &JournalEntry) -> Self {
        // A damaged record must not stand in the way of an undo.
        let report = entry.report().ok().flatten();
        let deployments = report.into_iter().flat_map(|report| report.deployments);
        let place = |one: DeploymentReport| {
            (
                one.id,
                Site {
                    serial: None,
                    ..one.site
                },
            )
        };
        Self {
            places: deployments.map(place).collect(),
            operation: entry.operation(),
            at: entry.started(),
            files: entry.file_paths(),
            states: entry.deployments(),
        }
    }
}

fn last_standing(root: &Path) -> Result<JournalEntry, Error> {
    let root = fs_err::canonicalize(root)?;
    JournalEntry::last_standing(&root)?.ok_or(Error::NothingToUndo(root))
}

fn refuse_unless_accepted(obstacle: Obstacle, accepted: &Accepted) -> Result<(), Error> {
    if accepted.covers_obstacle(&obstacle) {
        return Ok(());
    }
    Err(Error::UndoBlocked(obstacle))
}

fn reverse_file(write: &FileWrite) -> Result<FileWrite, Error> {
    let current = disk::read_if_present(&write.path)?;
    // A file that `git checkout` has already restored loses nothing.
    // The `init` after the commit adds checksums to the lock file, which are those of the versions that undo gives up.
    if current != write.after && current != write.before && !write.path.ends_with(LOCK_FILE) {
        return Err(Error::UndoDiscardsEdit(write.path.clone()));
    }
    Ok(FileWrite {
        before: current,
        after: write.before.clone(),
        ..write.clone()
    })
}

fn reverse_state(
    write: &StateWrite,
    connections: &Connections,
    accepted: &Accepted,
) -> Result<StateWrite, Error> {
    let connection = connections.of(&write.id)?;
    let current = connection.pull(&write.id.workspace)?;
    if current.state.lineage() != write.before.state.lineage() {
        return Err(Error::OtherLineage(write.id.clone()));
    }
    let is_known = write.has_on_either_side(&current.state);
    let is_emptied =
        current.state.addresses().next().is_none() && write.after.addresses().next().is_some();
    if !is_known && (!is_emptied || connection.is_local()) {
        return Err(Error::UndoDiscardsState(write.id.clone()));
    }
    if !is_known {
        refuse_unless_accepted(obstacles::emptied_before_undo(&write.id), accepted)?;
    }
    Ok(StateWrite {
        before: current,
        via: None,
        after: write.before.state.clone(),
        ..write.clone()
    })
}

/// A state that was migrated or applied after the commit has the new names, and the old files would destroy it.
fn refuse_new_states(
    done: &Writes,
    connections: &Connections,
    accepted: &Accepted,
) -> Result<(), Error> {
    for id in &connections.unknown {
        refuse_unless_accepted(obstacles::unread_before_undo(id), accepted)?;
    }
    let mut asked: Vec<&Connection> = Vec::new();
    for connection in connections.iter() {
        if asked.iter().any(|other| other.has_same_backend(connection)) {
            continue;
        }
        asked.push(connection);
        if let Some(id) = new_state(done, connection, accepted)? {
            return Err(Error::UndoStrands(id));
        }
    }
    Ok(())
}

/// `None` if the deployment's state cannot be read, and the operator has accepted that.
fn unless_unread<T>(
    read: Result<T, Error>,
    id: &DeploymentId,
    accepted: &Accepted,
) -> Result<Option<T>, Error> {
    match read {
        Err(Error::Terraform { .. } | Error::State { .. }) if id.is_listed() => {
            refuse_unless_accepted(obstacles::unread_before_undo(id), accepted).map(|()| None)
        }
        other => other.map(Some),
    }
}

fn new_state(
    done: &Writes,
    connection: &Connection,
    accepted: &Accepted,
) -> Result<Option<DeploymentId>, Error> {
    let listing = unless_unread(
        connection.list(),
        &connection.id(DEFAULT_WORKSPACE),
        accepted,
    )?;
    for workspace in listing.into_iter().flat_map(|listing| listing.workspaces) {
        let id = connection.id(&workspace);
        if done.states.iter().any(|write| write.id == id) {
            continue;
        }
        let Some(pulled) = unless_unread(connection.pull(&workspace), &id, accepted)? else {
            continue;
        };
        let state = pulled.state;
        // Another entry of the same backend may have pushed it.
        let is_pushed = |write: &StateWrite| {
            write.id.workspace == workspace && write.after.fingerprint() == state.fingerprint()
        };
        // 0.11 cannot read the new files.
        let is_new = !state.holds_nothing()
            && state.release() > Release::V0_11
            && !done.untouched.contains(&state.content_fingerprint())
            && !done.states.iter().any(is_pushed);
        if is_new {
            return Ok(Some(id));
        }
    }
    Ok(None)
}
