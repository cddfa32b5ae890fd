//! One stored object, whichever format holds it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Address, Entry};

pub struct Object<'a> {
    pub address: &'a Address,
    pub provider: &'a str,
    pub deposed: bool,
    pub tainted: bool,
    pub(super) stored: Stored<'a>,
}

pub(super) struct Stored<'a> {
    /// Format 3 keeps the id beside the attributes.
    pub id: Option<String>,
    pub attributes: Option<&'a RawValue>,
    /// What only the provider reads: format 3's `meta`, format 4's `schema_version` and `private`.
    pub private: [Option<&'a RawValue>; 2],
    pub entry: &'a Entry,
}

impl Object<'_> {
    pub fn id(&self) -> Option<String> {
        #[derive(Deserialize)]
        struct WithId {
            id: String,
        }
        let from_attributes = || {
            Some(
                serde_json::from_str::<WithId>(self.stored.attributes?.get())
                    .ok()?
                    .id,
            )
        };
        self.stored.id.clone().or_else(from_attributes)
    }

    /// The attributes under flat keys such as `tags.%` and `tags.Name`, as 0.11 stores them.
    pub fn attributes(&self) -> BTreeMap<String, String> {
        let mut flat = BTreeMap::new();
        let parsed = self
            .stored
            .attributes
            .and_then(|raw| serde_json::from_str(raw.get()).ok());
        if let Some(Value::Object(attributes)) = parsed {
            for (name, value) in attributes {
                flatten(name, value, &mut flat);
            }
        }
        flat.extend(self.stored.id.clone().map(|id| ("id".to_owned(), id)));
        flat
    }

    /// Whether the stored attributes contain this text. Cheaper than searching `attributes`.
    pub fn mentions(&self, text: &str) -> bool {
        self.stored
            .attributes
            .is_some_and(|raw| raw.get().contains(&super::json::escaped(text)))
    }

    /// Whether the stored attributes are plain ASCII, with no escape for anything beyond it.
    pub fn is_ascii(&self) -> bool {
        let text = self.stored.attributes.map_or("", RawValue::get);
        text.is_ascii()
            && text
                .split("\\u")
                .skip(1)
                .all(|code| code.starts_with("003") || code.starts_with("002"))
    }

    /// The resources that this object was known to depend on when it was stored.
    pub fn dependencies(&self) -> Vec<Address> {
        let lists = self.stored.entry.dependencies();
        let relative = lists.depends_on.into_iter().flatten().filter_map(|text| {
            super::moves::split_dependency(&self.address.module, &text).map(|(address, _)| address)
        });
        relative
            .chain(
                lists
                    .dependencies
                    .into_iter()
                    .flatten()
                    .filter_map(|text| text.parse().ok()),
            )
            .collect()
    }

    /// Comparable within one format only.
    pub(super) fn private(&self) -> impl Serialize + use<> {
        let is_set = |value: &Value| {
            !value.is_null() && *value != 0 && value.as_object().is_none_or(|map| !map.is_empty())
        };
        self.stored
            .private
            .map(|raw| serde_json::from_str(raw?.get()).ok().filter(is_set))
    }

    /// What must be equal for two objects to be the same, wherever they stand.
    pub(super) fn content(&self) -> impl Serialize + use<> {
        (self.deposed, self.tainted, self.attributes())
    }
}

/// `depends_on` is relative to the entry's module; format 4's `dependencies` are absolute.
#[derive(Clone, Default, PartialEq, Deserialize)]
pub(super) struct Dependencies {
    pub depends_on: Option<Vec<String>>,
    pub dependencies: Option<Vec<String>>,
}

/// Adds `value` under `key` as 0.11 would store it. Nulls are left out.
pub fn flatten(key: String, value: Value, flat: &mut BTreeMap<String, String>) {
    match value {
        Value::Null => {}
        Value::String(text) => drop(flat.insert(key, text)),
        Value::Array(items) => {
            flat.insert(format!("{key}.#"), items.len().to_string());
            items
                .into_iter()
                .enumerate()
                .for_each(|(index, item)| flatten(format!("{key}.{index}"), item, flat));
        }
        Value::Object(items) => {
            flat.insert(format!("{key}.%"), items.len().to_string());
            items
                .into_iter()
                .for_each(|(name, item)| flatten(format!("{key}.{name}"), item, flat));
        }
        scalar => drop(flat.insert(key, scalar.to_string())),
    }
}
