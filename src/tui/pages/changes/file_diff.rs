//! Draws the diff of one file: in one column, or with the old text beside the new.

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::search::{Place, Search};
use crate::report::diff::{DiffLine, Mark};
use crate::tui::widgets::diff::{self, GUTTER, GUTTER_SPANS};
use crate::tui::widgets::rows::Scroll;
use crate::tui::widgets::theme::DIM;
use crate::tui::widgets::{fit, pane};

const DIVIDER: &str = " │";

pub struct FileDiff {
    pub lines: Arc<[DiffLine]>,
    single: Vec<ScreenRow>,
    side_by_side: Vec<ScreenRow>,
}

/// Positions in the diff's lines.
#[derive(Clone, Copy)]
pub enum ScreenRow {
    Whole(usize),
    OldAndNew(Option<usize>, Option<usize>),
}

impl ScreenRow {
    pub fn lines(self) -> impl Iterator<Item = usize> {
        let sides = match self {
            Self::Whole(line) => [Some(line), None],
            Self::OldAndNew(old, new) => [old, new],
        };
        sides.into_iter().flatten()
    }
}

impl FileDiff {
    pub fn new(lines: Arc<[DiffLine]>) -> Self {
        let single: Vec<_> = (0..lines.len()).map(ScreenRow::Whole).collect();
        let has_both_sides = lines.iter().any(|line| line.old_number.is_some())
            && (lines.iter()).any(|line| matches!(line.mark, Mark::Same | Mark::Added));
        Self {
            side_by_side: if has_both_sides {
                paired(&lines)
            } else {
                single.clone()
            },
            single,
            lines,
        }
    }

    pub fn rows(&self, is_wide: bool) -> &[ScreenRow] {
        if is_wide {
            &self.side_by_side
        } else {
            &self.single
        }
    }
}

/// Puts each removed line beside the added one that takes its place.
fn paired(lines: &[DiffLine]) -> Vec<ScreenRow> {
    let (mut rows, mut at) = (Vec::new(), 0);
    let run = |from: usize, mark| {
        lines[from..]
            .iter()
            .take_while(|it| it.mark == mark)
            .count()
    };
    while at < lines.len() {
        let removed = run(at, Mark::Removed);
        let added = run(at + removed, Mark::Added);
        for step in 0..removed.max(added) {
            rows.push(ScreenRow::OldAndNew(
                (step < removed).then_some(at + step),
                (step < added).then_some(at + removed + step),
            ));
        }
        if removed + added == 0 {
            rows.push(ScreenRow::OldAndNew(Some(at), Some(at)));
        }
        at += (removed + added).max(1);
    }
    rows
}

pub struct DiffPane<'a> {
    pub diff: &'a FileDiff,
    pub tab: usize,
    pub search: &'a Search,
    pub is_wide: bool,
}

impl DiffPane<'_> {
    pub fn draw(&self, frame: &mut Frame, inside: Rect, scroll: &mut Scroll) {
        let width = usize::from(inside.width);
        let rows = self.diff.rows(self.is_wide);
        pane::scrolled(frame, inside, scroll, rows, |row| match *row {
            ScreenRow::Whole(at) => self.wrapped(at, self.diff.lines[at].number, width),
            ScreenRow::OldAndNew(old, new) => self.beside(old, new, width),
        });
    }

    fn wrapped(&self, at: usize, number: Option<usize>, width: usize) -> Vec<Line<'static>> {
        let place = Place {
            tab: self.tab,
            line: at,
        };
        let line = diff::line(&self.diff.lines[at], number);
        let line = self.search.highlight(line, GUTTER_SPANS, place);
        fit::wrapped(&line, width, GUTTER + 2)
    }

    fn beside(&self, old: Option<usize>, new: Option<usize>, width: usize) -> Vec<Line<'static>> {
        let (half, lines) = (width / 2 - 1, &self.diff.lines);
        let old = old.map_or_else(Vec::new, |at| self.wrapped(at, lines[at].old_number, half));
        let new = new.map_or_else(Vec::new, |at| self.wrapped(at, lines[at].number, half));
        let joined = |row: usize| {
            let mut line = old.get(row).cloned().unwrap_or_default();
            line.push_span(" ".repeat(half.saturating_sub(line.width())));
            line.push_span(Span::styled(DIVIDER, DIM));
            line.extend(new.get(row).cloned().unwrap_or_default());
            line
        };
        (0..old.len().max(new.len())).map(joined).collect()
    }
}
