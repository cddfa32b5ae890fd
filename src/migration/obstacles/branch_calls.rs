//! Follows a stack's module calls, to any call of a checkout's branch whose files change.
//!
//! A tag does not protect its caller if the tagged module itself calls a branch.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::ref_copy::RefCopy;
use crate::config::{self, Checkout, Checkouts, Contents, GitSource, Manifest, ModuleSource};
use crate::terraform::Runner;
use crate::version::Constraint;

pub struct BranchCalls<'a> {
    checkouts: &'a Checkouts,
    /// The files that this run changes.
    rewritten: &'a [&'a Path],
    /// For each module of a checkout that has or calls one of those, that file.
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
    /// A module whose folder is absent or empty, as messages name it. A copy has an empty one for a git submodule.
    Missing(String),
    /// A file that may have a module call and cannot be parsed, as messages name it.
    Broken(String),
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

impl<'a> BranchCalls<'a> {
    pub fn new(
        checkouts: &'a Checkouts,
        rewritten: &'a [&'a Path],
        changing: BTreeMap<PathBuf, PathBuf>,
        runner: &'a Runner,
    ) -> Self {
        Self {
            checkouts,
            rewritten,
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
            let dir = path
                .canonicalize()
                .map_err(|_| Found::Missing(self.shown(&path)))?;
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
            && let Ok(module) = checkout.dir.join(source.folder).canonicalize()
            && let Some(file) = self.changing.get(&module)
        {
            return Err(Found::Changed(file.clone()));
        }
        let entry = self.copies.entry((&checkout.dir, reference.to_owned()));
        let copy = entry
            .or_insert_with(|| RefCopy::new(checkout, reference, self.rewritten, self.runner).ok());
        let Some(copy) = copy else {
            return Err(Found::Unfetched {
                repository: checkout.repository.to_string(),
                reference: reference.to_owned(),
            });
        };
        let path = copy.dir.join(source.folder);
        path.canonicalize()
            .map_err(|_| Found::Missing(self.shown(&path)))
    }

    fn read(&self, dir: &Path) -> Module {
        let contents = config::files_with_module_calls(dir);
        let call = |source: &str, versions| Call {
            caller: dir.to_owned(),
            source: source.to_owned(),
            versions,
        };
        let (mut calls, mut in_effect) = (Vec::new(), HashSet::new());
        for block in &contents.outline.module_calls {
            if let Some(source) = &block.source {
                in_effect.insert(&source.value);
                calls.push(call(&source.value, block.versions()));
            }
        }
        // Also a source that an override file replaces, since other checkouts may lack that file.
        for source in &contents.sources {
            if !in_effect.contains(source) {
                calls.push(call(source, Constraint::default()));
            }
        }
        let found = self.found_in(dir, &contents);
        Module { calls, found }
    }

    fn found_in(&self, dir: &Path, contents: &Contents) -> Option<Found> {
        let entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
        let entries = Vec::from_iter(entries.map(|entry| entry.path()));
        if entries.is_empty() {
            return Some(Found::Missing(self.shown(dir)));
        }
        // Any of its files may be a link to a changed one.
        let files = entries.iter().filter(|path| path.is_file());
        for path in files
            .filter_map(|file| file.canonicalize().ok())
            .chain([dir.to_owned()])
        {
            let mut copies = self.copies.values().flatten();
            if let Some(file) = copies.find_map(|copy| copy.change_at(&path)) {
                return Some(Found::Changed(file.clone()));
            }
        }
        // A file with a byte-order mark is a problem, and is parsed all the same.
        let mut faulty = contents
            .problems
            .iter()
            .map(|problem| problem.location.path());
        let broken = faulty.find(|path| contents.files.iter().all(|file| file.path() != *path))?;
        Some(Found::Broken(self.shown(broken)))
    }

    /// A path in a copy is named by its repository and ref.
    fn shown(&self, path: &Path) -> String {
        for ((dir, reference), copy) in &self.copies {
            if let Some(copy) = copy
                && let Ok(inside) = path.strip_prefix(&copy.dir)
                && let Some(checkout) = self.checkouts.holding(dir)
            {
                return format!(
                    "{}//{} at {reference}",
                    checkout.repository,
                    inside.display()
                );
            }
        }
        path.display().to_string()
    }
}

impl Found {
    /// Whether the stack does get a changed file. Otherwise it merely may.
    pub fn is_certain(&self) -> bool {
        matches!(self, Self::Changed(_))
    }
}
