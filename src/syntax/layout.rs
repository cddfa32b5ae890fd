//! Indentation, alignment and line ends of native 0.12 text, as `terraform fmt` sets them.

use std::iter::repeat_n;

use similar::{Algorithm, capture_diff_slices};

/// What `terraform fmt` takes for one line: a heredoc or block comment is part of the line that opens it.
#[derive(Default)]
struct Line<'a> {
    /// The code before `assignment` and `comment`.
    lead: &'a str,
    /// From `=` on, if the value ends on this line.
    assignment: &'a str,
    comment: &'a str,
    /// The number of brackets opened, minus the number closed.
    brackets: isize,
}

/// Indents and aligns text whose lines end in LF and whose tokens are already spaced.
pub fn format(text: &str) -> String {
    let mut lines = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let (line, length) = read_line(rest);
        lines.push(line);
        rest = &rest[length..];
    }
    let mut open = Vec::new();
    let indents: Vec<usize> = lines
        .iter()
        .map(|line| indent(&mut open, line.brackets))
        .collect();
    let leads: Vec<usize> = lines
        .iter()
        .zip(&indents)
        .map(|(line, at)| at + line.lead.chars().count())
        .collect();
    let assignments = aligned(&leads, |row| !lines[row].assignment.is_empty());
    let end = |(row, line): (usize, &Line)| assignments[row] + line.assignment.chars().count();
    let ends: Vec<usize> = lines.iter().enumerate().map(end).collect();
    let comments = aligned(&ends, |row| !lines[row].comment.is_empty());
    let mut out = String::with_capacity(text.len() + text.len() / 4);
    for (row, line) in lines.iter().enumerate() {
        let cells = [
            (indents[row], line.lead),
            (assignments[row] - leads[row], line.assignment),
            (comments[row] - ends[row], line.comment),
        ];
        for (blanks, cell) in cells.into_iter().filter(|(_, cell)| !cell.is_empty()) {
            out.extend(repeat_n(' ', blanks));
            out.push_str(cell);
        }
        out.push('\n');
    }
    out
}

/// The column at which each row's next cell starts. Adjacent rows that have the cell share one column,
/// just after the widest of them.
fn aligned(widths: &[usize], has_cell: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut columns = widths.to_vec();
    let mut start = 0;
    for row in (0..=widths.len()).filter(|&row| row == widths.len() || !has_cell(row)) {
        let widest = widths[start..row].iter().max().copied().unwrap_or(0);
        columns[start..row].fill(widest + 1);
        start = row + 1;
    }
    columns
}

/// A line that opens several brackets indents what follows by one level only.
fn indent(open: &mut Vec<isize>, brackets: isize) -> usize {
    if brackets > 0 {
        open.push(brackets);
        return 2 * (open.len() - 1);
    }
    let mut closed = -brackets;
    while closed > 0
        && let Some(level) = open.pop()
    {
        if level > closed {
            open.push(level - closed);
        }
        closed -= level;
    }
    2 * open.len()
}

fn read_line(text: &str) -> (Line<'_>, usize) {
    let bytes = text.as_bytes();
    let line_end = |from: usize| {
        text[from..]
            .find('\n')
            .map_or(text.len(), |length| from + length)
    };
    let mut at = 0;
    let mut depth = 0;
    // The offset of the first `=`, and the depth there.
    let mut equals = None;
    let mut comment = None;
    let mut depth_at_heredoc = None;
    while at < bytes.len() && bytes[at] != b'\n' {
        at = match &bytes[at..] {
            [b'"', ..] => string_end(bytes, at + 1),
            [b'#', ..] | [b'/', b'/', ..] => {
                comment = Some(at);
                line_end(at)
            }
            [b'/', b'*', ..] => text[at + 2..]
                .find("*/")
                .map_or(text.len(), |length| at + length + 4),
            [b'<', b'<', ..] => {
                depth_at_heredoc.get_or_insert(depth);
                let mut end = line_end(at);
                let marker = text[at..end].trim_start_matches(['<', '-']);
                while end < text.len() {
                    let start = end + 1;
                    end = line_end(start);
                    if text[start..end].trim() == marker {
                        break;
                    }
                }
                end
            }
            [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'=', b'>', ..] => at + 2,
            [byte, ..] => {
                match byte {
                    b'=' if equals.is_none() => equals = Some((at, depth)),
                    b'(' | b'[' | b'{' => depth += 1,
                    b')' | b']' | b'}' => depth -= 1,
                    _ => {}
                }
                at + 1
            }
            [] => break,
        };
    }
    let end = at.min(text.len());
    let code_end = match comment {
        Some(start) if !text[..start].trim().is_empty() => start,
        _ => end,
    };
    let lead_end = match equals {
        Some((offset, depth_at_equals)) if depth_at_equals == depth => offset,
        _ => code_end,
    };
    let line = Line {
        lead: text[..lead_end].trim(),
        assignment: text[lead_end..code_end].trim_end(),
        comment: &text[code_end..end],
        brackets: depth_at_heredoc.unwrap_or(depth),
    };
    (line, text.len().min(end + 1))
}

/// The offset after the quote that closes a string, whose interpolations may hold more strings.
fn string_end(bytes: &[u8], mut at: usize) -> usize {
    let mut braces = 0;
    while at < bytes.len() {
        at += match (braces, &bytes[at..]) {
            (0, [b'"', ..]) => return at + 1,
            (0, [b'$', b'$', b'{', ..]) => 3,
            (0, [b'\\', ..]) => 2,
            (0, [b'$', b'{', ..]) => {
                braces = 1;
                2
            }
            (1.., [b'"', ..]) => string_end(bytes, at + 1) - at,
            (1.., [byte @ (b'{' | b'}'), ..]) => {
                braces += if *byte == b'{' { 1 } else { -1 };
                1
            }
            _ => 1,
        };
    }
    bytes.len()
}

/// Gives `new`, whose lines end in LF, the line ends of the `old` text that it replaces.
pub fn with_line_ends_of(old: &str, new: String) -> String {
    if !old.contains("\r\n") {
        return new;
    }
    let windows: Vec<bool> = old
        .split_inclusive('\n')
        .filter(|line| line.ends_with('\n'))
        .map(|line| line.ends_with("\r\n"))
        .collect();
    if windows.iter().all(|&is_windows| is_windows) {
        return new.replace('\n', "\r\n");
    }
    // The old text has both kinds. Match old and new lines by their first words, and copy each line's end.
    let words = |text| {
        str::lines(text)
            .map(|line| line.split_whitespace().next())
            .collect::<Vec<_>>()
    };
    let lines: Vec<&str> = new.lines().collect();
    let mut out = String::with_capacity(new.len() + lines.len());
    for change in capture_diff_slices(Algorithm::Patience, &words(old), &words(&new)) {
        let before = change.old_range();
        for (step, row) in change.new_range().enumerate() {
            let old_row = (before.start + step).min(before.end.saturating_sub(1));
            out.push_str(lines[row]);
            out.push_str(if windows.get(old_row) == Some(&true) {
                "\r\n"
            } else {
                "\n"
            });
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_indented_and_aligned() {
        let flat = "a {\nb = \"${f(\"}\")}\" # one\nlong = 1 # two\nlist = f([\n1,\n])\n\nc = <<E\n {\nE\ndd = 2\n}\n";
        let laid_out = "a {\n  b    = \"${f(\"}\")}\" # one\n  long = 1           # two\n  list = f([\n    1,\n  ])\n\n  \
                        c  = <<E\n {\nE\n  dd = 2\n}\n";
        assert_eq!(format(flat), laid_out);
    }

    #[test]
    fn each_line_keeps_its_end() {
        assert_eq!(with_line_ends_of("a\r\nb", "a\nb\n".into()), "a\r\nb\r\n");
        assert_eq!(
            with_line_ends_of("a 1\r\nb 2\nc 3\r\n", "a\nb\nc\nd\n".into()),
            "a\r\nb\nc\r\nd\r\n"
        );
    }
}
