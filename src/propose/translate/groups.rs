//! Sets of modules between which no value passes, so that each set can be translated on its own.

use crate::config::{Module, ModuleGraph, Root};
use crate::propose::module_sets;

pub struct Group<'a> {
    pub modules: Vec<&'a Module>,
    pub roots: Vec<&'a Root>,
}

impl Group<'_> {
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
}

/// Modules belong together if one calls the other, or if they share a file.
pub fn of(graph: &ModuleGraph) -> Vec<Group<'_>> {
    let modules: Vec<&Module> = graph.modules.iter().collect();
    let sets = module_sets::sharing(&modules, |module| {
        let mut keys = graph.real_paths(module);
        keys.push(module.dir.as_os_str());
        keys.extend(
            module
                .children
                .values()
                .map(|child| graph[*child].dir.as_os_str()),
        );
        keys
    });
    let mut groups = Vec::new();
    for modules in sets {
        let roots = modules
            .iter()
            .filter_map(|module| graph.root_of(module.id))
            .collect();
        groups.push(Group { modules, roots });
    }
    groups
}
