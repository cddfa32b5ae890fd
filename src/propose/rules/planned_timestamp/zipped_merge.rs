//! Writes a call of `merge` with `zipmap`. In both, the last of several equal keys wins.

use crate::propose::check::Fix;
use crate::propose::values::Place;
use crate::syntax::hcl2::Kind;
use crate::syntax::{Edit, Span, is_identifier};

const COMMENT: &str =
    "Unlike merge, zipmap keeps the keys known while a value is not known until apply.";

/// The keys or the values of some operands.
enum Part {
    Elements(Vec<String>),
    List(String),
}

/// `None` if a comment between the operands would be lost.
pub fn fix(merge: Place) -> Option<Fix> {
    let (mut keys, mut values) = (Vec::new(), Vec::new());
    for operand in operands(merge)? {
        let is_plain = !["#", "//", "/*", "<<"]
            .iter()
            .any(|mark| operand.text().contains(mark));
        match &operand.expr.kind {
            Kind::Object(entries) if is_plain => {
                for (key, value) in entries {
                    let key = operand.with(key).text();
                    push(
                        &mut keys,
                        if is_identifier(key) {
                            merge.quoted(key)
                        } else {
                            key.to_owned()
                        },
                    );
                    push(&mut values, operand.with(value).text().to_owned());
                }
            }
            _ => {
                keys.push(Part::List(format!("keys({})", operand.text())));
                values.push(Part::List(format!("values({})", operand.text())));
            }
        }
    }
    let (keys, values) = (joined(keys), joined(values));
    let text = if merge.text().contains('\n') {
        let margin = format!(
            "{}{}",
            merge.document.source.line_end(),
            merge.document.indent(merge.expr.span.start)
        );
        format!("zipmap({margin}  {keys},{margin}  {values},{margin})")
    } else {
        format!("zipmap({keys}, {values})")
    };
    Some(merge.explained(vec![Edit::replace(merge.expr.span, text)], COMMENT))
}

/// Whether the fix of `outer` replaces `inner` too.
pub fn takes_in(outer: Place, inner: Place) -> bool {
    let mut merges = outer
        .children()
        .into_iter()
        .filter(|operand| operand.function() == Some("merge"));
    merges.any(|operand| operand.id() == inner.id() || takes_in(operand, inner))
}

/// The arguments, with those of a `merge` among them in its place.
fn operands(merge: Place) -> Option<Vec<Place>> {
    let has_comment = |from: usize, to: usize| {
        merge
            .document
            .text(Span::new(from, to))
            .contains(['#', '/'])
    };
    let (mut found, mut end) = (Vec::new(), merge.expr.span.start);
    for argument in merge.children() {
        if has_comment(end, argument.expr.span.start) {
            return None;
        }
        end = argument.expr.span.end;
        if argument.function() == Some("merge") {
            found.extend(operands(argument)?);
        } else {
            found.push(argument);
        }
    }
    (!merge.expands() && !has_comment(end, merge.expr.span.end)).then_some(found)
}

fn push(parts: &mut Vec<Part>, element: String) {
    match parts.last_mut() {
        Some(Part::Elements(elements)) => elements.push(element),
        _ => parts.push(Part::Elements(vec![element])),
    }
}

fn joined(parts: Vec<Part>) -> String {
    let text = |part| match part {
        Part::Elements(elements) => format!("[{}]", elements.join(", ")),
        Part::List(list) => list,
    };
    match &parts.into_iter().map(text).collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        lists => format!("concat({})", lists.join(", ")),
    }
}
