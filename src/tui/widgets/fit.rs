//! Fitting text into columns.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_truncate::{Alignment, UnicodeTruncateStr};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The width of a column that holds all of `texts`.
pub fn widest(texts: impl IntoIterator<Item = impl AsRef<str>>) -> usize {
    let widths = texts.into_iter().map(|text| text.as_ref().width());
    widths.max().unwrap_or(0)
}

pub fn padded(text: &str, width: usize) -> String {
    text.unicode_pad(width, Alignment::Left, false).into_owned()
}

/// Keeps the start.
pub fn cut_end(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let (start, _) = text.unicode_truncate(width.saturating_sub(1));
    format!("{start}…")
}

/// Keeps the end, as of a path.
pub fn cut_start(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let (end, _) = text.unicode_truncate_start(width.saturating_sub(1));
    format!("…{end}")
}

/// What follows the modules and the type of an address.
pub fn own_name(address: &str) -> &str {
    // A key may hold dots.
    let key = address.rfind("[\"").filter(|_| address.ends_with("\"]"));
    let dot = address[..key.unwrap_or(address.len())].rfind('.');
    &address[dot.map_or(0, |dot| dot + 1)..]
}

/// Shortens an address. Its own name stays whole if it can, and so does what tells it from the look-alikes among `others`.
pub fn distinct(address: &str, width: usize, others: &[String]) -> String {
    fn split(address: &str) -> (&str, &str) {
        address.split_at(address.len() - own_name(address).len())
    }
    let (scope, name) = split(address);
    if address.width() <= width || name.width() >= width {
        return around_difference(address, width, others);
    }
    let namesakes = others.iter().map(|other| split(other));
    let scopes = namesakes.filter(|(_, other)| *other == name);
    let scopes = Vec::from_iter(scopes.map(|(scope, _)| scope.to_owned()));
    around_difference(scope, width - name.width(), &scopes) + name
}

fn around_difference(name: &str, width: usize, others: &[String]) -> String {
    if name.width() <= width {
        return name.to_owned();
    }
    let letters: Vec<char> = name.chars().collect();
    let telling = telling_words(&letters, others);
    let mut head = String::from_iter(&letters[..telling.start]);
    let core = String::from_iter(&letters[telling.clone()]);
    let tail = String::from_iter(&letters[telling.end..]);
    let ellipses = usize::from(!head.is_empty()) + usize::from(!tail.is_empty());
    let Some(room) = width.checked_sub(core.width() + ellipses) else {
        let (start, used) = core.unicode_truncate(width / 2);
        return format!("{start}{}", cut_start(&core, width - used));
    };
    if !head.is_empty() {
        head = cut_end(&head, room + 1);
    }
    cut_end(&format!("{head}{core}{tail}"), width)
}

/// The whole words in which a name differs from its look-alikes. Without any, what follows the type.
fn telling_words(name: &[char], others: &[String]) -> Range<usize> {
    let after_type = name
        .iter()
        .rposition(|letter| *letter == '.')
        .map_or(0, |dot| dot + 1);
    let differing = others
        .iter()
        .filter_map(|other| difference(name, other))
        .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
        .unwrap_or(after_type..name.len());
    let is_boundary = |at: &usize| matches!(name[*at], '.' | '-' | '_' | '[' | ']');
    let start = (0..differing.start)
        .rfind(is_boundary)
        .map_or(0, |at| at + 1);
    let end = (differing.end..name.len())
        .find(is_boundary)
        .unwrap_or(name.len());
    start..end
}

/// Where a name differs from another, if they have at least half of it in common.
fn difference(name: &[char], other: &str) -> Option<Range<usize>> {
    if other.chars().eq(name.iter().copied()) {
        return None;
    }
    let agree = |(own, other): &(&char, char)| *own == other;
    let head = name.iter().zip(other.chars()).take_while(agree).count();
    let rest = name[head..].iter().rev();
    let tail = rest.zip(other.chars().rev()).take_while(agree).count();
    ((head + tail) * 2 >= name.len()).then_some(head..name.len() - tail)
}

#[derive(Clone, Copy)]
struct Letter {
    character: char,
    style: Style,
}

/// Breaks a line at spaces where it can, and indents what follows by `hang`.
pub fn wrapped(line: &Line, width: usize, hang: usize) -> Vec<Line<'static>> {
    let mut letters = Vec::new();
    for span in &line.spans {
        let style = line.style.patch(span.style);
        letters.extend(
            span.content
                .chars()
                .map(|character| Letter { character, style }),
        );
    }
    let mut lines = Vec::new();
    let mut rest = &letters[..];
    let mut indent = 0;
    loop {
        let (taken, left) = rest.split_at(line_length(rest, width, indent, hang));
        let mut line = Line::from(" ".repeat(indent));
        for run in taken.chunk_by(|a, b| a.style == b.style) {
            let text: String = run.iter().map(|letter| letter.character).collect();
            line.push_span(Span::styled(text, run[0].style));
        }
        lines.push(line);
        rest = match left {
            [Letter { character: ' ', .. }, after_space @ ..] => after_space,
            _ => left,
        };
        if rest.is_empty() {
            return lines;
        }
        indent = hang.min(width / 2);
    }
}

/// How many of the letters go on a line that is indented by `indent`.
fn line_length(letters: &[Letter], width: usize, indent: usize, hang: usize) -> usize {
    let mut used = indent;
    let overflow = letters.iter().position(|letter| {
        used += letter.character.width().unwrap_or(0);
        used > width
    });
    let Some(overflow) = overflow else {
        return letters.len();
    };
    let fitting = overflow.max(1);
    let is_break = |at: usize| letters.get(at).is_none_or(|letter| letter.character == ' ');
    // A break within leading spaces, or within the label that the indent hangs from, would gain nothing.
    let first_word = letters
        .iter()
        .position(|letter| letter.character != ' ')
        .unwrap_or(0);
    let earliest = first_word.max(hang.saturating_sub(indent)) + 1;
    let Some(space) = (earliest..=fitting).rfind(|at| is_break(*at)) else {
        return fitting;
    };
    // A word that is longer than a line has to be broken anyway, so it may as well start here.
    let next_width = width - hang.min(width / 2);
    let word_fits_next_line = (space + 1..=space + 1 + next_width).any(is_break);
    if word_fits_next_line { space } else { fitting }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortened_names_stay_distinct() {
        let names = ["1-etcd-main", "1-etcd-events", "2-etcd-main"]
            .map(|part| format!("module.cluster.aws_ebs_volume.{part}-production-eu-example-com"));
        let short = names.each_ref().map(|name| distinct(name, 30, &names));
        assert_eq!(
            short,
            [
                "module.cluster.aw…1-etcd-main…",
                "module.cluster.…1-etcd-events…",
                "module.cluster.aw…2-etcd-main…"
            ]
        );
        for width in 0..70 {
            assert!(distinct(&names[0], width, &names).width() <= width.max(1));
            assert!(
                distinct("aws_vpc.日本語の名前がとても長い場合", width, &[]).width()
                    <= width.max(1)
            );
        }
    }

    #[test]
    fn the_name_is_the_last_part_to_be_cut() {
        let names =
            ["east", "west"].map(|it| format!("module.{it}.aws_s3_bucket.logs[\"a.example.com\"]"));
        for (width, short) in [(22, "…"), (33, "module.west…")] {
            assert_eq!(
                distinct(&names[1], width, &names),
                format!("{short}logs[\"a.example.com\"]")
            );
        }
        assert_eq!(
            distinct("aws_ebs_volume.ebs-1-etcd-main", 22, &[]),
            "aws_eb…ebs-1-etcd-main"
        );
    }

    #[test]
    fn wrapping_prefers_spaces_and_loses_nothing() {
        let lines = wrapped(&Line::raw("1. one two three aws_ebs_volume.a"), 12, 3);
        assert_eq!(
            lines.iter().map(Line::to_string).collect::<Vec<_>>(),
            ["1. one two", "   three aws", "   _ebs_volu", "   me.a"]
        );
    }
}
