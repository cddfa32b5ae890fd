//! Undo: the last commit's writes in reverse, as a commit of its own.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::backend::Connections;
use super::commit::{connect, uninterruptible};
use super::journal::{Entry, FileWrite, Operation, StateWrite, Writes};
use super::transaction::{Locks, Transaction};
use super::{Binaries, Context, Error, Options, Step, analysis, disk, undo_obstacles};

/// What an undo restores.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Undo {
    pub operation: Operation,
    pub at: Timestamp,
    pub files: Vec<PathBuf>,
    /// Each as its stack and workspace.
    pub states: Vec<String>,
}

/// What `undo` would restore. Asks no backend.
pub fn undoable(root: &Path) -> Result<Undo, Error> {
    Ok(Undo::of(&last_standing(root)?))
}

/// `allow` has the names of the obstacles that the operator accepts.
pub fn undo(
    root: &Path,
    options: &Options,
    allow: &[String],
    toolbox: &Binaries,
    context: &Context,
) -> Result<Undo, Error> {
    let roots = last_standing(root)?.roots();
    let locks = Locks::take(&roots)?;
    analysis::refuse_unfinished(&roots)?;
    let entry = last_standing(root)?;
    let (done, context) = (entry.writes()?, &uninterruptible(context));
    let connections = connect(&done, options, toolbox, context)?;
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
            .map(|write| reverse_state(write, &connections))
            .collect::<Result<_, _>>()?,
        untouched: Vec::new(),
        roots,
    };
    refuse_new_states(&done, &connections)?;
    if let Some(obstacle) = undo_obstacles::find(&entry, context)?
        .into_iter()
        .find(|found| found.is_open(allow))
    {
        return Err(Error::UndoBlocked(obstacle.into()));
    }
    context.step(Step::Backup);
    Transaction {
        entry: Entry::begin(&writes, None)?,
        writes: &writes,
        connections: &connections,
        locks: &locks,
        context,
    }
    .run()?;
    Ok(Undo::of(&entry))
}

impl Undo {
    /// What to know first, if addresses go back.
    pub fn caution(&self) -> Option<&'static str> {
        let caution = "Any checkout or CI job that has the new files would then plan to destroy what was moved. \
                       Revert their merge first.";
        (!self.states.is_empty()).then_some(caution)
    }

    fn of(entry: &Entry) -> Self {
        Self {
            operation: entry.operation(),
            at: entry.started(),
            files: entry.file_paths(),
            states: entry.state_places(),
        }
    }
}

fn last_standing(root: &Path) -> Result<Entry, Error> {
    let root = fs_err::canonicalize(root)?;
    Entry::last_standing(&root)?.ok_or(Error::NothingToUndo(root))
}

fn reverse_file(write: &FileWrite) -> Result<FileWrite, Error> {
    let current = disk::read_if_present(&write.path)?;
    // A file that `git checkout` has already restored loses nothing.
    if current != write.after && current != write.before {
        return Err(Error::UndoDiscardsEdit(write.path.clone()));
    }
    Ok(FileWrite {
        before: current,
        after: write.before.clone(),
        ..write.clone()
    })
}

fn reverse_state(write: &StateWrite, connections: &Connections) -> Result<StateWrite, Error> {
    let connection = connections.of(&write.root)?;
    let (current, place) = (
        connection.pull(&write.workspace)?,
        connection.describe(&write.workspace),
    );
    if current.state.lineage() != write.before.state.lineage() {
        return Err(Error::OtherLineage(place));
    }
    let is_known = [&write.after, &write.before.state]
        .iter()
        .any(|known| known.fingerprint() == current.state.fingerprint());
    // 0.11's `state rm` writes a remote format 4 state back without its resources. Restoring them discards none.
    let is_emptied =
        current.state.addresses().next().is_none() && write.after.addresses().next().is_some();
    if !is_known && !is_emptied {
        return Err(Error::UndoDiscardsState(place));
    }
    Ok(StateWrite {
        before: current,
        via: None,
        after: write.before.state.clone(),
        ..write.clone()
    })
}

/// A workspace that was applied after the commit has the new names, and the old files would destroy it.
fn refuse_new_states(done: &Writes, connections: &Connections) -> Result<(), Error> {
    for (root, connection) in done.roots.iter().zip(&connections.0) {
        for workspace in connection.list()?.workspaces {
            let was_pushed = done
                .states
                .iter()
                .any(|state| state.root == *root && state.workspace == workspace);
            if was_pushed {
                continue;
            }
            let state = connection.pull(&workspace)?.state;
            if !state.holds_nothing() && !done.untouched.contains(&state.fingerprint()) {
                return Err(Error::UndoStrands(connection.describe(&workspace)));
            }
        }
    }
    Ok(())
}
