//! Lines up `=` signs and trailing comments around edits, as `terraform fmt` does.

use super::{Body, Kind};
use crate::syntax::{Edit, Span};

/// An argument or object entry that has its line to itself.
struct Row {
    /// From the start of its line to the end of its name.
    head: Span,
    /// From the `=` to the end of the value, and of a comma after it.
    assignment: Span,
    comment: Option<usize>,
    /// Where the next line starts.
    next: usize,
}

/// The edits that align each run of rows that has one of the `edited` offsets, which are sorted.
pub fn realign(text: &str, body: &Body, edited: &[usize]) -> Vec<Edit> {
    let mut pairs = Vec::new();
    collect_arguments(body, &mut pairs);
    body.walk(&mut |expr| {
        if let Kind::Object(entries) = &expr.kind {
            pairs.extend(entries.iter().map(|(key, value)| (key.span, value.span)));
        }
    });
    pairs.sort();
    let rows: Vec<Row> = pairs.into_iter().filter_map(|(name, value)| row(text, name, value)).collect();
    let width = |span: Span| span.of(text).lines().next().unwrap_or_default().chars().count();
    let mut edits = Vec::new();
    let mut pad = |from: usize, to: usize, blanks: usize| {
        if to - from != blanks {
            edits.push(Edit::replace(from..to, " ".repeat(blanks)));
        }
    };
    for run in rows.chunk_by(|row, next| row.next == next.head.start) {
        let next_edit = edited.get(edited.partition_point(|at| *at < run[0].head.start));
        if next_edit.is_none_or(|at| *at > run[run.len() - 1].next) {
            continue;
        }
        let column = run.iter().map(|row| width(row.head)).max().unwrap_or(0) + 1;
        run.iter().for_each(|row| pad(row.head.end, row.assignment.start, column - width(row.head)));
        for commented in run.chunk_by(|row, next| row.comment.is_some() && next.comment.is_some()) {
            let column = commented.iter().map(|row| width(row.assignment)).max().unwrap_or(0) + 1;
            for (row, comment) in commented.iter().filter_map(|row| Some((row, row.comment?))) {
                pad(row.assignment.end, comment, column - width(row.assignment));
            }
        }
    }
    edits
}

fn collect_arguments(body: &Body, pairs: &mut Vec<(Span, Span)>) {
    pairs.extend(body.attributes.iter().map(|attribute| (attribute.name.span, attribute.value.span)));
    body.blocks.iter().for_each(|block| collect_arguments(&block.body, pairs));
}

fn row(text: &str, name: Span, value: Span) -> Option<Row> {
    let skip_blanks = |at: usize| text.len() - text[at..].trim_start_matches([' ', '\t']).len();
    let indented = text.get(..name.start)?.trim_end_matches([' ', '\t']);
    let (sign, written) = (skip_blanks(name.end), value.of(text));
    let is_one_line = written.starts_with("<<") || !written.contains('\n');
    if !(indented.is_empty() || indented.ends_with('\n')) || !text[sign..].starts_with('=') || !is_one_line {
        return None;
    }
    let end = value.end + usize::from(text[value.end..].starts_with(','));
    let comment = Some(skip_blanks(end)).filter(|at| text[*at..].starts_with(['#', '/']));
    let next = text[end..].find('\n').map_or(text.len(), |feed| end + feed + 1);
    Some(Row { head: Span::new(indented.len(), name.end), assignment: Span::new(sign, end), comment, next })
}
