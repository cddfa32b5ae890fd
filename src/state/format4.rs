//! Format 4: a list of resources, each with its instances.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::address::{Address, Key};
use super::contents::Contents;
use super::entry::StateEntry;
use super::error::StateError;
use super::json::{self, BorrowedFields, Patched, SharedJson};
use super::object::{Object, StoredObject};

#[derive(Deserialize)]
struct Instance<'a> {
    index_key: Option<Key>,
    status: Option<String>,
    deposed: Option<String>,
    #[serde(borrow)]
    attributes: Option<&'a RawValue>,
    #[serde(borrow)]
    attributes_flat: Option<&'a RawValue>,
    #[serde(borrow)]
    schema_version: Option<&'a RawValue>,
    #[serde(borrow)]
    private: Option<&'a RawValue>,
    sensitive_attributes: Option<&'a RawValue>,
}

/// Takes the resources out of `header`, which holds the top-level fields of `text`.
pub fn read(text: &Arc<String>, header: &mut BorrowedFields) -> Result<Contents, StateError> {
    if !header.contains_key("resources") && !header.contains_key("lineage") {
        return Err(StateError::Foreign("it lists no resources".into()));
    }
    let mut contents = Contents {
        outputs: json::checked_field(header, "outputs")?.unwrap_or_default(),
        ..Contents::default()
    };
    let incomplete = || StateError::Foreign("one of its resources is incomplete".into());
    for mut fields in json::take::<Vec<BorrowedFields>>(header, "resources")?.unwrap_or_default() {
        let resource = Address {
            module: json::take(&mut fields, "module")?.unwrap_or_default(),
            mode: json::take(&mut fields, "mode")?.ok_or_else(incomplete)?,
            type_name: json::take(&mut fields, "type")?.ok_or_else(incomplete)?,
            name: json::take(&mut fields, "name")?.ok_or_else(incomplete)?,
            key: None,
        };
        let provider: Arc<str> = json::take::<String>(&mut fields, "provider")?
            .unwrap_or_default()
            .into();
        let instances: Vec<&RawValue> = json::take(&mut fields, "instances")?.unwrap_or_default();
        let shared = Arc::new(json::owned(fields));
        for raw in instances {
            if !raw.get().starts_with('{') {
                return Err(incomplete());
            }
            let instance: Instance = serde_json::from_str(raw.get())?;
            contents.entries.push(StateEntry {
                address: Address {
                    key: instance.index_key,
                    ..resource.clone()
                },
                provider: provider.clone(),
                json: SharedJson::of(text, raw),
                resource: Some(shared.clone()),
                dependencies: None,
                digests: Arc::default(),
            });
        }
    }
    Ok(contents)
}

/// The value of the top-level field `resources`.
pub fn write(entries: &[StateEntry]) -> impl Serialize {
    let mut grouped: BTreeMap<Address, Vec<&StateEntry>> = BTreeMap::new();
    for entry in entries {
        grouped
            .entry(entry.address.resource())
            .or_default()
            .push(entry);
    }
    grouped
        .into_iter()
        .map(|(address, entries)| write_resource(address, entries))
        .collect::<Vec<_>>()
}

fn write_resource(address: Address, entries: Vec<&StateEntry>) -> impl Serialize {
    let mut stored = entries[0]
        .resource
        .as_deref()
        .map(json::borrowed)
        .unwrap_or_default();
    let mut set = vec![
        ("mode", json::raw(&address.mode)),
        ("type", json::raw(&address.type_name)),
        ("name", json::raw(&address.name)),
        ("provider", json::raw(&entries[0].provider)),
    ];
    if !address.module.is_root() {
        set.push(("module", json::raw(&address.module)));
    }
    // 0.12 needs `each` to agree with the keys; later versions ignore it.
    stored.remove("each");
    match entries.iter().find_map(|entry| entry.address.key.as_ref()) {
        Some(Key::Index(_)) => set.push(("each", json::raw(&"list"))),
        Some(Key::Name(_)) => set.push(("each", json::raw(&"map"))),
        None => {}
    }
    let instances: Vec<_> = entries.into_iter().map(write_instance).collect();
    Patched::of(stored, set).with("instances", instances)
}

fn write_instance(entry: &StateEntry) -> impl Serialize {
    let mut stored = json::fields_of(&entry.json);
    stored.remove("index_key");
    let mut set = entry.patches();
    if let Some(key) = &entry.address.key {
        set.push(("index_key", json::raw(key)));
    }
    Patched::of(stored, set)
}

pub fn objects(entry: &StateEntry) -> Vec<Object<'_>> {
    let instance: Instance =
        serde_json::from_str(entry.json.get()).expect("checked when it was read");
    vec![Object {
        address: &entry.address,
        provider: &entry.provider,
        deposed: instance.deposed.is_some_and(|key| !key.is_empty()),
        tainted: instance.status.as_deref() == Some("tainted"),
        stored: StoredObject {
            id: None,
            attributes: instance.attributes.or(instance.attributes_flat),
            private: [instance.schema_version, instance.private],
        },
    }]
}

/// The paths that are marked as sensitive, in an order of ours.
pub fn marks(entry: &StateEntry) -> BTreeSet<String> {
    let stored = serde_json::from_str::<Instance>(entry.json.get())
        .ok()
        .and_then(|instance| instance.sensitive_attributes);
    let paths: Option<Vec<Value>> = stored.and_then(|raw| serde_json::from_str(raw.get()).ok());
    paths.iter().flatten().map(Value::to_string).collect()
}

pub fn is_flat(entry: &StateEntry) -> bool {
    serde_json::from_str::<Instance>(entry.json.get())
        .is_ok_and(|instance| instance.attributes.is_none())
}
