//! Unmasked values. They serve comparisons only, and leave this module tree as [`Shown`].

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use serde_json::Value as Json;

use super::{Shown, user_data};
use crate::secrets::{MASK, Secrets};
use crate::state::{Address, Key, Object, State};

/// A scalar. Numbers and booleans are text, as in 0.11.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Value {
    Known(String),
    Unknown,
    /// 0.11 printed `<sensitive>` in its place.
    Withheld,
}

/// Null is an empty map.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Tree {
    Leaf(Value),
    List(Vec<Tree>),
    Map(BTreeMap<String, Tree>),
}

/// Scalars by dotted path. A collection that is unknown as a whole has one entry.
pub type Flat = BTreeMap<String, Value>;

/// The private half of a change.
#[derive(Clone, Default)]
pub struct Raw {
    pub before: Flat,
    pub after: Flat,
    /// The [`names`] of the paths whose values are never shown.
    pub sensitive: HashSet<String>,
    /// The unknown paths that the configuration sets, as opposed to those that the provider computes,
    /// each with the resource that it waits for if there is just one.
    pub awaited: BTreeMap<String, Option<Address>>,
    /// The alias of the root provider configuration in use (empty for the default one), if known.
    pub provider_alias: Option<String>,
    pub secrets: Secrets,
}

impl Value {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Known(text) => Some(text),
            Self::Unknown | Self::Withheld => None,
        }
    }

    pub fn is_blank(&self, path: &str) -> bool {
        self.text().is_some_and(|text| is_blank(path, text))
    }
}

impl Tree {
    pub const NULL: Self = Self::Map(BTreeMap::new());

    /// Joins a value with its `after_unknown`, which has the same shape and `true` where it is unknown.
    pub fn new(value: &Json, unknown: &Json) -> Self {
        match (value, unknown) {
            (_, Json::Bool(true)) => Self::Leaf(Value::Unknown),
            (Json::String(text), _) => Self::Leaf(Value::Known(text.clone())),
            (Json::Bool(_) | Json::Number(_), _) => Self::Leaf(Value::Known(value.to_string())),
            (Json::Array(_), _) | (Json::Null, Json::Array(_)) => {
                let length = [value, unknown]
                    .into_iter()
                    .filter_map(Json::as_array)
                    .map(Vec::len)
                    .max();
                Self::List(
                    (0..length.unwrap_or(0))
                        .map(|at| Self::new(&value[at], &unknown[at]))
                        .collect(),
                )
            }
            (Json::Object(_) | Json::Null, _) => {
                let keys = [value, unknown]
                    .into_iter()
                    .filter_map(Json::as_object)
                    .flat_map(|map| map.keys());
                let keys: HashSet<&String> = keys.collect();
                Self::Map(
                    keys.into_iter()
                        .map(|k| (k.clone(), Self::new(&value[k], &unknown[k])))
                        .collect(),
                )
            }
        }
    }

    /// As [`Self::new`], with the name of its type in place of each scalar.
    pub fn of_types(value: &Json, unknown: &Json) -> Self {
        fn types(value: &Json) -> Json {
            match value {
                Json::Null => Json::Null,
                Json::Bool(_) => "bool".into(),
                Json::Number(_) => "number".into(),
                Json::String(_) => "string".into(),
                Json::Array(items) => items.iter().map(types).collect(),
                Json::Object(items) => items
                    .iter()
                    .map(|(key, item)| (key.clone(), types(item)))
                    .collect(),
            }
        }
        Self::new(&types(value), unknown)
    }

    /// The scalars, under paths that start with `root`.
    pub fn flatten(&self, root: &str) -> Flat {
        let mut flat = Flat::new();
        self.flatten_into(root, &mut flat);
        flat
    }

    fn flatten_into(&self, path: &str, flat: &mut Flat) {
        match self {
            Self::Leaf(value) => {
                flat.insert(path.to_owned(), value.clone());
            }
            Self::List(items) => {
                for (at, item) in items.iter().enumerate() {
                    item.flatten_into(&join(path, at), flat);
                }
            }
            Self::Map(items) => {
                for (key, item) in items {
                    item.flatten_into(&join(path, key), flat);
                }
            }
        }
    }
}

impl Raw {
    pub fn show(&self, path: &str, value: Option<&Value>) -> Shown {
        match value {
            None => Shown::Absent,
            Some(Value::Unknown) => Shown::Unknown,
            Some(Value::Withheld) => Shown::Sensitive,
            Some(Value::Known(_)) if self.sensitive.contains(&names(path)) => Shown::Sensitive,
            Some(Value::Known(text)) => match user_data::masked(path, text, &self.secrets) {
                masked if masked == MASK => Shown::Sensitive,
                masked => Shown::Text(masked),
            },
        }
    }
}

impl fmt::Debug for Raw {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(MASK)
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(MASK)
    }
}

pub fn join(path: &str, step: impl fmt::Display) -> String {
    if path.is_empty() {
        step.to_string()
    } else {
        format!("{path}.{step}")
    }
}

/// A position in a list, or the hash that 0.11 gives an element of a set (`~` first if partly unknown).
pub fn is_index(step: &str) -> bool {
    let digits = step.trim_start_matches(['~', '-']);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether the path is one of 0.11's `list.#` and `map.%`.
pub fn is_count(path: &str) -> bool {
    path.ends_with(".#") || path.ends_with(".%")
}

/// A path without its indexes, which differ between versions: `ingress.from_port`.
pub fn names(path: &str) -> String {
    path.split('.')
        .filter(|step| !is_index(step) && !matches!(*step, "#" | "%"))
        .collect::<Vec<_>>()
        .join(".")
}

/// The attribute or block that a path starts with.
pub fn top(path: &str) -> &str {
    path.split_once('.').map_or(path, |(top, _)| top)
}

/// `a.b.c`, `a.b` and `a`.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once('.')?.0))
}

/// Whether providers store this value for an argument that was left out. An entry of a map or list is
/// never left out, so `keepers.n = "0"` counts.
pub fn is_blank(path: &str, text: &str) -> bool {
    let mut steps = path.rsplit('.');
    let is_argument = !steps.next().is_some_and(is_index) && steps.next().is_none_or(is_index);
    text.is_empty() || (is_argument && matches!(text, "0" | "false"))
}

/// Whether the path says anything about what the object is.
pub fn is_setting(path: &str) -> bool {
    path != "id" && top(path) != "timeouts"
}

/// Without the index 0, which 0.11 leaves out when `count` is 1.
pub fn canonical(address: &Address) -> Address {
    if address.key == Some(Key::Index(0)) {
        address.resource()
    } else {
        address.clone()
    }
}

/// A state's objects by address.
pub struct Objects<'a>(HashMap<(Address, bool), Object<'a>>);

impl<'a> Objects<'a> {
    pub fn new(state: &'a State) -> Self {
        Self(
            state
                .objects()
                .map(|object| ((canonical(object.address), object.deposed), object))
                .collect(),
        )
    }

    pub fn current(&self, address: &Address) -> Option<&Object<'a>> {
        self.get(address, false)
    }

    pub fn get(&self, address: &Address, deposed: bool) -> Option<&Object<'a>> {
        self.0.get(&(canonical(address), deposed))
    }
}

pub fn stored(object: &Object) -> Flat {
    let scalars = object
        .attributes()
        .into_iter()
        .filter(|(path, _)| !is_count(path));
    scalars
        .map(|(path, text)| (path, Value::Known(text)))
        .collect()
}
