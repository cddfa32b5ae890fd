//! Which stacks use a file.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crate::config::ModuleGraph;
use crate::propose::Proposal;

/// Each user is a position in the graph's roots.
#[derive(Debug, Default)]
pub struct FileUsers {
    of_files: HashMap<PathBuf, BTreeSet<usize>>,
    of_modules: HashMap<PathBuf, BTreeSet<usize>>,
    of_downloads: HashMap<PathBuf, BTreeSet<usize>>,
}

impl FileUsers {
    pub fn of(graph: &ModuleGraph) -> Self {
        let mut users = Self::default();
        for (position, root) in graph.roots.iter().enumerate() {
            let mut add = |path: &Path| {
                users
                    .of_files
                    .entry(path.to_owned())
                    .or_default()
                    .insert(position)
            };
            for module in graph.modules_of(root) {
                users
                    .of_modules
                    .entry(module.dir.clone())
                    .or_default()
                    .insert(position);
                if let Some(package) = &module.package {
                    let own = users.of_downloads.entry(package.dir.clone()).or_default();
                    own.insert(position);
                }
                for file in &module.files {
                    add(&file.real_path);
                }
                for file in &module.data_files {
                    add(&file.source.path);
                }
            }
            for file in &root.variable_files {
                add(&file.real_path);
            }
        }
        users
    }

    /// Adds the files of Terragrunt's units, and those that their conversion writes.
    pub fn with_units(mut self, graph: &ModuleGraph, options: &crate::migration::Options) -> Self {
        for (entry, unit) in options.estate.iter().flat_map(|estate| estate.units()) {
            let position = graph.root(&entry.stack).map(|root| root.position());
            for path in unit.settings_paths() {
                self.of_files.entry(path).or_default().extend(position);
            }
            self.of_modules
                .entry(unit.dir.clone())
                .or_default()
                .extend(position);
        }
        self
    }

    /// `None` for a file that lies with no module, which any stack may read.
    pub fn of_path(&self, path: &Path) -> Option<&BTreeSet<usize>> {
        self.of_files
            .get(path)
            .or_else(|| self.of_modules.get(path.parent()?))
    }

    /// Like [`Self::of_path`], but also knows the vendored copies. A root may be in several of the sets.
    pub fn of_change(&self, proposal: &Proposal, path: &Path) -> Option<Vec<&BTreeSet<usize>>> {
        let packages = proposal.packages.iter();
        let mut users: Vec<_> = packages
            .filter(|package| path.starts_with(&package.copy))
            .filter_map(|package| self.of_downloads.get(&package.download))
            .collect();
        if users.is_empty() {
            users.push(self.of_path(path)?);
        }
        Some(users)
    }

    /// The roots in `first`, and every root that they share a changing file with, however indirectly.
    pub fn sharing_changes(
        &self,
        graph: &ModuleGraph,
        proposal: &Proposal,
        first: BTreeSet<usize>,
    ) -> BTreeSet<usize> {
        let shared = proposal
            .files
            .iter()
            .filter(|file| !graph.is_behind_refs(&file.path))
            .filter_map(|file| self.of_path(&file.path));
        let mut groups: Vec<&BTreeSet<usize>> = shared.filter(|users| users.len() > 1).collect();
        let mut reached = first;
        while let Some(position) = groups.iter().position(|users| !users.is_disjoint(&reached)) {
            reached.extend(groups.swap_remove(position));
        }
        reached
    }
}
