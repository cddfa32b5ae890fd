//! Finds the download that each call names. Equal downloads count as one, so that one copy can serve all stacks.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::git_source::GitSource;
use super::manifest::Manifest;
use super::outline::ModuleCall;
use super::package::Package;
use crate::state::ModulePath;

#[derive(Default)]
pub(super) struct Downloads {
    /// In the order of the roots.
    manifests: Vec<Manifest>,
    /// The different downloads of each source.
    by_source: HashMap<String, Vec<Arc<Package>>>,
    /// By the folder of each download, the first that has the same files.
    by_dir: HashMap<PathBuf, Arc<Package>>,
}

impl Downloads {
    pub fn add_root(&mut self, dir: &Path, data_folder: &Path) {
        self.manifests.push(Manifest::read_with(dir, data_folder));
    }

    /// The folder of the module that `call` names, at `path` in the root with this position.
    pub fn find(&mut self, root: usize, path: &ModulePath, call: &ModuleCall) -> Option<PathBuf> {
        let manifest = &self.manifests[root];
        let dir = manifest.entry_for(path, call)?.module_dir()?;
        let Some(package) = Package::holding(&dir, &manifest.folder) else {
            return Some(dir);
        };
        let (own, inside) = (package.dir.clone(), dir.strip_prefix(&package.dir).ok()?);
        if !self.by_dir.contains_key(&own) {
            let first = self.first_like(package, &call.source.as_ref()?.value);
            self.by_dir.insert(own.clone(), first);
        }
        let mut found = self.by_dir[&own].dir.clone();
        found.extend(inside);
        Some(found)
    }

    /// Compares the files, since a branch or a range of versions may have given each stack something else.
    fn first_like(&mut self, package: Package, source: &str) -> Arc<Package> {
        let origin = match GitSource::of_call(source) {
            Some(git) => format!("{}?{}", git.repository, git.reference()),
            None => source.to_owned(),
        };
        let known = self.by_source.entry(origin).or_default();
        if let Some(first) = known.iter().find(|other| other.has_same_files(&package)) {
            return Arc::clone(first);
        }
        let package = Arc::new(package);
        known.push(Arc::clone(&package));
        package
    }

    /// The download that a module is part of.
    pub fn holding(&self, module_dir: &Path) -> Option<Arc<Package>> {
        let mut folders = module_dir.ancestors();
        folders.find_map(|dir| self.by_dir.get(dir)).cloned()
    }
}
