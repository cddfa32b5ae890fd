//! Puts the author's expressions into the catalogue's, and shortens the result where its value is plain.

use std::sync::Arc;

use crate::syntax::hcl2::{self, Expr, Kind, TraversalStep};
use crate::syntax::{Edit, SourceFile, Span, apply_edits};

/// What stands before an expression that is parsed by itself.
const OPENING: &str = "x = (";
/// How the catalogue starts an expression that has to cope with null.
const NULL_GUARD: &str = "value == null ? ";

/// An expression with the text that its spans refer to.
struct Parsed {
    source: Arc<SourceFile>,
    expr: Expr,
}

impl Parsed {
    fn of(text: &str) -> Option<Self> {
        let source = SourceFile::new("", format!("{OPENING}{text}\n)"));
        let value = hcl2::parse(&source).ok()?.attributes.pop()?.value;
        match value.kind {
            Kind::Parenthesized(expr) => Some(Self {
                source,
                expr: *expr,
            }),
            _ => None,
        }
    }

    fn text(&self, expr: &Expr) -> &str {
        expr.span.of(&self.source.text)
    }

    fn edited(&self, edits: Vec<Edit>) -> Option<String> {
        let whole = apply_edits(&self.source.text, edits).ok()?;
        Some(whole.strip_circumfix(OPENING, "\n)")?.to_owned())
    }
}

/// Whether the text can be an operand as it is.
pub fn is_atomic(text: &str) -> bool {
    Parsed::of(text).is_some_and(|parsed| {
        !matches!(parsed.expr.kind, Kind::Operation(_) | Kind::Conditional(_))
    })
}

/// The text as an operand.
pub fn operand(text: &str) -> String {
    if is_atomic(text) {
        text.to_owned()
    } else {
        format!("({text})")
    }
}

/// `template` with `text` in place of each reference that starts with the dotted name `word`.
pub fn fill(template: &str, word: &str, text: &str) -> String {
    let filled = Parsed::of(template).and_then(|parsed| {
        parsed.edited(substitute(&parsed.source.text, &parsed.expr, word, text))
    });
    filled.unwrap_or_else(|| template.to_owned())
}

/// The edits that do the same to `expr`, whose spans refer to `source`.
pub fn substitute(source: &str, expr: &Expr, word: &str, text: &str) -> Vec<Edit> {
    let wanted: Vec<&str> = word.split('.').collect();
    let mut edits = Vec::new();
    expr.walk(&mut |inner| {
        let words = inner.words();
        if !matches!(inner.kind, Kind::Reference(..))
            || !words
                .iter()
                .map(|word| &*word.text)
                .take(wanted.len())
                .eq(wanted.iter().copied())
        {
            return;
        }
        let span = words[0].span.to(words[wanted.len() - 1].span);
        let stands_alone = source[..span.start]
            .trim_end()
            .ends_with(['(', '[', '{', ','])
            && source[span.end..]
                .trim_start()
                .starts_with([')', ']', '}', ',']);
        let mut text = if stands_alone {
            text.to_owned()
        } else {
            operand(text)
        };
        // Nothing may follow the end of a heredoc on its line.
        if text.starts_with("<<") && !source[span.end..].starts_with('\n') {
            text.push('\n');
        }
        edits.push(Edit::replace(span, text));
    });
    edits
}

/// Whether `expr` has a reference that starts with the dotted name `word`.
pub fn mentions(source: &str, expr: &Expr, word: &str) -> bool {
    !substitute(source, expr, word, "x").is_empty()
}

/// The catalogue's expression for the author's `value`.
pub fn converted(template: &str, value: &str, may_be_null: bool) -> String {
    let template = match template
        .strip_prefix(NULL_GUARD)
        .and_then(|rest| rest.split_once(" : "))
    {
        Some((_, rest)) if !may_be_null => rest,
        _ => template,
    };
    if template == "value" {
        return value.to_owned();
    }
    let text = shortened(&fill(template, "value", value));
    let squeezed = |text: &str| text.replace([' ', '\n', ','], "");
    // The author's line breaks stay where nothing has changed.
    if squeezed(&text) == squeezed(value) {
        value.to_owned()
    } else {
        text
    }
}

fn shortened(text: &str) -> String {
    match Parsed::of(text).and_then(|parsed| shorter(&parsed, &parsed.expr)) {
        Some(shorter) => shortened(&shorter),
        None => text.to_owned(),
    }
}

/// A shorter text with the same value.
fn shorter(parsed: &Parsed, expr: &Expr) -> Option<String> {
    let text = |expr: &Expr| parsed.text(expr).to_owned();
    match &expr.kind {
        Kind::Parenthesized(inner) => Some(text(inner)),
        Kind::Call(call) => match (&*call.name.text, &call.arguments[..]) {
            (
                "one",
                [
                    Expr {
                        kind: Kind::List(elements),
                        ..
                    },
                ],
            ) if elements.len() == 1 => Some(text(&elements[0])),
            (
                "compact",
                [
                    list @ Expr {
                        kind: Kind::List(elements),
                        ..
                    },
                ],
            ) if elements.iter().all(is_filled_text) => Some(text(list)),
            ("trimsuffix", [string, suffix]) => without_suffix(parsed, string, suffix.as_text()?),
            _ => None,
        },
        Kind::Conditional(parts) => {
            let [condition, _, otherwise] = &parts[..] else {
                return None;
            };
            let Kind::Operation(operands) = &condition.kind else {
                return None;
            };
            let compares_with_empty = parsed.text(condition).ends_with("== \"\"");
            (compares_with_empty && is_filled_text(operands.first()?)).then(|| text(otherwise))
        }
        Kind::Traversal(base, steps) => match &steps[..] {
            [TraversalStep::Index(key)] => base.entry(key.as_text()?).map(text),
            _ => None,
        },
        Kind::For(each) if each.others.is_empty() => {
            let Kind::List(elements) = &each.collection.kind else {
                return None;
            };
            let mut results = Vec::new();
            for element in elements {
                element.as_text()?;
                results.push(shortened(&fill(
                    parsed.text(&each.value),
                    &each.value_name,
                    parsed.text(element),
                )));
            }
            Some(format!("[{}]", results.join(", ")))
        }
        _ => None,
    }
}

/// Whether it is a string that cannot be empty.
pub fn is_filled_text(expr: &Expr) -> bool {
    let is_filled = |part: &Expr| part.as_text().is_some_and(|text| !text.is_empty());
    match &expr.kind {
        Kind::Template(parts) => parts.iter().any(is_filled),
        _ => is_filled(expr),
    }
}

/// `trimsuffix(string, suffix)`, where the string's end is written out.
fn without_suffix(parsed: &Parsed, string: &Expr, suffix: &str) -> Option<String> {
    let written = parsed.text(string).strip_suffix('"')?;
    let end = match &string.kind {
        Kind::Template(parts) => match &parts[..] {
            [only, last] if last.as_text() == Some(suffix) => {
                return Some(parsed.text(only).to_owned());
            }
            _ => parts
                .last()?
                .as_text()
                .filter(|end| end.len() >= suffix.len())?,
        },
        _ => string.as_text()?,
    };
    let kept = if end.ends_with(suffix) {
        written.strip_suffix(suffix)?
    } else {
        written
    };
    Some(format!("{kept}\""))
}

/// The text at `span` after those `edits` that lie inside it.
pub fn edited_part(source: &str, span: Span, mut edits: Vec<Edit>) -> Option<String> {
    edits.retain(|edit| span.contains(edit.span));
    for edit in &mut edits {
        edit.span = Span::new(edit.span.start - span.start, edit.span.end - span.start);
    }
    apply_edits(span.of(source), edits).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_put_in_and_plain_results_are_shortened() {
        for (template, value, result) in [
            (r#"value["value"]"#, "tag.value", r#"tag.value["value"]"#),
            (r#"value["key"]"#, "{ key = var.a }", "var.a"),
            ("value ? 1 : 0", "a ? b : c", "(a ? b : c) ? 1 : 0"),
            ("[value]", "a ? b : c", "[a ? b : c]"),
            ("compact([value])", "<<E\nx\nE", "[<<E\nx\nE\n]"),
            ("value == null ? null : one(value)", "[a.b.c]", "a.b.c"),
            ("one(value)", "[a, b]", "one([a, b])"),
            (r#"trimsuffix(value, ".")"#, r#""${a.b}.""#, "a.b"),
            (
                r#"trimsuffix(value, ".")"#,
                r#""x.${a.b}.""#,
                r#""x.${a.b}""#,
            ),
            (
                r#"trimsuffix(value, ":*")"#,
                r#""${a}*""#,
                r#"trimsuffix("${a}*", ":*")"#,
            ),
            (
                r#"[for s in value : trimsuffix(s, ".")]"#,
                "[\n\"a\",\n]",
                "[\n\"a\",\n]",
            ),
            (
                r#"[for s in value : trimsuffix(s, ".")]"#,
                r#"["a."]"#,
                r#"["a"]"#,
            ),
            (r#"value == "" ? null : value"#, r#""a""#, r#""a""#),
            (
                r#"value == "" ? null : value"#,
                "var.a",
                r#"var.a == "" ? null : var.a"#,
            ),
        ] {
            assert_eq!(
                converted(template, value, false),
                result,
                "{template} of {value}"
            );
        }
    }
}
