//! One top-level block as a document of its own, so that one change after another can be made to it.

use similar::{DiffTag, TextDiff};

use crate::propose::check::{Document, WorkingFiles};
use crate::syntax::hcl2::Block;
use crate::syntax::{Edit, SourceFile, Span};

/// Its lines end in LF.
pub struct Snippet(pub Document);

impl Snippet {
    /// `None` unless the text is one valid block.
    pub fn parse(text: &str) -> Option<Self> {
        let source = SourceFile::new(
            "block.tf",
            text.replace("\r\n", "\n").trim_end().to_owned() + "\n",
        );
        let document = WorkingFiles::default()
            .unparsed(&source, &source.path)
            .parsed()?;
        (document.body.blocks.len() == 1).then_some(Self(document))
    }

    pub fn block(&self) -> &Block {
        &self.0.body.blocks[0]
    }

    pub fn text(&self) -> &str {
        &self.0.source.text
    }

    /// `None` if the edits collide or give invalid text.
    pub fn edited(&self, edits: Vec<Edit>) -> Option<Self> {
        Self::parse(&self.0.edited(edits).ok()?.source.text)
    }
}

/// The edits that turn the text at `span` into `new`, line by line, so that the lines that stay can still be located.
pub fn line_edits(document: &Document, span: Span, new: &str) -> Vec<Edit> {
    let old = document.text(span);
    let new = new.trim_end().replace('\n', document.source.line_end());
    let (old_lines, new_lines): (Vec<&str>, Vec<&str>) = (
        old.split_inclusive('\n').collect(),
        new.split_inclusive('\n').collect(),
    );
    let offset = |line: usize| {
        span.start
            + old_lines[..line]
                .iter()
                .map(|line| line.len())
                .sum::<usize>()
    };
    let mut edits = Vec::new();
    for operation in TextDiff::from_slices(&old_lines, &new_lines).ops() {
        let (tag, from, to) = operation.as_tag_tuple();
        if tag == DiffTag::Replace && from.len() == to.len() {
            for (line, new_line) in from.zip(&new_lines[to]) {
                edits.push(Edit::replace(offset(line)..offset(line + 1), *new_line));
            }
        } else if tag != DiffTag::Equal {
            edits.push(Edit::replace(
                offset(from.start)..offset(from.end),
                new_lines[to].concat(),
            ));
        }
    }
    edits
}

/// The comment lines directly above `offset`, from the first one's mark. Empty at `offset` if there are none.
pub fn comments_above(text: &str, offset: usize) -> Span {
    let mut start = offset;
    while let Some(before) = text[..start]
        .trim_end_matches([' ', '\t'])
        .strip_suffix('\n')
    {
        let line = before.rsplit('\n').next().unwrap_or_default().trim_start();
        if !line.starts_with('#') && !line.starts_with("//") {
            break;
        }
        start = before.len() - line.len();
    }
    Span::new(start, offset)
}

/// An argument or a block with the comments above it and the one at the end of its line.
pub fn with_comments(text: &str, span: Span) -> Span {
    let rest = text[span.end..].split('\n').next().unwrap_or_default();
    let is_comment = rest.trim_start().starts_with('#') || rest.trim_start().starts_with("//");
    let end = span.end + if is_comment { rest.len() } else { 0 };
    Span::new(comments_above(text, span.start).start, end)
}
