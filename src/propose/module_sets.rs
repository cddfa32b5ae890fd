//! Splits modules into sets that can be worked on side by side.

use std::collections::HashMap;
use std::ffi::OsStr;

use petgraph::unionfind::UnionFind;

use crate::config::Module;

/// Puts modules that have any of their `keys` in common into one set. Sets and members keep the order of `modules`.
pub fn sharing<'a>(
    modules: &[&'a Module],
    keys: impl Fn(&'a Module) -> Vec<&'a OsStr>,
) -> Vec<Vec<&'a Module>> {
    let mut union = UnionFind::new(modules.len());
    let mut first_users = HashMap::new();
    for (position, module) in modules.iter().enumerate() {
        for key in keys(module) {
            union.union(*first_users.entry(key).or_insert(position), position);
        }
    }
    let (mut sets, mut places) = (Vec::new(), HashMap::new());
    for (position, module) in modules.iter().enumerate() {
        let place = *places.entry(union.find_mut(position)).or_insert(sets.len());
        if place == sets.len() {
            sets.push(Vec::new());
        }
        sets[place].push(*module);
    }
    sets
}
