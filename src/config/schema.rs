//! Provider schemas, as `providers schema -json` prints them. A type is parsed when first asked for.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::state::Mode;

/// The schemas that are known. The default has none. Clones share their parsed types.
#[derive(Clone, Debug, Default)]
pub struct Schemas {
    providers: BTreeMap<String, Arc<Provider>>,
}

/// The body of a resource, a data source, a provider configuration or a nested block.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Block {
    pub attributes: BTreeMap<String, Attribute>,
    pub block_types: BTreeMap<String, NestedBlock>,
    pub deprecated: bool,
    /// Empty if the provider or the binary gives none.
    pub deprecation_message: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "StoredAttribute")]
pub struct Attribute {
    pub ty: Type,
    pub required: bool,
    pub optional: bool,
    pub computed: bool,
    pub sensitive: bool,
    pub deprecated: bool,
    pub deprecation_message: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct NestedBlock {
    #[serde(rename = "nesting_mode")]
    pub nesting: Nesting,
    #[serde(default)]
    pub block: Block,
    #[serde(default)]
    pub min_items: u64,
    /// `None` where there is no limit.
    pub max_items: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Nesting {
    Single,
    Group,
    List,
    Set,
    Map,
}

/// The type of a value, in Terraform's type system.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub enum Type {
    /// Decided by the value.
    #[default]
    Dynamic,
    String,
    Number,
    Bool,
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>),
    Object(BTreeMap<String, Type>),
    Tuple(Vec<Type>),
}

#[derive(Debug, thiserror::Error)]
#[error("the schema of provider {provider} cannot be read: {source}")]
pub struct SchemaError {
    pub provider: String,
    source: serde_json::Error,
}

impl Schemas {
    /// Adds a provider, given its entry in `provider_schemas`: the object with the keys `provider`,
    /// `resource_schemas` and `data_source_schemas`.
    pub fn add(&mut self, provider: &str, json: &str) -> Result<(), SchemaError> {
        let parsed = serde_json::from_str(json).map_err(|source| SchemaError {
            provider: provider.to_owned(),
            source,
        })?;
        self.providers.insert(provider.to_owned(), Arc::new(parsed));
        Ok(())
    }

    /// Takes a provider's schema from `other`, if that has one.
    pub fn take_from(&mut self, other: &Self, provider: &str) {
        if let Some(schema) = other.providers.get(provider) {
            self.providers.insert(provider.to_owned(), schema.clone());
        }
    }

    /// The schema of a resource or data source, from the provider that its name implies, or else from
    /// any that has it (`google-beta` serves `google_*`).
    pub fn resource(&self, mode: Mode, type_name: &str) -> Option<&Block> {
        let implied = type_name
            .split('_')
            .next()
            .and_then(|name| self.providers.get(name));
        if let Some(provider) = implied
            && let Some(block) = provider.get(mode, type_name)
        {
            return Some(block);
        }
        self.providers
            .values()
            .find_map(|provider| provider.get(mode, type_name))
    }

    /// The schema of a resource or data source in one provider.
    pub fn resource_in(&self, provider: &str, mode: Mode, type_name: &str) -> Option<&Block> {
        self.providers.get(provider)?.get(mode, type_name)
    }

    pub fn has_provider(&self, provider: &str) -> bool {
        self.providers.contains_key(provider)
    }

    /// The version under which the provider stores a resource type.
    pub fn stored_version(&self, provider: &str, type_name: &str) -> Option<u64> {
        Some(
            self.providers
                .get(provider)?
                .resource_schemas
                .get(type_name)?
                .version,
        )
    }

    /// The schema of a `provider` block.
    pub fn provider(&self, provider: &str) -> Option<&Block> {
        self.providers.get(provider)?.provider.as_ref()?.block()
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Provider {
    provider: Option<LazyBlock>,
    resource_schemas: HashMap<String, LazyBlock>,
    data_source_schemas: HashMap<String, LazyBlock>,
}

impl Provider {
    fn get(&self, mode: Mode, type_name: &str) -> Option<&Block> {
        let types = match mode {
            Mode::Managed => &self.resource_schemas,
            Mode::Data => &self.data_source_schemas,
        };
        types.get(type_name)?.block()
    }
}

#[derive(Debug, Deserialize)]
struct LazyBlock {
    #[serde(default)]
    version: u64,
    block: Option<Box<RawValue>>,
    #[serde(skip)]
    parsed: OnceLock<Option<Block>>,
}

impl LazyBlock {
    /// A block in a form that we cannot read counts as missing.
    fn block(&self) -> Option<&Block> {
        let json = self.block.as_deref().map_or("{}", RawValue::get);
        self.parsed
            .get_or_init(|| serde_json::from_str(json).ok())
            .as_ref()
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredAttribute {
    #[serde(rename = "type")]
    ty: Type,
    /// What providers of protocol 6 give in place of `type`.
    nested_type: Option<NestedAttributes>,
    required: bool,
    optional: bool,
    computed: bool,
    sensitive: bool,
    deprecated: bool,
    deprecation_message: String,
}

#[derive(Deserialize)]
struct NestedAttributes {
    #[serde(default)]
    attributes: BTreeMap<String, Attribute>,
    nesting_mode: Nesting,
}

impl From<StoredAttribute> for Attribute {
    fn from(stored: StoredAttribute) -> Self {
        let StoredAttribute {
            mut ty,
            nested_type,
            required,
            optional,
            computed,
            mut sensitive,
            deprecated,
            deprecation_message,
        } = stored;
        if let Some(NestedAttributes {
            attributes,
            nesting_mode,
        }) = nested_type
        {
            sensitive |= attributes.values().any(|attribute| attribute.sensitive);
            let object = Type::Object(
                attributes
                    .into_iter()
                    .map(|(name, a)| (name, a.ty))
                    .collect(),
            );
            ty = nesting_mode.of(object);
        }
        Self {
            ty,
            required,
            optional,
            computed,
            sensitive,
            deprecated,
            deprecation_message,
        }
    }
}

impl Block {
    /// The type of the whole object, as a state or a plan has it.
    pub fn implied_type(&self) -> Type {
        let mut fields = BTreeMap::new();
        for (name, attribute) in &self.attributes {
            fields.insert(name.clone(), attribute.ty.clone());
        }
        for (name, nested) in &self.block_types {
            fields.insert(name.clone(), nested.nesting.of(nested.block.implied_type()));
        }
        Type::Object(fields)
    }
}

impl Nesting {
    fn of(self, object: Type) -> Type {
        match self {
            Self::Single | Self::Group => object,
            Self::List => Type::List(object.into()),
            Self::Set => Type::Set(object.into()),
            Self::Map => Type::Map(object.into()),
        }
    }
}

impl TryFrom<serde_json::Value> for Type {
    type Error = serde_json::Error;

    /// Reads `"string"`, `["list", "string"]` and the like.
    fn try_from(json: serde_json::Value) -> Result<Self, serde_json::Error> {
        let (kind, inner) = match json.as_array().map(Vec::as_slice) {
            Some([kind, inner, ..]) => (kind, inner),
            _ => (&json, &serde_json::Value::Null),
        };
        Ok(match kind.as_str() {
            Some("dynamic") => Self::Dynamic,
            Some("string") => Self::String,
            Some("number") => Self::Number,
            Some("bool") => Self::Bool,
            Some("list") => Self::List(Deserialize::deserialize(inner)?),
            Some("set") => Self::Set(Deserialize::deserialize(inner)?),
            Some("map") => Self::Map(Deserialize::deserialize(inner)?),
            Some("object") => Self::Object(Deserialize::deserialize(inner)?),
            Some("tuple") => Self::Tuple(Deserialize::deserialize(inner)?),
            _ => return Err(serde::de::Error::custom(format!("{json} is not a type"))),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLOUD: &str = r#"{
      "provider": {"version": 0, "block": {"attributes": {"token": {"type": "string", "sensitive": true}}}},
      "resource_schemas": {
        "cloud_disk": {"version": 1, "block": {
          "attributes": {
            "rules": {"type": ["set", ["object", {"ports": ["list", "number"]}]], "optional": true},
            "login": {"nested_type": {"nesting_mode": "list",
                                      "attributes": {"key": {"type": "string", "sensitive": true}}}}},
          "block_types": {"backup": {"nesting_mode": "list", "max_items": 1, "block": {}}}}},
        "cloud_odd": {"block": {"attributes": {"x": {"type": "quaternion"}}}}}}"#;

    fn cloud_beta() -> Schemas {
        let mut schemas = Schemas::default();
        schemas.add("cloud-beta", CLOUD).unwrap();
        schemas
    }

    #[test]
    fn types_flags_and_nesting_are_read() {
        let schemas = cloud_beta();
        let disk = schemas.resource(Mode::Managed, "cloud_disk").unwrap();
        let rule = Type::Object([("ports".to_owned(), Type::List(Type::Number.into()))].into());
        assert_eq!(disk.attributes["rules"].ty, Type::Set(rule.into()));
        assert!(disk.attributes["login"].sensitive && !disk.attributes["rules"].sensitive);
        let backup = &disk.block_types["backup"];
        assert_eq!((backup.nesting, backup.max_items), (Nesting::List, Some(1)));
        assert!(schemas.provider("cloud-beta").unwrap().attributes["token"].sensitive);
    }

    #[test]
    fn what_is_absent_or_unreadable_is_not_at_hand() {
        let mut schemas = cloud_beta();
        assert!(schemas.resource(Mode::Data, "cloud_disk").is_none());
        assert!(schemas.resource(Mode::Managed, "cloud_odd").is_none());
        assert!(schemas.add("cut", &CLOUD[..200]).is_err());
    }
}
