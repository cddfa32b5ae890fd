//! The stored list of what a commit writes.
//!
//! Paths are relative to the stack or to the entry's folder, so that a moved or copied checkout acts on itself.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::writes::Operation;
use crate::migration::{DeploymentId, disk};
use crate::state::Fingerprint;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub operation: Operation,
    pub at: Timestamp,
    pub stacks: Vec<PathBuf>,
    pub files: Vec<StoredFile>,
    pub states: Vec<StoredState>,
    pub untouched: Vec<Fingerprint>,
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

impl StoredState {
    pub fn id(&self, home: &Path) -> DeploymentId {
        DeploymentId::new(&disk::resolve(home, &self.stack), &self.workspace)
    }
}
