//! A list with a cursor and a filter, and a scrolled text. Both cost only what is on the screen to draw.

use std::ops::Range;
use std::sync::Arc;

use crate::tui::keymap::Motion;

#[derive(Clone)]
pub struct ListEntry<T> {
    item: T,
    /// What the filter searches, in lower case. A heading has none, and the cursor skips it.
    text: Option<String>,
}

pub struct Rows<T> {
    entries: Arc<[ListEntry<T>]>,
    filter: String,
    /// Positions in `entries` that pass the filter.
    shown: Vec<usize>,
    /// A position in `shown`.
    cursor: usize,
    scroll: Scroll,
}

#[derive(Clone, Copy, Default)]
pub struct Scroll {
    top: usize,
    /// As last drawn.
    height: usize,
}

/// Where a window lies in its list.
#[derive(Clone, Copy)]
pub struct Extent {
    /// The first line on the screen.
    pub top: usize,
    /// The number of all lines.
    pub length: usize,
    /// The position of the cursor among all lines, if one is to be shown.
    pub cursor: Option<usize>,
}

impl Extent {
    /// The line of the window that has the cursor.
    pub fn cursor_line(self) -> Option<usize> {
        self.cursor?.checked_sub(self.top)
    }
}

impl<T> ListEntry<T> {
    pub fn new(item: T, text: &str) -> Self {
        Self {
            item,
            text: Some(text.to_lowercase()),
        }
    }

    pub fn heading(item: T) -> Self {
        Self { item, text: None }
    }
}

impl<T> Default for Rows<T> {
    fn default() -> Self {
        Self {
            entries: Arc::default(),
            filter: String::new(),
            shown: Vec::new(),
            cursor: 0,
            scroll: Scroll::default(),
        }
    }
}

impl<T> Rows<T> {
    /// Keeps the filter and the cursor's place.
    pub fn replace(&mut self, entries: impl Into<Arc<[ListEntry<T>]>>) {
        self.entries = entries.into();
        self.apply_filter();
    }

    pub fn filter(&self) -> &str {
        &self.filter
    }

    pub fn set_filter(&mut self, filter: &str) {
        self.filter = filter.to_owned();
        self.cursor = 0;
        self.apply_filter();
    }

    fn apply_filter(&mut self) {
        let wanted = self.filter.to_lowercase();
        let passes = |entry: &ListEntry<T>| {
            wanted.is_empty()
                || entry
                    .text
                    .as_ref()
                    .is_some_and(|text| text.contains(&wanted))
        };
        self.shown = self
            .entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| passes(entry))
            .map(|(index, _)| index)
            .collect();
        self.settle(self.cursor, Motion::Down);
    }

    pub fn go(&mut self, motion: Motion) {
        self.settle(moved(self.cursor, motion, self.scroll.height), motion);
    }

    pub fn go_to(&mut self, wanted: impl Fn(&T) -> bool) {
        let position = self.shown().position(wanted);
        self.cursor = position.unwrap_or(self.cursor);
    }

    /// Puts the cursor on the row nearest to `wanted` that is no heading, in the direction of travel if possible.
    fn settle(&mut self, wanted: usize, motion: Motion) {
        let wanted = wanted.min(self.shown.len().saturating_sub(1));
        let is_row = |position: &usize| {
            self.shown
                .get(*position)
                .is_some_and(|index| self.entries[*index].text.is_some())
        };
        let above = (0..=wanted).rfind(is_row);
        let below = (wanted..self.shown.len()).find(is_row);
        let nearest = match motion {
            Motion::Up | Motion::PageUp | Motion::Last => above.or(below),
            Motion::Down | Motion::PageDown | Motion::First => below.or(above),
        };
        self.cursor = nearest.unwrap_or(0);
    }

    pub fn selected(&self) -> Option<&T> {
        Some(&self.entries[*self.shown.get(self.cursor)?].item)
    }

    pub fn shown(&self) -> impl ExactSizeIterator<Item = &T> {
        self.shown.iter().map(|index| &self.entries[*index].item)
    }

    /// The number of rows, whatever the filter.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Scrolls so that the cursor, and the line above it, are among `height` lines.
    pub fn fit(&mut self, height: usize) {
        let top = self
            .scroll
            .top
            .min(self.cursor.saturating_sub(1))
            .max((self.cursor + 1).saturating_sub(height));
        self.scroll.top = top;
        self.scroll.fit(self.shown.len(), height);
    }

    /// The rows on the screen.
    pub fn window(&self) -> impl Iterator<Item = &T> {
        let end = self.shown.len().min(self.scroll.top + self.scroll.height);
        (self.scroll.top..end).map(|position| &self.entries[self.shown[position]].item)
    }

    pub fn extent(&self) -> Extent {
        Extent {
            top: self.scroll.top,
            length: self.shown.len(),
            cursor: Some(self.cursor),
        }
    }
}

impl Scroll {
    pub const END: Self = Self {
        top: usize::MAX,
        height: 0,
    };

    pub fn at(top: usize) -> Self {
        Self { top, height: 0 }
    }

    pub fn top(self) -> usize {
        self.top
    }

    pub fn go(&mut self, motion: Motion) {
        self.top = moved(self.top, motion, self.height);
    }

    /// The lines to draw, of `length`, where `height` fit.
    pub fn fit(&mut self, length: usize, height: usize) -> Range<usize> {
        *self = Self {
            top: self.top.min(length.saturating_sub(height)),
            height,
        };
        self.top..length.min(self.top + height)
    }
}

fn moved(position: usize, motion: Motion, height: usize) -> usize {
    let page = height.saturating_sub(1).max(1);
    match motion {
        Motion::Up => position.saturating_sub(1),
        Motion::Down => position.saturating_add(1),
        Motion::PageUp => position.saturating_sub(page),
        Motion::PageDown => position.saturating_add(page),
        Motion::First => 0,
        Motion::Last => usize::MAX,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cursor_skips_headings_and_follows_the_filter() {
        let mut rows = Rows::default();
        rows.replace(vec![
            ListEntry::heading("A"),
            ListEntry::new("a", "One"),
            ListEntry::heading("B"),
            ListEntry::new("b", "Two"),
        ]);
        let mut visited = vec![*rows.selected().unwrap()];
        for motion in [
            Motion::Down,
            Motion::Down,
            Motion::Up,
            Motion::Up,
            Motion::Last,
            Motion::First,
        ] {
            rows.go(motion);
            visited.push(*rows.selected().unwrap());
        }
        assert_eq!(visited.concat(), "abbaaba");
        rows.set_filter("TW");
        assert_eq!(rows.selected(), Some(&"b"));
        rows.set_filter("none");
        assert_eq!(rows.selected(), None);
    }
}
