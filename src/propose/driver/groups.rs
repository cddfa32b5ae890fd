//! Which modules can be checked at the same time.

use crate::config::{Module, ModuleGraph};
use crate::propose::module_sets;

/// Puts modules that share a file in one group, in their order. A module then sees the fixes of those before it,
/// and no two groups edit the same file.
pub(super) fn sharing_files<'a>(
    graph: &'a ModuleGraph,
    modules: &[&'a Module],
) -> Vec<Vec<&'a Module>> {
    module_sets::sharing(modules, |module| {
        let mut paths = graph.real_paths(module);
        paths.extend(
            module
                .data_files
                .iter()
                .map(|file| file.source.path.as_os_str()),
        );
        paths
    })
}
