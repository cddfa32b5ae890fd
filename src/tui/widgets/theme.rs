//! Styles. No background is set, and each colour is a mid-tone among the 256, which themes leave alone. Of the first
//! sixteen, blue and red cannot be read on xterm's black, nor green, yellow and cyan on its white.
//! Every meaning is also in a word, a sign or an attribute, so nothing is lost under `NO_COLOR`.

use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Span;

use crate::migration::Outcome;
use crate::plan::{Row, Verdict};
use crate::report::words;

const BLUE: Color = Color::Indexed(31);
const GREEN: Color = Color::Indexed(64);
const RED: Color = Color::Indexed(196);
const GREY: Color = Color::Indexed(243);
const MAGENTA: Color = Color::Indexed(164);

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().add_modifier(Modifier::BOLD);
/// Not the faint attribute, which leaves too little of a theme whose text is grey already.
pub const DIM: Style = Style::new().fg(GREY);
pub const ACCENT: Style = BOLD.fg(BLUE);
pub const GOOD: Style = Style::new().fg(GREEN);
pub const BAD: Style = Style::new().fg(RED);
pub const ALARM: Style = BOLD.fg(RED);
pub const CAUTION: Style = BOLD.fg(MAGENTA);
pub const REVERSED: Style = Style::new().add_modifier(Modifier::REVERSED);
pub const MATCH: Style = REVERSED;
pub const CURRENT_MATCH: Style =
    CAUTION.add_modifier(Modifier::REVERSED.union(Modifier::UNDERLINED));

pub fn of(verdict: Option<Verdict>) -> Style {
    match verdict {
        Some(Verdict::Safe) => BOLD.patch(GOOD),
        Some(Verdict::NeedsReview) => CAUTION,
        Some(Verdict::DataAtRisk) | None => ALARM,
    }
}

/// A destroy looks like danger even where no data is at risk.
pub fn of_change(row: &Row) -> Style {
    match row.risk {
        Verdict::Safe => PLAIN,
        _ if row.action.destroys() => ALARM,
        risk => of(Some(risk)),
    }
}

/// For the headline of a plan that could be applied.
pub fn of_headline(outcome: &Outcome) -> Style {
    let is_alarming = |row: &Row| of_change(row) == ALARM;
    if outcome.failure().is_some() || outcome.rows().iter().any(is_alarming) {
        ALARM
    } else {
        BOLD
    }
}

pub fn badge(text: &str, style: Style) -> Span<'static> {
    Span::styled(format!(" {} ", text.to_uppercase()), style.patch(REVERSED))
}

pub fn verdict(verdict: Option<Verdict>) -> Span<'static> {
    badge(&words::verdict(verdict), of(verdict))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As WCAG defines it.
    fn luminance(channels: [u8; 3]) -> f64 {
        let [red, green, blue] = channels.map(|channel| match f64::from(channel) / 255.0 {
            low if low <= 0.04045 => low / 12.92,
            high => ((high + 0.055) / 1.055).powf(2.4),
        });
        0.2126 * red + 0.7152 * green + 0.0722 * blue
    }

    #[test]
    fn every_colour_can_be_read_on_dark_and_on_light() {
        let (dracula, solarized_light) = ([0x28, 0x2a, 0x36], [0xfd, 0xf6, 0xe3]);
        let backgrounds = [
            ([0; 3], 4.0),
            ([255; 3], 4.0),
            (dracula, 3.0),
            (solarized_light, 3.0),
        ];
        for style in [ACCENT, GOOD, BAD, ALARM, CAUTION, DIM] {
            let Some(Color::Indexed(index @ 16..)) = style.fg else {
                panic!("a theme can change {style:?}");
            };
            let level =
                |step: u8| [0, 95, 135, 175, 215, 255][usize::from((index - 16) / step % 6)];
            let channels = match index.checked_sub(232) {
                Some(grey) => [8 + 10 * grey; 3],
                None => [36, 6, 1].map(level),
            };
            let own = luminance(channels) + 0.05;
            for (background, least) in backgrounds {
                let other = luminance(background) + 0.05;
                let ratio = (own / other).max(other / own);
                assert!(ratio > least - 0.01, "{index} on {background:?}: {ratio}");
            }
        }
    }
}
