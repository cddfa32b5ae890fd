//! The files and states that a commit writes, each as it is before and after.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::migration::DeploymentId;
use crate::migration::backend::Snapshot;
use crate::state::{Fingerprint, State};

const NEW_FILE_MODE: u32 = 0o666;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Operation {
    Migrate,
    Rewrite,
    /// Reverses the entry with this number.
    Undo(u32),
}

/// Everything that one commit writes.
#[derive(Clone, Debug)]
pub struct Writes {
    pub operation: Operation,
    /// The stack whose journal gets the entry.
    pub home: PathBuf,
    pub stacks: Vec<PathBuf>,
    pub files: Vec<FileWrite>,
    pub states: Vec<StateWrite>,
    /// The states that needed no push, by which undo knows whether they were written later.
    pub untouched: Vec<Fingerprint>,
    /// The id of a deployment, and of one whose state it reads. The runbook orders several commits' deployments by them.
    pub reads: Vec<(String, String)>,
}

/// `None` is a file that does not exist.
#[derive(Clone, Debug)]
pub struct FileWrite {
    pub path: PathBuf,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
    /// For the side on which the file has to be created.
    pub mode: u32,
}

#[derive(Clone, Debug)]
pub struct StateWrite {
    pub id: DeploymentId,
    pub before: Snapshot,
    /// The moved format 3 state, for a target that cannot read `before`.
    pub via: Option<Arc<State>>,
    pub after: Arc<State>,
}

impl StateWrite {
    /// Whether `state` is the one before this write or the one after it.
    pub fn has_on_either_side(&self, state: &State) -> bool {
        let fingerprint = state.fingerprint();
        [&self.after, &self.before.state]
            .iter()
            .any(|side| side.fingerprint() == fingerprint)
    }
}

impl std::fmt::Display for Operation {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(match self {
            Self::Migrate => "migration",
            Self::Rewrite => "rewrite",
            Self::Undo(_) => "undo",
        })
    }
}

impl FileWrite {
    pub fn new(path: PathBuf, before: Option<Vec<u8>>, after: Option<Vec<u8>>) -> Self {
        let mode = std::fs::metadata(&path).map_or(NEW_FILE_MODE, |file| file.mode() & 0o777);
        Self {
            path,
            before,
            after,
            mode,
        }
    }
}
