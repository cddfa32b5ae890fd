//! Hands out the comments of a file, each once, so that none is lost or written twice.

use std::cell::RefCell;
use std::collections::HashSet;

use crate::propose::translate::document::Statement;
use crate::propose::translate::infer::variables::ParsedFile;
use crate::propose::translate::sequence::{Gap, GapPart};
use crate::syntax::Span;

pub struct Comments<'a> {
    text: &'a str,
    spans: &'a [Span],
    /// The starts of those that have a place in the new file.
    taken: RefCell<HashSet<usize>>,
}

impl<'a> Comments<'a> {
    pub fn of(file: &ParsedFile<'a>) -> Self {
        Self {
            text: &file.source.text,
            spans: &file.body.comments,
            taken: RefCell::default(),
        }
    }

    /// Takes the comments and line feeds between two nodes.
    pub fn gap(&self, start: usize, end: usize) -> Gap {
        let (mut parts, mut offset) = (Vec::new(), start);
        for &comment in self.within(Span::new(start, end)) {
            parts.resize(
                parts.len() + self.line_feeds(offset, comment.start),
                GapPart::LineFeed,
            );
            if let Some(text) = self.take(comment) {
                parts.push(GapPart::Comment(text));
            }
            offset = comment.end;
        }
        parts.resize(
            parts.len() + self.line_feeds(offset, end),
            GapPart::LineFeed,
        );
        Gap(parts)
    }

    /// Takes the comments in `span` that have found no place.
    pub fn remaining(&self, span: Span) -> Vec<String> {
        self.within(span)
            .iter()
            .filter_map(|&comment| self.take(comment))
            .collect()
    }

    /// Takes the comments on the lines just above `span`, and after the offset `previous`.
    pub fn above(&self, previous: usize, span: Span) -> Vec<String> {
        let mut start = span.start;
        for comment in self.within(Span::new(previous, span.start)).iter().rev() {
            if self.line_feeds(comment.end, start) > 1 {
                break;
            }
            start = comment.start;
        }
        self.remaining(Span::new(start, span.start))
    }

    /// Turns the text at `span` into comments, with those that it holds.
    pub fn comment_out(&self, span: Span) -> Statement {
        self.remaining(span);
        let text = span.of(self.text);
        let last = text.lines().last().unwrap_or_default();
        let indent = &last[..last.len() - last.trim_start().len()];
        Statement::CommentedOut(
            text.lines()
                .map(|line| line.trim_prefix(indent).to_owned())
                .collect(),
        )
    }

    fn within(&self, span: Span) -> &'a [Span] {
        let from = &self.spans[self
            .spans
            .partition_point(|comment| comment.start < span.start)..];
        &from[..from.partition_point(|comment| comment.start < span.end)]
    }

    fn take(&self, comment: Span) -> Option<String> {
        let is_new = self.taken.borrow_mut().insert(comment.start);
        is_new.then(|| comment.of(self.text).trim_end().replace("\r\n", "\n"))
    }

    fn line_feeds(&self, start: usize, end: usize) -> usize {
        Span::new(start, end).of(self.text).matches('\n').count()
    }
}
