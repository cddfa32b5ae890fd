//! Carries out a journal entry, forwards or backwards, from wherever an earlier run left it.
//!
//! The order is guard, states, files, no guard. While the guard exists no Terraform version can load the
//! stack, so an `apply` in the gap fails.

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use super::backend::Connections;
use super::journal::{Entry, FileWrite, Phase, StateWrite, Writes};
use super::store::Store;
use super::{Context, Error, Step, disk};
use crate::state::State;

pub const GUARD: &str = "tfuplift-is-committing.tf";
const GUARD_TEXT: &str = "\
# This file is invalid on purpose: it keeps Terraform from planning while files and state disagree.
# If no tfuplift is running, its commit was interrupted. Do not delete this file.
= run `tfuplift migrate` in this folder to finish the commit or roll it back
";

/// The commit locks of some stacks.
pub struct Locks(Vec<File>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Side {
    Before,
    After,
}

pub struct Transaction<'a> {
    pub entry: Entry,
    pub writes: &'a Writes,
    pub connections: &'a Connections,
    pub locks: &'a Locks,
    pub context: &'a Context,
}

impl Locks {
    pub fn take(roots: &[PathBuf]) -> Result<Self, Error> {
        roots.iter().map(|root| Store::of(root).lock()).collect::<Result<_, _>>().map(Self)
    }
}

impl Transaction<'_> {
    /// Finishes the writes. If that fails, takes them all back and returns `Error::RolledBack`.
    pub fn run(mut self) -> Result<Entry, Error> {
        let cause = match self.entry.phase {
            Phase::RollingBack => Error::RollbackResumed,
            _ => match self.go_to(Side::After).and_then(|()| self.entry.enter(Phase::Done)) {
                Ok(()) => return Ok(self.entry),
                Err(cause) => cause,
            },
        };
        self.context.step(Step::RollBack);
        match self.roll_back() {
            Ok(()) => Err(Error::RolledBack(cause.into())),
            Err(then) => {
                let backups = self.entry.folder().to_owned();
                Err(Error::Stuck { cause: cause.into(), then: then.into(), backups })
            }
        }
    }

    fn roll_back(&mut self) -> Result<(), Error> {
        // The phase changes only once the backends answer: after an outage the next run can still finish.
        for write in &self.writes.states {
            self.connections.of(&write.root)?.pull_repairing(write, self.entry.folder())?;
        }
        self.entry.enter(Phase::RollingBack)?;
        self.go_to(Side::Before)?;
        self.entry.enter(Phase::RolledBack)
    }

    fn go_to(&self, side: Side) -> Result<(), Error> {
        let guards = || self.writes.roots.iter().map(|root| root.join(GUARD));
        for guard in guards().filter(|guard| !guard.exists()) {
            self.context.step(Step::Guard);
            match disk::replace(&guard, GUARD_TEXT.as_bytes(), 0o666) {
                // A full disk must not stop a rollback that has nothing to write.
                Err(_) if side == Side::Before => {}
                written => written?,
            }
        }
        self.writes.states.iter().try_for_each(|write| self.move_state(write, side))?;
        self.writes.files.iter().try_for_each(|write| self.write_file(write, side))?;
        self.context.step(Step::Unguard);
        Ok(guards().try_for_each(|guard| disk::remove(&guard))?)
    }

    fn move_state(&self, write: &StateWrite, side: Side) -> Result<(), Error> {
        let connection = self.connections.of(&write.root)?;
        let current = connection.pull_repairing(write, self.entry.folder())?;
        let place = || connection.describe(&write.workspace);
        if current.state.lineage() != write.before.state.lineage() && current.ancient.is_none() {
            return Err(Error::OtherLineage(place()));
        }
        let goal = if side == Side::After { &write.after } else { &write.before.state };
        let now = current.state.fingerprint();
        if now == goal.fingerprint() {
            return Ok(());
        }
        let known = [Some(&write.before.state), write.via.as_ref(), Some(&write.after)];
        if !known.into_iter().flatten().any(|state| state.fingerprint() == now) && !current.is_placeholder() {
            // Someone else has written. Their state stands, and must already be on the side that we want.
            return if side_of(&current.state, write) == side {
                Ok(())
            } else {
                Err(Error::StateChanged(place()))
            };
        }
        self.context.step(Step::Push(place()));
        let via = write.via.as_deref().filter(|_| side == Side::After);
        // A push that outlives this process keeps the lock, so the next run waits for it.
        connection.push(&write.workspace, &current, via, goal, self.locks.0.first())?;

        self.context.step(Step::Verify(place()));
        let stored = connection.pull_repairing(write, self.entry.folder())?;
        match stored.state.fingerprint() == goal.fingerprint() {
            true => Ok(()),
            false => Err(Error::PushNotKept(place())),
        }
    }

    fn write_file(&self, write: &FileWrite, side: Side) -> Result<(), Error> {
        let (from, to) =
            if side == Side::After { (&write.before, &write.after) } else { (&write.after, &write.before) };
        disk::discard_staged(&write.path);
        let current = disk::read_if_present(&write.path)?;
        if current == *to {
            return Ok(());
        }
        if current != *from {
            // An edit is never overwritten. On the way back it stays, and the rest is restored around it.
            return if side == Side::Before { Ok(()) } else { Err(Error::FileChanged(write.path.clone())) };
        }
        self.context.step(Step::Write(write.path.clone()));
        match to {
            Some(bytes) => {
                write.path.parent().map(fs_err::create_dir_all).transpose()?;
                disk::replace(&write.path, bytes, write.mode)?;
            }
            None => {
                disk::remove(&write.path)?;
                remove_emptied_folders(&write.path);
            }
        }
        Ok(())
    }
}

fn remove_emptied_folders(file: &Path) {
    let _ = file.ancestors().skip(1).try_for_each(std::fs::remove_dir);
}

/// Whether a state that someone else wrote builds on the one before the commit or the one after it.
fn side_of(state: &State, write: &StateWrite) -> Side {
    let (before, after) = (&write.before.state, &write.after);
    let [now, old, new] = [state, before, after].map(|state| state.addresses().collect::<HashSet<_>>());
    let has_old = old.difference(&new).any(|entry| now.contains(entry));
    let has_new = new.difference(&old).any(|entry| now.contains(entry))
        || (state.release() == after.release() && state.release() != before.release());
    if has_new && !has_old { Side::After } else { Side::Before }
}
