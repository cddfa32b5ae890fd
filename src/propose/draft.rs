//! A proposal in the making, which each pass adds to.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::source_map::{SourceMap, Trace};
use super::{CopiedPackage, DestroyTriggers, FileChange, FileCopy, Finding, KindChange};
use crate::syntax::hcl2::Body;

#[derive(Debug, Default)]
pub struct Draft {
    pub copies: Vec<FileCopy>,
    pub packages: Vec<CopiedPackage>,
    pub findings: Vec<Finding>,
    pub kind_changes: Vec<KindChange>,
    pub triggers: Vec<DestroyTriggers>,
    /// By real path, so that a file reached through several links is changed once.
    pub files: BTreeMap<PathBuf, FileChange>,
    /// The trees of those new texts that have been parsed already.
    pub trees: HashMap<PathBuf, Arc<Body>>,
    /// By real path, for the texts that the translation from 0.11 gave.
    pub source_maps: HashMap<PathBuf, Arc<SourceMap>>,
    /// By real path, for the texts that the rules have finished with.
    pub traces: HashMap<PathBuf, Trace>,
}

impl Draft {
    pub fn report(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    /// The new text of the file at a real path, if a pass has given it one.
    pub fn changed(&self, path: &Path) -> Option<&str> {
        self.files.get(path)?.after.as_deref()
    }

    /// Gives the file at a real path a new text. `on_disk` is its present one, if it exists.
    pub fn write(&mut self, path: &Path, on_disk: Option<&str>, text: String) {
        self.trees.remove(path);
        let unchanged = || FileChange {
            path: path.to_owned(),
            before: on_disk.map(str::to_owned),
            after: None,
        };
        self.files
            .entry(path.to_owned())
            .or_insert_with(unchanged)
            .after = Some(text);
    }
}
