//! Frames, lists and dialogs.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{
    Block, BorderType, Paragraph, Scrollbar, ScrollbarOrientation, ScrollbarState,
};

use super::fit;
use super::rows::{Extent, Scroll};
use super::theme::{ALARM, BOLD, DIM, PLAIN, REVERSED};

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

/// Writes on the top right of a frame.
pub fn corner(frame: &mut Frame, area: Rect, spans: Vec<Span>) {
    let top = Rect { height: 1, ..area }.inner(Margin::new(1, 0));
    let line = Line::from(spans);
    let [_, place] =
        Layout::horizontal([Constraint::Fill(1), Constraint::Length(line.width() as u16)])
            .areas(top);
    frame.render_widget(line.style(Style::reset()), place);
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

/// A framed list of `rows` lines, and below it all the room that it does not need, or at least `least_below`.
pub fn list_above(area: Rect, rows: usize, least_below: u16) -> [Rect; 2] {
    let most = area.height.saturating_sub(least_below.max(area.height / 3));
    let height = (rows + 2).min(most.into()) as u16;
    Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area)
}

pub fn halves(area: Rect) -> [Rect; 2] {
    Layout::horizontal([Constraint::Fill(1); 2]).areas(area)
}

/// Draws as many lines as fit. The first of them is the one at the top of `extent`.
pub fn list<'a>(
    frame: &mut Frame,
    inside: Rect,
    lines: impl IntoIterator<Item = Line<'a>>,
    extent: Extent,
) {
    for (number, (row, line)) in inside.rows().zip(lines).enumerate() {
        frame.render_widget(line, row);
        if extent.cursor_line() == Some(number) {
            let whole = Rect {
                x: row.x - 1,
                width: row.width + 2,
                ..row
            };
            frame.render_widget(Span::raw("▸"), whole);
            for position in whole.positions() {
                if let Some(cell) = frame.buffer_mut().cell_mut(position) {
                    // Danger stays red under the cursor.
                    let kept = if Some(cell.fg) == ALARM.fg {
                        ALARM
                    } else {
                        PLAIN
                    };
                    cell.set_style(Style::reset().patch(kept).patch(REVERSED));
                }
            }
        }
    }
    scrollbar(frame, inside, extent);
}

/// Scrolls by item, and lays out only the items that are on the screen.
pub fn scrolled<T>(
    frame: &mut Frame,
    inside: Rect,
    scroll: &mut Scroll,
    items: &[T],
    lines_of: impl Fn(&T) -> Vec<Line<'static>>,
) {
    let height = usize::from(inside.height);
    let height_of = |item| lines_of(item).len();
    let on_last_screen = count_fitting(items.iter().rev().map(height_of), height);
    let last_top = items.len().saturating_sub(on_last_screen);
    let top = scroll.top().min(last_top);
    let on_screen = count_fitting(items[top..].iter().map(height_of), height);
    scroll.fit(last_top + on_screen, on_screen);
    let lines: Vec<Line> = items[top..]
        .iter()
        .flat_map(&lines_of)
        .take(height)
        .collect();
    frame.render_widget(Paragraph::new(lines), inside);
    scrollbar(
        frame,
        inside,
        Extent {
            top,
            length: last_top + height,
            cursor: None,
        },
    );
}

/// How many items of these heights fit into `room`. At least one is always shown.
fn count_fitting(heights: impl Iterator<Item = usize>, room: usize) -> usize {
    let mut used = 0;
    let fitting = heights.take_while(|height| {
        used += height;
        used <= room
    });
    fitting.count().max(1)
}

pub fn scrollbar(frame: &mut Frame, inside: Rect, extent: Extent) {
    let Extent { top, length, .. } = extent;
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

/// A box of this height in the middle of `area`.
pub fn dialog(area: Rect, height: u16) -> Rect {
    area.centered(
        Constraint::Length(dialog_width(area)),
        Constraint::Length(height),
    )
}

/// The width inside the frame of a [`dialog`].
pub fn dialog_text_width(area: Rect) -> u16 {
    dialog_width(area) - 4
}

fn dialog_width(area: Rect) -> u16 {
    (area.width - 2).min(110)
}
