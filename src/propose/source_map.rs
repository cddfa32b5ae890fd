//! From places in a translated file back to the places in the author's file that they come from.

use std::cmp::Reverse;
use std::sync::Arc;

use super::replacements::Replacements;
use crate::syntax::{Edit, Location, SourceFile, Span};

#[derive(Clone, Debug)]
pub struct SourceMap {
    /// The author's file. For blocks that have left an override file, it is that file.
    source: Arc<SourceFile>,
    links: Links,
}

#[derive(Clone, Debug)]
enum Links {
    /// The nodes of a printed file, by start, and outer ones first.
    Nodes(Vec<Mapping>),
    /// The edits of a JSON file.
    Edits(Replacements),
}

#[derive(Clone, Copy, Debug)]
pub struct Mapping {
    pub translated: Span,
    pub original: Span,
}

/// Leads from a file's new text back to what its author wrote.
#[derive(Clone, Debug)]
pub struct Trace {
    pub(super) source: Arc<SourceFile>,
    pub(super) start: TraceStart,
    /// The edits and layouts since the start, in order.
    pub(super) rounds: Vec<Arc<Replacements>>,
}

#[derive(Clone, Debug)]
pub(super) enum TraceStart {
    Authored(Arc<SourceFile>),
    /// What the translation from 0.11 wrote, and its map.
    Translated(Arc<SourceFile>, Arc<SourceMap>),
}

impl Trace {
    /// The new text.
    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// The place that a span of the new text came from.
    pub fn locate(&self, mut span: Span) -> Location {
        for round in self.rounds.iter().rev() {
            span = round.trace(span);
        }
        match &self.start {
            TraceStart::Authored(on_disk) => on_disk.locate(span),
            TraceStart::Translated(translated, map) => map.locate(span, span.of(&translated.text)),
        }
    }
}

impl SourceMap {
    /// Mappings may nest. Of two with the same translated span, the later one counts.
    pub fn new(source: Arc<SourceFile>, mut mappings: Vec<Mapping>) -> Self {
        mappings.sort_by_key(|mapping| (mapping.translated.start, Reverse(mapping.translated.end)));
        Self {
            source,
            links: Links::Nodes(mappings),
        }
    }

    /// The map of the text that [`crate::syntax::apply_edits`] makes of `source`.
    pub fn of_edits(source: Arc<SourceFile>, edits: &[Edit]) -> Self {
        Self {
            source,
            links: Links::Edits(Replacements::of_edits(edits)),
        }
    }

    /// The author's span for a span of the translated text. Use `Span::at` for an offset.
    pub fn original(&self, span: Span) -> Span {
        match &self.links {
            Links::Nodes(mappings) => node_around(mappings, span),
            Links::Edits(replacements) => replacements.trace(span),
        }
    }

    /// The place in the author's file of a span that holds `text`. It is that very text if the author wrote it so.
    pub fn locate(&self, span: Span, text: &str) -> Location {
        let node = self.original(span);
        let exact = node
            .of(&self.source.text)
            .find(text)
            .map(|offset| node.start + offset);
        self.source
            .locate(exact.map_or(node, |start| Span::new(start, start + text.len())))
    }
}

/// The original of the innermost expression, label, argument or block around the span. Text outside all of them,
/// such as a comment between blocks, leads to the start of the last node before it.
fn node_around(mappings: &[Mapping], span: Span) -> Span {
    let last_byte = span.end.saturating_sub(1).max(span.start);
    let before =
        &mappings[..mappings.partition_point(|mapping| mapping.translated.start <= span.start)];
    match before
        .iter()
        .rfind(|mapping| last_byte < mapping.translated.end)
    {
        Some(mapping) => mapping.original,
        None if last_byte > span.start => {
            let first = node_around(mappings, Span::at(span.start));
            let last = node_around(mappings, Span::new(last_byte, span.end));
            Span::new(first.start, last.end.max(first.end))
        }
        None => Span::at(before.last().map_or(0, |mapping| mapping.original.start)),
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
        });
        follow_layout(&mut mappings, printed, laid_out);
        let map = SourceMap::new(source.clone(), mappings.to_vec());
        let original = |part| map.original(find(laid_out, part)).of(&source.text);
        assert_eq!(original("x"), "x");
        assert_eq!(original("(x"), "f(x)");
        assert_eq!(original("b"), "b = \"${f(x)}\"");
        assert_eq!(original("}"), source.text);
        assert_eq!(original("# end"), "");
        assert_eq!(map.locate(find(laid_out, "f"), "f").column(), 12);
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
