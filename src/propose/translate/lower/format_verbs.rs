//! `format` and `formatlist`. Go's verbs garble an argument of another type, where 0.12's convert it.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::arguments::Arguments;
use super::convert;
use super::scope::Scope;
use crate::propose::rules;
use crate::propose::translate::expr::TypedExpr;
use crate::propose::translate::types::{LegacyType, Shape, UseRequirement, ValueFacts};

/// Flags, width and precision; the argument's number; the verb.
static VERB: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)%([-+# 0]*\d*(?:\.\d*)?)(?:\[(\d+)\])?(.?)").expect("the pattern is valid")
});

/// How 0.12 can print what a verb printed in 0.11.
enum Printing {
    Same,
    /// As Go's complaint, such as `%!d(string=9090)`, with this type name and verb.
    Complaint(&'static str, char),
    /// As the character that has the number for its code.
    Character,
    Unmatched,
}

fn printing(verb: char, legacy: LegacyType) -> Printing {
    match (legacy, verb) {
        (_, 'v')
        | (LegacyType::Text, 's' | 'q')
        | (LegacyType::Int, 'd' | 'b' | 'o' | 'x' | 'X')
        | (LegacyType::Float, 'e' | 'E' | 'f' | 'g' | 'G')
        | (LegacyType::Bool, 't') => Printing::Same,
        (LegacyType::Int, 'c' | 'q') => Printing::Character,
        (_, 'T' | '*')
        | (LegacyType::Text, 'x' | 'X')
        | (LegacyType::Int, 'U')
        | (LegacyType::Float, 'b' | 'F') => Printing::Unmatched,
        (LegacyType::Text, _) => Printing::Complaint("string", 's'),
        (LegacyType::Int, _) => Printing::Complaint("int", 'd'),
        (LegacyType::Float, _) => Printing::Complaint("float64", 'g'),
        (LegacyType::Bool, _) => Printing::Complaint("bool", 't'),
    }
}

pub fn lower(scope: Scope, name: &str, mut arguments: Arguments) -> TypedExpr {
    let is_list = name == "formatlist";
    let types: Vec<LegacyType> = arguments
        .values
        .iter()
        .map(TypedExpr::legacy_type)
        .collect();
    let text = Shape::scalar(
        LegacyType::Text,
        ValueFacts::ANY_TEXT | (arguments.facts() & ValueFacts::NON_ASCII),
    );
    for value in &mut arguments.values {
        *value = as_formatted(scope, value.clone(), is_list);
    }
    if let Some(pattern) = arguments
        .values
        .first()
        .and_then(|first| first.constant.clone())
    {
        let mut values = arguments.values.clone();
        let kept = equivalent_pattern(scope, &pattern, &types, &mut values);
        if let Some(verb) = &kept.garbling_verb
            && accepts_correction(scope, verb)
        {
            arguments.values[0] = TypedExpr::string(&corrected_pattern(&pattern));
        } else {
            if kept.pattern != *pattern {
                values[0] = TypedExpr::string(&kept.pattern);
            }
            arguments.values = values;
        }
    }
    arguments.into_call(name, if is_list { Shape::list(text) } else { text })
}

/// An argument with the type that Go's verbs saw.
fn as_formatted(scope: Scope, value: TypedExpr, is_list: bool) -> TypedExpr {
    match (&value.shape, value.legacy_type()) {
        (Shape::List(_) | Shape::Set(_) | Shape::Map(_), _) if !is_list => {
            scope.findings.doubt(
                &rules::FORMAT_VERB,
                "0.11 prints a list or map in Go's own notation",
            );
            value
        }
        (Shape::Scalar(_), LegacyType::Text) => convert::as_text(scope, value),
        (_, LegacyType::Bool) => convert::as_exact_bool(scope, value),
        (_, legacy @ (LegacyType::Int | LegacyType::Float)) => {
            convert::as_exact_number(scope, value, legacy)
        }
        (shape, LegacyType::Text) => {
            let formatted = if is_list {
                shape.element()
            } else {
                shape.clone()
            };
            scope.requirements.require(&formatted, UseRequirement::Text);
            value
        }
    }
}

fn accepts_correction(scope: Scope, verb: &str) -> bool {
    let message =
        format!("in 0.11 {verb} garbles an argument of this type, and the rewrite keeps that text");
    let remedy = "Accept this to print the argument itself, which changes the value.";
    let id = scope.findings.offer(&rules::FORMAT_VERB, &message, remedy);
    scope
        .declarations()
        .inputs
        .decisions
        .accepted_fixes
        .contains(&id)
}

/// The pattern that prints each argument itself.
fn corrected_pattern(pattern: &str) -> Cow<'_, str> {
    VERB.replace_all(pattern, |found: &Captures| match &found[3] {
        "%" | "d" | "e" | "f" | "g" | "q" | "s" | "t" | "v" => found[0].to_owned(),
        _ => "%v".to_owned(),
    })
}

struct EquivalentPattern {
    pattern: String,
    /// The last verb that garbles its argument.
    garbling_verb: Option<String>,
}

/// The pattern that prints in 0.12 what `pattern`, the first of `values`, printed in 0.11.
fn equivalent_pattern(
    scope: Scope,
    pattern: &str,
    types: &[LegacyType],
    values: &mut [TypedExpr],
) -> EquivalentPattern {
    let (mut position, mut is_numbered, mut garbling_verb) = (0, false, None);
    let replace = |found: &Captures| {
        let verb = match found[3].chars().next() {
            Some('%') => return found[0].to_owned(),
            Some(verb) => verb,
            None => return "%%!(NOVERB)".to_owned(),
        };
        let number = found.get(2).and_then(|number| number.as_str().parse().ok());
        is_numbered |= number.is_some();
        position = number.unwrap_or(position + 1);
        let (Some(&legacy), Some(value)) = (types.get(position), values.get_mut(position)) else {
            return format!("%%!{verb}(MISSING)");
        };
        let kept = equivalent_verb(scope, found, verb, legacy, value);
        if kept.garbling_verb.is_some() {
            garbling_verb = kept.garbling_verb;
        }
        kept.pattern
    };
    let mut kept = VERB.replace_all(pattern, replace).into_owned();
    if !is_numbered && position + 1 < types.len() {
        let extra_argument = |&legacy| match printing('!', legacy) {
            Printing::Complaint(type_name, verb) => format!("{type_name}=%{verb}"),
            _ => "%v".to_owned(),
        };
        let extra: Vec<String> = types[position + 1..].iter().map(extra_argument).collect();
        kept = format!("{kept}%%!(EXTRA {})", extra.join(", "));
    }
    if kept != pattern && garbling_verb.is_none() {
        scope.findings.changed(
            &rules::FORMAT_VERB,
            "0.12 reads this pattern in another way",
        );
    }
    EquivalentPattern {
        pattern: kept,
        garbling_verb,
    }
}

fn equivalent_verb(
    scope: Scope,
    found: &Captures,
    verb: char,
    legacy: LegacyType,
    value: &mut TypedExpr,
) -> EquivalentPattern {
    let (whole, flags) = (&found[0], &found[1]);
    let with_verb = |other: char| format!("{}{other}", &whole[..whole.len() - verb.len_utf8()]);
    let may_be_number = value
        .shape
        .flattened()
        .to_scalar()
        .facts
        .intersects(ValueFacts::NUMBER | ValueFacts::MAYBE_NUMBER);
    let (pattern, garbles) = match printing(verb, legacy) {
        // 0.12's %v writes a large number with an exponent.
        Printing::Same
            if verb == 'v' && flags.is_empty() && legacy != LegacyType::Float && may_be_number =>
        {
            (with_verb('s'), false)
        }
        Printing::Same => (whole.to_owned(), false),
        Printing::Complaint(type_name, fitting) => (
            format!("%%!{verb}({type_name}={})", with_verb(fitting)),
            true,
        ),
        Printing::Character => {
            let escape = TypedExpr::call(
                "format",
                [TypedExpr::string(r#""\u%04x""#), value.clone()],
                Shape::text(),
            );
            *value = TypedExpr::call("jsondecode", [escape], Shape::text());
            if verb == 'q' {
                (format!("'{}'", with_verb('s')), true)
            } else {
                (with_verb('s'), false)
            }
        }
        Printing::Unmatched => {
            scope.findings.doubt(
                &rules::FORMAT_VERB,
                &format!("0.12 does not print this argument with %{verb}"),
            );
            (whole.to_owned(), false)
        }
    };
    EquivalentPattern {
        pattern,
        garbling_verb: garbles.then(|| whole.to_owned()),
    }
}
