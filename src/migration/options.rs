//! What the operator asks for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::config::VarFile;
use crate::estate::Estate;
use crate::propose::Decisions;
use crate::terraform::Source;
use crate::version::Release;

/// Everything that a rehearsal depends on. What the operator accepts is apart, as it changes no plan.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Options {
    /// The folders that the operator named.
    pub roots: Vec<PathBuf>,
    /// Lists the deployments of those folders. Without it, the other options describe one for each folder.
    pub estate: Option<Arc<Estate>>,
    /// The binaries that the operator chose.
    pub terraform: Vec<PathBuf>,
    pub target: Option<Release>,
    pub plugin_dir: Option<PathBuf>,
    pub source: Source,
    pub vars: Vec<(String, String)>,
    pub var_files: Vec<VarFile>,
    pub backend_config: Vec<String>,
    pub refresh: Refresh,
    pub protected: Vec<String>,
    pub decisions: Decisions,
}

impl Options {
    /// The folder whose `.tfuplift/` holds the journal and the saved decisions, and from which paths are shown.
    pub fn home(&self) -> &Path {
        self.roots.first().map_or(Path::new("."), PathBuf::as_path)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Refresh {
    /// Plans compare with the real infrastructure.
    #[default]
    Live,
    /// Plans trust the state.
    Skipped,
}

/// A file that an option names: from the current folder if it is there, else from the stack's.
pub fn locate(root: &Path, path: &Path) -> PathBuf {
    std::path::absolute(path)
        .ok()
        .filter(|here| here.exists())
        .unwrap_or_else(|| root.join(path))
}
