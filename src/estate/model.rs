//! All the deployments of a repository.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::entry::EstateEntry;
use super::error::EstateError;
use super::file::{self, FILE_NAME};
use super::terragrunt::{Unit, World};
use super::units;
use crate::config::is_checkout;
use crate::syntax::{Location, SyntaxError};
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
    /// Terragrunt's units form one without a file.
    pub fn around(dir: &Path) -> Result<Option<Self>, EstateError> {
        // Whoever reads the folder reports that it is missing.
        let Ok(dir) = dir.canonicalize() else {
            return Ok(None);
        };
        let world = World::real();
        for folder in dir.ancestors() {
            if folder.join(FILE_NAME).exists() {
                let estate = Self::read(folder, &world)?;
                let is_listed = folder == dir || estate.entries_below(&dir).next().is_some();
                return Ok((is_listed && !estate.entries.is_empty()).then_some(estate));
            }
            if is_checkout(folder) {
                break;
            }
        }
        let Some(root) = units::root_around(&dir, &world) else {
            return Ok(None);
        };
        let estate = Self::read(&root, &world)?;
        let is_listed = estate.entries_below(&dir).next().is_some();
        Ok(is_listed.then_some(estate))
    }

    pub fn read(root: &Path, world: &World) -> Result<Self, EstateError> {
        let has_file = root.join(FILE_NAME).exists();
        let mut contents = if has_file {
            file::read(root)?
        } else {
            file::Contents::default()
        };
        contents.entries = units::with_units(contents.entries, root, world);
        // `discover` lists nothing for a repository of modules, but a decision must not be dropped in silence.
        let has_decisions = contents.target.is_some() || !contents.renames.is_empty();
        if has_decisions && contents.entries.is_empty() {
            let message = "this file lists no [[deployment]]; `tfuplift discover` prints some";
            return Err(SyntaxError::new(Location::whole(root.join(FILE_NAME)), message).into());
        }
        Ok(Self {
            root: root.to_owned(),
            entries: contents.entries,
            target: contents.target,
            renames: contents.renames,
        })
    }

    pub fn has_file(&self) -> bool {
        self.root.join(FILE_NAME).exists()
    }

    pub fn units(&self) -> impl Iterator<Item = (&EstateEntry, &Unit)> {
        self.entries
            .iter()
            .filter_map(|entry| Some((entry, entry.unit.as_deref()?)))
    }

    /// Whether an entry is run in `dir`, or has it as its stack.
    pub fn lists(&self, dir: &Path) -> bool {
        self.entries
            .iter()
            .any(|entry| entry.stack == dir || entry.folder() == dir)
    }

    /// A file by which it is no longer as it was read.
    pub fn changed_file(&self) -> Result<Option<PathBuf>, EstateError> {
        let mut world = World::real();
        if let Some((_, unit)) = self.units().next() {
            world.checkouts = unit.world().checkouts;
        }
        let now = Self::read(&self.root, &world)?;
        if now == *self {
            return Ok(None);
        }
        let mut changed = self.units().chain(now.units());
        let changed = changed
            .find(|(entry, _)| !self.entries.contains(entry) || !now.entries.contains(entry));
        Ok(Some(
            changed.map_or(self.root.join(FILE_NAME), |(_, unit)| unit.changed_file()),
        ))
    }

    /// The entries that a command acts on when it is given `dir`, which is absolute and free of links.
    pub fn entries_below(&self, dir: &Path) -> impl Iterator<Item = &EstateEntry> {
        // A stack may hold other stacks. Naming it means that stack alone.
        let is_a_stack = self.lists(dir);
        self.entries.iter().filter(move |entry| {
            let is_named = entry.stack == dir || entry.folder() == dir;
            dir == self.root || is_named || !is_a_stack && entry.folder().starts_with(dir)
        })
    }
}
