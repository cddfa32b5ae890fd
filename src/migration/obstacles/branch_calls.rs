//! Follows a stack's module calls, to any call of a checkout's branch whose files change.
//!
//! A tag does not protect its caller if the tagged module itself calls a branch.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::config::{self, Checkout, Checkouts, GitSource, Manifest, ModuleSource};
use crate::migration::Error;
use crate::terraform::{Git, Runner};
use crate::version::Constraint;

pub struct BranchCalls<'a> {
    checkouts: &'a Checkouts,
    /// For each changed file of a checkout, and each module that has or calls one, a changed file.
    changing: BTreeMap<PathBuf, PathBuf>,
    runner: &'a Runner,
    /// By a checkout's folder and a ref. `None` if git cannot give the files.
    copies: HashMap<(&'a Path, String), Option<RefCopy>>,
    modules: HashMap<PathBuf, Module>,
}

/// What a search has come to, other than modules that the commit does not touch.
#[derive(Clone)]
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
    /// A module that is missing or has a broken file, as messages name it. A git submodule is missing in a copy.
    Unreadable(String),
}

/// A module block, and the folder of the module that has it.
#[derive(Clone)]
struct Call {
    caller: PathBuf,
    source: String,
    versions: Constraint,
}

/// What one folder shows by itself.
struct Module {
    calls: Vec<Call>,
    found: Option<Found>,
}

/// The files that a checkout has at a ref.
struct RefCopy {
    _holder: TempDir,
    /// With links resolved.
    dir: PathBuf,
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
            modules: HashMap::new(),
        }
    }

    /// Searches from `source`, as the folder `stack` would call it. A changed file comes before anything else.
    pub fn search(&mut self, stack: &Path, source: &str) -> Option<Found> {
        let downloads = Manifest::read_with(stack, &self.runner.environment().data_dir(stack));
        let mut pending = vec![Call {
            caller: stack.to_owned(),
            source: source.to_owned(),
            versions: Constraint::default(),
        }];
        let (mut seen, mut found) = (HashSet::new(), Vec::new());
        while let Some(call) = pending.pop() {
            let dirs = self.called_by(&call, &downloads).unwrap_or_else(|why| {
                found.push(why);
                Vec::new()
            });
            for dir in dirs {
                if !seen.insert(dir.clone()) {
                    continue;
                }
                if !self.modules.contains_key(&dir) {
                    self.modules.insert(dir.clone(), self.read(&dir));
                }
                let module = &self.modules[&dir];
                found.extend(module.found.clone());
                pending.extend_from_slice(&module.calls);
            }
        }
        found.into_iter().min_by_key(|found| !found.is_certain())
    }

    /// The folders that a call gets, with links resolved. A stack may have downloaded several versions of one source.
    fn called_by(&mut self, call: &Call, downloads: &Manifest) -> Result<Vec<PathBuf>, Found> {
        if let Some((checkout, source)) = self.checkouts.of_source(&call.source) {
            return Ok(vec![self.in_checkout(checkout, &source)?]);
        }
        let path = call.caller.join(&call.source);
        if ModuleSource::of(&call.source, path.is_dir()).is_folder() {
            let dir = path.canonicalize().map_err(|_| self.unreadable(&path))?;
            return Ok(vec![dir]);
        }
        let downloaded = Vec::from_iter(downloads.folders_of(&call.source, &call.versions));
        // A module of the public registry does not call the operator's repositories.
        if downloaded.is_empty() && !config::is_from_public_registry(&call.source) {
            let place = GitSource::parse(&call.source).repository;
            return Err(Found::NotDownloaded(place.to_string()));
        }
        Ok(downloaded)
    }

    fn in_checkout(
        &mut self,
        checkout: &'a Checkout,
        source: &GitSource,
    ) -> Result<PathBuf, Found> {
        let reference = source.reference();
        // This needs no copy, so it also holds for a branch that has not been fetched.
        if !checkout.history.is_fixed(reference)
            && let Some(found) = self.change_at(&checkout.dir.join(source.folder))
        {
            return Err(found);
        }
        let entry = self.copies.entry((&checkout.dir, reference.to_owned()));
        let copy = entry.or_insert_with(|| copy_at(checkout, reference, self.runner).ok());
        let Some(copy) = copy else {
            return Err(Found::Unfetched {
                repository: checkout.repository.to_string(),
                reference: reference.to_owned(),
            });
        };
        let path = copy.dir.join(source.folder);
        path.canonicalize().map_err(|_| self.unreadable(&path))
    }

    fn read(&self, dir: &Path) -> Module {
        let contents = config::files_with_module_calls(dir);
        let mut calls = Vec::new();
        for call in &contents.outline.module_calls {
            calls.extend(call.source.as_ref().map(|source| Call {
                caller: dir.to_owned(),
                source: source.value.clone(),
                versions: call.versions(),
            }));
        }
        let entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
        let entries = Vec::from_iter(entries.map(|entry| entry.path()));
        // Any of its files may be a link to a changed one.
        let files = entries.iter().filter(|path| path.is_file());
        let mut parts = files.map(PathBuf::as_path).chain([dir]);
        let is_unread = entries.is_empty() || !contents.problems.is_empty();
        let found = parts
            .find_map(|path| self.change_on_a_branch(path))
            .or_else(|| is_unread.then(|| self.unreadable(dir)));
        Module { calls, found }
    }

    /// What merging changes at `path`, if that lies in the copy of a branch.
    fn change_on_a_branch(&self, path: &Path) -> Option<Found> {
        let real = path.canonicalize().ok()?;
        let (checkout, reference, inside) = self.in_a_copy(&real)?;
        if checkout.history.is_fixed(reference) {
            return None;
        }
        self.change_at(&checkout.dir.join(inside))
    }

    /// What the commit changes at a path in a checkout.
    fn change_at(&self, path: &Path) -> Option<Found> {
        let file = self.changing.get(&path.canonicalize().ok()?)?;
        Some(Found::Changed(file.clone()))
    }

    /// The checkout and the ref whose copy holds `path`, and the path from the top of that copy.
    fn in_a_copy<'p>(&self, path: &'p Path) -> Option<(&Checkout, &str, &'p Path)> {
        self.copies.iter().find_map(|((dir, reference), copy)| {
            let inside = path.strip_prefix(&copy.as_ref()?.dir).ok()?;
            Some((self.checkouts.holding(dir)?, reference.as_str(), inside))
        })
    }

    fn unreadable(&self, path: &Path) -> Found {
        Found::Unreadable(match self.in_a_copy(path) {
            Some((checkout, reference, inside)) => {
                let repository = &checkout.repository;
                format!("{repository}//{} at {reference}", inside.display())
            }
            None => path.display().to_string(),
        })
    }
}

impl Found {
    /// Whether the stack does get a changed file. Otherwise it merely may.
    pub fn is_certain(&self) -> bool {
        matches!(self, Self::Changed(_))
    }
}

fn copy_at(checkout: &Checkout, reference: &str, runner: &Runner) -> Result<RefCopy, Error> {
    let git = Git {
        runner,
        dir: &checkout.dir,
    };
    let commit = git.commit_id(checkout.history.commit_of(reference).unwrap_or(reference))?;
    let holder = tempfile::tempdir()?;
    let dir = fs_err::canonicalize(holder.path())?.join("files");
    git.copy_commit(&commit, &dir)?;
    Ok(RefCopy {
        _holder: holder,
        dir,
    })
}
