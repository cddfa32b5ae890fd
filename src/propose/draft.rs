//! A proposal in the making, which each pass adds to.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Finding, KindChange, Names, Proposal};
use crate::config::{ConfigFile, Module, ModuleGraph, ModuleOrigin};
use crate::syntax::hcl2::Body;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    /// Absolute, with links resolved.
    pub path: PathBuf,
    /// `None` for a new file.
    pub before: Option<String>,
    /// `None` for a file that is deleted.
    pub after: Option<String>,
}

/// A new file that is copied as it is, and need not be text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileCopy {
    pub path: PathBuf,
    pub bytes: Arc<[u8]>,
    /// Its permissions, before the umask.
    pub mode: u32,
}

#[derive(Debug, Default)]
pub struct Draft {
    pub copies: Vec<FileCopy>,
    pub findings: Vec<Finding>,
    pub kind_changes: Vec<KindChange>,
    /// By real path, so that a file reached through several links is changed once.
    pub files: BTreeMap<PathBuf, FileChange>,
    /// The trees of those new texts that have been parsed already.
    pub trees: HashMap<PathBuf, Arc<Body>>,
    /// By real path, for the texts that the translation from 0.11 gave. Later edits do not update them.
    pub source_maps: HashMap<PathBuf, Arc<super::source_map::SourceMap>>,
}

impl Draft {
    pub fn report(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    /// A file's text as the passes so far have left it.
    pub fn text<'a>(&'a self, file: &'a ConfigFile) -> &'a str {
        self.changed(&file.real_path).unwrap_or(file.text())
    }

    /// The new text of the file at a real path, if a pass has given it one.
    pub fn changed(&self, path: &Path) -> Option<&str> {
        self.files.get(path)?.after.as_deref()
    }

    pub fn set_text(&mut self, file: &ConfigFile, text: String) {
        self.write(&file.real_path, Some(file.text()), text);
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

    /// The changes so far to a module's files, and to others in its folder.
    pub(super) fn part_for(&self, module: &Module) -> Self {
        let below = self
            .files
            .range(module.dir.clone()..)
            .take_while(|(path, _)| path.starts_with(&module.dir));
        let beside = below.filter(|(path, _)| path.parent() == Some(&module.dir));
        let linked = module
            .files
            .iter()
            .filter_map(|file| self.files.get_key_value(&file.real_path));
        let files: BTreeMap<_, _> = beside
            .chain(linked)
            .map(|(path, change)| (path.clone(), change.clone()))
            .collect();
        let trees = files
            .keys()
            .filter_map(|path| Some((path.clone(), self.trees.get(path)?.clone())))
            .collect();
        Self {
            files,
            trees,
            ..Self::default()
        }
    }

    /// Takes in a draft that began with the files `base`, unless one of its files has changed here since.
    pub(super) fn merge(&mut self, base: &BTreeMap<PathBuf, FileChange>, part: Self) -> bool {
        let is_current = part
            .files
            .keys()
            .all(|path| self.files.get(path) == base.get(path));
        if is_current {
            part.files
                .keys()
                .filter(|path| !part.trees.contains_key(*path))
                .for_each(|path| drop(self.trees.remove(path)));
            self.files.extend(part.files);
            self.copies.extend(part.copies);
            self.findings.extend(part.findings);
            self.kind_changes.extend(part.kind_changes);
        }
        is_current
    }

    pub(super) fn finish(mut self, stack: &ModuleGraph, names: Names) -> Proposal {
        let downloaded = stack
            .modules
            .iter()
            .filter(|module| module.origin == ModuleOrigin::Downloaded);
        let downloaded: HashSet<&Path> = downloaded.map(|module| module.dir.as_path()).collect();
        let is_ours = |path: &Path| {
            downloaded.is_empty() || !path.ancestors().any(|dir| downloaded.contains(dir))
        };
        let files = self
            .files
            .into_values()
            .filter(|file| file.before != file.after && is_ours(&file.path));
        self.findings.sort_by(|a, b| {
            (&a.location, &a.id, &a.message).cmp(&(&b.location, &b.id, &b.message))
        });
        self.findings.dedup();
        Proposal {
            findings: self.findings,
            renames: names.renames,
            kind_changes: self.kind_changes,
            files: files.collect(),
            copies: self.copies,
        }
    }
}
