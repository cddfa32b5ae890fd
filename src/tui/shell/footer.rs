//! The last line: the keys that do something now.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::global_keys;
use crate::tui::keymap::KeyHint;
use crate::tui::pages::PageSet;
use crate::tui::stack::OpenStack;
use crate::tui::widgets::theme::ACCENT;

/// The last hints, which on a page are help and quit, stay however narrow the screen is.
const ALWAYS_KEPT: usize = 2;

/// Each offered intent of the current page, under the first of its keys that no earlier one has taken.
pub fn offered_keys(pages: &mut PageSet, stack: &OpenStack) -> Vec<KeyHint> {
    let mut hints: Vec<KeyHint> = Vec::new();
    for binding in pages.shown.bindings() {
        if binding.label.is_empty() {
            continue;
        }
        let is_free = |key: &str| hints.iter().all(|hint| hint.key != key);
        if let Some(&(key, intent)) = binding.keys.iter().find(|(key, _)| is_free(key))
            && !pages.current().omits_from_footer(intent)
            && global_keys::offer(intent, pages, stack).is_ok()
        {
            hints.push(KeyHint::new(key, binding.label));
        }
    }
    hints
}

pub fn draw(mut hints: Vec<KeyHint>, frame: &mut Frame, area: Rect) {
    while line(&hints).width() > usize::from(area.width) && hints.len() > ALWAYS_KEPT {
        hints.remove(hints.len() - ALWAYS_KEPT - 1);
    }
    frame.render_widget(line(&hints), area);
}

fn line(hints: &[KeyHint]) -> Line<'static> {
    let mut line = Line::default();
    for hint in hints {
        line.push_span(Span::styled(format!(" {}", hint.key), ACCENT));
        line.push_span(format!(" {} ", hint.label));
    }
    line
}
