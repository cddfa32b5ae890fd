//! Fitting text into columns.

use ratatui::text::{Line, Span};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

fn width_of(character: char) -> usize {
    character.width().unwrap_or(0)
}

pub fn padded(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// Keeps the start.
pub fn cut_end(text: &str, width: usize) -> String {
    if text.width() <= width {
        text.to_owned()
    } else {
        take(text.chars(), width.saturating_sub(1))
            .chain(['…'])
            .collect()
    }
}

/// Keeps the end, as of a path.
pub fn cut_start(text: &str, width: usize) -> String {
    cut_end(&text.chars().rev().collect::<String>(), width)
        .chars()
        .rev()
        .collect()
}

fn take(characters: impl Iterator<Item = char>, width: usize) -> impl Iterator<Item = char> {
    characters.scan(0, move |used, character| {
        *used += width_of(character);
        (*used <= width).then_some(character)
    })
}

/// Shortens a name so that what tells it from the look-alikes among `others` stays.
pub fn distinct(name: &str, width: usize, others: &[String]) -> String {
    if name.width() <= width {
        return name.to_owned();
    }
    let letters: Vec<char> = name.chars().collect();
    let length = letters.len();
    let differences = others
        .iter()
        .filter(|other| *other != name)
        .filter_map(|other| {
            let head = name
                .chars()
                .zip(other.chars())
                .take_while(|(a, b)| a == b)
                .count();
            let tail = name
                .chars()
                .rev()
                .zip(other.chars().rev())
                .take_while(|(a, b)| a == b)
                .count()
                .min(length - head);
            ((head + tail) * 2 >= length).then_some((head, length - tail))
        });
    // Without a look-alike, what follows the type says the most.
    let own_name = name
        .rsplit_once('.')
        .map_or(0, |(head, _)| head.chars().count() + 1);
    let (start, end) = differences
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .unwrap_or((own_name, length));
    let is_boundary = |at: usize| matches!(letters[at], '.' | '-' | '_' | '[' | ']');
    let start = (0..start)
        .rfind(|at| is_boundary(*at))
        .map_or(0, |at| at + 1);
    let end = (end..length).find(|at| is_boundary(*at)).unwrap_or(length);
    let part = |range: std::ops::Range<usize>| letters[range].iter().collect::<String>();
    let (head, core, tail) = (part(0..start), part(start..end), part(end..length));
    let marks = usize::from(!head.is_empty()) + usize::from(!tail.is_empty());
    let Some(room) = width.checked_sub(core.width() + marks) else {
        let first: String = take(core.chars(), width / 2).collect();
        return cut_start(&core, width - first.width())
            .chars()
            .fold(first, |text, character| text + &character.to_string());
    };
    let head = if head.is_empty() {
        head
    } else {
        cut_end(&head, room + 1)
    };
    cut_end(&format!("{head}{core}{tail}"), width)
}

/// Breaks a line at spaces where it can, and indents what follows by `hang`.
pub fn wrapped(line: &Line, width: usize, hang: usize) -> Vec<Line<'static>> {
    let styled = line.spans.iter().flat_map(|span| {
        span.content
            .chars()
            .map(|character| (character, line.style.patch(span.style)))
    });
    let (cells, mut lines): (Vec<_>, Vec<Line>) = (styled.collect(), Vec::new());
    let mut rest = &cells[..];
    while !rest.is_empty() || lines.is_empty() {
        let indent = if lines.is_empty() {
            0
        } else {
            hang.min(width / 2)
        };
        let fits = take(rest.iter().map(|(character, _)| *character), width - indent)
            .count()
            .max(1)
            .min(rest.len());
        let is_break = |at: &usize| rest.get(*at).is_none_or(|(character, _)| *character == ' ');
        let first_word = rest
            .iter()
            .position(|(character, _)| *character != ' ')
            .unwrap_or(0)
            .max(hang - indent.min(hang));
        // A word that is longer than a line has to be broken anyway, so it may as well start here.
        let word_fits_next =
            |at: &usize| (at + 1..=at + 1 + width - hang.min(width / 2)).any(|end| is_break(&end));
        let at_space = (first_word + 1..=fits)
            .rev()
            .find(is_break)
            .filter(|at| *at == fits || word_fits_next(at));
        let (taken, left) = rest.split_at(at_space.unwrap_or(fits));
        let runs = taken
            .chunk_by(|a, b| a.1 == b.1)
            .map(|run| Span::styled(run.iter().map(|cell| cell.0).collect::<String>(), run[0].1));
        lines.push(
            std::iter::once(Span::raw(" ".repeat(indent)))
                .chain(runs)
                .collect(),
        );
        rest = &left[usize::from(left.first().is_some_and(|cell| cell.0 == ' '))..];
    }
    lines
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
    fn wrapping_prefers_spaces_and_loses_nothing() {
        let lines = wrapped(&Line::raw("1. one two three aws_ebs_volume.a"), 12, 3);
        assert_eq!(
            lines.iter().map(Line::to_string).collect::<Vec<_>>(),
            ["1. one two", "   three aws", "   _ebs_volu", "   me.a"]
        );
    }
}
