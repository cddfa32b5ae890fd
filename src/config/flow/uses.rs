//! The places in a module that take a secret.

use super::scope::{Declarations, Owner};
use super::trace::Evidence;
use super::value::Value;
use crate::config::Schemas;
use crate::config::schema::Block;
use crate::secrets::{is_secret_name, secret_attributes};

type Uses<'a> = Vec<(&'a Value, Evidence)>;

/// Who chose the keys of a map.
#[derive(Clone, Copy)]
enum Keys<'a> {
    Author,
    /// A provider, with its schema if that is known.
    Provider(Option<&'a Block>),
}

pub fn find<'a>(files: &'a [Declarations], schemas: &Schemas) -> Uses<'a> {
    let mut uses = Vec::new();
    for file in files {
        uses.extend(file.sensitive.iter().map(|value| (value, Evidence::Whole)));
        for (name, value) in &file.definitions {
            if name.given().is_some_and(is_secret_name) {
                uses.push((value, Evidence::Named));
            } else {
                search(value, Keys::Author, &mut uses);
            }
        }
        for (owner, body) in &file.blocks {
            let schema = match owner {
                Owner::Resource(mode, type_name) => {
                    let listed =
                        secret_attributes(type_name).filter_map(|attribute| body.get(attribute));
                    uses.extend(listed.map(|value| (value, Evidence::Possible)));
                    schemas.resource(*mode, type_name)
                }
                Owner::Provider(name) => schemas.provider(name),
                Owner::Terraform => None,
            };
            search(body, Keys::Provider(schema), &mut uses);
        }
    }
    uses
}

/// Looks through a value for entries that take a secret.
fn search<'a>(value: &'a Value, keys: Keys, uses: &mut Uses<'a>) {
    match value {
        Value::Map(entries) => {
            uses.extend(value_of_secret_pair(value).map(|value| (value, Evidence::Named)));
            for (key, value) in entries {
                search_entry(key.as_deref().unwrap_or_default(), value, keys, uses);
            }
        }
        Value::Any(values) | Value::Joined(values) => {
            for value in values {
                search(value, keys, uses);
            }
        }
        Value::Entry(map, _) => search(map, keys, uses),
        Value::Nothing | Value::Text(_) | Value::Pattern(_) | Value::Reference(_) => {}
    }
}

fn search_entry<'a>(key: &str, value: &'a Value, keys: Keys, uses: &mut Uses<'a>) {
    if matches!(value, Value::Nothing) {
        return;
    }
    let inner = match keys {
        Keys::Provider(Some(block)) => match block.block_types.get(key) {
            Some(nested) => Keys::Provider(Some(&nested.block)),
            None => {
                if block
                    .attributes
                    .get(key)
                    .is_some_and(|attribute| attribute.sensitive)
                {
                    uses.push((value, Evidence::Possible));
                }
                Keys::Author
            }
        },
        other => other,
    };
    if is_secret_name(key) {
        // A provider's block such as `secret { secret_name = "db" }` mostly says where a secret is.
        let is_block = matches!((inner, value), (Keys::Provider(_), Value::Map(_)));
        uses.push((
            value,
            if is_block {
                Evidence::Possible
            } else {
                Evidence::Named
            },
        ));
    }
    search(value, inner, uses);
}

/// The `value` of a pair such as `{ name = "DB_PASSWORD", value = "…" }`.
fn value_of_secret_pair(map: &Value) -> Option<&Value> {
    let value = map.get("value")?;
    let name = map.get("name").or(map.get("key"))?.as_text()?;
    is_secret_name(name).then_some(value)
}
