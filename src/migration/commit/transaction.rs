//! Carries out a journal entry, forwards or backwards, from wherever an earlier run left it.
//!
//! The order is guard, states, files, no guard. While the guard exists no Terraform version can load the
//! stack, so an `apply` in the gap fails.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use super::standing::{Side, Standing};
use crate::config::{STATE_GUARD, is_checkout};
use crate::migration::backend::{Attempt, Connections, Snapshot};
use crate::migration::journal::{FileWrite, JournalEntry, Phase, StateWrite, Writes};
use crate::migration::store::Store;
use crate::migration::{Context, DeploymentId, Error, Step, disk};
use crate::terraform::Git;

pub const GUARD: &str = "tfuplift-is-committing.tf";
const GUARD_TEXT: &str = "\
# This file is invalid on purpose: it keeps Terraform from planning while files and state disagree.
# If no tfuplift is running, its commit was interrupted. Do not delete this file.
= run `tfuplift migrate` in this folder to finish the commit or roll it back
";

/// The commit locks of some stacks.
pub struct Locks {
    home: File,
    others: Vec<File>,
}

pub struct Transaction<'a> {
    pub entry: JournalEntry,
    pub writes: &'a Writes,
    pub connections: &'a Connections,
    pub locks: &'a Locks,
    pub context: &'a Context,
}

impl Locks {
    pub fn take(home: &Path, stacks: &[PathBuf]) -> Result<Self, Error> {
        let mut locks = Self {
            home: Store::of(home).lock()?,
            others: Vec::new(),
        };
        for stack in stacks.iter().filter(|stack| *stack != home) {
            locks.others.push(Store::of(stack).lock()?);
        }
        Ok(locks)
    }
}

impl Transaction<'_> {
    /// Finishes the writes. If that fails, takes them all back and returns `Error::RolledBack`.
    pub fn run(mut self) -> Result<JournalEntry, Error> {
        let cause = match self.entry.phase {
            Phase::RollingBack => Error::RollbackResumed,
            _ => match self.finish().and_then(|()| self.entry.enter(Phase::Done)) {
                Ok(()) => {
                    self.stage_state_guards();
                    return Ok(self.entry);
                }
                Err(cause) => cause,
            },
        };
        self.context.step(Step::RollBack);
        match self.roll_back() {
            Ok(()) => Err(Error::RolledBack(cause.into())),
            Err(then) => {
                let backups = self.entry.folder().to_owned();
                Err(Error::Stuck {
                    cause: cause.into(),
                    then: then.into(),
                    backups,
                })
            }
        }
    }

    /// `git commit -a` would otherwise take the new names and leave out their guard, which git does not know yet.
    fn stage_state_guards(&self) {
        let mut by_checkout: BTreeMap<&Path, Vec<&Path>> = BTreeMap::new();
        for path in self.writes.files.iter().map(|write| &*write.path) {
            if path.ends_with(STATE_GUARD)
                && let Some(top) = path.ancestors().find(|folder| is_checkout(folder))
            {
                by_checkout.entry(top).or_default().push(path);
            }
        }
        let runner = &self.context.runner;
        for (dir, guards) in by_checkout {
            // The checkout may be another tool's, and the next steps name the guards in any case.
            let _ = Git { runner, dir }.stage(&guards);
        }
    }

    fn finish(&self) -> Result<(), Error> {
        let Some(edited) = self.edited_file()? else {
            return self.go_to(Side::After);
        };
        // The guard goes last. So if it is gone and nothing is left to write, the edit came after the commit.
        let is_written = |write: &FileWrite| {
            disk::read_if_present(&write.path).is_ok_and(|now| now != write.before)
        };
        let is_complete = self.guards().all(|guard| !guard.exists())
            && self.writes.files.iter().all(is_written)
            && self
                .standings()?
                .values()
                .all(|at| matches!(at, Standing::At(Side::After) | Standing::Past(Side::After)));
        if is_complete {
            Ok(())
        } else {
            Err(Error::FileChanged(edited))
        }
    }

    /// Changes the phase only once going back is known to be possible, so that a later run can still finish.
    fn roll_back(&mut self) -> Result<(), Error> {
        let standings = self.standings()?;
        for (id, standing) in &standings {
            if *standing == Standing::Past(Side::After) {
                return Err(Error::WrittenOnTop(id.clone()));
            }
        }
        // Files come after all states. Once one may have been written, an edit of it may hold the new names.
        let has_begun_files = self.entry.phase == Phase::RollingBack
            || (standings
                .values()
                .all(|at| *at == Standing::At(Side::After))
                && self.guards().any(|guard| guard.exists()));
        if has_begun_files && let Some(edited) = self.edited_file()? {
            return Err(Error::EditedInCommit(edited));
        }
        self.entry.enter(Phase::RollingBack)?;
        self.go_to(Side::Before)?;
        self.entry.enter(Phase::RolledBack)
    }

    fn guards(&self) -> impl Iterator<Item = PathBuf> {
        self.writes.stacks.iter().map(|stack| stack.join(GUARD))
    }

    /// A file that is neither as it was nor as it should become.
    fn edited_file(&self) -> Result<Option<PathBuf>, Error> {
        for write in &self.writes.files {
            let now = disk::read_if_present(&write.path)?;
            if now != write.before && now != write.after {
                return Ok(Some(write.path.clone()));
            }
        }
        Ok(None)
    }

    fn standings(&self) -> Result<BTreeMap<DeploymentId, Standing>, Error> {
        let mut standings = BTreeMap::new();
        for write in &self.writes.states {
            // As far as this commit is concerned, a state that it has not pushed is where it was.
            let is_pushed = self.entry.push_mark(&write.id)?.is_set();
            let standing = if is_pushed {
                Standing::of(&self.pull(write)?, write)
            } else {
                Standing::At(Side::Before)
            };
            standings.insert(write.id.clone(), standing);
        }
        Ok(standings)
    }

    fn pull(&self, write: &StateWrite) -> Result<Snapshot, Error> {
        let connection = self.connections.of(&write.id)?;
        let current =
            connection.pull_repairing(&write.id.workspace, &write.before, self.entry.folder())?;
        if current.state.lineage() != write.before.state.lineage() && current.ancient.is_none() {
            return Err(Error::OtherLineage(write.id.clone()));
        }
        Ok(current)
    }

    fn go_to(&self, side: Side) -> Result<(), Error> {
        for guard in self.guards().filter(|guard| !guard.exists()) {
            self.context.step(Step::Guard);
            match disk::replace(&guard, GUARD_TEXT.as_bytes(), 0o666) {
                // A full disk must not stop a rollback that has nothing to write.
                Err(_) if side == Side::Before => {}
                written => written?,
            }
        }
        for write in &self.writes.states {
            self.move_state(write, side)?;
        }
        // Terragrunt's settings move from one file to another, and a recovery finds a unit by either.
        let mut files: Vec<&FileWrite> = self.writes.files.iter().collect();
        files.sort_by_cached_key(|write| write.path.exists());
        for write in files {
            self.write_file(write, side)?;
        }
        self.context.step(Step::Unguard);
        for guard in self.guards() {
            disk::remove(&guard)?;
        }
        Ok(())
    }

    fn move_state(&self, write: &StateWrite, side: Side) -> Result<(), Error> {
        let id = &write.id;
        let mark = self.entry.push_mark(id)?;
        if side == Side::Before && !mark.is_set() {
            return Ok(());
        }
        let (via, goal) = match side {
            Side::After => (write.via.as_deref(), &write.after),
            Side::Before => (None, &write.before.state),
        };
        let current = self.pull(write)?;
        if !mark.is_set() && current.state.fingerprint() != write.before.state.fingerprint() {
            return Err(Error::StateChanged(id.clone()));
        }
        match Standing::of(&current, write) {
            Standing::At(at) | Standing::Past(at) if at == side => return Ok(()),
            Standing::Past(_) => return Err(Error::StateChanged(id.clone())),
            _ if current.state.fingerprint() == goal.fingerprint() => return Ok(()),
            _ => {}
        }
        self.context.step(Step::Push(id.clone()));
        let attempt = Attempt {
            lock: &self.locks.home,
            mark: &mark,
        };
        self.connections
            .of(id)?
            .push(&id.workspace, &current, via, goal, attempt)?;
        // A state can be large, and the check reads another copy.
        drop(current);

        self.context.step(Step::Verify(id.clone()));
        if self.pull(write)?.state.fingerprint() != goal.fingerprint() {
            return Err(Error::PushNotKept(id.clone()));
        }
        Ok(())
    }

    fn write_file(&self, write: &FileWrite, side: Side) -> Result<(), Error> {
        let (from, to) = if side == Side::After {
            (&write.before, &write.after)
        } else {
            (&write.after, &write.before)
        };
        disk::discard_staged(&write.path);
        let current = disk::read_if_present(&write.path)?;
        if current == *to {
            return Ok(());
        }
        if current != *from {
            // An edit is never overwritten. On the way back, it is of a file that we had not written.
            return if side == Side::Before {
                Ok(())
            } else {
                Err(Error::FileChanged(write.path.clone()))
            };
        }
        self.context.step(Step::Write(write.path.clone()));
        match to {
            Some(bytes) => {
                if let Some(folder) = write.path.parent() {
                    fs_err::create_dir_all(folder)?;
                }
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
    for folder in file.ancestors().skip(1) {
        if std::fs::remove_dir(folder).is_err() {
            break;
        }
    }
}
