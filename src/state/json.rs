//! JSON objects whose values stay unparsed.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

use super::{MAX_BYTES, MAX_DEPTH, StateError};

pub type Fields = BTreeMap<String, Box<RawValue>>;
pub type Borrowed<'a> = BTreeMap<String, &'a RawValue>;

/// A field's value; `None` where it is absent or null.
pub fn field<'a, T: Deserialize<'a>>(
    fields: &Borrowed<'a>,
    name: &str,
) -> serde_json::Result<Option<T>> {
    fields
        .get(name)
        .map_or(Ok(None), |raw| serde_json::from_str(raw.get()))
}

/// Like `field`, and removes it.
pub fn take<'a, T: Deserialize<'a>>(
    fields: &mut Borrowed<'a>,
    name: &str,
) -> serde_json::Result<Option<T>> {
    fields
        .remove(name)
        .map_or(Ok(None), |raw| serde_json::from_str(raw.get()))
}

pub fn owned(fields: Borrowed) -> Fields {
    fields
        .into_iter()
        .map(|(name, value)| (name, value.to_owned()))
        .collect()
}

/// The fields of an entry, which was checked to be an object when it was read.
pub fn fields_of(json: &Piece) -> Borrowed<'_> {
    serde_json::from_str(json.get()).expect("entries are JSON objects")
}

pub fn raw(value: &impl Serialize) -> Box<RawValue> {
    serde_json::value::to_raw_value(value).expect("our own types have string keys")
}

/// A JSON object within a shared text, so that a state costs its size once.
#[derive(Clone)]
pub struct Piece {
    text: Arc<String>,
    range: Range<usize>,
}

impl Piece {
    /// `part` must have been read from `text`.
    pub fn of(text: &Arc<String>, part: &RawValue) -> Self {
        let start = part.get().as_ptr() as usize - text.as_ptr() as usize;
        Self {
            text: text.clone(),
            range: start..start + part.get().len(),
        }
    }

    pub fn new(text: String) -> Self {
        Self {
            range: 0..text.len(),
            text: text.into(),
        }
    }

    pub fn get(&self) -> &str {
        &self.text[self.range.clone()]
    }
}

/// An object's stored fields, and fields that replace or join them. Nothing is copied until it is written.
pub struct Patched<'a, T> {
    pub stored: Borrowed<'a>,
    pub set: Fields,
    /// The one large field.
    pub body: Option<(&'static str, T)>,
}

impl<'a> Patched<'a, ()> {
    pub fn of(
        stored: Borrowed<'a>,
        set: impl IntoIterator<Item = (&'static str, Box<RawValue>)>,
    ) -> Self {
        Self {
            stored,
            set: set
                .into_iter()
                .map(|(name, value)| (name.to_owned(), value))
                .collect(),
            body: None,
        }
    }

    pub fn with<T>(self, name: &'static str, body: T) -> Patched<'a, T> {
        Patched {
            stored: self.stored,
            set: self.set,
            body: Some((name, body)),
        }
    }
}

impl<T: Serialize> Serialize for Patched<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        let kept = self
            .stored
            .iter()
            .filter(|(name, _)| !self.set.contains_key(*name))
            .map(|(name, value)| (name, *value));
        for (name, value) in self
            .set
            .iter()
            .map(|(name, value)| (name, &**value))
            .chain(kept)
        {
            map.serialize_entry(name, value)?;
        }
        self.body
            .iter()
            .try_for_each(|(name, body)| map.serialize_entry(name, body))?;
        map.end()
    }
}

pub fn borrowed(fields: &Fields) -> Borrowed<'_> {
    fields
        .iter()
        .map(|(name, value)| (name.clone(), &**value))
        .collect()
}

/// `size` is about how long it will be.
pub fn document(value: &impl Serialize, size: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(size + size / 16);
    serde_json::to_writer(&mut bytes, value).expect("fields have string keys");
    bytes.push(b'\n');
    bytes
}

/// Text as it stands inside a JSON string that Terraform wrote.
pub fn escaped(text: &str) -> String {
    let quoted = raw(&text);
    let inside = &quoted.get()[1..quoted.get().len() - 1];
    inside
        .replace('&', "\\u0026")
        .replace('<', "\\u003c")
        .replace('>', "\\u003e")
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
