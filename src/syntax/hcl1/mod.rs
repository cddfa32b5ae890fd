//! HCL 1, the language of 0.11, in its native and JSON forms.
//!
//! The tree is lossless: every node has its span, and the bytes between nodes are only blanks,
//! punctuation and comments.

mod json;
mod number;
mod parser;
#[cfg(test)]
mod tests;
mod text;
mod tree;

use std::sync::Arc;

pub use number::parse_int;
pub use text::{Quoting, Text};
pub use tree::{Block, Body, Item, Key, Kind, Value};

use super::{SourceFile, Span, SyntaxError};

/// Parses a file. Like 0.11, it takes any file that starts with a brace for JSON.
pub fn parse(file: &Arc<SourceFile>) -> Result<Body, SyntaxError> {
    let parsed = if is_json(&file.text) {
        json::parse(&file.text)
    } else {
        parser::parse(&file.text)
    };
    parsed.map_err(|fault| SyntaxError::new(file.locate(Span::at(fault.offset)), fault.message))
}

pub fn is_json(text: &str) -> bool {
    text.trim_start().starts_with('{')
}
