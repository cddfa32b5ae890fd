//! Carries out a journal entry, forwards or backwards, from wherever an earlier run left it.
//!
//! The order is guard, states, files, no guard. While the guard exists no Terraform version can load the
//! stack, so an `apply` in the gap fails.

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use super::backend::{Attempt, Connections, Snapshot};
use super::journal::{Entry, FileWrite, Phase, PushMark, StateWrite, Writes};
use super::store::Store;
use super::{Context, Error, Step, disk};
use crate::state::{Address, Object, State};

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
        roots
            .iter()
            .map(|root| Store::of(root).lock())
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

/// Where a stored state stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    At(Side),
    /// One of our own stepping stones.
    Between,
    /// Someone else has written on top of that side.
    Past(Side),
}

impl Transaction<'_> {
    /// Finishes the writes. If that fails, takes them all back and returns `Error::RolledBack`.
    pub fn run(mut self) -> Result<Entry, Error> {
        let cause = match self.entry.phase {
            Phase::RollingBack => Error::RollbackResumed,
            _ => match self.finish().and_then(|()| self.entry.enter(Phase::Done)) {
                Ok(()) => return Ok(self.entry),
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
                .iter()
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
        if let Some(position) = standings
            .iter()
            .position(|at| *at == Standing::Past(Side::After))
        {
            let write = &self.writes.states[position];
            return Err(Error::WrittenOnTop(
                self.connections.of(&write.root)?.describe(&write.workspace),
            ));
        }
        // Files come after all states. Once one may have been written, an edit of it may hold the new names.
        let has_begun_files = self.entry.phase == Phase::RollingBack
            || (standings.iter().all(|at| *at == Standing::At(Side::After))
                && self.guards().any(|guard| guard.exists()));
        if let Some(edited) = self.edited_file()?.filter(|_| has_begun_files) {
            return Err(Error::EditedInCommit(edited));
        }
        self.entry.enter(Phase::RollingBack)?;
        self.go_to(Side::Before)?;
        self.entry.enter(Phase::RolledBack)
    }

    fn guards(&self) -> impl Iterator<Item = PathBuf> {
        self.writes.roots.iter().map(|root| root.join(GUARD))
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

    fn standings(&self) -> Result<Vec<Standing>, Error> {
        let mut standings = Vec::new();
        for (index, write) in self.writes.states.iter().enumerate() {
            // As far as this commit is concerned, a state that it has not pushed is where it was.
            let is_pushed = self.entry.push_mark(index).is_set();
            standings.push(if is_pushed {
                self.pull(write)?.1
            } else {
                Standing::At(Side::Before)
            });
        }
        Ok(standings)
    }

    fn pull(&self, write: &StateWrite) -> Result<(Snapshot, Standing), Error> {
        let connection = self.connections.of(&write.root)?;
        let current = connection.pull_repairing(write, self.entry.folder())?;
        if current.state.lineage() != write.before.state.lineage() && current.ancient.is_none() {
            return Err(Error::OtherLineage(connection.describe(&write.workspace)));
        }
        let now = current.state.fingerprint();
        let is = |state: &State| state.fingerprint() == now;
        let standing = match () {
            () if is(&write.after) => Standing::At(Side::After),
            () if is(&write.before.state) => Standing::At(Side::Before),
            () if write.via.as_deref().is_some_and(is) || current.is_placeholder() => {
                Standing::Between
            }
            () => Standing::Past(side_of(&current.state, write)),
        };
        Ok((current, standing))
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
        for (index, write) in self.writes.states.iter().enumerate() {
            self.move_state(write, &self.entry.push_mark(index), side)?;
        }
        self.writes
            .files
            .iter()
            .try_for_each(|write| self.write_file(write, side))?;
        self.context.step(Step::Unguard);
        Ok(self.guards().try_for_each(|guard| disk::remove(&guard))?)
    }

    fn move_state(&self, write: &StateWrite, mark: &PushMark, side: Side) -> Result<(), Error> {
        if side == Side::Before && !mark.is_set() {
            return Ok(());
        }
        let connection = self.connections.of(&write.root)?;
        let place = || connection.describe(&write.workspace);
        let goal = if side == Side::After {
            &write.after
        } else {
            &write.before.state
        };
        let current = match self.pull(write)? {
            (current, _)
                if !mark.is_set()
                    && current.state.fingerprint() != write.before.state.fingerprint() =>
            {
                return Err(Error::StateChanged(place()));
            }
            (_, Standing::At(at) | Standing::Past(at)) if at == side => return Ok(()),
            (_, Standing::Past(_)) => return Err(Error::StateChanged(place())),
            (current, _) if current.state.fingerprint() == goal.fingerprint() => return Ok(()),
            (current, _) => current,
        };
        self.context.step(Step::Push(place()));
        let via = write.via.as_deref().filter(|_| side == Side::After);
        connection.push(
            &write.workspace,
            &current,
            via,
            goal,
            Attempt {
                lock: self.locks.0.first(),
                mark,
            },
        )?;
        drop(current);

        self.context.step(Step::Verify(place()));
        if self.pull(write)?.0.state.fingerprint() == goal.fingerprint() {
            Ok(())
        } else {
            Err(Error::PushNotKept(place()))
        }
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
                write
                    .path
                    .parent()
                    .map(fs_err::create_dir_all)
                    .transpose()?;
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
    let [now, old, new] =
        [state, before, after].map(|state| state.addresses().collect::<HashSet<_>>());
    let has_old = old.difference(&new).any(|entry| now.contains(entry));
    let has_new = new.difference(&old).any(|entry| now.contains(entry))
        || (state.release() == after.release() && state.release() != before.release());
    if has_new && !has_old && !has_other_names(state, after) {
        Side::After
    } else {
        Side::Before
    }
}

/// Whether another run has moved one of the objects of `ours` to another name than we did.
fn has_other_names(state: &State, ours: &State) -> bool {
    let known: HashSet<Address> = ours
        .addresses()
        .map(|(address, _)| address.resource())
        .collect();
    let identity = |object: Object| Some((object.address.type_name.clone(), object.id()?));
    let present: HashSet<Address> = state
        .addresses()
        .map(|(address, _)| address.resource())
        .collect();
    let missing: HashSet<_> = ours
        .objects()
        .filter(|object| !present.contains(&object.address.resource()))
        .filter_map(identity)
        .collect();
    let strangers = state
        .objects()
        .filter(|object| !known.contains(&object.address.resource()));
    strangers
        .filter_map(identity)
        .any(|object| missing.contains(&object))
}
