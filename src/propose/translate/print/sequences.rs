//! Line breaks, commas and comments between the entries of a sequence.

use super::printer::Printer;
use crate::propose::translate::sequence::{Gap, GapPart, Sequence};

/// Whether the author wrote nothing between the entries but commas and blanks.
pub fn is_compact<T>(sequence: &Sequence<T>) -> bool {
    !sequence.has_line_breaks() && !sequence.has_comments()
}

pub fn comment_lines(out: &mut Printer, comments: &[String]) {
    for comment in comments {
        out.push(comment);
        out.push("\n");
    }
}

/// One entry a line. An entry for which `is_apart` holds has empty lines around it.
pub fn lines<T>(
    out: &mut Printer,
    sequence: &Sequence<T>,
    is_apart: fn(&T) -> bool,
    print: fn(&mut Printer, &T),
) {
    let mut follows_apart = false;
    for (position, entry) in sequence.entries.iter().enumerate() {
        let wants_room = entry.node.as_ref().is_some_and(is_apart);
        let stands_apart = wants_room && entry.comments.is_empty();
        gap(out, &entry.gap);
        out.end_line();
        if (stands_apart || follows_apart) && position > 0 && entry.gap.line_ends() < 2 {
            out.push("\n");
        }
        comment_lines(out, &entry.comments);
        if wants_room && !stands_apart {
            out.push("\n");
        }
        if let Some(node) = &entry.node {
            print(out, node);
        }
        follows_apart = stands_apart;
    }
    gap(out, &sequence.end);
    out.end_line();
}

/// Entries between commas. If they take several lines, the brackets around them get lines of their own.
pub fn with_commas<T>(out: &mut Printer, sequence: &Sequence<T>, print: fn(&mut Printer, &T)) {
    let is_broken = sequence.has_line_breaks() && !sequence.entries.is_empty();
    for (position, entry) in sequence.entries.iter().enumerate() {
        if position > 0 {
            out.push(",");
        }
        gap(out, &entry.gap);
        if position == 0 && is_broken && entry.gap.line_ends() == 0 {
            out.push("\n");
        }
        if (position > 0 || !entry.gap.is_empty()) && !out.is_after_line_end() {
            out.push(" ");
        }
        if let Some(node) = &entry.node {
            print(out, node);
        }
    }
    if is_broken && !out.is_after_line_end() {
        out.push(",");
    }
    gap(out, &sequence.end);
    if is_broken {
        out.end_line();
    }
}

fn gap(out: &mut Printer, gap: &Gap) {
    // A heredoc or a comment has ended its line already.
    let is_line_ended = out.is_after_line_end() && gap.leading_line_feeds() > 0;
    for part in &gap.0[usize::from(is_line_ended)..] {
        match part {
            GapPart::LineFeed => out.push("\n"),
            GapPart::Comment(text) => {
                out.push(" ");
                out.push(text);
            }
        }
    }
}
