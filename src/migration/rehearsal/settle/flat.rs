//! Reads the flat attributes of 0.11, such as `rule.1234.port`, by the schema of the provider that stored them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use crate::config::schema::Type;

type Flat = BTreeMap<String, String>;

/// `None` for a type that 0.11 cannot have stored.
pub fn decode(flat: &Flat, ty: &Type) -> Option<Value> {
    object(flat, "", ty)
}

fn object(flat: &Flat, prefix: &str, ty: &Type) -> Option<Value> {
    let Type::Object(fields) = ty else {
        return None;
    };
    let mut object = Map::new();
    for (name, ty) in fields {
        object.insert(name.clone(), value(flat, &format!("{prefix}{name}"), ty)?);
    }
    Some(object.into())
}

fn value(flat: &Flat, key: &str, ty: &Type) -> Option<Value> {
    let prefix = format!("{key}.");
    let below = || {
        let from = flat.range(prefix.clone()..);
        from.map_while(|(key, text)| Some((key.strip_prefix(&prefix)?, text)))
    };
    Some(match ty {
        Type::String | Type::Number | Type::Bool => flat
            .get(key)
            .map_or(Some(Value::Null), |text| scalar(text, ty))?,
        _ if below().next().is_none() => Value::Null,
        Type::Object(_) => object(flat, &prefix, ty)?,
        Type::Map(element) => {
            // Early releases counted a map's entries under `#`.
            let entries = below().filter(|(name, _)| !["%", "#"].contains(name));
            entries
                .map(|(name, text)| Some((name, scalar(text, element)?)))
                .collect::<Option<_>>()?
        }
        Type::List(element) | Type::Set(element) => {
            let count: usize = flat.get(&format!("{prefix}#"))?.parse().ok()?;
            // A list has positions, and a set has hashes. An element with nothing in it has no key at all.
            let mut keys: Vec<String> = if matches!(ty, Type::List(_)) {
                (0..count.min(flat.len()))
                    .map(|position| position.to_string())
                    .collect()
            } else {
                let hashes = below()
                    .filter_map(|(rest, _)| rest.split('.').next())
                    .filter(|hash| *hash != "#");
                hashes
                    .collect::<BTreeSet<_>>()
                    .into_iter()
                    .map(str::to_owned)
                    .collect()
            };
            if count == 0 {
                keys.clear();
            } else if keys.is_empty() {
                keys.push("0".to_owned());
            }
            let element = |key: &String| match **element {
                Type::Object(_) => object(flat, &format!("{prefix}{key}."), element),
                _ => value(flat, &format!("{prefix}{key}"), element),
            };
            keys.iter().map(element).collect::<Option<_>>()?
        }
        Type::Dynamic | Type::Tuple(_) => return None,
    })
}

fn scalar(text: &str, ty: &Type) -> Option<Value> {
    match (ty, text) {
        (Type::String, _) => Some(text.into()),
        (Type::Number | Type::Bool, "") => Some(Value::Null),
        (Type::Bool, "true" | "1") => Some(true.into()),
        (Type::Bool, "false" | "0") => Some(false.into()),
        (Type::Number, _) => text.parse::<serde_json::Number>().ok().map(Value::Number),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn sets_lists_and_maps_are_read_by_their_type() {
        let ty = json!(["object", {
            "id": "string", "size": "number", "open": "bool", "absent": ["list", "string"],
            "none": ["list", "string"], "tags": ["map", "string"], "zones": ["list", "string"],
            "rule": ["set", ["object", {"port": "number", "from": ["set", "string"]}]],
            "timeouts": ["object", {"create": "string"}],
        }]);
        let flat = json!({
            "id": "a", "size": "10", "open": "false", "none.#": "0", "tags.%": "1", "tags.k8s.io/role": "x",
            "zones.#": "2", "zones.0": "b", "zones.1": "a", "zones_more": "unknown to the schema",
            "rule.#": "1", "rule.42.port": "22", "rule.42.from.#": "1", "rule.42.from.7": "all",
        });
        let (flat, ty) = (
            serde_json::from_value(flat).unwrap(),
            serde_json::from_value(ty).unwrap(),
        );
        let typed = json!({
            "id": "a", "size": 10, "open": false, "absent": null, "none": [], "tags": {"k8s.io/role": "x"},
            "zones": ["b", "a"], "rule": [{"port": 22, "from": ["all"]}], "timeouts": null,
        });
        assert_eq!(decode(&flat, &ty), Some(typed));
    }
}
