//! From places in a translated file back to the places in the author's file that they come from.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::syntax::{Edit, Location, SourceFile, Span};

#[derive(Clone, Debug)]
pub struct SourceMap {
    /// The author's file. For blocks that have left an override file, it is that file.
    source: Arc<SourceFile>,
    /// By start, and outer ones first.
    mappings: Vec<Mapping>,
}

#[derive(Clone, Copy, Debug)]
pub struct Mapping {
    pub translated: Span,
    pub original: Span,
    /// Whether the two have the same bytes, so that each offset has its counterpart.
    pub is_copy: bool,
}

impl SourceMap {
    /// Mappings may nest. Of two with the same translated span, the later one counts.
    pub fn new(source: Arc<SourceFile>, mut mappings: Vec<Mapping>) -> Self {
        mappings.sort_by_key(|mapping| (mapping.translated.start, Reverse(mapping.translated.end)));
        Self { source, mappings }
    }

    /// The map of the text that [`crate::syntax::apply_edits`] makes of `source`.
    pub fn of_edits(source: Arc<SourceFile>, edits: &[Edit]) -> Self {
        let mut edits: Vec<&Edit> = edits.iter().collect();
        edits.sort_by_key(|edit| edit.span);
        edits.dedup();
        let (mut mappings, mut read, mut written) = (Vec::new(), 0, 0);
        let mut add = |original: Span, length: usize, is_copy: bool| {
            if length > 0 {
                mappings.push(Mapping {
                    translated: Span::new(written, written + length),
                    original,
                    is_copy,
                });
                written += length;
            }
        };
        for edit in edits {
            add(
                Span::new(read, edit.span.start),
                edit.span.start.saturating_sub(read),
                true,
            );
            add(edit.span, edit.text.len(), false);
            read = edit.span.end;
        }
        let end = source.text.len();
        add(Span::new(read, end), end.saturating_sub(read), true);
        Self::new(source, mappings)
    }

    /// The author's span for a span of the translated text. Use `Span::at` for an offset.
    ///
    /// It is that of the innermost expression, label, argument or block around the span. Text outside all of
    /// them, such as a comment between blocks, leads to the start of the last node before it.
    pub fn original(&self, span: Span) -> Span {
        let last_byte = span.end.saturating_sub(1).max(span.start);
        let before = &self.mappings[..self
            .mappings
            .partition_point(|mapping| mapping.translated.start <= span.start)];
        match before
            .iter()
            .rfind(|mapping| last_byte < mapping.translated.end)
        {
            Some(mapping) if mapping.is_copy => {
                let start = mapping.original.start + span.start - mapping.translated.start;
                Span::new(start, start + span.end.saturating_sub(span.start))
            }
            Some(mapping) => mapping.original,
            None if last_byte > span.start => {
                let first = self.original(Span::at(span.start));
                let last = self.original(Span::new(last_byte, span.end));
                Span::new(first.start, last.end.max(first.end))
            }
            None => Span::at(before.last().map_or(0, |mapping| mapping.original.start)),
        }
    }

    /// The same as a location in the author's file.
    pub fn locate(&self, span: Span) -> Location {
        self.source.locate(self.original(span))
    }
}

/// Moves mappings from the text `before` to `after`, which differs from it only in blanks and line ends.
pub fn follow_layout(mappings: &mut [Mapping], before: &str, after: &str) {
    let mut offsets: Vec<(&mut usize, bool)> = Vec::with_capacity(2 * mappings.len());
    for Mapping { translated, .. } in mappings {
        offsets.push((&mut translated.start, true));
        offsets.push((&mut translated.end, false));
    }
    offsets.sort_by_key(|(offset, _)| **offset);
    let (mut read, mut rest) = (0, after);
    for (offset, is_start) in offsets {
        for word in Span::new(read, *offset).of(before).split_whitespace() {
            rest = skip_word(rest, word);
        }
        read = *offset;
        let following = if is_start { rest.trim_start() } else { rest };
        *offset = after.len() - following.len();
    }
}

/// What follows `word` in `text`, where it may have gained blanks before it and inside it.
fn skip_word<'t>(text: &'t str, word: &str) -> &'t str {
    if let Some(rest) = text.trim_start().strip_prefix(word) {
        return rest;
    }
    let mut rest = text;
    for character in word.chars() {
        rest = rest.trim_start().strip_prefix(character).unwrap_or(rest);
    }
    rest
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::apply_edits;

    fn find(text: &str, part: &str) -> Span {
        let start = text.find(part).unwrap();
        Span::new(start, start + part.len())
    }

    #[test]
    fn the_innermost_node_is_found_after_layout() {
        let source = SourceFile::new("main.tf", "a { b = \"${f(x)}\" }");
        let (printed, laid_out) = (
            "a {\nb = f(x)# é\n}\n# end\n",
            "a {\r\n  b   = f(x) # é\r\n}\r\n# end\r\n",
        );
        let pairs = [
            ("a {\nb = f(x)# é\n}", source.text.as_str()),
            ("b = f(x)", "b = \"${f(x)}\""),
            ("f(x)", "f(x)"),
            ("x", "x"),
        ];
        let mut mappings = pairs.map(|(new, old)| Mapping {
            translated: find(printed, new),
            original: find(&source.text, old),
            is_copy: false,
        });
        follow_layout(&mut mappings, printed, laid_out);
        let map = SourceMap::new(source.clone(), mappings.to_vec());
        let original = |part| map.original(find(laid_out, part)).of(&source.text);
        assert_eq!(original("x"), "x");
        assert_eq!(original("(x"), "f(x)");
        assert_eq!(original("b"), "b = \"${f(x)}\"");
        assert_eq!(original("}"), source.text);
        assert_eq!(original("# end"), "");
        assert_eq!(map.locate(Span::at(find(laid_out, "f").start)).column(), 12);
    }

    #[test]
    fn text_between_edits_keeps_its_exact_place() {
        let source = SourceFile::new("main.tf.json", r#"{"a": true, "b": "kept"}"#);
        let edits = vec![
            Edit::replace(find(&source.text, "true"), "\"1\""),
            Edit::insert(1, "\"new\": null, "),
        ];
        let map = SourceMap::of_edits(source.clone(), &edits);
        let text = apply_edits(&source.text, edits).unwrap();
        let original = |part| map.original(find(&text, part)).of(&source.text);
        assert_eq!(original("kept"), "kept");
        assert_eq!(original("\"1\""), "true");
        assert_eq!(original(r#""a": "1", "b""#), r#""a": true, "b""#);
        assert_eq!(map.original(find(&text, "null")), Span::at(1));
    }
}
