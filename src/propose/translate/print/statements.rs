//! Blocks and arguments. `syntax::layout` indents and aligns them afterwards.

use super::expression::{self, takes_several_lines};
use super::printer::Printer;
use super::{sequences, strings};
use crate::propose::translate::document::{Label, Statement};
use crate::propose::translate::sequence::Sequence;

pub fn body(out: &mut Printer, statements: &Sequence<Statement>) {
    sequences::lines(
        out,
        statements,
        |inner| matches!(inner, Statement::SetApart(_)),
        statement,
    );
}

pub fn several(out: &mut Printer, statements: &[Statement]) {
    for (position, inner) in statements.iter().enumerate() {
        if position > 0 {
            out.push("\n\n");
        }
        statement(out, inner);
    }
}

pub fn statement(out: &mut Printer, outer: &Statement) {
    match outer {
        Statement::Argument {
            name,
            value,
            note,
            source,
        } => {
            out.mapped(*source, |out| {
                out.push(name);
                out.push(" = ");
                expression::value(out, value);
            });
            if let Some(note) = note {
                out.push(&format!(" # {note}\n"));
            }
        }
        Statement::Block {
            kind,
            labels,
            body,
            source,
        } => out.mapped(*source, |out| block(out, kind, labels, body)),
        Statement::CommentedOut(lines) => {
            for line in lines {
                out.push(format!("# {line}").trim_end());
                out.push("\n");
            }
        }
        Statement::Commented(comments, inner) => {
            sequences::comment_lines(out, comments);
            statement(out, inner);
        }
        Statement::Several(statements) => several(out, statements),
        Statement::SetApart(inner) => statement(out, inner),
        Statement::Printed { text, mappings } => out.append(text, mappings.iter().copied()),
    }
}

fn block(out: &mut Printer, kind: &str, labels: &[Label], statements: &Sequence<Statement>) {
    out.push(kind);
    for label in labels {
        out.push(" ");
        out.mapped(label.source, |out| strings::quoted(out, &label.name));
    }
    // 0.12 allows a block on a single line only if it holds at most one argument.
    let is_compact = sequences::is_compact(statements);
    match statements.sole() {
        None if is_compact && statements.entries.is_empty() => out.push(" {}"),
        Some(
            only @ Statement::Argument {
                value, note: None, ..
            },
        ) if is_compact && !takes_several_lines(value) => {
            out.push(" { ");
            statement(out, only);
            out.push(" }");
        }
        _ => {
            out.push(" {");
            body(out, statements);
            out.push("}");
        }
    }
}
