//! JSON objects whose values stay unparsed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{MAX_BYTES, MAX_DEPTH, StateError};

pub type Fields = BTreeMap<String, Box<RawValue>>;
pub type Borrowed<'a> = BTreeMap<String, &'a RawValue>;

/// A field's value; `None` where it is absent or null.
pub fn field<'a, T: Deserialize<'a>>(fields: &Borrowed<'a>, name: &str) -> serde_json::Result<Option<T>> {
    fields.get(name).map_or(Ok(None), |raw| serde_json::from_str(raw.get()))
}

/// Like `field`, and removes it.
pub fn take<'a, T: Deserialize<'a>>(fields: &mut Borrowed<'a>, name: &str) -> serde_json::Result<Option<T>> {
    fields.remove(name).map_or(Ok(None), |raw| serde_json::from_str(raw.get()))
}

pub fn owned(fields: Borrowed) -> Fields {
    fields.into_iter().map(|(name, value)| (name, value.to_owned())).collect()
}

/// The fields of an entry, which was checked to be an object when it was read.
pub fn fields_of(json: &RawValue) -> Fields {
    serde_json::from_str(json.get()).expect("entries are JSON objects")
}

pub fn raw(value: &impl Serialize) -> Box<RawValue> {
    serde_json::value::to_raw_value(value).expect("our own types have string keys")
}

pub fn into_bytes(fields: &Fields) -> Vec<u8> {
    let mut bytes = serde_json::to_vec(fields).expect("fields have string keys");
    bytes.push(b'\n');
    bytes
}

/// Text as it stands inside a JSON string that Terraform wrote.
pub fn escaped(text: &str) -> String {
    let quoted = raw(&text);
    let inside = &quoted.get()[1..quoted.get().len() - 1];
    inside.replace('&', "\\u0026").replace('<', "\\u003c").replace('>', "\\u003e")
}

pub fn check_limits(bytes: &[u8]) -> Result<(), StateError> {
    match bytes {
        [0xEF, 0xBB, 0xBF, ..] => return Err(StateError::ByteOrderMark),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => return Err(StateError::Utf16),
        _ if bytes.len() as u64 > MAX_BYTES => return Err(StateError::TooLarge),
        _ => {}
    }
    let (mut depth, mut in_string, mut rest) = (0usize, false, bytes.iter());
    while let Some(byte) = rest.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => drop(rest.next()),
            b'{' | b'[' if !in_string && depth == MAX_DEPTH => return Err(StateError::TooDeep),
            b'{' | b'[' if !in_string => depth += 1,
            b'}' | b']' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}
