//! The conversions that HCL makes between kinds of values. No message quotes a value, which may be secret.

use serde_json::{Map, Value};

/// Stands for whatever the environment gives, while we look for what depends on it. An operation on it gives it again,
/// so it also shows where the environment is only compared or looked up.
pub const VARIED: &str = "tfuplift-varied-value";

pub fn is_varied(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.contains(VARIED))
}

pub fn text(value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Bool(_) | Value::Number(_) => Ok(value.to_string()),
        _ => Err("a string is expected here".to_owned()),
    }
}

pub fn texts(value: &Value) -> Result<Vec<String>, String> {
    list(value)?.iter().map(text).collect()
}

pub fn flag(value: &Value) -> Result<bool, String> {
    let flag = value.as_bool().or_else(|| value.as_str()?.parse().ok());
    flag.ok_or_else(|| "true or false is expected here".to_owned())
}

pub fn number(value: &Value) -> Result<f64, String> {
    let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
    number.ok_or_else(|| "a number is expected here".to_owned())
}

pub fn index(value: &Value) -> Result<usize, String> {
    let index = text(value)?.parse();
    index.map_err(|_| "a whole number of at least 0 is expected here".to_owned())
}

pub fn list(value: &Value) -> Result<&Vec<Value>, String> {
    let list = value.as_array();
    list.ok_or_else(|| "a list is expected here".to_owned())
}

pub fn map(value: &Value) -> Result<&Map<String, Value>, String> {
    let map = value.as_object();
    map.ok_or_else(|| "a map is expected here".to_owned())
}

/// A whole number has no fraction when it is written out.
pub fn from_number(number: f64) -> Result<Value, String> {
    let parsed = number.to_string().parse();
    parsed.map_err(|_| "the result is not a number".to_owned())
}
