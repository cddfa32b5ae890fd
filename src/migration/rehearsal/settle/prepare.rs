//! The edits without which an upgraded provider cannot read a state, or would not find its objects.

use std::cell::LazyCell;
use std::collections::HashMap;

use serde_json::Value;

use super::declared::Declared;
use super::flat;
use super::log::EditLog;
use crate::config::Schemas;
use crate::config::schema::Type;
use crate::migration::rehearsal::scope::DeploymentScope;
use crate::migration::results::EditKind;
use crate::propose::providers::Course;
use crate::propose::providers::changes::{self, Change};
use crate::state::{Address, Instance, Mode, State};

/// `state` is in format 4.
pub fn prepare(scope: &DeploymentScope, state: &State, log: &mut EditLog) -> State {
    let Some(providers) = scope
        .providers()
        .filter(|providers| providers.is_upgraded())
    else {
        return state.clone();
    };
    let set = &scope.analysis.providers;
    let (old, new) = (
        set.schemas_before(&scope.root.dir),
        set.schemas_of(&scope.root.dir),
    );
    let declared = LazyCell::new(|| Declared::of(scope));
    let (mut kept, mut types) = (Vec::new(), HashMap::new());
    for mut instance in state.instances() {
        let provider = instance.provider_name();
        let Some(choice) = providers
            .by_name
            .get(&provider)
            .filter(|choice| choice.course != Course::Kept)
        else {
            kept.push(instance);
            continue;
        };
        // The plan reads a data source again, and may not know its old type or even its provider.
        let is_known = || {
            new.resource_in(&provider, Mode::Data, &instance.address.type_name)
                .is_some()
        };
        if instance.address.mode == Mode::Data && (choice.changes_version() || !is_known()) {
            log.add(&instance.address, EditKind::Reread);
            continue;
        }
        if instance.address.mode == Mode::Managed {
            decode(&mut instance, &provider, old, &mut types, log);
            for entry in changes::of_type(&provider, &instance.address.type_name) {
                if choice
                    .target
                    .version()
                    .is_some_and(|version| *version >= entry.release)
                {
                    follow(&mut instance, &entry.change, new, &declared, log);
                }
            }
        }
        kept.push(instance);
    }
    state.with_instances(kept)
}

/// Current providers cannot read flat attributes. One of an older schema than today's is left to the provider.
fn decode(
    instance: &mut Instance,
    provider: &str,
    old: &Schemas,
    types: &mut HashMap<String, Type>,
    log: &mut EditLog,
) {
    let type_name = instance.address.type_name.clone();
    if let Some(flat) = instance.flat_attributes()
        && old.stored_version(provider, &type_name) == Some(instance.schema_version())
        && let Some(schema) = old.resource_in(provider, Mode::Managed, &type_name)
        && let Some(attributes) = flat::decode(
            &flat,
            types
                .entry(type_name)
                .or_insert_with(|| schema.implied_type()),
        )
    {
        instance.set_decoded(&attributes);
        log.add(&instance.address, EditKind::Decoded);
    }
}

/// Makes the state's side of a change.
fn follow(
    instance: &mut Instance,
    change: &Change,
    new: &Schemas,
    declared: &LazyCell<Declared, impl FnOnce() -> Declared>,
    log: &mut EditLog,
) {
    let address = instance.address.clone();
    match change {
        // The files decide, so that it also follows files that were rewritten earlier.
        Change::RenameType { to } => {
            let is_declared = |type_name: &str| {
                declared
                    .get(&address.module, type_name, &address.name)
                    .is_some()
            };
            if is_declared(to) && !is_declared(&address.type_name) {
                log.readdress(
                    instance,
                    Address {
                        type_name: to.clone(),
                        ..address
                    },
                    EditKind::Retyped,
                );
            }
        }
        // The provider drops what its schema lacks, and may need the value to find the object.
        Change::RenameArgument(rename) if rename.value.is_none() => {
            let Some(schema) = new.resource(Mode::Managed, &address.type_name) else {
                return;
            };
            let is_blank = |value: &Value| value.is_null() || value == "";
            let value = instance.attribute(&rename.from);
            if !schema.attributes.contains_key(&rename.from)
                && schema.attributes.contains_key(&rename.to)
                && !is_blank(&value)
                && is_blank(&instance.attribute(&rename.to))
            {
                instance.set_attribute(&rename.to, &value);
                log.add(&address, EditKind::Renamed)
                    .insert(rename.to.clone());
            }
        }
        _ => {}
    }
}
