//! Format 3: a flat list of modules, each with resources under keys such as `data.TYPE.NAME.INDEX`.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::json::{self, Borrowed, Patched, Piece};
use super::object::Stored;
use super::{Address, Entry, Key, Mode, ModulePath, Object, State, StateError};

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

pub fn read(
    text: &Arc<String>,
    header: &mut Borrowed,
    state: &mut State,
) -> Result<(), StateError> {
    let modules: Vec<Borrowed> = json::take(header, "modules")?
        .ok_or_else(|| StateError::Foreign("it lists no modules".into()))?;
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
            state.outputs = Arc::new(json::field(&fields, "outputs")?.unwrap_or_default());
        }
        let resources: Borrowed = json::take(&mut fields, "resources")?.unwrap_or_default();
        for (key, raw) in resources {
            let address = parse_key(&path, &key)
                .filter(|_| raw.get().starts_with('{'))
                .ok_or_else(|| StateError::Foreign(format!("{key:?} is not a resource")))?;
            let resource: Resource = serde_json::from_str(raw.get())?;
            let provider = resource.provider.unwrap_or_default().into();
            state.entries.push(Entry {
                address,
                provider,
                json: Piece::of(text, raw),
                resource: None,
                dependencies: None,
                contents: Arc::default(),
            });
        }
        state.modules.push((path, json::owned(fields)));
    }
    Ok(())
}

/// Names can be all digits, so the parts are told apart by position.
fn parse_key(module: &ModulePath, key: &str) -> Option<Address> {
    let (mode, rest) = key
        .strip_prefix("data.")
        .map_or((Mode::Managed, key), |rest| (Mode::Data, rest));
    let mut parts = rest.splitn(3, '.');
    let (type_name, name) = (parts.next()?.to_owned(), parts.next()?.to_owned());
    let key = parts
        .next()
        .map(|index| index.parse().map(Key::Index))
        .transpose()
        .ok()?;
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

pub fn write(state: &State) -> impl Serialize {
    let mut resources: BTreeMap<&ModulePath, BTreeMap<String, _>> = BTreeMap::new();
    for entry in &state.entries {
        let provider =
            (!entry.provider.is_empty()).then(|| ("provider", json::raw(&entry.provider)));
        let patched = Patched::of(
            json::fields_of(&entry.json),
            entry.patches().chain(provider),
        );
        resources
            .entry(&entry.address.module)
            .or_default()
            .insert(print_key(&entry.address), patched);
    }
    let modules = state.modules.iter().map(|(path, fields)| {
        let names: Vec<&str> = std::iter::once("root").chain(path.names()).collect();
        let module = Patched::of(json::borrowed(fields), [("path", json::raw(&names))]);
        module.with("resources", resources.remove(path).unwrap_or_default())
    });
    modules.collect::<Vec<_>>()
}

pub fn objects(entry: &Entry) -> Vec<Object<'_>> {
    let resource: Resource =
        serde_json::from_str(entry.json.get()).expect("checked when it was read");
    let deposed = resource
        .deposed
        .into_iter()
        .flatten()
        .flatten()
        .map(|instance| (instance, true));
    (resource
        .primary
        .map(|instance| (instance, false))
        .into_iter()
        .chain(deposed))
    .filter_map(|(instance, deposed)| {
        Some(Object {
            address: &entry.address,
            provider: &entry.provider,
            deposed,
            tainted: instance.tainted.unwrap_or(false),
            stored: Stored {
                id: Some(instance.id.filter(|id| !id.is_empty())?),
                attributes: instance.attributes,
                private: [instance.meta, None],
                entry,
            },
        })
    })
    .collect()
}
