//! The units of an analysis, and their files.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use crate::estate::terragrunt::Unit;
use crate::estate::{Estate, EstateEntry};
use crate::migration::Options;
use crate::migration::analysis::stack::Stack;
use crate::syntax::SourceFile;

/// The entries of `stacks` that are units.
pub fn of_stacks<'a>(estate: &'a Estate, stacks: &[Stack]) -> Vec<(&'a EstateEntry, &'a Unit)> {
    let dirs: HashSet<&Path> = stacks.iter().map(|stack| &*stack.dir).collect();
    let units = estate.units();
    units
        .filter(|(entry, _)| dirs.contains(&*entry.stack))
        .collect()
}

/// Every file that a unit's settings were read from, once.
pub fn files(options: &Options) -> impl Iterator<Item = &SourceFile> {
    let units = options.listed().filter_map(|entry| entry.unit.as_ref());
    let files = units.flat_map(|unit| &unit.read_files);
    BTreeMap::from_iter(files.map(|file| (&file.path, &**file))).into_values()
}
