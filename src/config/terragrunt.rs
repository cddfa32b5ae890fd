//! Where the settings of Terragrunt 0.18 stand in a variable file.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::secrets::pattern;
use crate::syntax::hcl1::{self, Body, Item};
use crate::syntax::{SourceFile, Span};

const KEY: &str = "terragrunt";

/// Whether the item is `terragrunt = { … }`.
pub(super) fn is_entry(item: &Item) -> bool {
    item.key.name == KEY && item.value.as_object().is_some()
}

/// Whether the variable file at `path` has that entry. One that cannot be parsed, or not even read as `source`, counts
/// if it looks so, and then fails its unit.
pub fn holds_terragrunt_entry(path: &Path, source: Option<Arc<SourceFile>>) -> bool {
    static OPENING: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?m)^[\s\u{feff}]*"?terragrunt"?\s*=?\s*\{"#));
    let Some(source) = source else {
        // Such as UTF-16.
        let mut bytes = std::fs::read(path).unwrap_or_default();
        bytes.retain(|byte| *byte != 0);
        return String::from_utf8_lossy(&bytes).contains(KEY);
    };
    if !source.text.contains(KEY) {
        return false;
    }
    match hcl1::parse(&source) {
        Ok(body) => body.items.iter().any(is_entry),
        Err(_) => OPENING.is_match(&source.text),
    }
}

/// The entry `terragrunt = { … }` with the comments that belong to it: those directly above it, or all before it if
/// it is the file's first entry.
pub fn terragrunt_span(source: &SourceFile, body: &Body) -> Option<Span> {
    let position = body.items.iter().position(is_entry)?;
    let mut span = body.items[position].span();
    let Some(previous) = body.items[..position].last() else {
        return Some(Span::new(0, span.end));
    };
    let line_feeds = |from, to| Span::new(from, to).of(&source.text).matches('\n').count();
    for comment in body.comments.iter().rev() {
        if comment.start < span.start
            && line_feeds(previous.value.span.end, comment.start) > 0
            && line_feeds(comment.end, span.start) <= 1
        {
            span.start = comment.start;
        }
    }
    Some(span)
}
