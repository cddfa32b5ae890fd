//! A stack's backend, opened with whichever binary can read each state.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::local::{self, read_local};
use super::settings::{Settings, configured_kind};
use super::snapshot::Snapshot;
use crate::estate::EstateEntry;
use crate::migration::store::{Scratch, Store};
use crate::migration::{Binaries, Context, DeploymentId, Error, disk};
use crate::state::{Format, ProviderRef, State, StateError};
use crate::terraform::{Binary, Invocation};
use crate::version::Release;

pub struct Connection {
    pub(super) entry: Arc<EstateEntry>,
    pub(super) settings: Settings,
    pub(super) binaries: Binaries,
    pub(super) context: Context,
    pub(super) scratch: Scratch,
    initialised: Mutex<BTreeSet<PathBuf>>,
}

/// The connections of a commit, by stack and entry. The workspaces of an entry share one.
#[derive(Default)]
pub struct Connections {
    open: BTreeMap<(PathBuf, String), Connection>,
    /// The entries of its stacks whose settings cannot be read. It writes none of their states.
    pub unknown: Vec<DeploymentId>,
}

impl Connections {
    pub fn add(&mut self, connection: Connection) {
        let entry = &connection.entry;
        self.open
            .insert((entry.stack.clone(), entry.label.clone()), connection);
    }

    pub fn of(&self, id: &DeploymentId) -> Result<&Connection, Error> {
        self.open
            .get(&(id.stack.clone(), id.entry.clone()))
            .ok_or_else(|| Error::NotListed(id.clone()))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Connection> {
        self.open.values()
    }
}

impl Connection {
    pub fn open(
        entry: &Arc<EstateEntry>,
        settings: &Settings,
        binaries: &Binaries,
        context: &Context,
    ) -> Result<Self, Error> {
        Ok(Self {
            entry: entry.clone(),
            settings: settings.clone(),
            binaries: binaries.clone(),
            context: context.for_backend(entry),
            scratch: Store::of(&entry.stack).scratch()?,
            initialised: Mutex::default(),
        })
    }

    pub fn id(&self, workspace: &str) -> DeploymentId {
        DeploymentId::of(&self.entry, workspace)
    }

    pub fn is_local(&self) -> bool {
        self.settings.is_local()
    }

    /// Whether both list the same workspaces, as the entries for the workspaces of one backend do.
    pub fn has_same_backend(&self, other: &Self) -> bool {
        self.settings.is_same_as(&other.settings) && self.entry.env == other.entry.env
    }

    /// The state as it is stored, in its own format.
    pub fn pull(&self, workspace: &str) -> Result<Snapshot, Error> {
        if self.settings.is_local() {
            return match read_local(&self.settings, workspace) {
                Err(Error::State {
                    source: StateError::Ancient(_),
                    ..
                }) => {
                    let original = local::read(&self.settings.state_file(workspace))?;
                    let converted =
                        self.pull_with(self.binaries.need(Release::V0_11)?, workspace)?;
                    Ok(Snapshot {
                        ancient: Some(original.into()),
                        ..converted
                    })
                }
                other => other,
            };
        }
        let oldest = self.settings.kind.first_release();
        if oldest > Release::V0_11 {
            return self.with_oldest_able(oldest, |binary| self.pull_with(binary, workspace));
        }
        let by_0_11 = self
            .binaries
            .pusher(Release::V0_11)
            .and_then(|binary| self.pull_with(binary, workspace));
        let writer = match &by_0_11 {
            Err(Error::Interrupted) => return by_0_11,
            // 0.11 reads a format 4 state as one without resources. That must never be pushed back.
            Ok(Snapshot { state, .. })
                if state.is_fenced() && state.addresses().next().is_none() =>
            {
                state.release()
            }
            Ok(_) => return by_0_11,
            Err(_) => Release::V0_12,
        };
        let later = self.with_oldest_able(writer, |binary| self.pull_with(binary, workspace));
        // Later binaries print any state as format 4, so only 0.11 can tell that it is stored as format 3.
        match (by_0_11, later) {
            (_, Err(Error::Interrupted)) => Err(Error::Interrupted),
            (Err(error), Ok(later)) if may_be_format_3(&later.state) => Err(error),
            (Err(Error::NeedsBinary(_)), Err(error @ Error::Terraform { .. }))
            | (Err(error), Err(_)) => Err(error),
            (_, later) => later,
        }
    }

    /// The state as one binary reads it.
    pub fn pull_with(&self, binary: &Binary, workspace: &str) -> Result<Snapshot, Error> {
        let pull = self.call(binary, workspace, Invocation::state_pull)?;
        let output = self.context.run(binary, pull)?;
        Snapshot::parse(output.stdout, &format!("of {}", self.id(workspace)))
    }

    /// A variable that only some releases know can lead `binary` to another state than the one that was `pulled`.
    pub(super) fn expect_same_state(
        &self,
        binary: &Binary,
        workspace: &str,
        seen: &Snapshot,
        pulled: &Snapshot,
    ) -> Result<(), Error> {
        if !self.is_local() && seen.is_of_another_state(pulled) {
            return Err(Error::ReleasesReadOtherStates {
                id: self.id(workspace).into(),
                binary: binary.to_string(),
            });
        }
        Ok(())
    }

    /// Adds to `refusals` each possible target that finds another state in the workspace than the one that was `pulled`.
    pub fn compare_releases(
        &self,
        workspace: &str,
        pulled: &Snapshot,
        target: Option<Release>,
        refusals: &mut BTreeMap<Release, String>,
    ) -> Result<(), Error> {
        if self.is_local() {
            return Ok(());
        }
        let oldest = if pulled.state.holds_nothing() {
            Release::V0_12
        } else {
            pulled.state.release().max(Release::V0_12)
        };
        for binary in self.binaries.at_least(oldest) {
            let release = binary.release;
            if target.is_some_and(|target| target != release) || refusals.contains_key(&release) {
                continue;
            }
            match self.pull_with(binary, workspace) {
                Ok(seen) => {
                    if let Err(error) = self.expect_same_state(binary, workspace, &seen, pulled) {
                        refusals.insert(release, error.to_string());
                    }
                }
                Err(Error::Interrupted) => return Err(Error::Interrupted),
                // It may be unable to read a state that has not been moved. The push compares again.
                Err(_) => {}
            }
        }
        Ok(())
    }

    /// Tries each release from `oldest` on. If none can do it, the first one's error stands.
    fn with_oldest_able<T>(
        &self,
        oldest: Release,
        work: impl Fn(&Binary) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut first_error = None;
        for binary in self.binaries.at_least(oldest) {
            match work(binary) {
                Err(error @ Error::Terraform { .. }) => {
                    first_error.get_or_insert(error);
                }
                other => return other,
            }
        }
        Err(first_error.unwrap_or(Error::NeedsBinary(oldest)))
    }

    /// Calls `binary` on a workspace's state, in a folder where it has configured the backend.
    pub(super) fn call(
        &self,
        binary: &Binary,
        workspace: &str,
        command: impl FnOnce(PathBuf) -> Invocation,
    ) -> Result<Invocation, Error> {
        if !self.settings.is_local() {
            return Ok(command(self.folder(binary, &self.settings, "")?).workspace(workspace));
        }
        // Once `path` is set, 0.11 writes every workspace there. So each file is opened as a default workspace.
        Ok(command(self.folder(
            binary,
            &self.settings.only(workspace),
            workspace,
        )?))
    }

    fn folder(&self, binary: &Binary, settings: &Settings, name: &str) -> Result<PathBuf, Error> {
        let folder = self
            .scratch
            .path()
            .join(format!("{}-{name}", binary.release));
        let initialised = || {
            self.initialised
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        if !initialised().contains(&folder) {
            let no_plugins = folder.join("plugins");
            fs_err::create_dir_all(&no_plugins)?;
            let settings = settings.seen_from(&fs_err::canonicalize(&folder)?);
            fs_err::write(
                folder.join("backend.tf.json"),
                settings.configuration(binary.release),
            )?;
            let mut init = Invocation::init_from(&folder, &no_plugins)?.quiet();
            // With a prefix there is no default workspace, and later releases configure nothing until one that exists
            // is selected. So we take the first that they offer. The only other question is for a missing organization.
            if settings.of_workspaces("prefix").is_some() && settings.text("organization").is_some()
            {
                let answer = folder.join("answer");
                fs_err::write(&answer, "1\n")?;
                init = init.answering(fs_err::File::open(answer)?.into());
            }
            // It exits 1 over the providers that the state names, after it has configured the backend.
            let output = self.context.runner.run(binary, init)?;
            if configured_kind(&folder.join(".terraform"))?.as_ref() != Some(&self.settings.kind) {
                let doing = format!("Reaching the {} backend with {binary}", self.settings.kind);
                return Err(self.context.failure(doing, &output.error_text()));
            }
            initialised().insert(folder.clone());
        }
        Ok(folder)
    }

    /// Like `pull`, but first restores a local state that a killed Terraform left half-written.
    pub fn pull_repairing(
        &self,
        workspace: &str,
        original: &Snapshot,
        backups: &Path,
    ) -> Result<Snapshot, Error> {
        let pulled = self.pull(workspace);
        let is_torn = match &pulled {
            Ok(snapshot) => snapshot.text.trim().is_empty(),
            Err(error) => matches!(
                error,
                Error::State {
                    source: StateError::Truncated(_),
                    ..
                }
            ),
        };
        if !is_torn || !self.settings.is_local() {
            return pulled;
        }
        let path = self.settings.state_file(workspace);
        let torn = local::read(&path)?;
        // The copy only helps to find out what happened, so a full disk must not stop the repair.
        let _ = disk::replace(&backups.join("torn-state.json"), &torn, disk::PRIVATE);
        local::swap(&self.id(workspace), &path, &torn, original.text.as_bytes())?;
        self.pull(workspace)
    }
}

/// Whether this format 4 document is what a later binary would print for a stored format 3.
fn may_be_format_3(state: &State) -> bool {
    let is_unqualified =
        |(_, provider): (_, &str)| ProviderRef::parse(provider, "").source().is_none();
    state.format() == Format::V4 && state.is_all_flat() && state.addresses().any(is_unqualified)
}
