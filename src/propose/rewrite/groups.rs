//! Sets of modules between which no value passes, so that each set can be rewritten on its own.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;

use crate::config::{Module, ModuleGraph, Root};

#[derive(Default)]
pub struct Group<'a> {
    pub modules: Vec<&'a Module>,
    pub roots: Vec<&'a Root>,
}

impl<'a> Group<'a> {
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
pub fn of(stack: &ModuleGraph) -> Vec<Group<'_>> {
    let mut leaders: Vec<usize> = (0..stack.modules.len()).collect();
    let mut users = HashMap::new();
    for module in &stack.modules {
        let alone = Group {
            modules: vec![module],
            roots: stack.root_of(module.id).into_iter().collect(),
        };
        let sharers = alone
            .paths()
            .map(|path| *users.entry(path).or_insert(module.id));
        for other in sharers.chain(module.children.values().copied()) {
            let (own, other) = (
                leader(&mut leaders, module.id.0),
                leader(&mut leaders, other.0),
            );
            leaders[own.max(other)] = own.min(other);
        }
    }
    let mut groups: BTreeMap<usize, Group> = BTreeMap::new();
    for module in &stack.modules {
        let group = groups.entry(leader(&mut leaders, module.id.0)).or_default();
        group.modules.push(module);
        group.roots.extend(stack.root_of(module.id));
    }
    groups.into_values().collect()
}

fn leader(leaders: &mut [usize], mut member: usize) -> usize {
    while leaders[member] != member {
        leaders[member] = leaders[leaders[member]];
        member = leaders[member];
    }
    member
}
