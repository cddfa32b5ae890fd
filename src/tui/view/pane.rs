//! The frame, list and text that every step is built from.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{
    Block, BorderType, Paragraph, Scrollbar, ScrollbarOrientation, ScrollbarState,
};

use super::fit;
use super::theme::{BOLD, DIM, PLAIN, REVERSED};
use crate::tui::rows::Scroll;

/// From this width on, panes stand side by side.
pub const WIDE: u16 = 140;

/// Draws a titled frame and returns the space inside it.
pub fn framed(frame: &mut Frame, area: Rect, title: &str) -> Rect {
    framed_in(frame, area, title, DIM)
}

pub fn framed_in(frame: &mut Frame, area: Rect, title: &str, border: Style) -> Rect {
    frame.render_widget(
        Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(border),
        area,
    );
    if !title.is_empty() {
        let title = format!(
            " {} ",
            fit::cut_end(title, usize::from(area.width).saturating_sub(6))
        );
        let reset = Style::reset().patch(BOLD);
        frame.render_widget(
            Span::styled(title, reset),
            Rect { height: 1, ..area }.inner(Margin::new(1, 0)),
        );
    }
    area.inner(Margin::new(2, 1))
}

/// A list above its details, or beside them where there is room.
pub fn list_and_details(area: Rect, details_height: u16) -> [Rect; 2] {
    if area.width >= WIDE {
        Layout::horizontal([Constraint::Percentage(58), Constraint::Fill(1)]).areas(area)
    } else {
        Layout::vertical([
            Constraint::Fill(1),
            Constraint::Length(details_height.max(area.height / 3)),
        ])
        .areas(area)
    }
}

/// Draws rows that are already cut to the window. `extent` is the first row's position and the number of rows.
pub fn list(frame: &mut Frame, inside: Rect, rows: Vec<(Line, bool)>, extent: (usize, usize)) {
    for ((line, is_selected), row) in rows.into_iter().zip(inside.rows()) {
        frame.render_widget(line, row);
        if is_selected {
            let whole = Rect {
                x: row.x - 1,
                width: row.width + 2,
                ..row
            };
            frame.render_widget(Span::raw("▸"), whole);
            frame
                .buffer_mut()
                .set_style(whole, Style::reset().patch(REVERSED));
        }
    }
    scrollbar(frame, inside, extent);
}

pub fn scrollbar(frame: &mut Frame, inside: Rect, (top, length): (usize, usize)) {
    let height = usize::from(inside.height);
    if length > height {
        let bar = Scrollbar::new(ScrollbarOrientation::VerticalRight)
            .begin_symbol(None)
            .end_symbol(None)
            .track_symbol(None);
        let mut state = ScrollbarState::new(length - height + 1)
            .position(top)
            .viewport_content_length(height);
        frame.render_stateful_widget(
            bar.thumb_symbol("┃").thumb_style(Style::reset()),
            Rect {
                width: inside.width + 2,
                ..inside
            },
            &mut state,
        );
    }
}

/// Lines of prose, each with the indent of its continuation.
#[derive(Default)]
pub struct Text(Vec<(Line<'static>, usize)>);

impl Text {
    pub fn line(&mut self, line: impl Into<Line<'static>>) -> &mut Self {
        self.hanging(line, 0)
    }

    pub fn hanging(&mut self, line: impl Into<Line<'static>>, hang: usize) -> &mut Self {
        self.0.push((line.into(), hang));
        self
    }

    pub fn styled(&mut self, text: impl Into<String>, style: Style) -> &mut Self {
        self.0.extend(
            text.into()
                .lines()
                .map(|line| (Line::styled(line.to_owned(), style), 0)),
        );
        self
    }

    pub fn plain(&mut self, text: impl Into<String>) -> &mut Self {
        self.styled(text, PLAIN)
    }

    /// A heading after a blank line.
    pub fn section(&mut self, title: &str) -> &mut Self {
        self.gap().styled(title, BOLD)
    }

    pub fn gap(&mut self) -> &mut Self {
        if self.0.is_empty() {
            self
        } else {
            self.line("")
        }
    }

    pub fn bullet(&mut self, mark: &str, text: impl Into<String>) -> &mut Self {
        self.hanging(
            vec![
                Span::styled(format!("{mark} "), DIM),
                Span::raw(text.into()),
            ],
            mark.chars().count() + 1,
        )
    }

    fn wrapped(&self, width: u16) -> impl Iterator<Item = Line<'static>> {
        self.0
            .iter()
            .flat_map(move |(line, hang)| fit::wrapped(line, width.into(), *hang))
    }

    pub fn height(&self, width: u16) -> u16 {
        self.wrapped(width).count().try_into().unwrap_or(u16::MAX)
    }

    /// Draws as much as fits. `more` takes the last line if that is not all.
    pub fn draw(&self, frame: &mut Frame, inside: Rect, more: &str) {
        let height = usize::from(inside.height);
        let mut lines: Vec<Line> = self.wrapped(inside.width).take(height + 1).collect();
        if lines.len() > height {
            lines.truncate(height);
            let below = Rect {
                y: inside.bottom(),
                height: 1,
                ..inside
            };
            frame.render_widget(
                Line::from(Span::styled(format!(" {more} "), DIM)).right_aligned(),
                below,
            );
        }
        frame.render_widget(Paragraph::new(lines), inside);
    }

    pub fn draw_scrolled(&self, frame: &mut Frame, inside: Rect, scroll: &mut Scroll) {
        let lines: Vec<Line> = self.wrapped(inside.width).collect();
        let shown = scroll.fit(lines.len(), inside.height.into());
        scrollbar(frame, inside, (shown.start, lines.len()));
        frame.render_widget(Paragraph::new(lines[shown].to_vec()), inside);
    }
}

/// A pane with nothing but a short message.
pub fn message(frame: &mut Frame, inside: Rect, text: &str) {
    Text::default()
        .line("")
        .plain(text)
        .draw(frame, inside, "…");
}
