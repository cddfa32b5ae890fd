//! Finds the arguments of provisioners and connections whose text has changed, and whose values were not compared.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::choose::{self, Pair, Provided};
use crate::config::Dialect;
use crate::migration::rehearsal::expressions::{Expression, Modules};
use crate::plan::{Plan, canonical};
use crate::state::{Address, Mode, State};

/// An argument of one instance. A side that lacks it has `None`.
pub struct Uncompared<'a> {
    pub instance: Address,
    pub path: String,
    pub is_for_destroy: bool,
    pub old: Option<&'a Expression>,
    pub new: Option<&'a Expression>,
}

/// The arguments that both sides have evaluated, each by its instance and the start of its old text.
#[derive(Default)]
pub struct Compared(HashSet<(Address, String, usize)>);

impl Compared {
    pub fn add(&mut self, pair: &Pair) {
        if let Some(instance) = &pair.new.instance {
            self.0
                .insert(key(instance, &pair.path, pair.old.expression));
        }
    }

    fn has(&self, instance: &Address, old: &Provided) -> bool {
        self.0.contains(&key(instance, &old.path, old.expression))
    }
}

/// Several provisioners may each have a connection of their own, so the path alone is not enough.
fn key(instance: &Address, path: &str, old: &Expression) -> (Address, String, usize) {
    (
        canonical(instance),
        path.to_owned(),
        old.location.span.start,
    )
}

/// The files before and after the migration.
pub struct Versions<'a> {
    pub old: &'a Modules,
    pub old_dialect: Dialect,
    pub new: &'a Modules,
    pub migrated_address: &'a dyn Fn(&Address) -> Address,
}

/// Those of the instances in the migrated `state` and `plan`. The ones of an instance come in a row.
pub fn find<'a>(
    versions: &Versions<'a>,
    state: &State,
    plan: &Plan,
    compared: &Compared,
) -> Vec<Uncompared<'a>> {
    let (instances, mut found) = (instances(state, plan), Vec::new());
    for resource in choose::resources(versions.old) {
        let migrated = declaration_of(&(versions.migrated_address)(&resource));
        let (Some(before), Some(after)) = (
            versions.old.resource(&resource),
            versions.new.resource(&migrated),
        ) else {
            continue;
        };
        let (before, after) = (choose::provided(before), choose::provided(after));
        let places: BTreeSet<_> = before.keys().chain(after.keys()).collect();
        for instance in instances.get(&migrated).into_iter().flatten() {
            for place in &places {
                let (old, new) = (before.get(*place), after.get(*place));
                let is_settled = match (old, new) {
                    (Some(old), Some(new)) => {
                        compared.has(instance, old) || is_kept(old, new, versions.old_dialect)
                    }
                    (None, Some(new)) => is_default_type(new),
                    _ => false,
                };
                if !is_settled {
                    found.push(Uncompared {
                        instance: instance.clone(),
                        path: place.1.clone(),
                        is_for_destroy: old.iter().chain(&new).any(|one| one.is_for_destroy),
                        old: old.map(|old| old.expression),
                        new: new.map(|new| new.expression),
                    });
                }
            }
        }
    }
    found
}

/// The instances of each resource block.
fn instances(state: &State, plan: &Plan) -> BTreeMap<Address, BTreeSet<Address>> {
    let stored = state.addresses().map(|(address, _)| address);
    let planned = plan.changes.iter().map(|change| &change.address);
    let mut seen = HashSet::new();
    let mut found: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for address in planned.chain(stored) {
        if address.mode == Mode::Managed && seen.insert(canonical(address)) {
            let instances = found.entry(declaration_of(address)).or_default();
            instances.insert(address.clone());
        }
    }
    found
}

fn declaration_of(address: &Address) -> Address {
    Address {
        module: address.module.without_keys(),
        ..address.resource()
    }
}

/// Whether the texts alone show that the argument is what it was.
fn is_kept(old: &Provided, new: &Provided, dialect: Dialect) -> bool {
    if let (Some(before), Some(after)) = (&old.expression.literal, &new.expression.literal) {
        return old.comparison.agrees(dialect, before, after);
    }
    let [before, after] = [old, new].map(|one| one.expression.location.text());
    before == after || after.starts_with("self.") && before == format!("\"${{{after}}}\"")
}

/// A connection uses SSH unless it says otherwise.
fn is_default_type(added: &Provided) -> bool {
    let value = added.expression.literal.as_ref();
    added.path == "connection.type" && value.is_some_and(|value| value == "ssh")
}
