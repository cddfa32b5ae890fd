//! The present text of every file, while the rules run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Document, Revision};
use crate::config::{ConfigFile, ModuleGraph};
use crate::propose::Draft;
use crate::syntax::SourceFile;

/// Files by their real paths, so that one that is reached through several links is changed once.
///
/// A layer holds changes on top of a base that it only reads. Modules are checked in parallel, each in a layer.
#[derive(Default)]
pub struct WorkingFiles<'a> {
    base: Option<&'a WorkingFiles<'a>>,
    files: BTreeMap<PathBuf, WorkingFile>,
}

pub struct WorkingFile {
    revision: Arc<Revision>,
    status: Status,
}

enum Status {
    /// As it is on disk, or as the draft has it from the translation.
    Untouched,
    Edited {
        on_disk: Arc<SourceFile>,
    },
    Created,
}

impl<'a> WorkingFiles<'a> {
    /// The files as the translation has left them. Takes the draft's trees and source maps.
    pub fn new(graph: &ModuleGraph, draft: &mut Draft) -> Self {
        let mut files = Self::default();
        for file in graph.modules.iter().flat_map(|module| &module.files) {
            let revision = Revision::first(Arc::clone(&file.source));
            files.insert(&file.real_path, revision, Status::Untouched);
        }
        for (path, change) in &draft.files {
            if let Some(text) = &change.after
                && let Some(map) = draft.source_maps.remove(path)
            {
                let revision = Revision::translated(path, text, draft.trees.remove(path), map);
                files.insert(path, revision, Status::Untouched);
            }
        }
        files
    }

    pub fn layer_over(base: &'a Self) -> Self {
        Self {
            base: Some(base),
            files: BTreeMap::new(),
        }
    }

    /// What a layer has changed, for [`Self::absorb`].
    pub fn into_changes(self) -> BTreeMap<PathBuf, WorkingFile> {
        self.files
    }

    pub fn absorb(&mut self, changes: BTreeMap<PathBuf, WorkingFile>) {
        self.files.extend(changes);
    }

    pub fn write_to(self, draft: &mut Draft) {
        for (path, WorkingFile { revision, status }) in self.files {
            if let Status::Edited { on_disk } = &status {
                draft.traces.insert(path.clone(), revision.trace(on_disk));
            } else if revision.is_translated() {
                draft
                    .traces
                    .insert(path.clone(), revision.trace(&revision.source));
            }
            let on_disk = match &status {
                Status::Untouched => continue,
                Status::Edited { on_disk } => Some(on_disk.text.as_str()),
                Status::Created => None,
            };
            draft.write(&path, on_disk, revision.source.text.clone());
        }
    }

    pub fn replace(&mut self, document: &Document, revision: Revision) {
        let on_disk = Arc::clone(&document.on_disk);
        self.insert(&document.real_path, revision, Status::Edited { on_disk });
    }

    pub fn create(&mut self, path: &Path, text: String) {
        self.insert(
            path,
            Revision::first(SourceFile::new(path, text)),
            Status::Created,
        );
    }

    fn insert(&mut self, path: &Path, revision: Revision, status: Status) {
        let revision = Arc::new(revision);
        self.files
            .insert(path.to_owned(), WorkingFile { revision, status });
    }

    fn get(&self, real_path: &Path) -> Option<&WorkingFile> {
        self.files
            .get(real_path)
            .or_else(|| self.base?.get(real_path))
    }

    /// The file's text, if the translation or a fix has changed or created it.
    pub fn changed_text(&self, real_path: &Path) -> Option<&str> {
        self.get(real_path)?.changed_text()
    }

    /// The path and text of each file below `dir` that has been changed or created.
    pub fn changed_below(&self, dir: &Path) -> BTreeMap<&Path, &str> {
        let mut changed = self
            .base
            .map(|base| base.changed_below(dir))
            .unwrap_or_default();
        let from_dir = self.files.range(dir.to_owned()..);
        for (path, file) in from_dir.take_while(|(path, _)| path.starts_with(dir)) {
            if let Some(text) = file.changed_text() {
                changed.insert(path, text);
            }
        }
        changed
    }

    /// Any file, with an empty tree.
    pub fn unparsed(&self, on_disk: &Arc<SourceFile>, real_path: &Path) -> Document {
        let revision = match self.get(real_path) {
            Some(file) => Arc::clone(&file.revision),
            None => Arc::new(Revision::first(Arc::clone(on_disk))),
        };
        Document::unparsed(on_disk, real_path, revision)
    }

    /// Those configuration files that are wanted and can be parsed.
    pub fn parsed(
        &self,
        files: &[ConfigFile],
        is_wanted: impl Fn(&Document) -> bool,
    ) -> Vec<Document> {
        let wanted: Vec<Document> = files
            .iter()
            .map(|file| self.unparsed(&file.source, &file.real_path))
            .filter(is_wanted)
            .collect();
        wanted
            .into_par_iter()
            .filter_map(Document::parsed)
            .collect()
    }
}

impl WorkingFile {
    fn changed_text(&self) -> Option<&str> {
        if matches!(self.status, Status::Untouched) && !self.revision.is_translated() {
            return None;
        }
        Some(&self.revision.source.text)
    }
}
