//! Finds the planned creates that stand for a setting which an object of the state has already.

use std::collections::BTreeMap;

use crate::migration::rehearsal::sandbox::Import;
use crate::plan::{Action, Pending};
use crate::propose::providers::changes::{self, Change, Split};
use crate::propose::providers::{Course, StackProviders};
use crate::state::{Mode, State};

/// `stored` is the state as the old providers wrote it.
pub fn wanted(pending: &Pending, providers: &StackProviders, stored: &State) -> Vec<Import> {
    let mut splits: BTreeMap<&str, (&[String], &Split)> = BTreeMap::new();
    for (name, choice) in &providers.by_name {
        for entry in changes::all(name)
            .iter()
            .filter(|_| matches!(choice.course, Course::Upgraded { .. }))
        {
            if let Change::Split(split) = &entry.change {
                splits.insert(&split.to, (&entry.types, split));
            }
        }
    }
    let mut parents = BTreeMap::new();
    for object in stored
        .objects()
        .filter(|object| object.address.mode == Mode::Managed && !object.deposed)
    {
        if splits
            .values()
            .any(|(types, _)| types.contains(&object.address.type_name))
        {
            parents.insert(
                (&object.address.type_name, object.id()),
                object.attributes(),
            );
        }
    }
    let mut imports = Vec::new();
    for change in pending
        .changes
        .iter()
        .filter(|change| change.action == Action::Create)
    {
        if let Some((types, split)) = splits.get(&*change.address.type_name)
            && let Some(id) = change.after[&split.link].as_str()
            && let Some(parent) = types
                .iter()
                .find_map(|type_name| parents.get(&(type_name, Some(id.to_owned()))))
            && has_setting(parent, &split.from)
        {
            // The stored values count, so that an edit which has not been applied yet stays in the plan.
            let filled = |id: String, (name, value): (&String, &String)| {
                id.replace(&format!("{{{name}}}"), value)
            };
            imports.push(Import {
                address: change.address.clone(),
                id: parent.iter().fold(split.import.clone(), filled),
            });
        }
    }
    imports
}

fn has_setting(attributes: &BTreeMap<String, String>, name: &str) -> bool {
    attributes.get(name).is_some_and(|value| !value.is_empty())
        || attributes
            .get(&format!("{name}.#"))
            .is_some_and(|count| count != "0")
}
