//! Tells a difference that exists only in the state from one that an apply would send to the infrastructure.

use serde_json::{Map, Value};

use super::hashes::is_hash_of;
use crate::config::schema::Type;
use crate::plan::PendingChange;
use crate::propose::providers::changes::{Change, Entry};

/// The block in which a resource says how long Terraform waits.
const TIMEOUTS: &str = "timeouts";

/// The attributes whose planned value is another form of the stored one, each with the value to store.
pub fn settled(change: &PendingChange, ty: &Type, entries: &[&Entry]) -> Vec<(String, Value)> {
    let (Type::Object(fields), mut settled) = (ty, Vec::new()) else {
        return Vec::new();
    };
    for (name, ty) in fields {
        let (before, after, unknown) = (
            &change.before[name],
            &change.after[name],
            &change.unknown[name],
        );
        let is_listed = |entry: &&&Entry| entry.change.paths().contains(name);
        let is_other_form = entries
            .iter()
            .filter(is_listed)
            .any(|entry| match entry.change {
                Change::StateOnly { .. } => before.is_null() && !has_unknown(unknown),
                Change::Hashed { .. } => {
                    is_hash_of(before, after) || differ_in_outer_space(before, after)
                }
                _ => false,
            });
        let value =
            if is_other_form || name == TIMEOUTS && has_no_times(before) && has_no_times(after) {
                Some(after.clone())
            } else {
                reformed(before, after, unknown, ty)
            };
        if let Some(value) = value.filter(|value| value != before) {
            settled.push((name.clone(), value));
        }
    }
    settled
}

/// `before` in the form of `after`, if they differ only in how they say that there is nothing.
fn reformed(before: &Value, after: &Value, unknown: &Value, ty: &Type) -> Option<Value> {
    if *unknown == true || before == after {
        return Some(before.clone());
    }
    match (ty, before, after) {
        (Type::Object(fields), Value::Object(old), Value::Object(_)) => {
            let mut object = Map::new();
            for (name, value) in old {
                object.insert(
                    name.clone(),
                    reformed(value, &after[name], &unknown[name], fields.get(name)?)?,
                );
            }
            Some(object.into())
        }
        (Type::List(element) | Type::Set(element), Value::Array(old), Value::Array(new))
            if matches!(**element, Type::Object(_)) && old.len() == new.len() =>
        {
            let pairs = old.iter().zip(new).enumerate();
            pairs
                .map(|(at, (old, new))| reformed(old, new, &unknown[at], element))
                .collect()
        }
        // An entry that is null is no entry. One that is empty, such as a tag, is.
        (Type::Map(_), ..) if !has_unknown(unknown) => {
            (entries(before) == entries(after)).then(|| after.clone())
        }
        _ if before.is_null() || after.is_null() => {
            (is_nothing(before) && is_nothing(after) && !has_unknown(unknown))
                .then(|| after.clone())
        }
        _ => None,
    }
}

fn is_nothing(value: &Value) -> bool {
    value.is_null() || *value == false || value == "" || value.as_array().is_some_and(Vec::is_empty)
}

fn entries(map: &Value) -> Vec<(&String, &Value)> {
    map.as_object()
        .into_iter()
        .flatten()
        .filter(|(_, value)| !value.is_null())
        .collect()
}

fn has_no_times(timeouts: &Value) -> bool {
    (timeouts.is_null() || timeouts.is_object()) && entries(timeouts).is_empty()
}

pub fn has_unknown(unknown: &Value) -> bool {
    match unknown {
        Value::Array(items) => items.iter().any(has_unknown),
        Value::Object(fields) => fields.values().any(has_unknown),
        other => *other == true,
    }
}

/// The old provider hashed the trimmed text, so a text that was found by its hash may have other space around it.
fn differ_in_outer_space(stored: &Value, text: &Value) -> bool {
    stored.is_string() && stored.as_str().map(str::trim) == text.as_str().map(str::trim)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::plan::Action;
    use crate::propose::providers::changes;

    fn settles(name: &str, ty: Value, before: Value, after: Value) -> bool {
        let change = PendingChange {
            address: "tls_cert_request.a".parse().unwrap(),
            previous_address: None,
            action: Action::Update,
            before: json!({name: before}),
            after: json!({name: after}),
            unknown: Value::Null,
            old_marks: Value::Null,
            new_marks: Value::Null,
        };
        let ty = serde_json::from_value(json!(["object", {name: ty}])).unwrap();
        !settled(&change, &ty, &changes::of_type("tls", "tls_cert_request")).is_empty()
    }

    #[test]
    fn only_forms_of_nothing_are_settled() {
        let (map, list) = (json!(["map", "string"]), json!(["list", "string"]));
        let block = json!(["list", ["object", {"a": "string", "b": "string"}]]);
        for (ty, before, after, is_settled) in [
            (json!("bool"), json!(null), json!(false), true),
            (json!("string"), json!(""), json!(null), true),
            (list.clone(), json!([]), json!(null), true),
            (map.clone(), json!(null), json!({"a": null}), true),
            (
                block.clone(),
                json!([{"a": "", "b": "x"}]),
                json!([{"a": null, "b": "x"}]),
                true,
            ),
            (json!("bool"), json!(null), json!(true), false),
            (json!("bool"), json!(true), json!(null), false),
            (json!("number"), json!(null), json!(0), false),
            (json!("number"), json!(0), json!(null), false),
            (list, json!([""]), json!([null]), false),
            (map, json!({"a": ""}), json!({}), false),
            (
                block.clone(),
                json!([]),
                json!([{"a": null, "b": null}]),
                false,
            ),
            (
                block,
                json!([{"a": "", "b": "x"}]),
                json!([{"a": null, "b": "y"}]),
                false,
            ),
        ] {
            assert_eq!(
                settles("x", ty, before.clone(), after.clone()),
                is_settled,
                "{before} to {after}"
            );
        }
    }

    #[test]
    fn a_hash_is_settled_only_where_the_catalogue_says_that_it_is_one() {
        let hash = json!("a9993e364706816aba3e25717850c26c9cd0d89d");
        assert!(settles(
            "private_key_pem",
            json!("string"),
            hash.clone(),
            json!("abc\n")
        ));
        assert!(!settles(
            "private_key_pem",
            json!("string"),
            hash.clone(),
            json!("abd")
        ));
        assert!(!settles("value", json!("string"), hash, json!("abc")));
        let (text, trimmed) = (json!("abc\n"), json!("abc"));
        assert!(settles(
            "private_key_pem",
            json!("string"),
            text.clone(),
            trimmed.clone()
        ));
        assert!(!settles("value", json!("string"), text, trimmed));
    }
}
