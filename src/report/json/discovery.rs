//! The document of `discover`.

use serde_json::{Value, json};

use crate::estate::Discovery;
use crate::report::Cleaner;

pub fn discovery(discovery: &Discovery, cleaner: &Cleaner) -> Value {
    let mut document = json!(discovery);
    redact(&mut document, cleaner);
    document
}

/// A discovery holds no secret, so nothing is masked.
fn redact(value: &mut Value, cleaner: &Cleaner) {
    let inner: Vec<&mut Value> = match value {
        Value::String(text) => return *text = cleaner.redacted(text),
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => return,
    };
    for value in inner {
        redact(value, cleaner);
    }
}
