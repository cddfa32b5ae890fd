//! What the operator has chosen.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::state::{Address, ModulePath};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Decisions {
    pub renames: BTreeMap<RenameFrom, RenameTo>,
    /// Copy remote modules that are still in 0.11's syntax into the stack, and rewrite them.
    pub vendor: bool,
    /// Also replace the author's idioms of 0.11, where their values provably stay.
    pub tidy: bool,
    pub provider_sources: BTreeMap<String, String>,
    /// The ids of offered fixes.
    pub accepted_fixes: BTreeSet<String>,
}

/// The OLD of `--rename OLD=NEW`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RenameFrom {
    /// In the configuration, or in the state alone.
    Module(ModulePath),
    /// In the configuration, or in the state alone.
    Resource(Address),
    /// The key of a variable, local, output or provider alias, such as `module.db.var.count`.
    Other(String),
}

/// The NEW of `--rename OLD=NEW`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RenameTo {
    Module(ModulePath),
    Resource(Address),
    /// Another name in the same place.
    Name(String),
}

impl Decisions {
    /// The name that the operator chose for the declaration with this key.
    pub fn new_name(&self, key: &str) -> Option<String> {
        Some(self.renames.get(&key.into())?.name())
    }
}

impl RenameTo {
    /// The last part, with its index if it has one.
    fn name(&self) -> String {
        let (name, key) = match self {
            Self::Module(path) => match path.0.last() {
                Some(step) => (&step.name, &step.key),
                None => return String::new(),
            },
            Self::Resource(address) => (&address.name, &address.key),
            Self::Name(name) => (name, &None),
        };
        match key {
            Some(key) => format!("{name}{key}"),
            None => name.clone(),
        }
    }
}

impl From<&str> for RenameFrom {
    fn from(text: &str) -> Self {
        match (text.parse::<ModulePath>(), text.parse::<Address>()) {
            (Ok(path), _) if !path.is_root() => Self::Module(path),
            (_, Ok(address)) if !["var", "local", "output"].contains(&&*address.type_name) => {
                Self::Resource(address)
            }
            _ => Self::Other(text.to_owned()),
        }
    }
}

impl From<&str> for RenameTo {
    fn from(text: &str) -> Self {
        match RenameFrom::from(text) {
            RenameFrom::Module(path) => Self::Module(path),
            RenameFrom::Resource(address) => Self::Resource(address),
            // `var.size` stands for `size`.
            RenameFrom::Other(_) => Self::Name(text.rsplit('.').next().unwrap_or(text).to_owned()),
        }
    }
}

impl fmt::Display for RenameFrom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Module(path) => path.fmt(f),
            Self::Resource(address) => address.fmt(f),
            Self::Other(key) => key.fmt(f),
        }
    }
}

impl fmt::Display for RenameTo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Module(path) => path.fmt(f),
            Self::Resource(address) => address.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}
