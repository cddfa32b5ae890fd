//! The local backend's files. Reading them needs no binary.

use std::io::Read;
use std::path::{Path, PathBuf};

use rustix::fs::{FlockOperation, fcntl_lock};

use super::settings::Settings;
use super::snapshot::Snapshot;
use crate::migration::id::{DEFAULT_WORKSPACE, DeploymentId};
use crate::migration::{Error, disk};
use crate::state::{MAX_BYTES, State, StateError};

impl Settings {
    pub fn state_file(&self, workspace: &str) -> PathBuf {
        match workspace {
            DEFAULT_WORKSPACE => self.path("path"),
            named => self
                .path("workspace_dir")
                .join(named)
                .join("terraform.tfstate"),
        }
    }

    /// The settings for a Terraform that runs in `folder`, which is free of links. A local state's path becomes
    /// relative, since 0.11 rejects a backend setting that holds `${`, as an absolute path may.
    pub(super) fn seen_from(&self, folder: &Path) -> Self {
        if !self.is_local() {
            return self.clone();
        }
        let path = disk::relative(folder, &self.state_file(DEFAULT_WORKSPACE));
        let values = [("path".to_owned(), path.to_string_lossy().into())];
        Self::of(self.kind.clone(), values.into_iter().collect())
    }

    pub fn local_workspaces(&self) -> Result<Vec<String>, Error> {
        let entries = disk::if_present(fs_err::read_dir(self.path("workspace_dir")))?
            .into_iter()
            .flatten()
            .flatten();
        let folders = entries.filter(|entry| entry.path().is_dir());
        let mut names: Vec<String> = folders
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect();
        names.retain(|name| name != DEFAULT_WORKSPACE);
        names.sort();
        names.insert(0, DEFAULT_WORKSPACE.to_owned());
        Ok(names)
    }
}

/// Reads a local state without any binary.
pub fn read_local(settings: &Settings, workspace: &str) -> Result<Snapshot, Error> {
    let path = settings.state_file(workspace);
    Snapshot::parse(read(&path)?, &path.display())
}

/// Puts a state where a local backend with these settings finds it.
pub fn write_local(settings: &Settings, workspace: &str, state: &State) -> Result<(), Error> {
    let path = settings.state_file(workspace);
    if let Some(folder) = path.parent() {
        fs_err::create_dir_all(folder)?;
    }
    if !state.holds_nothing() {
        fs_err::write(path, state.to_json())?;
    }
    Ok(())
}

/// A state file's bytes; none if it is missing, as Terraform takes an empty one too.
pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    match disk::if_present(fs_err::metadata(path))? {
        Some(file) if file.len() > MAX_BYTES => Err(Error::State {
            place: path.display().to_string(),
            source: StateError::TooLarge,
        }),
        Some(_) => Ok(fs_err::read(path)?),
        None => Ok(Vec::new()),
    }
}

/// Replaces a state that no binary can push over, under Terraform's own lock, if it still is `expected`.
pub fn swap(id: &DeploymentId, path: &Path, expected: &[u8], new: &[u8]) -> Result<(), Error> {
    let path = fs_err::canonicalize(path)?;
    let mut file = fs_err::File::options().read(true).write(true).open(&path)?;
    fcntl_lock(file.file(), FlockOperation::NonBlockingLockExclusive)
        .map_err(|_| Error::StateFileLocked(path.clone()))?;
    // Closing any other descriptor of the file would drop the lock.
    let mut current = Vec::new();
    file.read_to_end(&mut current)?;
    if current != expected {
        return Err(Error::StateChanged(id.clone()));
    }
    Ok(disk::replace(&path, new, disk::PRIVATE)?)
}
