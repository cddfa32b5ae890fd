//! One stored object, whichever format holds it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::address::Address;
use super::json;

pub struct Object<'a> {
    pub address: &'a Address,
    pub provider: &'a str,
    pub deposed: bool,
    pub tainted: bool,
    pub(super) stored: StoredObject<'a>,
}

pub(super) struct StoredObject<'a> {
    /// Format 3 keeps the id beside the attributes.
    pub id: Option<String>,
    pub attributes: Option<&'a RawValue>,
    /// What only the provider reads: format 3's `meta`, format 4's `schema_version` and `private`.
    pub private: [Option<&'a RawValue>; 2],
}

impl Object<'_> {
    pub fn id(&self) -> Option<String> {
        #[derive(Deserialize)]
        struct WithId {
            id: String,
        }
        if let Some(id) = &self.stored.id {
            return Some(id.clone());
        }
        let attributes: WithId = serde_json::from_str(self.stored.attributes?.get()).ok()?;
        Some(attributes.id)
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
        if let Some(id) = &self.stored.id {
            flat.insert("id".to_owned(), id.clone());
        }
        flat
    }

    /// The top-level attributes that are texts and not empty. Cheaper than `attributes`.
    pub(super) fn texts(&self) -> BTreeMap<String, String> {
        let fields = self.stored.attributes.map(RawValue::get);
        let fields: BTreeMap<String, &RawValue> = fields
            .and_then(|raw| serde_json::from_str(raw).ok())
            .unwrap_or_default();
        let text = |(name, raw): (String, &RawValue)| {
            let text: String = serde_json::from_str(raw.get()).ok()?;
            (!text.is_empty()).then_some((name, text))
        };
        fields.into_iter().filter_map(text).collect()
    }

    /// Whether the stored attributes contain this text. Cheaper than searching `attributes`.
    pub fn mentions(&self, text: &str) -> bool {
        self.stored
            .attributes
            .is_some_and(|raw| raw.get().contains(&json::escaped(text)))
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

    /// What only the provider reads, without empty values. It can be compared only within one format.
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

/// Adds `value` under `key` as 0.11 would store it. Nulls are left out.
fn flatten(key: String, value: Value, flat: &mut BTreeMap<String, String>) {
    match value {
        Value::Null => {}
        Value::String(text) => {
            flat.insert(key, text);
        }
        Value::Array(items) => {
            flat.insert(format!("{key}.#"), items.len().to_string());
            for (index, item) in items.into_iter().enumerate() {
                flatten(format!("{key}.{index}"), item, flat);
            }
        }
        Value::Object(items) => {
            flat.insert(format!("{key}.%"), items.len().to_string());
            for (name, item) in items {
                flatten(format!("{key}.{name}"), item, flat);
            }
        }
        scalar => {
            flat.insert(key, scalar.to_string());
        }
    }
}
