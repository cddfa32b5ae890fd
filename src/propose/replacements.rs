//! From places in an edited text back to the text before the edits.

use crate::syntax::{Edit, Span};

/// The parts in which two texts differ, in order.
#[derive(Clone, Debug)]
pub struct Replacements(Vec<Replacement>);

#[derive(Clone, Debug)]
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
    pub fn trace(&self, span: Span) -> Span {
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
        let trace = |text: &str| {
            let start = laid_out.rfind(text).unwrap();
            rounds[0].trace(rounds[1].trace(Span::new(start, start + text.len())))
        };
        assert_eq!(trace("x"), Span::new(9, 10));
        assert_eq!(trace("a"), Span::new(0, 1));
        assert_eq!(trace("long(x, x)").of(authored), "f(x, x)");
        assert_eq!(trace("new"), Span::at(0));
    }
}
