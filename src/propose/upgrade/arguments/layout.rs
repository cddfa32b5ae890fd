//! Adds, replaces and removes lines of a block, with the margins and blank lines that its author would write.

use super::Editor;
use crate::propose::upgrade::snippet::with_comments;
use crate::syntax::hcl2::Block;
use crate::syntax::{Edit, Span};

impl Editor<'_> {
    /// The edits that remove several arguments or blocks, which may stand next to each other.
    pub fn remove_all(&self, spans: Vec<Span>) -> Vec<Edit> {
        let mut joined: Vec<Span> = Vec::new();
        for span in spans {
            match joined.last_mut() {
                Some(last) if self.snippet.text()[last.end..span.start].trim().is_empty() => {
                    *last = last.to(span)
                }
                _ => joined.push(span),
            }
        }
        joined
            .into_iter()
            .map(|span| self.document().remove(span))
            .collect()
    }

    /// Adds a line after the block's last argument, or else at its end.
    pub(super) fn add_argument(&self, block: &Block, line: &str) -> Vec<Edit> {
        let source = self.snippet.text();
        match block.body.attributes.last() {
            Some(last) if block.braces.of(source).contains('\n') => {
                let margin = self.document().indent(last.name.span.start);
                vec![Edit::insert(
                    with_comments(source, last.span()).end,
                    format!("\n{margin}{line}"),
                )]
            }
            _ => self.document().add_lines(block.braces, &[line.to_owned()]),
        }
    }

    /// Puts blocks in the place of an argument, with a blank line between them and other arguments.
    pub(super) fn replace(&self, span: Span, lines: &[String]) -> Edit {
        let source = self.snippet.text();
        let margin = self.document().indent(span.start);
        let line = |line: &String| {
            if line.is_empty() {
                String::new()
            } else {
                format!("{margin}{line}")
            }
        };
        let mut text = lines
            .iter()
            .map(line)
            .collect::<Vec<_>>()
            .join("\n")
            .trim_start()
            .to_owned();
        // A block on one line can hold no other.
        if source[..span.start].trim_end_matches(' ').ends_with('{') {
            let inner = text.replace('\n', "\n  ");
            let blanks = Span::new(
                source[..span.start].trim_end().len(),
                source.len() - source[span.end..].trim_start().len(),
            );
            return Edit::replace(blanks, format!("\n{margin}  {inner}\n{margin}"));
        }
        let above = source[..span.start]
            .trim_end_matches([' ', '\t'])
            .lines()
            .last()
            .unwrap_or_default()
            .trim();
        if !above.is_empty() && !above.ends_with('{') && !above.starts_with(['#', '/']) {
            let start = span.start - margin.len();
            text = format!("\n{margin}{text}");
            return Edit::replace(start..span.end, text + self.gap_below(span));
        }
        Edit::replace(span, text + self.gap_below(span))
    }

    fn gap_below(&self, span: Span) -> &'static str {
        let mut lines = self.snippet.text()[span.end..].lines().map(str::trim);
        match (lines.next(), lines.next()) {
            (Some(""), Some(below)) if !below.is_empty() && below != "}" => "\n",
            _ => "",
        }
    }
}
