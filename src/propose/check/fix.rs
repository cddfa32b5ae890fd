//! A change to the configuration, as data.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Document, Requirements};
use crate::propose::{CopiedPackage, FileCopy, KindChange};
use crate::syntax::Edit;

#[derive(Default)]
pub struct Fix {
    /// Each document with edits at spans of its text.
    pub edits: Vec<(Document, Vec<Edit>)>,
    /// The path and text of each.
    pub new_files: Vec<(PathBuf, String)>,
    pub copies: Vec<FileCopy>,
    pub packages: Vec<CopiedPackage>,
    /// The states follow these.
    pub kind_changes: Vec<KindChange>,
    /// What to add to the `terraform` block of the module that is being checked. Several rules add to it, so the
    /// driver writes the sum after the last. A check of the whole graph cannot use this.
    pub requirements: Requirements,
}

impl Fix {
    pub fn edit(document: &Document, edit: Edit) -> Self {
        Self::edits(document, vec![edit])
    }

    pub fn edits(document: &Document, edits: Vec<Edit>) -> Self {
        let mut fix = Self::default();
        fix.add_edits(document, edits);
        fix
    }

    pub fn add_edits(&mut self, document: &Document, edits: Vec<Edit>) {
        if !edits.is_empty() {
            self.edits.push((document.clone(), edits));
        }
    }

    /// Takes out its edits, with all those of one file together.
    pub fn take_edits_by_file(&mut self) -> Vec<(Document, Vec<Edit>)> {
        let mut by_file = BTreeMap::new();
        for (document, edits) in self.edits.drain(..) {
            let path = Arc::clone(&document.real_path);
            let (_, all) = by_file.entry(path).or_insert((document, Vec::new()));
            all.extend(edits);
        }
        by_file.into_values().collect()
    }

    pub fn merge(&mut self, other: Self) {
        self.edits.extend(other.edits);
        self.new_files.extend(other.new_files);
        self.copies.extend(other.copies);
        self.packages.extend(other.packages);
        self.kind_changes.extend(other.kind_changes);
        self.requirements.merge(other.requirements);
    }
}
