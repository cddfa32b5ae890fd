//! The local backend's files. Reading them needs no binary.

use std::io::Read;
use std::path::{Path, PathBuf};

use rustix::fs::{FlockOperation, fcntl_lock};

use super::{DEFAULT_WORKSPACE, Settings};
use crate::migration::{Error, disk};
use crate::state::{MAX_BYTES, StateError};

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
pub fn swap(path: &Path, expected: &[u8], new: &[u8]) -> Result<(), Error> {
    let path = fs_err::canonicalize(path)?;
    let mut file = fs_err::File::options().read(true).write(true).open(&path)?;
    fcntl_lock(file.file(), FlockOperation::NonBlockingLockExclusive).map_err(|_| {
        Error::Backend(format!(
            "{} is locked by a running Terraform",
            path.display()
        ))
    })?;
    // Closing any other descriptor of the file would drop the lock.
    let mut current = Vec::new();
    file.read_to_end(&mut current)?;
    if current != expected {
        return Err(Error::StateChanged(path.display().to_string()));
    }
    Ok(disk::replace(&path, new, disk::PRIVATE)?)
}
