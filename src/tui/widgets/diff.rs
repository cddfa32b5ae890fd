//! The lines of a diff, for files and for a plan's values alike.

use ratatui::style::Modifier;
use ratatui::text::{Line, Span};

use super::theme::{BAD, BOLD, DIM, GOOD, PLAIN};
use crate::report::diff::{DiffLine, Mark};

/// The width of a line's number and sign.
pub const GUTTER: usize = 7;
/// The spans of a line that hold its number and sign.
pub const GUTTER_SPANS: usize = 2;

pub fn line(line: &DiffLine, number: Option<usize>) -> Line<'static> {
    let style = match line.mark {
        Mark::Hunk => return Line::styled(format!("{:>1$}", "⋯", GUTTER - 2), DIM),
        Mark::Same => PLAIN,
        Mark::Removed => BAD,
        Mark::Added => GOOD,
    };
    let emphasis = style.add_modifier(Modifier::BOLD | Modifier::UNDERLINED);
    let mut spans = vec![
        Span::styled(format!("{:>5} ", number.unwrap_or(0)), DIM),
        Span::styled(line.mark.sign(), style.patch(BOLD)),
    ];
    for (is_changed, text) in &line.parts {
        let style = if *is_changed { emphasis } else { style };
        spans.push(Span::styled(text.clone(), style));
    }
    Line::from(spans)
}
