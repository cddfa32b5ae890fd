//! JSON objects whose values stay unparsed.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

use super::error::StateError;

/// The fields of an object, unparsed.
pub type Fields = BTreeMap<String, Box<RawValue>>;
/// Like `Fields`, but pointing into the state's text.
pub type BorrowedFields<'a> = BTreeMap<String, &'a RawValue>;

/// A field's value; `None` where it is absent or null.
pub fn field<'a, T: Deserialize<'a>>(
    fields: &BorrowedFields<'a>,
    name: &str,
) -> serde_json::Result<Option<T>> {
    fields
        .get(name)
        .map_or(Ok(None), |raw| serde_json::from_str(raw.get()))
}

/// Like `field`, for a state that is being read. The error names the field.
pub fn checked_field<'a, T: Deserialize<'a>>(
    fields: &BorrowedFields<'a>,
    name: &str,
) -> Result<Option<T>, StateError> {
    field(fields, name).map_err(|_| StateError::Foreign(format!("its `{name}` has another type")))
}

/// Like `field`, and removes it.
pub fn take<'a, T: Deserialize<'a>>(
    fields: &mut BorrowedFields<'a>,
    name: &str,
) -> serde_json::Result<Option<T>> {
    fields
        .remove(name)
        .map_or(Ok(None), |raw| serde_json::from_str(raw.get()))
}

pub fn owned(fields: BorrowedFields) -> Fields {
    fields
        .into_iter()
        .map(|(name, value)| (name, value.to_owned()))
        .collect()
}

/// The fields of an entry, which was checked to be an object when it was read.
pub fn fields_of(json: &SharedJson) -> BorrowedFields<'_> {
    serde_json::from_str(json.get()).expect("entries are JSON objects")
}

pub fn raw(value: &impl Serialize) -> Box<RawValue> {
    serde_json::value::to_raw_value(value).expect("our own types have string keys")
}

/// A JSON object within a shared text, so that a state is in memory only once.
#[derive(Clone)]
pub struct SharedJson {
    text: Arc<String>,
    range: Range<usize>,
}

impl SharedJson {
    /// `part` must have been read from `text`.
    pub fn of(text: &Arc<String>, part: &RawValue) -> Self {
        Self {
            text: text.clone(),
            range: text
                .substr_range(part.get())
                .expect("the part was read from the text")
                .into(),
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
    pub stored: BorrowedFields<'a>,
    pub set: Fields,
    /// The one large field.
    pub body: Option<(&'static str, T)>,
}

impl<'a> Patched<'a, ()> {
    pub fn of(
        stored: BorrowedFields<'a>,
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
        for (name, value) in &self.set {
            map.serialize_entry(name, value)?;
        }
        for (name, value) in &self.stored {
            if !self.set.contains_key(name) {
                map.serialize_entry(name, value)?;
            }
        }
        if let Some((name, body)) = &self.body {
            map.serialize_entry(name, body)?;
        }
        map.end()
    }
}

pub fn borrowed(fields: &Fields) -> BorrowedFields<'_> {
    fields
        .iter()
        .map(|(name, value)| (name.clone(), &**value))
        .collect()
}

/// `value` as compact JSON with a line end. `size` is an estimate of its length.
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
