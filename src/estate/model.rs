//! All the deployments of a repository.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::entry::EstateEntry;
use super::error::EstateError;
use super::file::{self, FILE_NAME};
use crate::config::is_checkout;
use crate::version::Release;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Estate {
    /// Absolute, with links resolved. Its `.tfuplift/` holds the journal.
    pub root: PathBuf,
    pub entries: Vec<EstateEntry>,
    /// The team's `--to`.
    pub target: Option<Release>,
    /// The team's `--rename`s.
    pub renames: BTreeMap<String, String>,
}

impl Estate {
    /// The estate that has deployments in or below `dir`. Its file lies in `dir` or above it, in the same checkout.
    pub fn around(dir: &Path) -> Result<Option<Self>, EstateError> {
        // Whoever reads the folder reports that it is missing.
        let Ok(dir) = dir.canonicalize() else {
            return Ok(None);
        };
        for folder in dir.ancestors() {
            if folder.join(FILE_NAME).exists() {
                let estate = Self::read(folder)?;
                let is_listed = folder == dir || estate.entries_below(&dir).next().is_some();
                return Ok(is_listed.then_some(estate));
            }
            if is_checkout(folder) {
                break;
            }
        }
        Ok(None)
    }

    fn read(root: &Path) -> Result<Self, EstateError> {
        let contents = file::read(root)?;
        Ok(Self {
            root: root.to_owned(),
            entries: contents.entries,
            target: contents.target,
            renames: contents.renames,
        })
    }

    /// The entries that a command acts on when it is given `dir`, which is absolute and free of links.
    pub fn entries_below(&self, dir: &Path) -> impl Iterator<Item = &EstateEntry> {
        // A stack may hold other stacks. Naming it means that stack alone.
        let is_a_stack = self.entries.iter().any(|entry| entry.stack == dir);
        self.entries.iter().filter(move |entry| {
            dir == self.root || entry.stack == dir || !is_a_stack && entry.stack.starts_with(dir)
        })
    }
}
