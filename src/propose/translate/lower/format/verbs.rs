//! How 0.12 and later releases print what one of Go's verbs printed.

use super::pattern::{Directive, Size, go_type};
use crate::propose::translate::expr::{TemplatePart, TypedExpr};
use crate::propose::translate::lower::convert;
use crate::propose::translate::types::{LegacyType, Shape, ValueFacts};

pub enum Printing {
    /// By this directive, from the same argument.
    Directly(Directive),
    /// By this directive, from another value.
    Converted(Directive, TypedExpr),
    /// As this text, whatever the argument is.
    Text(String),
    /// Between Go's quotes. 0.12's `%q` has JSON's, which escape `<`, `>` and `&` too.
    Quoted(Directive, TypedExpr),
    /// As the character that has the number for its code, in single quotes.
    QuotedCharacter(Directive, TypedExpr),
    /// As Go's complaint, such as `%!d(string=9090)`, around what this directive prints.
    Complaint(Directive),
    Unmatched,
}

pub fn printing(mut directive: Directive, value: &TypedExpr) -> Printing {
    let legacy = value.legacy_type();
    // Go pads with zeros only on the left.
    if directive.has('-') {
        directive = directive.without('0');
    }
    let may_pad_right = matches!(&directive.width, Some(Size::Argument(width)) if width.facts().contains(ValueFacts::ANY_SIGN));
    if may_pad_right && directive.has('0') && legacy != LegacyType::Int {
        return Printing::Unmatched;
    }
    let has_sizes = directive.width.is_some() || directive.precision.is_some();
    match (legacy, directive.verb) {
        (_, 'T') if has_sizes => Printing::Unmatched,
        (_, 'T') => Printing::Text(go_type(legacy).0.to_owned()),
        (LegacyType::Text, 'v') if directive.has('#') => {
            quoted(directive.without('#').without('+'), value)
        }
        (LegacyType::Text, 's' | 'v') => text(directive, value),
        (LegacyType::Text, 'q') => quoted(directive, value),
        (LegacyType::Text, 'x' | 'X') | (LegacyType::Float, 'b') => Printing::Unmatched,
        // 0.12's %v writes a large number with an exponent.
        (LegacyType::Int, 'v') => whole_number(directive.without('#').without('+').with_verb('d')),
        (LegacyType::Int, 'd' | 'b' | 'o' | 'x' | 'X') => whole_number(directive),
        (LegacyType::Int, 'c' | 'q' | 'U') => character(directive, value),
        (LegacyType::Float, 'e' | 'E' | 'f' | 'F' | 'g' | 'G' | 'v') => float(directive),
        // 0.12's %t ignores a width.
        (LegacyType::Bool, 't') if directive.width.is_some() => {
            Printing::Directly(directive.with_verb('v'))
        }
        (LegacyType::Bool, 't' | 'v') => Printing::Directly(directive),
        _ => Printing::Complaint(directive.with_verb(go_type(legacy).1)),
    }
}

/// 0.12 ignores a precision of 0, and any precision of `%v`.
fn text(mut directive: Directive, value: &TypedExpr) -> Printing {
    let facts = value.shape.flattened().to_scalar().facts;
    if directive.precision.is_some()
        || facts.intersects(ValueFacts::NUMBER | ValueFacts::MAYBE_NUMBER)
    {
        directive.verb = 's';
    }
    match (&directive.precision, &directive.width) {
        (Some(Size::Fixed(0)), None) => Printing::Text(String::new()),
        (Some(Size::Fixed(0)), Some(_)) => {
            directive.precision = None;
            each_text(directive, value, &|_| TypedExpr::string(""))
        }
        (Some(Size::Inserted(precision) | Size::Argument(precision)), _) => {
            let number = TypedExpr::call("tonumber", [precision.clone()], Shape::unknown());
            let is_number = precision.facts().is_surely(ValueFacts::NUMBER);
            let is_zero = TypedExpr::equals(
                if is_number { precision.clone() } else { number },
                TypedExpr::int(0),
            );
            each_text(directive, value, &|text| {
                TypedExpr::conditional(is_zero.clone(), TypedExpr::string(""), text, Shape::text())
            })
        }
        _ => Printing::Directly(directive),
    }
}

/// Prints the text, or each text of a list, after `change`.
fn each_text(
    directive: Directive,
    value: &TypedExpr,
    change: &dyn Fn(TypedExpr) -> TypedExpr,
) -> Printing {
    if value.shape.is_undecided() {
        return Printing::Unmatched;
    }
    Printing::Converted(directive, convert::each_scalar(value.clone(), change))
}

fn quoted(mut directive: Directive, value: &TypedExpr) -> Printing {
    let is_plain = |text: &str| {
        text.chars()
            .all(|one| matches!(one, ' '..='~') && !"<>&".contains(one))
    };
    let precision = match directive.precision.take() {
        _ if directive.has('#') || directive.has('+') => return Printing::Unmatched,
        None if value.constant.as_deref().is_some_and(is_plain) => {
            return Printing::Directly(directive.with_verb('q'));
        }
        None => None,
        Some(Size::Fixed(length @ 1..)) => Some(length),
        Some(_) => return Printing::Unmatched,
    };
    let quote = |mut text| {
        if let Some(length) = precision {
            text = TypedExpr::call(
                "format",
                [TypedExpr::string(&format!("%.{length}s")), text],
                Shape::text(),
            );
        }
        for (from, to) in [
            (r#"/["\\]/"#, r"\$0"),
            ("\n", r"\n"),
            ("\r", r"\r"),
            ("\t", r"\t"),
        ] {
            text = TypedExpr::call(
                "replace",
                [text, TypedExpr::string(from), TypedExpr::string(to)],
                Shape::text(),
            );
        }
        let mark = || TemplatePart::Literal("\"".to_owned());
        TypedExpr::template(
            vec![mark(), TemplatePart::Interpolation(text), mark()],
            ValueFacts::ANY_TEXT,
        )
    };
    match each_text(directive.with_verb('s'), value, &quote) {
        Printing::Converted(directive, value) => Printing::Quoted(directive, value),
        other => other,
    }
}

fn may_have_no_digits(directive: &Directive) -> bool {
    !matches!(directive.precision, None | Some(Size::Fixed(1..)))
}

fn whole_number(directive: Directive) -> Printing {
    match directive.verb {
        // These differ for the number 0.
        _ if directive.width.is_some() && may_have_no_digits(&directive) => Printing::Unmatched,
        'o' if directive.has('#') => Printing::Unmatched,
        'b' => Printing::Directly(directive.without('#')),
        _ => Printing::Directly(directive),
    }
}

fn character(mut directive: Directive, value: &TypedExpr) -> Printing {
    let is_bare =
        directive.flags.is_empty() && directive.width.is_none() && directive.precision.is_none();
    let format = |pattern| {
        TypedExpr::call(
            "format",
            [TypedExpr::string(pattern), value.clone()],
            Shape::text(),
        )
    };
    let character = TypedExpr::call("jsondecode", [format(r#""\u%04x""#)], Shape::text())
        .explained("The character with this code, which format can no longer print.");
    directive.precision = None;
    match directive.verb {
        'c' => Printing::Converted(directive.with_verb('s'), character),
        'q' if is_bare => Printing::QuotedCharacter(directive.with_verb('s'), character),
        'U' if is_bare => Printing::Converted(directive.with_verb('s'), format("U+%04X")),
        _ => Printing::Unmatched,
    }
}

fn float(directive: Directive) -> Printing {
    let is_bare = directive.flags.is_empty() && directive.precision.is_none();
    match directive.verb {
        // Go then keeps a point without digits after it, or the zeros at the end.
        'g' | 'G' | 'v' if directive.has('#') => Printing::Unmatched,
        _ if directive.has('#') && may_have_no_digits(&directive) => Printing::Unmatched,
        'v' if !is_bare => Printing::Directly(directive.without('+').with_verb('g')),
        'F' => Printing::Directly(directive.with_verb('f')),
        _ => Printing::Directly(directive),
    }
}
