//! Edits of a format 4 state other than moves. Whatever an edit does not name stays raw JSON.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use super::address::Address;
use super::entry::StateEntry;
use super::json::{self, Fields, SharedJson};
use super::model::State;
use super::provider::ProviderRef;

const FLAT: &str = "attributes_flat";
const ATTRIBUTES: &str = "attributes";

/// One stored object of a format 4 state.
#[derive(Clone)]
pub struct Instance {
    pub address: Address,
    provider: Arc<str>,
    resource: Option<Arc<Fields>>,
    fields: Fields,
}

impl State {
    /// For format 4 only.
    pub fn instances(&self) -> Vec<Instance> {
        let instance = |entry: &StateEntry| {
            let mut fields = json::owned(json::fields_of(&entry.json));
            fields.extend(
                entry
                    .patches()
                    .into_iter()
                    .map(|(name, value)| (name.to_owned(), value)),
            );
            Instance {
                address: entry.address.clone(),
                provider: entry.provider.clone(),
                resource: entry.resource.clone(),
                fields,
            }
        };
        self.entries.iter().map(instance).collect()
    }

    /// This state with other objects.
    pub fn with_instances(&self, instances: Vec<Instance>) -> Self {
        let entry = |instance: Instance| StateEntry {
            address: instance.address,
            provider: instance.provider,
            json: SharedJson::new(json::raw(&instance.fields).get().to_owned()),
            resource: instance.resource,
            dependencies: None,
            digests: Arc::default(),
        };
        let mut state = self.clone();
        state.entries = instances.into_iter().map(entry).collect();
        state
    }
}

impl Instance {
    /// The provider's name without host and namespace.
    pub fn provider_name(&self) -> String {
        ProviderRef::parse(&self.provider, &self.address.type_name)
            .short_name()
            .to_owned()
    }

    /// The key of an object that an unfinished `create_before_destroy` has left.
    pub fn deposed(&self) -> Option<String> {
        self.field("deposed").filter(|key: &String| !key.is_empty())
    }

    pub fn is_tainted(&self) -> bool {
        self.field::<String>("status")
            .is_some_and(|status| status == "tainted")
    }

    pub fn schema_version(&self) -> u64 {
        self.field("schema_version").unwrap_or(0)
    }

    pub fn is_flat(&self) -> bool {
        self.fields.contains_key(FLAT)
    }

    /// The attributes as 0.11 stored them, if no provider has decoded them since.
    pub fn flat_attributes(&self) -> Option<BTreeMap<String, String>> {
        self.field(FLAT)
    }

    pub fn id(&self) -> Option<String> {
        let attributes: BTreeMap<String, &RawValue> =
            serde_json::from_str(self.fields.get(ATTRIBUTES).or(self.fields.get(FLAT))?.get())
                .ok()?;
        json::field(&attributes, "id").ok()?
    }

    /// Null for one that it lacks.
    pub fn attribute(&self, name: &str) -> Value {
        let attributes: Fields = self.field(ATTRIBUTES).unwrap_or_default();
        attributes
            .get(name)
            .and_then(|raw| serde_json::from_str(raw.get()).ok())
            .unwrap_or_default()
    }

    pub fn set_attribute(&mut self, name: &str, value: &Value) {
        let mut attributes: Fields = self.field(ATTRIBUTES).unwrap_or_default();
        attributes.insert(name.to_owned(), json::raw(value));
        self.set(ATTRIBUTES, &attributes);
    }

    /// Replaces the flat attributes.
    pub fn set_decoded(&mut self, attributes: &Value) {
        self.fields.remove(FLAT);
        self.set(ATTRIBUTES, attributes);
    }

    /// `paths` are as Terraform stores them.
    pub fn set_sensitive(&mut self, paths: &[Value]) {
        self.set("sensitive_attributes", &paths);
    }

    /// Takes over all that is stored of the same object in another state, but not its place.
    pub fn take_content(&mut self, other: &Self) {
        self.fields = other.fields.clone();
    }

    fn field<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_str(self.fields.get(name)?.get()).ok()
    }

    fn set(&mut self, name: &str, value: &impl Serialize) {
        self.fields.insert(name.to_owned(), json::raw(value));
    }
}
