//! The envelope of every document, and the small documents.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use crate::migration::{Error, Undo};
use crate::report::Cleaner;

/// Raised when a field is removed or changes its meaning.
const FORMAT: u32 = 1;

#[derive(Serialize)]
struct Document<T> {
    format: u32,
    #[serde(flatten)]
    body: T,
}

pub fn write(mut out: impl Write, body: impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(
        &mut out,
        &Document {
            format: FORMAT,
            body,
        },
    )?;
    writeln!(out)
}

/// A document with more fields.
pub fn with_fields<T: Serialize>(body: T, more: Value) -> impl Serialize {
    #[derive(Serialize)]
    struct Joined<T> {
        #[serde(flatten)]
        body: T,
        #[serde(flatten)]
        more: Value,
    }
    Joined { body, more }
}

pub fn error(error: &Error, cleaner: &Cleaner) -> Value {
    let hints: Vec<String> = error
        .hints()
        .iter()
        .map(|hint| cleaner.masked(hint))
        .collect();
    json!({"error": cleaner.masked(&error.with_hints()), "kind": error.kind().to_string(), "hints": hints})
}

pub fn undo(undo: &Undo, cleaner: &Cleaner) -> Value {
    let files: Vec<_> = undo
        .files
        .iter()
        .map(|file| cleaner.redacted(&file.to_string_lossy()))
        .collect();
    let states: Vec<_> = undo
        .states
        .iter()
        .map(|id| cleaner.redacted(&id.to_string()))
        .collect();
    json!({"operation": undo.operation, "at": undo.at, "files": files, "states": states})
}
