//! Edits of named values that work alike in a block and in an object, and keep their comments.

use super::{Document, quoted};
use crate::syntax::hcl2::{Block, Expr};
use crate::syntax::{Edit, Span};

/// An argument of a block, or an entry of an object.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub name: &'a str,
    /// With any quotes.
    pub key: Span,
    pub value: &'a Expr,
}

/// A member with the name and the value that it is to have.
pub struct Rewritten<'a> {
    pub member: Member<'a>,
    pub name: &'a str,
    pub value: String,
}

impl<'a> Member<'a> {
    pub fn all_in_block(document: &Document, block: &'a Block) -> Vec<Self> {
        let quote = usize::from(document.is_json());
        let mut members = Vec::new();
        for argument in &block.body.attributes {
            let name = &argument.name;
            members.push(Self {
                name: &name.text,
                key: Span::new(name.span.start - quote, name.span.end + quote),
                value: &argument.value,
            });
        }
        members
    }

    /// Those whose key is written out.
    pub fn all_in_object(object: &'a Expr) -> Vec<Self> {
        let mut members = Vec::new();
        for (key, value) in object.entries() {
            if let Some(name) = key.as_text() {
                let key = key.span;
                members.push(Self { name, key, value });
            }
        }
        members
    }

    /// With the comma after it, in native syntax.
    pub fn span(&self, document: &Document) -> Span {
        let text = &document.source.text;
        let after = text[self.value.span.end..].trim_start_matches([' ', '\t']);
        match after.strip_prefix(',') {
            Some(rest) if !document.is_json() => Span::new(self.key.start, text.len() - rest.len()),
            _ => self.key.to(self.value.span),
        }
    }

    /// The same with the comments on the lines right above it, and the one at the end of its line.
    pub fn span_with_comments(&self, document: &Document) -> Span {
        let (text, mut span) = (&document.source.text, self.span(document));
        let rest_of_line = text[span.end..].lines().next().unwrap_or_default();
        if is_comment(rest_of_line) {
            span.end += rest_of_line.trim_end().len();
        }
        while let Some(above) = text[..span.start]
            .trim_end_matches([' ', '\t'])
            .strip_suffix('\n')
            && let Some((_, line)) = above.rsplit_once('\n')
            && is_comment(line)
        {
            span.start = above.len() - line.trim_start().len();
        }
        span
    }
}

/// Whether the text is one whole comment.
fn is_comment(line: &str) -> bool {
    let line = line.trim();
    let is_closed = line.starts_with("/*") && line.find("*/") == Some(line.len() - 2);
    is_closed || (line.starts_with('#') || line.starts_with("//")) && !line.contains("*/")
}

impl Rewritten<'_> {
    /// The edits that rewrite it where it stands.
    pub fn in_place(&self, document: &Document) -> [Edit; 2] {
        let key = if document.is_json() {
            quoted(self.name)
        } else {
            self.name.to_owned()
        };
        [
            Edit::replace(self.member.key, key),
            Edit::replace(self.member.value.span, &self.value),
        ]
    }

    /// Its lines inside an object of native syntax, with its comments.
    fn native_lines(&self, document: &Document, width: usize) -> Vec<String> {
        let (bare, whole) = (
            self.member.span(document),
            self.member.span_with_comments(document),
        );
        let above = document.text(Span::new(whole.start, bare.start)).trim();
        let after = document.text(Span::new(bare.end, whole.end));
        let mut lines: Vec<String> = above.lines().map(|line| line.trim().to_owned()).collect();
        // The lines of a heredoc are its value.
        let value = if self.value.contains("<<") {
            self.value.clone()
        } else {
            self.value.replace('\n', "\n  ")
        };
        lines.push(format!("{:width$} = {value}{after}", self.name));
        lines
    }
}

impl Document {
    /// The edit that puts an object `name` with all of `members` in the place of `first`, which is one of them. The
    /// others are still to be removed. `prefix` is native syntax for before the opening brace.
    pub fn gather(&self, first: Member, name: &str, prefix: &str, members: &[Rewritten]) -> Edit {
        let margin = format!("{}{}", self.source.line_end(), self.indent(first.key.start));
        let text = if self.is_json() {
            let line = |one: &Rewritten| format!("{margin}  {}: {}", quoted(one.name), one.value);
            let lines: Vec<String> = members.iter().map(line).collect();
            format!("{}: {{{}{margin}}}", quoted(name), lines.join(","))
        } else {
            let width = members.iter().map(|one| one.name.len()).max().unwrap_or(0);
            let lines = members.iter().flat_map(|one| one.native_lines(self, width));
            let inside: String = lines.map(|line| format!("{margin}  {line}")).collect();
            let comma = self.text(Span::new(first.value.span.end, first.span(self).end));
            format!("{name} = {prefix}{{{inside}{margin}}}{comma}")
        };
        Edit::replace(first.span_with_comments(self), text)
    }

    /// Like [`Self::remove_all`] for top-level blocks in their order. It also takes the blank lines that would be
    /// left at the start of the file.
    pub fn remove_blocks(&self, mut blocks: Vec<Span>) -> Vec<Edit> {
        let (text, mut start) = (&self.source.text, 0);
        let next_word = |from: usize| text.len() - text[from..].trim_start().len();
        while blocks
            .first()
            .is_some_and(|block| block.start == next_word(start))
        {
            start = blocks.remove(0).end;
        }
        let mut edits = self.remove_all(blocks);
        if start > 0 {
            edits.push(Edit::replace(0..next_word(start), ""));
        }
        edits
    }

    /// Like [`Self::remove`] for each span. Neighbours go in one edit, since theirs would overlap.
    pub fn remove_all(&self, mut spans: Vec<Span>) -> Vec<Edit> {
        spans.sort_by_key(|span| span.start);
        let mut runs: Vec<Span> = Vec::new();
        for span in spans {
            match runs.last_mut() {
                Some(run)
                    if matches!(self.text(Span::new(run.end, span.start)).trim(), "" | ",") =>
                {
                    run.end = span.end;
                }
                _ => runs.push(span),
            }
        }
        runs.into_iter().map(|run| self.remove(run)).collect()
    }
}
