//! The order that `dependencies` and `dependency` blocks give.

use std::collections::BTreeMap;
use std::path::Path;

use crate::estate::{Estate, EstateEntry};
use crate::migration::DeploymentId;
use crate::migration::analysis::stack::Stack;

/// Each deployment of `stacks` with those that its `dependencies` name.
pub fn dependencies(estate: &Estate, stacks: &[Stack]) -> Vec<(DeploymentId, DeploymentId)> {
    let mut by_label: BTreeMap<&str, Vec<&DeploymentId>> = BTreeMap::new();
    for stack in stacks {
        let read = stack.deployments.iter().map(|one| &one.id);
        for id in read.chain(stack.unread.iter().map(|one| &one.id)) {
            by_label.entry(&id.entry).or_default().push(id);
        }
    }
    let ids = |entry: &EstateEntry| by_label.get(&*entry.label).into_iter().flatten().copied();
    let mut by_folder: BTreeMap<&Path, Vec<&DeploymentId>> = BTreeMap::new();
    for (entry, unit) in estate.units() {
        by_folder.entry(&unit.dir).or_default().extend(ids(entry));
    }
    let mut pairs = Vec::new();
    for (entry, unit) in estate.units() {
        let folders = unit
            .settings
            .iter()
            .flat_map(|settings| &settings.dependencies);
        for first in folders.filter_map(|dir| by_folder.get(&**dir)).flatten() {
            pairs.extend(ids(entry).map(|id| (id.clone(), (*first).clone())));
        }
    }
    pairs
}
