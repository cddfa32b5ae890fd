//! What `discover` finds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Discovery {
    /// The folder that was searched, where the estate file belongs. Absolute, with links resolved.
    #[serde(skip)]
    pub root: PathBuf,
    #[serde(rename = "deployments")]
    pub entries: Vec<FoundEntry>,
    /// Files that seem to describe a deployment, but that no entry uses.
    pub unpaired: Vec<Remark>,
    /// Folders that might be taken for stacks, and have no entry.
    pub left_out: Vec<Remark>,
    /// These are read from Terragrunt's own files, and need no entry.
    pub terragrunt_units: Vec<String>,
}

/// A `[[deployment]]` as the estate file has it. It holds no secret.
#[derive(Clone, Debug, Default, Serialize)]
pub struct FoundEntry {
    /// From the root. The other paths start at the stack.
    pub stack: String,
    pub name: Option<String>,
    pub backend_config: Vec<String>,
    pub var_files: Vec<String>,
    pub vars: BTreeMap<String, String>,
    pub env: BTreeMap<String, String>,
    pub workspace: Option<String>,
    pub state: Option<String>,
    /// Why it is listed, in sentences.
    pub evidence: Vec<String>,
    /// What the operator has to add or check, in sentences.
    pub gaps: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Remark {
    /// From the root.
    pub path: String,
    pub reason: String,
}

impl Discovery {
    /// How many stacks the entries are for.
    pub fn stack_count(&self) -> usize {
        self.entries.chunk_by(|a, b| a.stack == b.stack).count()
    }
}

impl FoundEntry {
    /// Its id: `FOLDER:NAME` or `FOLDER`.
    pub fn label(&self) -> String {
        match self.name.as_ref().or(self.workspace.as_ref()) {
            Some(name) => format!("{}:{name}", self.stack),
            None => self.stack.clone(),
        }
    }
}

/// The way from a folder to a path, as the estate file has it.
pub(super) fn way(from: &Path, to: &Path) -> String {
    match pathdiff::diff_paths(to, from) {
        Some(way) if way.is_empty() => ".".to_owned(),
        Some(way) => way.to_string_lossy().into_owned(),
        None => to.to_string_lossy().into_owned(),
    }
}
