//! Format 3: a flat list of modules, each with resources under keys such as `data.TYPE.NAME.INDEX`.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::address::{Address, Key, Mode, ModulePath};
use super::contents::Contents;
use super::entry::StateEntry;
use super::error::StateError;
use super::json::{self, BorrowedFields, Fields, Patched, SharedJson};
use super::object::{Object, StoredObject};

#[derive(Deserialize)]
struct Resource<'a> {
    provider: Option<String>,
    #[serde(borrow)]
    primary: Option<Instance<'a>>,
    #[serde(borrow)]
    deposed: Option<Vec<Option<Instance<'a>>>>,
}

#[derive(Deserialize)]
struct Instance<'a> {
    id: Option<String>,
    #[serde(borrow)]
    attributes: Option<&'a RawValue>,
    #[serde(borrow)]
    meta: Option<&'a RawValue>,
    tainted: Option<bool>,
}

/// Takes the modules out of `header`, which holds the top-level fields of `text`.
pub fn read(text: &Arc<String>, header: &mut BorrowedFields) -> Result<Contents, StateError> {
    let modules: Vec<BorrowedFields> = json::take(header, "modules")?
        .ok_or_else(|| StateError::Foreign("it lists no modules".into()))?;
    let mut contents = Contents::default();
    let mut seen = HashSet::new();
    for mut fields in modules {
        let names: Vec<String> = json::take(&mut fields, "path")?.unwrap_or_default();
        let path = ModulePath::from_names(names.into_iter().skip(1));
        if !seen.insert(path.clone()) {
            return Err(StateError::Foreign(format!(
                "it lists the module \"{path}\" twice"
            )));
        }
        if path.is_root() {
            contents.outputs = json::checked_field(&fields, "outputs")?.unwrap_or_default();
        }
        let resources: BorrowedFields = json::take(&mut fields, "resources")?.unwrap_or_default();
        for (key, raw) in resources {
            let address = match parse_key(&path, &key) {
                Some(address) if raw.get().starts_with('{') => address,
                _ => return Err(StateError::Foreign(format!("{key:?} is not a resource"))),
            };
            let resource: Resource = serde_json::from_str(raw.get())?;
            let provider = resource.provider.unwrap_or_default().into();
            contents.entries.push(StateEntry {
                address,
                provider,
                json: SharedJson::of(text, raw),
                resource: None,
                dependencies: None,
                digests: Arc::default(),
            });
        }
        contents.modules.push((path, json::owned(fields)));
    }
    Ok(contents)
}

/// Names can be all digits, so the parts are told apart by position.
fn parse_key(module: &ModulePath, key: &str) -> Option<Address> {
    let (mode, rest) = Mode::split_off(key);
    let mut parts = rest.splitn(3, '.');
    let type_name = parts.next()?.to_owned();
    let name = parts.next()?.to_owned();
    let key = match parts.next() {
        Some(index) => Some(Key::Index(index.parse().ok()?)),
        None => None,
    };
    Some(Address {
        module: module.clone(),
        mode,
        type_name,
        name,
        key,
    })
}

fn print_key(address: &Address) -> String {
    let resource = Address {
        module: ModulePath::default(),
        ..address.resource()
    };
    match address.key {
        Some(Key::Index(index)) => format!("{resource}.{index}"),
        _ => resource.to_string(),
    }
}

/// The value of the top-level field `modules`.
pub fn write(modules: &[(ModulePath, Fields)], entries: &[StateEntry]) -> impl Serialize {
    let mut resources: BTreeMap<&ModulePath, BTreeMap<String, _>> = BTreeMap::new();
    for entry in entries {
        let mut set = entry.patches();
        if !entry.provider.is_empty() {
            set.push(("provider", json::raw(&entry.provider)));
        }
        let patched = Patched::of(json::fields_of(&entry.json), set);
        resources
            .entry(&entry.address.module)
            .or_default()
            .insert(print_key(&entry.address), patched);
    }
    let modules = modules.iter().map(|(path, fields)| {
        let names: Vec<&str> = std::iter::once("root").chain(path.names()).collect();
        let module = Patched::of(json::borrowed(fields), [("path", json::raw(&names))]);
        module.with("resources", resources.remove(path).unwrap_or_default())
    });
    modules.collect::<Vec<_>>()
}

pub fn objects(entry: &StateEntry) -> Vec<Object<'_>> {
    let resource: Resource =
        serde_json::from_str(entry.json.get()).expect("checked when it was read");
    let mut objects = Vec::new();
    if let Some(primary) = resource.primary
        && let Some(object) = object(entry, primary, false)
    {
        objects.push(object);
    }
    let deposed = resource.deposed.unwrap_or_default().into_iter().flatten();
    objects.extend(deposed.filter_map(|instance| object(entry, instance, true)));
    objects
}

/// `None` for an instance without an id, which stands for no real object.
fn object<'a>(entry: &'a StateEntry, instance: Instance<'a>, deposed: bool) -> Option<Object<'a>> {
    let id = instance.id.filter(|id| !id.is_empty())?;
    Some(Object {
        address: &entry.address,
        provider: &entry.provider,
        deposed,
        tainted: instance.tainted.unwrap_or(false),
        stored: StoredObject {
            id: Some(id),
            attributes: instance.attributes,
            private: [instance.meta, None],
        },
    })
}
