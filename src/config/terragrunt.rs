//! Where the settings of Terragrunt 0.18 stand in a variable file.

use crate::syntax::hcl1::Body;
use crate::syntax::{SourceFile, Span};

/// The entry `terragrunt = { … }` with the comments that belong to it: those directly above it, or all before it if
/// it is the file's first entry.
pub fn terragrunt_span(source: &SourceFile, body: &Body) -> Option<Span> {
    let position = body
        .items
        .iter()
        .position(|item| item.key.name == "terragrunt" && item.value.as_object().is_some())?;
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
