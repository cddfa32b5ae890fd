//! The functions and operators with which the name of a state is usually put together.

use serde_json::{Map, Value};

/// `None` for what Terraform would not convert to a string.
pub fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

pub fn item<'a>(collection: &'a Value, key: &str) -> Option<&'a Value> {
    match collection {
        Value::Array(items) => items.get(key.parse::<usize>().ok()?),
        _ => collection.get(key),
    }
}

pub fn operate(operator: &str, left: &Value, right: &Value) -> Option<Value> {
    // A variable's type may convert its value, so values of different kinds are not compared.
    if std::mem::discriminant(left) != std::mem::discriminant(right) {
        return None;
    }
    Some(Value::Bool(match operator {
        "==" => left == right,
        "!=" => left != right,
        "&&" => left.as_bool()? && right.as_bool()?,
        "||" => left.as_bool()? || right.as_bool()?,
        _ => return None,
    }))
}

pub fn call(name: &str, arguments: &[Value]) -> Option<Value> {
    let texts = |values: &[Value]| values.iter().map(text_of).collect::<Option<Vec<_>>>();
    Some(match (name, arguments) {
        ("abspath" | "tolist" | "tomap", [value]) => value.clone(),
        ("tostring", [value]) => text_of(value)?.into(),
        ("lower", [value]) => text_of(value)?.to_lowercase().into(),
        ("upper", [value]) => text_of(value)?.to_uppercase().into(),
        ("coalesce", _) => texts(arguments)?
            .into_iter()
            .find(|text| !text.is_empty())?
            .into(),
        ("join", [gap, Value::Array(items)]) => texts(items)?.join(&text_of(gap)?).into(),
        ("split", [gap, text]) => text_of(text)?.split(&text_of(gap)?).collect(),
        ("element", [list, index]) => item(list, &text_of(index)?)?.clone(),
        ("lookup", [Value::Object(map), key, default @ ..]) => {
            map.get(&text_of(key)?).or(default.first())?.clone()
        }
        // Slashes make it a regular expression.
        ("replace", [text, Value::String(old), new])
            if !(old.len() > 1 && old.starts_with('/')) =>
        {
            text_of(text)?.replace(old, &text_of(new)?).into()
        }
        ("merge", _) => {
            let mut merged = Map::new();
            for map in arguments {
                merged.extend(map.as_object()?.clone());
            }
            merged.into()
        }
        ("format", [Value::String(pattern), values @ ..]) => {
            format(pattern, &texts(values)?)?.into()
        }
        _ => return None,
    })
}

/// Knows only the verbs that print a value as it is.
fn format(pattern: &str, values: &[String]) -> Option<String> {
    let (mut pieces, mut values) = (pattern.split('%'), values.iter());
    let mut text = pieces.next()?.to_owned();
    for piece in pieces {
        let rest = piece.strip_prefix(['s', 'v', 'd'])?;
        text = text + values.next()? + rest;
    }
    Some(text)
}
