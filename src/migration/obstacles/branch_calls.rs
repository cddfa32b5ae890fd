//! Follows a stack's module calls, to any call of a checkout's branch whose files change.
//!
//! A tag does not protect its caller if the tagged module itself calls a branch.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::config::{self, Checkout, Checkouts, GitSource, Manifest, ModuleSource};
use crate::migration::Error;
use crate::terraform::{Git, Runner};

pub struct BranchCalls<'a> {
    checkouts: &'a Checkouts,
    /// For each module of a checkout that changes or calls one that does, a changed file.
    changing: BTreeMap<PathBuf, PathBuf>,
    runner: &'a Runner,
    /// The files that a checkout has at a ref. `None` if git cannot give them.
    copies: HashMap<(&'a Path, String), Option<TempDir>>,
    /// The `source` of each module block, by folder.
    sources: HashMap<PathBuf, Vec<String>>,
}

/// What a search has come to, other than modules that the commit does not touch.
pub enum Found {
    /// A changed file that the stack gets without a change of its own.
    Changed(PathBuf),
    /// A module that the checkout of this repository lacks at this ref.
    Unfetched {
        repository: String,
        reference: String,
    },
    /// A module from this other place, which the stack has not downloaded.
    NotDownloaded(String),
}

/// A `source` and the folder of the module that has it.
struct Call {
    caller: PathBuf,
    source: String,
    /// Where the caller lies in the checkout, if it comes from a branch.
    in_checkout: Option<PathBuf>,
}

/// The files that a call gets.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Called {
    dir: PathBuf,
    /// As in [`Call`].
    in_checkout: Option<PathBuf>,
}

impl<'a> BranchCalls<'a> {
    pub fn new(
        checkouts: &'a Checkouts,
        changing: BTreeMap<PathBuf, PathBuf>,
        runner: &'a Runner,
    ) -> Self {
        Self {
            checkouts,
            changing,
            runner,
            copies: HashMap::new(),
            sources: HashMap::new(),
        }
    }

    /// Searches from `source`, as the folder `stack` would call it. A changed file comes before anything else.
    pub fn search(&mut self, stack: &Path, source: &str) -> Option<Found> {
        let downloads = Manifest::read_with(stack, &self.runner.environment().data_dir(stack));
        let mut pending = vec![Call {
            caller: stack.to_owned(),
            source: source.to_owned(),
            in_checkout: None,
        }];
        let (mut seen, mut unread) = (HashSet::new(), None);
        while let Some(call) = pending.pop() {
            let modules = match self.called_by(&call, &downloads) {
                Ok(modules) => modules,
                Err(found @ Found::Changed(_)) => return Some(found),
                Err(found) => {
                    unread.get_or_insert(found);
                    continue;
                }
            };
            for module in modules {
                if !seen.insert(module.clone()) {
                    continue;
                }
                let entry = self.sources.entry(module.dir.clone());
                for source in entry.or_insert_with(|| config::module_sources(&module.dir)) {
                    pending.push(Call {
                        caller: module.dir.clone(),
                        source: source.clone(),
                        in_checkout: module.in_checkout.clone(),
                    });
                }
            }
        }
        unread
    }

    /// A stack may have downloaded several versions of one source.
    fn called_by(&mut self, call: &Call, downloads: &Manifest) -> Result<Vec<Called>, Found> {
        if let Some((checkout, source)) = self.checkouts.of_source(&call.source) {
            return Ok(vec![self.in_checkout(checkout, &source)?]);
        }
        let path = call.caller.join(&call.source);
        let kind = ModuleSource::of(&call.source, path.is_dir());
        if kind.is_folder() {
            let in_checkout = match &call.in_checkout {
                Some(caller) => self.unchanged(&caller.join(&call.source))?,
                None => None,
            };
            let called = path.canonicalize().map(|dir| Called { dir, in_checkout });
            return Ok(Vec::from_iter(called));
        }
        let downloaded = downloads.folders_of(&call.source).map(|dir| Called {
            dir,
            in_checkout: None,
        });
        let downloaded = Vec::from_iter(downloaded);
        // A module of the public registry does not call the operator's repositories.
        if downloaded.is_empty() && !config::is_from_public_registry(&call.source) {
            let place = GitSource::parse(&call.source).repository;
            return Err(Found::NotDownloaded(place.to_string()));
        }
        Ok(downloaded)
    }

    fn in_checkout(&mut self, checkout: &'a Checkout, source: &GitSource) -> Result<Called, Found> {
        let reference = source.reference();
        let mut in_checkout = None;
        if !checkout.history.is_fixed(reference) {
            in_checkout = self.unchanged(&checkout.dir.join(source.folder))?;
        }
        let entry = self.copies.entry((&checkout.dir, reference.to_owned()));
        let copy = entry.or_insert_with(|| copy_at(checkout, reference, self.runner).ok());
        let dir = copy.as_ref().and_then(|copy| {
            let module = copy.path().join(FILES).join(source.folder);
            module.canonicalize().ok()
        });
        match dir {
            Some(dir) => Ok(Called { dir, in_checkout }),
            None => Err(Found::Unfetched {
                repository: checkout.repository.to_string(),
                reference: reference.to_owned(),
            }),
        }
    }

    /// The real path of a module in a checkout, if it is there. Fails if the module changes.
    fn unchanged(&self, dir: &Path) -> Result<Option<PathBuf>, Found> {
        let real = dir.canonicalize().ok();
        match real.as_ref().and_then(|real| self.changing.get(real)) {
            Some(file) => Err(Found::Changed(file.clone())),
            None => Ok(real),
        }
    }
}

/// In a copy, the folder of the commit's files.
const FILES: &str = "files";

fn copy_at(checkout: &Checkout, reference: &str, runner: &Runner) -> Result<TempDir, Error> {
    let git = Git {
        runner,
        dir: &checkout.dir,
    };
    let commit = git.commit_id(checkout.history.commit_of(reference).unwrap_or(reference))?;
    let copy = tempfile::tempdir()?;
    git.copy_commit(&commit, &copy.path().join(FILES))?;
    Ok(copy)
}
