//! A push as a compare-and-swap: it succeeds only if nobody has written since the state was read.

use std::borrow::Cow;
use std::fs::File;
use std::path::Path;

use super::{BackendKind, Connection, PushMark, Snapshot, local};
use crate::migration::{DeploymentId, Error};
use crate::state::{Format, State};
use crate::terraform::{Binary, Invocation, Output};
use crate::version::{Release, Version};

/// The first Terraform whose push compares its own version with that of a `remote` workspace.
const FIRST_VERSION_CHECK: Version = Version::new(0, 14, 1);

/// What Terraform says when it refuses a push before writing anything.
const REFUSALS: [&str; 4] = [
    "serial",
    "lineage",
    "Error locking",
    "acquiring the state lock",
];

/// One state's push within a commit.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    /// The push inherits it. So one that outlives this process keeps the lock, and the next run waits for it.
    pub lock: &'a File,
    pub mark: &'a PushMark,
}

impl Attempt<'_> {
    /// Runs a write under the mark. `is_refused` tells from its result that it surely wrote nothing.
    fn write<T>(
        &self,
        write: impl FnOnce() -> T,
        is_refused: impl FnOnce(&T) -> bool,
    ) -> Result<T, Error> {
        let was_set = self.mark.is_set();
        self.mark.set()?;
        let result = write();
        if !was_set && is_refused(&result) {
            self.mark.clear()?;
        }
        Ok(result)
    }

    fn swap_file(
        &self,
        id: &DeploymentId,
        path: &Path,
        expected: &[u8],
        new: &[u8],
    ) -> Result<(), Error> {
        let is_refused = |result: &Result<(), Error>| {
            matches!(
                result,
                Err(Error::StateChanged(_) | Error::StateFileLocked(_))
            )
        };
        self.write(|| local::swap(id, path, expected, new), is_refused)?
    }
}

impl Connection {
    /// Replaces `current` by `goal`. `via` is a format 3 state to pass through if `goal`'s binary cannot
    /// read `current`.
    pub fn push(
        &self,
        workspace: &str,
        current: &Snapshot,
        via: Option<&State>,
        goal: &State,
        attempt: Attempt,
    ) -> Result<(), Error> {
        let file = self.settings.state_file(workspace);
        let mut stored = Cow::Borrowed(current.text.as_bytes());
        if let Some(original) = &current.ancient {
            // Format 1 has no lineage, so 0.11 refuses every push over it.
            let converted = (*current.state)
                .clone()
                .with_position(goal.lineage(), current.state.serial());
            stored = converted.to_json().into();
            attempt.swap_file(&self.id(workspace), &file, original, &stored)?;
        }
        let writer = if goal.format() == Format::V3 {
            Release::V0_11
        } else {
            goal.release()
        };
        if let Some(refusal) = self.settings.refusal_to_push(writer) {
            let doing = format!("Pushing the state of {}", self.id(workspace));
            return Err(self.context.failure(doing, &refusal));
        }
        if self.settings.has_lock_beyond(writer) {
            self.prove_unlocked(workspace, current, attempt)?;
        }
        let seen = self
            .binaries
            .pusher(writer)
            .and_then(|binary| Ok((binary, self.pull_with(binary, workspace)?)));
        let cannot_read = match seen {
            Ok((binary, seen)) => {
                return self.swap(binary, workspace, seen, current, goal, attempt);
            }
            Err(error @ (Error::Terraform { .. } | Error::NeedsBinary(_)))
                if writer != Release::V0_11 =>
            {
                error
            }
            Err(error) => return Err(error),
        };
        let lacks_binary = matches!(cannot_read, Error::NeedsBinary(_));
        if self.settings.is_local() && (lacks_binary || is_unreadable_for(writer, &current.state)) {
            let next = goal
                .clone()
                .with_position(goal.lineage(), current.state.serial() + 1);
            return attempt.swap_file(&self.id(workspace), &file, &stored, &next.to_json());
        }
        if lacks_binary || !is_unreadable_for(writer, &current.state) {
            return Err(cannot_read);
        }
        // The binary cannot read the stored state, so 0.11 first replaces it with one that it can.
        let interim = match via {
            Some(via) => Snapshot::parse(via.to_json(), &workspace)?,
            None => Snapshot::placeholder(goal)?,
        };
        self.push(workspace, current, None, &interim.state, attempt)?;
        let binary = self.binaries.pusher(writer)?;
        self.swap(
            binary,
            workspace,
            self.pull_with(binary, workspace)?,
            &interim,
            goal,
            attempt,
        )
    }

    /// Before a push that cannot take the lock file: has the release that wrote the state push it once more, which
    /// fails while someone holds that lock. The state of an older release has no user who could.
    fn prove_unlocked(
        &self,
        workspace: &str,
        current: &Snapshot,
        attempt: Attempt,
    ) -> Result<(), Error> {
        let release = current.state.release();
        if self.settings.has_lock_beyond(release) {
            return Ok(());
        }
        let binary = self.binaries.pusher(release)?;
        let seen = self.pull_with(binary, workspace)?;
        self.swap(binary, workspace, seen, current, &current.state, attempt)
    }

    /// `seen` is the stored state as `binary` reads it, which gives the serial to compare.
    fn swap(
        &self,
        binary: &Binary,
        workspace: &str,
        seen: Snapshot,
        current: &Snapshot,
        goal: &State,
        attempt: Attempt,
    ) -> Result<(), Error> {
        // The content is checked after the serial was read, so any write that it misses raises the serial.
        if seen.state.fingerprint() != current.state.fingerprint() {
            self.expect_unchanged(workspace, current)?;
        }
        self.expect_same_state(binary, workspace, &seen, current)?;
        // 0.11 accepts an equal serial and reads compact JSON as one higher. Later versions need one higher.
        let serial = seen.state.serial()
            + if binary.release == Release::V0_11 {
                -1
            } else {
                1
            };
        let document = self.scratch.path().join("push.json");
        let next = goal.clone().with_position(seen.state.lineage(), serial);
        drop(seen);
        let written = next.to_json();
        fs_err::write(&document, &written)?;
        if Snapshot::parse(written, &document.display())?
            .state
            .fingerprint()
            != goal.fingerprint()
        {
            return Err(Error::ObjectLost(format!(
                "the state of {}",
                self.id(workspace)
            )));
        }
        let push = self.call(binary, workspace, |folder| {
            Invocation::state_push(folder, &document)
        })?;
        let mut push = push.stdin(attempt.lock.try_clone()?);
        // That check keeps a state readable for the workspace's version, and a commit means to shut that version out.
        // To raise the version first would let the target run the old files. The lock, serial and lineage still count.
        if self.settings.kind == BackendKind::Remote && binary.version >= FIRST_VERSION_CHECK {
            push = push.arg("-ignore-remote-version");
        }
        let is_refused = |output: &Output| {
            !output.succeeded()
                && REFUSALS
                    .iter()
                    .any(|said| output.error_text().contains(said))
        };
        let run = || self.context.runner.run(binary, push);
        let output = attempt.write(run, |ran| ran.as_ref().is_ok_and(is_refused))??;
        // A push can take effect and lose its answer. Going on is right even if another run wrote this very state.
        let has_arrived = || {
            self.pull(workspace)
                .is_ok_and(|now| now.state.fingerprint() == goal.fingerprint())
        };
        if output.succeeded() || !is_refused(&output) && has_arrived() {
            return Ok(());
        }
        match self.expect_unchanged(workspace, current) {
            Err(changed @ Error::StateChanged(_)) => Err(changed),
            _ => Err(self.context.failure(
                format!("Pushing the state of {}", self.id(workspace)),
                &output.error_text(),
            )),
        }
    }

    /// Returns the serial that the state has now.
    pub fn expect_unchanged(&self, workspace: &str, expected: &Snapshot) -> Result<i64, Error> {
        let now = self.pull(workspace)?;
        let same_lineage = expected.ancient.is_some()
            || now.state.lineage() == expected.state.lineage()
            || expected.is_placeholder();
        if same_lineage && now.state.fingerprint() == expected.state.fingerprint() {
            Ok(now.state.serial())
        } else {
            Err(Error::StateChanged(self.id(workspace)))
        }
    }
}

/// A binary reads neither a later binary's state nor a module name that it cannot spell. Any other failure
/// is the backend's.
fn is_unreadable_for(reader: Release, state: &State) -> bool {
    state.release() > reader || state.has_invalid_names()
}
