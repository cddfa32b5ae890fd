//! Prose that is wrapped to the pane in which it is drawn.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::rows::{Extent, Scroll};
use super::theme::{BOLD, DIM, PLAIN};
use super::{fit, pane};

/// Lines of prose, each with the indent of its continuation.
#[derive(Default)]
pub struct Text(Vec<(Line<'static>, usize)>);

impl Text {
    pub fn of(plain: impl Into<String>) -> Self {
        let mut text = Self::default();
        text.plain(plain);
        text
    }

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
        pane::scrollbar(
            frame,
            inside,
            Extent {
                top: shown.start,
                length: lines.len(),
                cursor: None,
            },
        );
        frame.render_widget(Paragraph::new(lines[shown].to_vec()), inside);
    }
}

/// A pane with nothing but a short message.
pub fn draw_message(frame: &mut Frame, inside: Rect, text: &str) {
    Text::default()
        .line("")
        .plain(text)
        .draw(frame, inside, "…");
}
