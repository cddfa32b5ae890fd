//! Heredocs, whose value 0.12 reads in another way where they have CRLF line ends or an unfinished last line.

use super::scope::Scope;
use crate::propose::rules;
use crate::propose::translate::expr::{Heredoc, Node, TemplatePart, TypedExpr, push_part};
use crate::propose::translate::sequence::Sequence;
use crate::propose::translate::types::{Shape, StringMode, ValueFacts};

/// A heredoc of up to this many lines becomes a quoted string where it cannot stay as it is.
const SHORT_LINES: usize = 3;

/// A heredoc with the value of the quoted string `value`, or that string where it is the plainer.
pub fn lower(scope: Scope, value: TypedExpr, marker: &str, indent: Option<&str>) -> TypedExpr {
    let Some(parts) = value.template_parts() else {
        return value;
    };
    let lines = split_lines(parts);
    let Some((tail, whole_lines)) = lines.split_last() else {
        return value;
    };
    let is_prose = scope.strings == StringMode::Prose;
    let is_worth_a_call = scope.strings.interpolates() && whole_lines.len() > SHORT_LINES;
    if scope.has_crlf && !is_prose {
        scope.findings.changed(
            &rules::HEREDOC,
            "0.11 read this heredoc's CRLF line ends as LF",
        );
        return if is_worth_a_call {
            joined(lines, value.shape)
        } else {
            value
        };
    }
    let heredoc = |lines: &[Vec<TemplatePart>]| {
        Node::Heredoc(Heredoc {
            parts: with_line_ends(lines),
            marker: marker.to_owned(),
            indent: indent.map(str::to_owned),
        })
    };
    let blanks = match tail.as_slice() {
        [TemplatePart::Literal(text)] if text.trim().is_empty() => Some(text),
        _ => None,
    };
    if tail.is_empty() || is_prose && blanks.is_some() {
        return value.with_node(heredoc(whole_lines));
    }
    scope.findings.changed(
        &rules::HEREDOC,
        "0.11 kept what stands before the closing marker, without a line end",
    );
    if !is_worth_a_call {
        return value;
    }
    let (function, arguments) = match blanks {
        Some(blanks) => (
            "format",
            [
                TypedExpr::string(&format!("%s{blanks}")),
                TypedExpr::new(heredoc(whole_lines), Shape::text()),
            ],
        ),
        None => (
            "trimsuffix",
            [
                TypedExpr::new(heredoc(&lines), Shape::text()),
                TypedExpr::string("\n"),
            ],
        ),
    };
    value.with_node(Node::Call(
        function.to_owned(),
        arguments.into_iter().collect(),
    ))
}

/// The parts of each line. The last is what follows the last line end.
fn split_lines(parts: &[TemplatePart]) -> Vec<Vec<TemplatePart>> {
    let (mut lines, mut line) = (Vec::new(), Vec::new());
    for part in parts {
        let TemplatePart::Literal(text) = part else {
            line.push(part.clone());
            continue;
        };
        for (position, piece) in text.split('\n').enumerate() {
            if position > 0 {
                lines.push(std::mem::take(&mut line));
            }
            push_part(&mut line, TemplatePart::Literal(piece.to_owned()));
        }
    }
    lines.push(line);
    lines
}

fn with_line_ends(lines: &[Vec<TemplatePart>]) -> Vec<TemplatePart> {
    let mut parts = Vec::new();
    for line in lines {
        for part in line {
            push_part(&mut parts, part.clone());
        }
        push_part(&mut parts, TemplatePart::Literal("\n".to_owned()));
    }
    parts
}

/// `join("\n", [lines])`, which means the same whatever line ends the file has.
fn joined(lines: Vec<Vec<TemplatePart>>, shape: Shape) -> TypedExpr {
    let lines = Sequence::one_per_line(
        lines
            .into_iter()
            .map(|line| TypedExpr::template(line, ValueFacts::STRING)),
    );
    TypedExpr::call(
        "join",
        [
            TypedExpr::string("\n"),
            TypedExpr::new(Node::List(lines), Shape::list(Shape::text())),
        ],
        shape,
    )
}
