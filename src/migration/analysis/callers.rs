//! Follows module calls upwards, from a folder to all that use it.

use std::collections::BTreeMap;
use std::path::Path;

use petgraph::graphmap::DiGraphMap;
use petgraph::visit::Dfs;

use crate::config::Repository;

/// The folders in `starts` and all that call them, each with the value of one start that it leads to.
pub fn with_callers<'a, T: Copy>(
    repository: &'a Repository,
    starts: Vec<(&'a Path, T)>,
) -> BTreeMap<&'a Path, T> {
    let mut is_called_by: DiGraphMap<&Path, ()> = DiGraphMap::new();
    for (module, callers) in repository.callers() {
        for caller in callers {
            is_called_by.add_edge(module, caller, ());
        }
    }
    let mut found = BTreeMap::new();
    let mut search = Dfs::empty(&is_called_by);
    for (start, value) in starts.into_iter().rev() {
        search.move_to(start);
        while let Some(dir) = search.next(&is_called_by) {
            found.insert(dir, value);
        }
    }
    found
}
