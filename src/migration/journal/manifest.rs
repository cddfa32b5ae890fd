//! The stored list of what a commit writes.
//!
//! Paths are relative to the stack or to the entry's folder, so that a moved or copied checkout acts on itself.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::writes::Operation;
use crate::migration::results::GitRevision;
use crate::migration::{DeploymentId, Error, disk, store};
use crate::state::Fingerprint;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub operation: Operation,
    pub at: Timestamp,
    pub stacks: Vec<PathBuf>,
    pub files: Vec<StoredFile>,
    pub states: Vec<StoredState>,
    pub untouched: Vec<Fingerprint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub git: Option<GitRevision>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reads: Vec<(String, String)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredFile {
    pub path: PathBuf,
    pub before: Option<PathBuf>,
    pub after: Option<PathBuf>,
    pub mode: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredState {
    pub stack: PathBuf,
    /// The label of its entry in the estate.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub entry: String,
    pub workspace: String,
    pub before: PathBuf,
    pub via: Option<PathBuf>,
    pub after: PathBuf,
}

/// Stands in for the manifest in the other stacks of a joint commit.
#[derive(Serialize, Deserialize)]
pub struct Pointer {
    pub stack: PathBuf,
    pub number: u32,
}

impl Manifest {
    /// Every stack of a commit leads to the same manifest, which never changes, so each is parsed once.
    pub fn read(path: &Path) -> Result<Arc<Self>, Error> {
        static READ: Mutex<BTreeMap<(PathBuf, SystemTime), Arc<Manifest>>> =
            Mutex::new(BTreeMap::new());
        let missing = || Error::Stored {
            path: path.to_owned(),
            why: "it is missing".into(),
        };
        let file = disk::if_present(fs_err::metadata(path))?.ok_or_else(missing)?;
        let key = (path.to_owned(), file.modified()?);
        let mut read = READ.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = read.get(&key) {
            return Ok(known.clone());
        }
        let manifest: Arc<Self> = store::load(path)?.ok_or_else(missing)?;
        read.insert(key, manifest.clone());
        Ok(manifest)
    }
}

impl StoredState {
    pub fn id(&self, home: &Path) -> DeploymentId {
        DeploymentId::new(
            &disk::resolve(home, &self.stack),
            &self.entry,
            &self.workspace,
        )
    }
}
