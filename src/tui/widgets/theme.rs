//! Styles. They use the terminal's own palette and never set a background alone, so they suit light and dark.
//! Every meaning is also in a word, a sign or an attribute, so nothing is lost under `NO_COLOR`.

use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Span;

use crate::plan::Verdict;
use crate::report::words;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().add_modifier(Modifier::BOLD);
pub const DIM: Style = Style::new().add_modifier(Modifier::DIM);
/// Not cyan, which cannot be read on white.
pub const ACCENT: Style = BOLD.fg(Color::Blue);
pub const GOOD: Style = Style::new().fg(Color::Green);
pub const BAD: Style = Style::new().fg(Color::Red);
pub const ALARM: Style = BOLD.fg(Color::Red);
/// Not yellow, which cannot be read on white.
pub const CAUTION: Style = BOLD.fg(Color::Magenta);
pub const REVERSED: Style = Style::new().add_modifier(Modifier::REVERSED);

pub fn of(verdict: Option<Verdict>) -> Style {
    match verdict {
        Some(Verdict::Safe) => BOLD.patch(GOOD),
        Some(Verdict::NeedsReview) => CAUTION,
        Some(Verdict::DataAtRisk) | None => ALARM,
    }
}

pub fn badge(text: &str, style: Style) -> Span<'static> {
    Span::styled(format!(" {} ", text.to_uppercase()), style.patch(REVERSED))
}

pub fn verdict(verdict: Option<Verdict>) -> Span<'static> {
    badge(&words::verdict(verdict), of(verdict))
}
