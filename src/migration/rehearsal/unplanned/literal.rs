//! Writes what a state has of an object as an expression of either dialect.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::discriminant;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::objects::Flat;
use crate::config::schema::Type;

/// A value as far as the flat keys tell its shape.
#[derive(Debug, PartialEq)]
pub enum Stored {
    Text(String),
    List(Vec<Stored>),
    Map(BTreeMap<String, Stored>),
}

impl Stored {
    /// The value at a dotted path. The empty path gives the whole object.
    pub fn at(flat: &Flat, path: &str) -> Option<Self> {
        if let Some(text) = flat.get(path) {
            return Some(Self::Text(text.clone()));
        }
        let prefix = if path.is_empty() {
            String::new()
        } else {
            format!("{path}.")
        };
        let below: BTreeSet<&str> = flat
            .range(prefix.clone()..)
            .map_while(|(key, _)| key.strip_prefix(&prefix))
            .collect();
        if below.is_empty() {
            return None;
        }
        let is_list = below.contains("#");
        let mut names = BTreeSet::new();
        for &rest in below.iter().filter(|rest| !["#", "%"].contains(rest)) {
            let first = rest.split('.').next().unwrap_or(rest);
            // The key of a map's entry may have dots in it.
            let is_nested = is_list
                || ["#", "%"]
                    .iter()
                    .any(|count| below.contains(&*format!("{first}.{count}")));
            names.insert(if is_nested { first } else { rest });
        }
        let value = |name: &str| Self::at(flat, &format!("{prefix}{name}"));
        if is_list {
            // These are positions, or the hashes by which 0.11 orders a set.
            let mut names = Vec::from_iter(names);
            names.sort_by_key(|name| name.parse::<i64>().ok());
            return names
                .into_iter()
                .map(value)
                .collect::<Option<_>>()
                .map(Self::List);
        }
        let entries = names
            .into_iter()
            .map(|name| Some((name.to_owned(), value(name)?)));
        entries.collect::<Option<_>>().map(Self::Map)
    }

    pub fn texts(&self) -> Vec<&str> {
        match self {
            Self::Text(text) => vec![text],
            Self::List(values) => values.iter().flat_map(Self::texts).collect(),
            Self::Map(entries) => entries.values().flat_map(Self::texts).collect(),
        }
    }

    /// As 0.11 reads an attribute. `None` for a mix of shapes, which its functions cannot build.
    pub fn for_0_11(&self) -> Option<String> {
        // Inside a list or a map, 0.11 takes these texts for booleans, and spells those as numbers.
        let inner = |value: &Self| match value {
            Self::Text(word) if word == "true" => Some(text("1")),
            Self::Text(word) if word == "false" => Some(text("0")),
            other => other.for_0_11(),
        };
        let (function, values, arguments): (_, Vec<_>, Option<Vec<_>>) = match self {
            Self::Text(value) => return Some(text(value)),
            Self::List(values) => (
                "list",
                values.iter().collect(),
                values.iter().map(inner).collect(),
            ),
            Self::Map(entries) => {
                let pairs = entries
                    .iter()
                    .map(|(key, value)| Some(format!("{}, {}", text(key), inner(value)?)));
                ("map", entries.values().collect(), pairs.collect())
            }
        };
        let is_uniform = values
            .windows(2)
            .all(|pair| discriminant(pair[0]) == discriminant(pair[1]));
        Some(format!(
            "{function}({})",
            arguments.filter(|_| is_uniform)?.join(", ")
        ))
    }

    /// As 0.12 and later read an attribute of the type `ty`.
    pub fn typed(&self, ty: &Type) -> String {
        let is_scalar = |ty: &Type| matches!(ty, Type::String | Type::Number | Type::Bool);
        let converted = |function: &str, element: &Type, written: String| {
            if is_scalar(element) {
                format!("{function}({written})")
            } else {
                written
            }
        };
        match (self, ty) {
            (Self::Text(value), Type::Number | Type::Bool) if value.is_empty() => "null".to_owned(),
            (Self::Text(value), Type::Number) => format!("tonumber({})", text(value)),
            (Self::Text(value), Type::Bool) => (value == "true" || value == "1").to_string(),
            (Self::Text(value), _) => text(value),
            (Self::List(values), Type::List(element) | Type::Set(element)) => {
                let function = if matches!(ty, Type::Set(_)) {
                    "toset"
                } else {
                    "tolist"
                };
                converted(
                    function,
                    element,
                    tuple(values.iter().map(|value| value.typed(element))),
                )
            }
            (Self::List(values), _) => {
                tuple(values.iter().map(|value| value.typed(&Type::Dynamic)))
            }
            (Self::Map(entries), Type::Map(element)) => converted(
                "tomap",
                element,
                object(
                    entries
                        .iter()
                        .map(|(key, value)| (&**key, value.typed(element))),
                ),
            ),
            (Self::Map(entries), Type::Object(fields)) => {
                object(fields.iter().map(|(name, ty)| {
                    (
                        &**name,
                        entries
                            .get(name)
                            .map_or("null".to_owned(), |value| value.typed(ty)),
                    )
                }))
            }
            (Self::Map(entries), _) => match entries.get("value") {
                // A state keeps a value of no fixed type together with its type.
                Some(value) if entries.keys().eq(["type", "value"]) => value.typed(&Type::Dynamic),
                _ => object(
                    entries
                        .iter()
                        .map(|(key, value)| (&**key, value.typed(&Type::Dynamic))),
                ),
            },
        }
    }
}

/// Any text, in a form that both dialects read alike and that needs no escapes.
pub fn text(value: &str) -> String {
    format!("base64decode(\"{}\")", BASE64_STANDARD.encode(value))
}

pub fn tuple(values: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(values).join(", "))
}

pub fn object<'a>(entries: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let pairs = entries
        .into_iter()
        .map(|(key, value)| format!("({}) = {value}", text(key)));
    format!("{{ {} }}", Vec::from_iter(pairs).join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sets_go_by_their_hashes_and_a_key_may_have_dots() {
        let pairs = [
            ("s.#", "2"),
            ("s.100", "a"),
            ("s.99", "b"),
            ("m.%", "1"),
            ("m.k8s.io/role", "true"),
        ];
        let flat: Flat = pairs
            .into_iter()
            .map(|(key, value)| (key.into(), value.into()))
            .collect();
        let (set, map) = (
            Stored::at(&flat, "s").unwrap(),
            Stored::at(&flat, "m").unwrap(),
        );
        assert_eq!(set.texts(), ["b", "a"]);
        assert!(
            set.typed(&Type::Set(Type::String.into()))
                .starts_with("toset([")
        );
        assert_eq!(
            map.for_0_11().unwrap(),
            format!("map({}, {})", text("k8s.io/role"), text("1"))
        );
        assert_eq!(Stored::at(&flat, "absent"), None);
    }
}
