//! Follows a module's `source` through the checkouts, to any call of a branch whose files change.
//!
//! A tag does not protect its caller if the tagged module itself calls a branch.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use crate::config::{self, Checkout, Checkouts, GitSource};
use crate::migration::{Error, disk};
use crate::terraform::{Git, Runner};

pub struct BranchCalls<'a> {
    checkouts: &'a Checkouts,
    /// For each module that changes or calls one that does, a changed file.
    changing: BTreeMap<&'a Path, &'a Path>,
    runner: &'a Runner,
    /// The result for each module and ref that has been searched.
    searched: HashMap<(PathBuf, String), Option<&'a Path>>,
}

impl<'a> BranchCalls<'a> {
    pub fn new(
        checkouts: &'a Checkouts,
        changing: BTreeMap<&'a Path, &'a Path>,
        runner: &'a Runner,
    ) -> Self {
        Self {
            checkouts,
            changing,
            runner,
            searched: HashMap::new(),
        }
    }

    /// A changed file that this `source` will get without a change of its ref.
    pub fn changed_file(&mut self, source: &str) -> Option<&'a Path> {
        let (checkout, source) = self.checkouts.of_source(source)?;
        let dir = disk::resolve(&checkout.dir, source.folder.as_ref());
        self.in_module(checkout, source.reference(), dir)
    }

    fn in_module(
        &mut self,
        checkout: &Checkout,
        reference: &str,
        dir: PathBuf,
    ) -> Option<&'a Path> {
        if !checkout.history.is_fixed(reference)
            && let Ok(real) = dir.canonicalize()
            && let Some(file) = self.changing.get(&*real)
        {
            return Some(file);
        }
        let folder = dir.strip_prefix(&checkout.dir).ok()?;
        let key = (dir.clone(), reference.to_owned());
        if let Some(found) = self.searched.get(&key) {
            return *found;
        }
        // This ends the search where modules call each other.
        self.searched.insert(key.clone(), None);
        // Where the clone has not fetched the ref, its own files are the best evidence.
        let sources = self
            .sources_at(checkout, reference, folder)
            .unwrap_or_else(|_| config::module_sources(&dir));
        let found = sources.iter().find_map(|source| {
            if GitSource::of_call(source).is_some() {
                self.changed_file(source)
            } else {
                self.in_module(checkout, reference, disk::resolve(&dir, source.as_ref()))
            }
        });
        self.searched.insert(key, found);
        found
    }

    /// The `source` of each module block that the folder has at the ref.
    fn sources_at(
        &self,
        checkout: &Checkout,
        reference: &str,
        folder: &Path,
    ) -> Result<Vec<String>, Error> {
        let git = Git {
            runner: self.runner,
            dir: &checkout.dir,
        };
        let commit = git.commit_id(checkout.history.commit_of(reference).unwrap_or(reference))?;
        let copy = tempfile::tempdir()?;
        for path in git.entries_of(&commit, folder)? {
            if let Some(name) = path.file_name().and_then(|name| name.to_str())
                && config::is_config(name)
            {
                let bytes = git.blob(format!("{commit}:{}", path.display()))?;
                fs_err::write(copy.path().join(name), bytes)?;
            }
        }
        Ok(config::module_sources(copy.path()))
    }
}
