//! Which modules can be checked at the same time.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;

use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use crate::config::{Module, ModuleGraph};

/// Puts modules that share a file in one group, in their order. A module then sees the fixes of those before it,
/// and no two groups edit the same file.
pub(super) fn sharing_files<'a>(
    graph: &'a ModuleGraph,
    modules: &[&'a Module],
) -> Vec<Vec<&'a Module>> {
    let paths: Vec<_> = modules
        .par_iter()
        .map(|module| real_paths(graph, module))
        .collect();
    let mut sets = UnionFind::new(modules.len());
    let mut first_users = HashMap::new();
    for (position, paths) in paths.into_iter().enumerate() {
        for path in paths {
            sets.union(*first_users.entry(path).or_insert(position), position);
        }
    }
    let mut groups: BTreeMap<usize, Vec<&Module>> = BTreeMap::new();
    for (position, module) in modules.iter().enumerate() {
        groups
            .entry(sets.find_mut(position))
            .or_default()
            .push(module);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| group[0].id);
    groups
}

/// Every existing file that a check of the module may edit.
fn real_paths<'a>(graph: &'a ModuleGraph, module: &'a Module) -> Vec<&'a OsStr> {
    let mut paths = Vec::new();
    for file in &module.files {
        paths.push(file.real_path.as_os_str());
    }
    for file in graph.data_files(module) {
        paths.push(file.source.path.as_os_str());
    }
    if let Some(root) = graph.root_of(module.id) {
        for file in &root.variable_files {
            paths.push(file.real_path.as_os_str());
        }
    }
    paths
}
