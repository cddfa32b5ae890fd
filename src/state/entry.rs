//! One entry of a state, and the dependencies that it lists.

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::address::{Address, Mode, ModulePath};
use super::json::{self, Fields, SharedJson};

/// A SHA-256 hash.
pub type Digest = [u8; 32];
/// The digest of an object's content, and that of the data that only its provider reads.
pub type ObjectDigests = (Digest, Digest);

/// A format 3 resource entry or a format 4 instance.
#[derive(Clone)]
pub struct StateEntry {
    pub address: Address,
    pub provider: Arc<str>,
    pub json: SharedJson,
    /// Format 4's fields of the enclosing resource.
    pub resource: Option<Arc<Fields>>,
    /// Replaces the dependencies in `json`, if a move has changed them.
    pub dependencies: Option<Box<Dependencies>>,
    /// One for each object. Computed once, and shared with moved copies.
    pub digests: Arc<OnceLock<Vec<ObjectDigests>>>,
}

/// `depends_on` is relative to the entry's module; format 4's `dependencies` are absolute.
#[derive(Clone, Default, PartialEq, Deserialize)]
pub struct Dependencies {
    pub depends_on: Option<Vec<String>>,
    pub dependencies: Option<Vec<String>>,
}

impl StateEntry {
    pub fn dependencies(&self) -> Dependencies {
        match &self.dependencies {
            Some(changed) => Dependencies::clone(changed),
            None => serde_json::from_str(self.json.get()).unwrap_or_default(),
        }
    }

    /// The fields that differ from the stored ones.
    pub fn patches(&self) -> Vec<(&'static str, Box<RawValue>)> {
        let mut patches = Vec::new();
        if let Some(changed) = &self.dependencies {
            if let Some(list) = &changed.depends_on {
                patches.push(("depends_on", json::raw(list)));
            }
            if let Some(list) = &changed.dependencies {
                patches.push(("dependencies", json::raw(list)));
            }
        }
        patches
    }
}

impl fmt::Debug for StateEntry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.address.fmt(f)
    }
}

/// The name that `text` starts with, and the rest.
pub fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(['.', '[']).unwrap_or(text.len()))
}

/// The resource in a `depends_on` item such as `data.T.N.*`, and what follows its name.
pub fn split_dependency<'a>(module: &ModulePath, text: &'a str) -> Option<(Address, &'a str)> {
    let (mode, rest) = Mode::split_off(text);
    let (type_name, rest) = rest.split_once('.')?;
    if matches!(type_name, "module" | "local" | "var") {
        return None;
    }
    let (name, suffix) = split_name(rest);
    let address = Address {
        module: module.clone(),
        mode,
        type_name: type_name.into(),
        name: name.into(),
        key: None,
    };
    Some((address, suffix))
}
