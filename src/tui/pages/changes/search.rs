//! The search through the diffs of all files and the state's moves. It sees only what is masked.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use regex::{Regex, RegexBuilder};

use crate::tui::keymap::Direction;
use crate::tui::widgets::theme::{CURRENT_MATCH, MATCH};

/// A line of a file's diff, or one of the moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub tab: usize,
    pub line: usize,
}

#[derive(Default)]
pub struct Search {
    typed: String,
    /// `None` while nothing is typed.
    pattern: Option<Regex>,
    /// In order. Only the tabs before `searched` are covered.
    matches: Vec<Place>,
    searched: usize,
    current: Option<Place>,
}

impl Search {
    pub fn new(typed: &str) -> Self {
        let mut pattern = RegexBuilder::new(&regex::escape(typed));
        let pattern = pattern.case_insensitive(true).build().ok();
        Self {
            typed: typed.to_owned(),
            pattern: pattern.filter(|_| !typed.is_empty()),
            ..Self::default()
        }
    }

    pub fn typed(&self) -> &str {
        &self.typed
    }

    pub fn is_on(&self) -> bool {
        !self.typed.is_empty()
    }

    /// The first tab that has yet to be searched.
    pub fn next_tab(&self) -> usize {
        self.searched
    }

    /// Searches the lines of [`Self::next_tab`].
    pub fn add_tab(&mut self, lines: impl Iterator<Item = String>) {
        let tab = self.searched;
        for (line, text) in lines.enumerate() {
            if self.pattern.as_ref().is_some_and(|it| it.is_match(&text)) {
                self.matches.push(Place { tab, line });
            }
        }
        self.searched += 1;
    }

    pub fn count(&self) -> usize {
        self.matches.len()
    }

    pub fn count_in(&self, tab: usize) -> usize {
        let before = |tab| self.matches.partition_point(|place| place.tab < tab);
        before(tab + 1) - before(tab)
    }

    /// The number of the current match, from 1.
    pub fn position(&self) -> Option<usize> {
        let index = self.matches.binary_search(&self.current?).ok()?;
        Some(index + 1)
    }

    /// Goes on from the current match if it is in the tab that is shown, and else from `top`. It wraps around.
    pub fn step(&mut self, direction: Direction, top: Place) -> Option<Place> {
        let current = self.current.filter(|current| current.tab == top.tab);
        let mut places = self.matches.iter().copied();
        let next = match direction {
            Direction::Next => places
                .find(|place| current.map_or(*place >= top, |current| *place > current))
                .or(self.matches.first().copied()),
            Direction::Previous => places
                .rfind(|place| *place < current.unwrap_or(top))
                .or(self.matches.last().copied()),
        };
        self.current = next;
        next
    }

    /// Shows the matches in a line at `place`, whose text starts after `skipped` spans.
    pub fn highlight(
        &self,
        mut line: Line<'static>,
        skipped: usize,
        place: Place,
    ) -> Line<'static> {
        let (Some(pattern), Some(spans)) = (&self.pattern, line.spans.get(skipped..)) else {
            return line;
        };
        let text: String = spans.iter().map(|span| &*span.content).collect();
        let found = Vec::from_iter(pattern.find_iter(&text).map(|found| found.range()));
        let style = if self.current == Some(place) {
            CURRENT_MATCH
        } else {
            MATCH
        };
        let spans = line.spans.split_off(skipped);
        line.spans.extend(restyled(&spans, &found, style));
        line
    }
}

/// Gives `style` to the bytes in `ranges`, which count through all the spans.
fn restyled(spans: &[Span], ranges: &[Range<usize>], style: Style) -> Vec<Span<'static>> {
    let (mut parts, mut offset) = (Vec::new(), 0);
    for span in spans {
        let (text, mut done) = (&*span.content, 0);
        for range in ranges {
            let [start, end] =
                [range.start, range.end].map(|at| at.saturating_sub(offset).min(text.len()));
            if start < end {
                parts.push(Span::styled(text[done..start].to_owned(), span.style));
                parts.push(Span::styled(text[start..end].to_owned(), style));
                done = end;
            }
        }
        parts.push(Span::styled(text[done..].to_owned(), span.style));
        offset += text.len();
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_match_may_span_changed_and_unchanged_text() {
        let line = Line::from(vec!["a.É".into(), "a.".into(), "Éa".into(), ".é (".into()]);
        let shown = Search::new("A.é").highlight(line, 1, Place::default());
        let matched = shown.iter().filter(|span| span.style == MATCH);
        assert_eq!(String::from_iter(matched.map(|it| &*it.content)), "a.Éa.é");
        assert_eq!(shown.to_string(), "a.Éa.Éa.é (");
    }
}
