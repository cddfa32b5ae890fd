//! Sets of modules between which no value passes, so that each set can be translated on its own.

use std::collections::HashMap;
use std::ffi::OsStr;

use petgraph::unionfind::UnionFind;

use crate::config::{Module, ModuleGraph, Root};

#[derive(Default)]
pub struct Group<'a> {
    pub modules: Vec<&'a Module>,
    pub roots: Vec<&'a Root>,
}

impl<'a> Group<'a> {
    fn add(&mut self, graph: &'a ModuleGraph, module: &'a Module) {
        self.modules.push(module);
        if let Some(root) = graph.root_of(module.id) {
            self.roots.push(root);
        }
    }

    /// The size of its configuration and variable files.
    pub fn bytes(&self) -> usize {
        let config = self
            .modules
            .iter()
            .flat_map(|module| &module.files)
            .map(|file| &file.source);
        let values = self
            .roots
            .iter()
            .flat_map(|root| &root.variable_files)
            .map(|file| &file.source);
        config.chain(values).map(|source| source.text.len()).sum()
    }

    /// The real paths of its configuration and variable files.
    pub fn paths(&self) -> impl Iterator<Item = &'a OsStr> {
        let config = self
            .modules
            .iter()
            .flat_map(|module| &module.files)
            .map(|file| &file.real_path);
        let values = self
            .roots
            .iter()
            .flat_map(|root| &root.variable_files)
            .map(|file| &file.real_path);
        config.chain(values).map(|path| path.as_os_str())
    }
}

/// Modules belong together if one calls the other, or if they share a file.
pub fn of(graph: &ModuleGraph) -> Vec<Group<'_>> {
    let mut sets = UnionFind::<usize>::new(graph.modules.len());
    let mut first_users = HashMap::new();
    for module in &graph.modules {
        let mut alone = Group::default();
        alone.add(graph, module);
        for path in alone.paths() {
            let first_user = first_users.entry(path).or_insert(module.id);
            sets.union(module.id.0, first_user.0);
        }
        for child in module.children.values() {
            sets.union(module.id.0, child.0);
        }
    }
    let (mut groups, mut positions) = (Vec::new(), HashMap::new());
    for module in &graph.modules {
        let position = *positions
            .entry(sets.find_mut(module.id.0))
            .or_insert(groups.len());
        if position == groups.len() {
            groups.push(Group::default());
        }
        groups[position].add(graph, module);
    }
    groups
}
