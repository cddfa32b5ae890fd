//! The lines around a finding, for a screen that has room for them.

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::report::Cleaner;
use crate::syntax::{Location, SourceFile};
use crate::tui::widgets::theme::{ACCENT, BOLD, DIM, PLAIN};
use crate::tui::widgets::{fit, pane};

const GUTTER: usize = 7;

/// Keeps the last file's text, which is masked as a whole because a secret may span lines.
#[derive(Default)]
pub struct SourcePane(Option<(Arc<SourceFile>, String)>);

impl SourcePane {
    pub fn draw(&mut self, location: &Location, cleaner: &Cleaner, frame: &mut Frame, area: Rect) {
        self.0
            .take_if(|(file, _)| !Arc::ptr_eq(file, &location.file));
        let (_, text) = (self.0)
            .get_or_insert_with(|| (location.file.clone(), cleaner.masked(&location.file.text)));
        let inside = pane::framed(frame, area, &cleaner.path(location.path()));
        let above = usize::from(inside.height / 4);
        let lines = (1..).zip(text.lines());
        let shown = lines.skip(location.line().saturating_sub(above + 1));
        for (row, (number, line)) in inside.rows().zip(shown) {
            let (gutter, style) = if number == location.line() {
                (Span::styled(format!("{number:>5}▸ "), ACCENT), BOLD)
            } else {
                (Span::styled(format!("{number:>5}  "), DIM), PLAIN)
            };
            let line = fit::cut_end(&cleaner.line(line), usize::from(inside.width) - GUTTER);
            frame.render_widget(Line::from(vec![gutter, Span::styled(line, style)]), row);
        }
    }
}
