//! Traces a position in a file's present text back to what its author wrote.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use similar::Algorithm;

use crate::syntax::{Edit, SourceFile, Span};

/// How a text came from the author's: by translation from 0.11, if at all, and then by rounds of edits.
#[derive(Clone, Default)]
pub struct Origin {
    pub translation: Option<Arc<Translation>>,
    pub rounds: Vec<Arc<Replacements>>,
}

impl Origin {
    /// The span of `authored` that a span of the present text came from.
    pub fn trace(&self, mut span: Span, authored: &str) -> Span {
        for round in self.rounds.iter().rev() {
            span = round.trace(span);
        }
        match &self.translation {
            Some(translation) => translation.trace(span, authored),
            None => span,
        }
    }
}

/// The parts in which two texts differ, in order.
pub struct Replacements(Vec<Replacement>);

struct Replacement {
    old: Span,
    new: Span,
}

impl Replacements {
    /// `edits` must not overlap.
    pub fn of_edits(edits: &[Edit]) -> Self {
        // The order and the equal edits are treated as `apply_edits` treats them.
        let mut edits: Vec<&Edit> = edits.iter().collect();
        edits.sort_by_key(|edit| edit.span);
        edits.dedup();
        let (mut old_end, mut new_end) = (0, 0);
        let mut replacements = Vec::new();
        for edit in edits {
            let start = new_end + (edit.span.start - old_end);
            (old_end, new_end) = (edit.span.end, start + edit.text.len());
            replacements.push(Replacement {
                old: edit.span,
                new: Span::new(start, new_end),
            });
        }
        Self(replacements)
    }

    /// For two texts that differ only in their blanks.
    pub fn of_layout(old: &str, new: &str) -> Self {
        let (old, new) = (old.as_bytes(), new.as_bytes());
        let after_blanks =
            |text: &[u8], at: usize| text.len() - text[at..].trim_ascii_start().len();
        let (mut in_old, mut in_new) = (0, 0);
        let mut replacements = Vec::new();
        while in_old < old.len() && in_new < new.len() {
            let (old_end, new_end) = (after_blanks(old, in_old), after_blanks(new, in_new));
            if old_end - in_old != new_end - in_new {
                replacements.push(Replacement {
                    old: Span::new(in_old, old_end),
                    new: Span::new(in_new, new_end),
                });
            }
            (in_old, in_new) = (old_end + 1, new_end + 1);
        }
        Self(replacements)
    }

    /// A position inside new text goes to the edge of the text that it replaced.
    fn trace(&self, span: Span) -> Span {
        let start = match self.last_starting_before(span.start + 1) {
            Some(found) if span.start < found.new.end => found.old.start,
            Some(found) => found.old.end + (span.start - found.new.end),
            None => span.start,
        };
        let end = match self.last_starting_before(span.end) {
            Some(found) => found.old.end + span.end.saturating_sub(found.new.end),
            None => span.end,
        };
        Span::new(start, end.max(start))
    }

    fn last_starting_before(&self, offset: usize) -> Option<&Replacement> {
        self.0[..self.0.partition_point(|found| found.new.start < offset)].last()
    }
}

/// The text that the translation from 0.11 wrote.
pub struct Translation {
    source: Arc<SourceFile>,
    /// For each of its lines, the author's line that it came from.
    authored_lines: OnceLock<Vec<Span>>,
}

impl Translation {
    pub fn new(source: Arc<SourceFile>) -> Self {
        Self {
            source,
            authored_lines: OnceLock::new(),
        }
    }

    /// The same text on the author's line, or else that whole line.
    fn trace(&self, span: Span, authored: &str) -> Span {
        let lines = self
            .authored_lines
            .get_or_init(|| pair_lines(authored, &self.source.text));
        let number = self.source.locate(span).line();
        let line = lines.get(number - 1).copied().unwrap_or_default();
        let (written, wanted) = (line.of(authored), span.of(&self.source.text));
        match written.find(wanted) {
            Some(at) => Span::new(line.start + at, line.start + at + wanted.len()),
            None => Span::new(line.end - written.trim_start().len(), line.end),
        }
    }
}

/// For each line of `new`, a line of `old`. They are paired by their first words, which a translation mostly keeps.
fn pair_lines(old: &str, new: &str) -> Vec<Span> {
    let mut old_lines = Vec::new();
    let mut start = 0;
    for line in old.split('\n') {
        old_lines.push(Span::new(start, start + line.len()));
        start += line.len() + 1;
    }
    let deadline = Instant::now() + Duration::from_secs(2);
    let steps = similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        &first_words(old),
        &first_words(new),
        Some(deadline),
    );
    let mut paired = Vec::new();
    for step in steps {
        let from = step.old_range();
        for offset in 0..step.new_range().len() {
            let line = (from.start + offset).min(from.end.saturating_sub(1));
            paired.push(old_lines.get(line).copied().unwrap_or_default());
        }
    }
    paired
}

fn first_words(text: &str) -> Vec<&str> {
    text.split('\n')
        .map(|line| {
            let mut words = line.split([' ', '\t', '\r', '"', '=']);
            words.find(|word| !word.is_empty()).unwrap_or("")
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_is_traced_through_edits_and_layout() {
        let authored = "a = f(x, x)";
        let edits = [Edit::replace(4..5, "long"), Edit::insert(0, "# new\n")];
        let (edited, laid_out) = ("# new\na = long(x, x)", "# new\n  a   = long(x, x)");
        let rounds = [
            Replacements::of_edits(&edits),
            Replacements::of_layout(edited, laid_out),
        ];
        let origin = Origin {
            translation: None,
            rounds: rounds.map(Arc::new).into(),
        };
        let trace = |text: &str| {
            let start = laid_out.rfind(text).unwrap();
            origin.trace(Span::new(start, start + text.len()), authored)
        };
        assert_eq!(trace("x"), Span::new(9, 10));
        assert_eq!(trace("a"), Span::new(0, 1));
        assert_eq!(trace("long(x, x)").of(authored), "f(x, x)");
        assert_eq!(trace("new"), Span::at(0));
    }
}
