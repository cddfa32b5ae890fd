//! Format 4: a list of resources, each with its instances.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::json::{self, Borrowed, Patched, Piece};
use super::object::Stored;
use super::{Address, Entry, Key, Object, State, StateError};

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
}

pub fn read(
    text: &Arc<String>,
    header: &mut Borrowed,
    state: &mut State,
) -> Result<(), StateError> {
    if !header.contains_key("resources") && !header.contains_key("lineage") {
        return Err(StateError::Foreign("it lists no resources".into()));
    }
    state.outputs = Arc::new(json::field(header, "outputs")?.unwrap_or_default());
    let incomplete = || StateError::Foreign("one of its resources is incomplete".into());
    for mut fields in json::take::<Vec<Borrowed>>(header, "resources")?.unwrap_or_default() {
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
            state.entries.push(Entry {
                address: Address {
                    key: instance.index_key,
                    ..resource.clone()
                },
                provider: provider.clone(),
                json: Piece::of(text, raw),
                resource: Some(shared.clone()),
                dependencies: None,
                contents: Arc::default(),
            });
        }
    }
    Ok(())
}

pub fn write(state: &State) -> impl Serialize {
    let mut grouped: BTreeMap<Address, Vec<&Entry>> = BTreeMap::new();
    for entry in &state.entries {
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

fn write_resource(address: Address, entries: Vec<&Entry>) -> impl Serialize {
    let mut stored = entries[0]
        .resource
        .as_deref()
        .map(json::borrowed)
        .unwrap_or_default();
    // 0.12 needs `each` to agree with the keys; later versions ignore it.
    stored.remove("each");
    let key = entries.iter().find_map(|entry| entry.address.key.as_ref());
    let each = key.map(|key| {
        (
            "each",
            json::raw(&if matches!(key, Key::Index(_)) {
                "list"
            } else {
                "map"
            }),
        )
    });
    let module = (!address.module.is_root()).then(|| ("module", json::raw(&address.module)));
    let set = [
        ("mode", json::raw(&address.mode)),
        ("type", json::raw(&address.type_name)),
        ("name", json::raw(&address.name)),
        ("provider", json::raw(&entries[0].provider)),
    ];
    let instances = entries.iter().map(|entry| {
        let mut stored = json::fields_of(&entry.json);
        stored.remove("index_key");
        Patched::of(
            stored,
            entry.patches().chain(
                entry
                    .address
                    .key
                    .iter()
                    .map(|key| ("index_key", json::raw(key))),
            ),
        )
    });
    Patched::of(stored, set.into_iter().chain(module).chain(each))
        .with("instances", instances.collect::<Vec<_>>())
}

pub fn objects(entry: &Entry) -> Vec<Object<'_>> {
    let instance: Instance =
        serde_json::from_str(entry.json.get()).expect("checked when it was read");
    vec![Object {
        address: &entry.address,
        provider: &entry.provider,
        deposed: instance.deposed.is_some_and(|key| !key.is_empty()),
        tainted: instance.status.as_deref() == Some("tainted"),
        stored: Stored {
            id: None,
            attributes: instance.attributes.or(instance.attributes_flat),
            private: [instance.schema_version, instance.private],
            entry,
        },
    }]
}

pub fn is_flat(entry: &Entry) -> bool {
    serde_json::from_str::<Instance>(entry.json.get())
        .is_ok_and(|instance| instance.attributes.is_none())
}
