//! Format 4: a list of resources, each with its instances.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::json::{self, Borrowed, Fields};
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

pub fn read(header: &mut Borrowed, state: &mut State) -> Result<(), StateError> {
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
        let provider: Arc<str> = json::take::<String>(&mut fields, "provider")?.unwrap_or_default().into();
        let instances: Vec<&RawValue> = json::take(&mut fields, "instances")?.unwrap_or_default();
        let shared = Arc::new(json::owned(fields));
        for raw in instances {
            if !raw.get().starts_with('{') {
                return Err(incomplete());
            }
            let instance: Instance = serde_json::from_str(raw.get())?;
            state.entries.push(Entry {
                address: Address { key: instance.index_key, ..resource.clone() },
                provider: provider.clone(),
                json: raw.to_owned().into(),
                resource: Some(shared.clone()),
                contents: Arc::default(),
            });
        }
    }
    Ok(())
}

pub fn write(state: &State, mut header: Fields) -> Vec<u8> {
    let mut grouped: BTreeMap<Address, Vec<&Entry>> = BTreeMap::new();
    for entry in &state.entries {
        grouped.entry(entry.address.resource()).or_default().push(entry);
    }
    let resources: Vec<_> =
        grouped.iter().map(|(address, entries)| write_resource(address, entries)).collect();
    header.insert("resources".into(), json::raw(&resources));
    drop(resources);
    json::into_bytes(&header)
}

fn write_resource(address: &Address, entries: &[&Entry]) -> Box<RawValue> {
    let first = entries[0];
    let mut fields = first.resource.as_deref().cloned().unwrap_or_default();
    if !address.module.is_root() {
        fields.insert("module".into(), json::raw(&address.module));
    }
    fields.insert("mode".into(), json::raw(&address.mode));
    fields.insert("type".into(), json::raw(&address.type_name));
    fields.insert("name".into(), json::raw(&address.name));
    fields.insert("provider".into(), json::raw(&first.provider));
    // 0.12 needs `each` to agree with the keys; later versions ignore it.
    match entries.iter().find_map(|entry| entry.address.key.as_ref()) {
        Some(Key::Index(_)) => fields.insert("each".into(), json::raw(&"list")),
        Some(Key::Name(_)) => fields.insert("each".into(), json::raw(&"map")),
        None => fields.remove("each"),
    };
    let instances: Vec<Fields> = (entries.iter())
        .map(|entry| {
            let mut instance = json::fields_of(&entry.json);
            match &entry.address.key {
                Some(key) => instance.insert("index_key".into(), json::raw(key)),
                None => instance.remove("index_key"),
            };
            instance
        })
        .collect();
    fields.insert("instances".into(), json::raw(&instances));
    json::raw(&fields)
}

pub fn objects(entry: &Entry) -> Vec<Object<'_>> {
    let instance: Instance = serde_json::from_str(entry.json.get()).expect("checked when it was read");
    vec![Object {
        address: &entry.address,
        provider: &entry.provider,
        deposed: instance.deposed.is_some_and(|key| !key.is_empty()),
        tainted: instance.status.as_deref() == Some("tainted"),
        stored: Stored {
            id: None,
            attributes: instance.attributes.or(instance.attributes_flat),
            private: [instance.schema_version, instance.private],
            entry: &entry.json,
        },
    }]
}

pub fn is_flat(entry: &Entry) -> bool {
    serde_json::from_str::<Instance>(entry.json.get()).is_ok_and(|instance| instance.attributes.is_none())
}
