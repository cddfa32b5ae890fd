//! 0.11's implicit conversions, written out where 0.12's would give another value or fail.

use std::collections::BTreeMap;

use super::scope::Scope;
use crate::config::schema::Type;
use crate::propose::rules;
use crate::propose::translate::expr::{ForExpr, Node, Step, TemplatePart, TypedExpr, push_part};
use crate::propose::translate::types::{
    LegacyType, Scalar, Shape, UseRequirement, ValueFacts, ValueSite, ValueSites, parse_bool,
};
use crate::syntax::hcl1::parse_int;

/// The facts of a value that 0.12 turns into other text than 0.11 did.
const OTHER_SPELLING: ValueFacts = ValueFacts::BARE_BOOL.union(ValueFacts::EXPONENT);

pub const BOOLEANS_AS_DIGITS: &str =
    r#"Terraform 0.11 read true and false without quotes as "1" and "0"."#;

/// A scalar that 0.12 converts to the text that 0.11 had.
pub fn as_text(scope: Scope, mut value: TypedExpr) -> TypedExpr {
    if value.legacy_type() == LegacyType::Bool {
        value = as_exact_bool(scope, value);
    }
    let facts = value.facts();
    if facts.is_surely(ValueFacts::BARE_BOOL) {
        scope.findings.changed(
            &rules::BOOLEAN_AS_DIGIT,
            "0.11 turned a bare true or false into \"1\" or \"0\"",
        );
        return match value.constant.as_deref() {
            Some(digit) => TypedExpr::string(digit),
            None => digit_of(value),
        };
    }
    if facts.types() == ValueFacts::NUMBER && facts.contains(ValueFacts::EXPONENT) {
        scope.findings.changed(
            &rules::FLOAT_ARITHMETIC,
            "0.11 wrote a large or tiny float with an exponent",
        );
        return TypedExpr::call("format", [TypedExpr::string("%g"), value], Shape::text())
            .explained("Terraform 0.11 wrote a large or tiny number with an exponent.");
    }
    scope
        .requirements
        .require(&value.shape, UseRequirement::Text);
    value.taken_for(LegacyType::Text)
}

/// `boolean ? "1" : "0"`
pub fn digit_of(boolean: TypedExpr) -> TypedExpr {
    TypedExpr::conditional(
        boolean,
        TypedExpr::string("1"),
        TypedExpr::string("0"),
        Shape::scalar(LegacyType::Text, ValueFacts::STRING),
    )
    .explained(BOOLEANS_AS_DIGITS)
}

/// The very string that 0.11 had.
pub fn as_string(scope: Scope, value: TypedExpr) -> TypedExpr {
    let value = as_text(scope, value);
    match value.constant.as_deref() {
        _ if value.facts().is_surely(ValueFacts::STRING) => value,
        Some(text) => TypedExpr::string(text),
        None => tostring(value),
    }
}

fn tostring(value: TypedExpr) -> TypedExpr {
    let shape = Shape::scalar(
        LegacyType::Text,
        value.facts().converted_to(ValueFacts::STRING),
    );
    TypedExpr::call("tostring", [value], shape)
}

/// A scalar that 0.12 converts to the number that 0.11 had. `legacy` says whether that was a whole one.
pub fn as_number(scope: Scope, value: TypedExpr, legacy: LegacyType) -> TypedExpr {
    if value.legacy_type() == LegacyType::Float && legacy == LegacyType::Int {
        scope.findings.changed(
            &rules::INTEGER_DIVISION,
            "0.11 cut this float to a whole number",
        );
        return truncated(value);
    }
    let facts = value.facts();
    let has_prefix = legacy == LegacyType::Int && facts.contains(ValueFacts::ODD_NUMBER);
    if has_prefix {
        scope.findings.changed(
            &rules::NUMBER_FORM,
            "0.11 read a leading 0 as octal and 0x as hexadecimal",
        );
    }
    let is_bare_bool = facts.types() == ValueFacts::BARE_BOOL;
    let may_be_bare_bool = facts.contains(ValueFacts::BARE_BOOL) && !is_bare_bool;
    scope.requirements.require(
        &value.shape,
        if may_be_bare_bool {
            UseRequirement::Text
        } else {
            UseRequirement::Scalar
        },
    );
    let number = match value.constant.as_deref().and_then(parse_int) {
        Some(number) if has_prefix || is_bare_bool => TypedExpr::int(number),
        _ if is_bare_bool => {
            scope.findings.changed(
                &rules::BOOLEAN_AS_DIGIT,
                "0.11 counted a bare true or false as 1 or 0",
            );
            TypedExpr::conditional(
                value,
                TypedExpr::int(1),
                TypedExpr::int(0),
                Shape::scalar(legacy, ValueFacts::NUMBER),
            )
        }
        _ if has_prefix => match digits_after_0x(&value) {
            Some(digits) => TypedExpr::call(
                "parseint",
                [digits, TypedExpr::int(16)],
                Shape::scalar(legacy, ValueFacts::NUMBER | ValueFacts::ANY_SIZE),
            ),
            None => parsed_by_prefix(value),
        },
        _ => value,
    };
    number.taken_for(legacy)
}

/// The rest of a template that starts with `0x`.
fn digits_after_0x(text: &TypedExpr) -> Option<TypedExpr> {
    let [TemplatePart::Literal(start), rest @ ..] = text.template_parts()? else {
        return None;
    };
    let digits = start.strip_prefix("0x").or(start.strip_prefix("0X"))?;
    if let ("", [TemplatePart::Interpolation(only)]) = (digits, rest) {
        let is_string = only.facts().is_surely(ValueFacts::STRING);
        return Some(if is_string {
            only.clone()
        } else {
            tostring(only.clone())
        });
    }
    let mut parts = Vec::new();
    push_part(&mut parts, TemplatePart::Literal(digits.to_owned()));
    parts.extend_from_slice(rest);
    Some(TypedExpr::template(parts, ValueFacts::ANY_TEXT))
}

/// Reads text as hexadecimal after `0x`, as octal after `0`, and else as decimal.
fn parsed_by_prefix(text: TypedExpr) -> TypedExpr {
    let shape = Shape::scalar(
        LegacyType::Int,
        text.facts().converted_to(ValueFacts::NUMBER) - ValueFacts::ODD_NUMBER,
    );
    let substr = |offset, length| {
        TypedExpr::call(
            "substr",
            [text.clone(), TypedExpr::int(offset), TypedExpr::int(length)],
            Shape::text(),
        )
    };
    let parsed =
        |digits, base| TypedExpr::call("parseint", [digits, TypedExpr::int(base)], shape.clone());
    let is_hexadecimal = TypedExpr::equals(substr(0, 2), TypedExpr::string("0x"));
    let is_octal = TypedExpr::equals(substr(0, 1), TypedExpr::string("0"));
    let decimal = TypedExpr::call("tonumber", [text.clone()], shape.clone());
    let other = TypedExpr::conditional(is_octal, parsed(text.clone(), 8), decimal, shape.clone());
    TypedExpr::conditional(
        is_hexadecimal,
        parsed(substr(2, -1), 16),
        other,
        shape.clone(),
    )
    .explained("Terraform 0.11 read a leading 0 as octal and 0x as hexadecimal.")
    .grouped()
}

/// The very number that 0.11 had.
pub fn as_exact_number(scope: Scope, value: TypedExpr, legacy: LegacyType) -> TypedExpr {
    let value = as_number(scope, value, legacy);
    let facts = value.facts();
    match value.constant_number() {
        _ if facts.is_surely(ValueFacts::NUMBER) => value,
        Some(number) => TypedExpr::float(number).taken_for(legacy),
        None => TypedExpr::call(
            "tonumber",
            [value],
            Shape::scalar(legacy, facts.converted_to(ValueFacts::NUMBER)),
        ),
    }
}

pub const CUT_TOWARDS_ZERO: &str =
    "Terraform 0.11 dropped the fraction. Unlike floor(), this does so below zero too.";

/// Cuts a number towards zero.
pub fn truncated(value: TypedExpr) -> TypedExpr {
    if let Some(number) = value.constant_number() {
        return TypedExpr::int(number as i64);
    }
    let facts =
        value.facts().converted_to(ValueFacts::NUMBER) - ValueFacts::INEXACT - ValueFacts::EXPONENT;
    let parts = TypedExpr::call(
        "split",
        [TypedExpr::string("."), value],
        Shape::list(Shape::text()),
    );
    let whole_part = parts.then(Step::position("0"), Shape::text());
    TypedExpr::call(
        "parseint",
        [whole_part, TypedExpr::int(10)],
        Shape::scalar(LegacyType::Int, facts),
    )
    .explained(CUT_TOWARDS_ZERO)
}

/// A scalar that 0.12 converts to the boolean that 0.11 had.
pub fn as_bool(scope: Scope, value: TypedExpr) -> TypedExpr {
    let facts = value.facts();
    scope
        .requirements
        .require(&value.shape, UseRequirement::Scalar);
    if !facts.intersects(ValueFacts::NUMBER | ValueFacts::ODD_BOOL) {
        return value;
    }
    scope.findings.changed(
        &rules::BOOLEAN_FORM,
        "0.11 took a number, or text such as \"True\", for a boolean",
    );
    match value.constant.as_deref().and_then(parse_bool) {
        Some(truth) => TypedExpr::bool(truth),
        None if facts.contains(ValueFacts::ODD_BOOL) => {
            let spellings = TypedExpr::list(
                ["1", "t", "true"].map(TypedExpr::string),
                Shape::list(Shape::text()),
            );
            TypedExpr::call(
                "contains",
                [spellings, TypedExpr::call("lower", [value], Shape::text())],
                Shape::bool(),
            )
            .explained("Terraform 0.11 took all of these for true.")
        }
        None if facts.is_surely(ValueFacts::NUMBER) => TypedExpr::equals(value, TypedExpr::int(1)),
        None => tostring(value),
    }
}

/// The very boolean that 0.11 had.
pub fn as_exact_bool(scope: Scope, value: TypedExpr) -> TypedExpr {
    let value = as_bool(scope, value);
    let possible_types = value.facts() & (ValueFacts::TYPES | ValueFacts::MAYBE_TEXT);
    match value.constant.as_deref().and_then(parse_bool) {
        Some(truth) => TypedExpr::bool(truth),
        None if (ValueFacts::BOOL | ValueFacts::BARE_BOOL).contains(possible_types) => {
            value.with_shape(Shape::bool())
        }
        None => TypedExpr::call("tobool", [value], Shape::bool()),
    }
}

/// A list that can be indexed, sliced and concatenated.
pub fn as_list(scope: Scope, value: TypedExpr) -> TypedExpr {
    let Shape::Set(element) = &value.shape else {
        return value;
    };
    scope.findings.doubt(
        &rules::SET_ORDER,
        "this is a set, which 0.12 orders by value and 0.11 by a hash",
    );
    let shape = Shape::List(element.clone());
    TypedExpr::call("tolist", [value], shape)
}

/// A value of any kind whose scalars are all strings, as they were in 0.11.
pub fn as_strings(scope: Scope, value: TypedExpr) -> TypedExpr {
    if value.shape.is_scalar() {
        return as_string(scope, value);
    }
    scope
        .requirements
        .require_all(&value.shape, UseRequirement::String);
    let Shape::Scalar(innermost) = value.shape.innermost() else {
        return value;
    };
    if !innermost
        .facts
        .intersects(ValueFacts::NUMBER | ValueFacts::BOOL | ValueFacts::UNSEEN)
    {
        return value;
    }
    scope.findings.changed(
        &rules::STRING_VALUES,
        "0.11 held these numbers and booleans as strings",
    );
    let shape = value
        .shape
        .with_facts(&|facts| facts.converted_to(ValueFacts::STRING));
    each_scalar(value, &tostring).with_shape(shape)
}

/// Converts the scalars in `value`, with a `for` expression for each level of lists and maps.
pub fn each_scalar(value: TypedExpr, convert: &dyn Fn(TypedExpr) -> TypedExpr) -> TypedExpr {
    each_scalar_at(1, value, convert)
}

fn each_scalar_at(
    depth: usize,
    collection: TypedExpr,
    convert: &dyn Fn(TypedExpr) -> TypedExpr,
) -> TypedExpr {
    let numbered = |name: &str| {
        if depth > 1 {
            format!("{name}{depth}")
        } else {
            name.to_owned()
        }
    };
    let is_map = matches!(collection.shape, Shape::Map(_));
    if !is_map && !collection.shape.is_list() {
        return convert(collection);
    }
    let value_name = numbered("value");
    let result = each_scalar_at(
        depth + 1,
        TypedExpr::name(&value_name, collection.shape.element()),
        convert,
    );
    let shape = if is_map {
        Shape::map(BTreeMap::new(), result.shape.clone())
    } else {
        Shape::list(result.shape.clone())
    };
    let key_name = is_map.then(|| numbered("key"));
    TypedExpr::new(
        Node::For(ForExpr {
            key_name,
            value_name,
            collection,
            result,
            condition: None,
        }),
        shape,
    )
}

/// The value of an argument that has this type in its provider's schema.
pub fn as_type(scope: Scope, value: TypedExpr, ty: &Type) -> TypedExpr {
    let facts = value.facts();
    match ty {
        Type::String => as_text(scope, value),
        // A variable that feeds a number is given numbers too, so its boolean changes where it is set.
        Type::Number if facts.types() == ValueFacts::BARE_BOOL && value.constant.is_none() => {
            scope
                .requirements
                .require(&value.shape, UseRequirement::Text);
            value
        }
        Type::Number if facts.contains(ValueFacts::INEXACT) => {
            as_number(scope, value, LegacyType::Float)
        }
        Type::Number => as_number(scope, value, LegacyType::Int),
        Type::Bool if facts.contains(ValueFacts::EMPTY) => {
            scope
                .findings
                .changed(&rules::BOOLEAN_FORM, "0.11 took the empty string for false");
            if value.constant.is_some() {
                return TypedExpr::bool(false);
            }
            let shape = value.shape.clone();
            as_bool(
                scope,
                TypedExpr::call("coalesce", [value, TypedExpr::string("false")], shape),
            )
        }
        Type::Bool => as_bool(scope, value),
        _ => {
            scope.requirements.require_type(&value.shape, ty);
            value
        }
    }
}

/// A value that is kept for later use, written at `offset`. It is converted here if some use requires that.
pub fn stored(scope: Scope, value: TypedExpr, offset: usize) -> TypedExpr {
    let Shape::Scalar(scalar) = &value.shape else {
        return value;
    };
    if scalar.facts.is_surely(ValueFacts::STRING) {
        return value;
    }
    let site = ValueSite(scope.file.id, offset);
    let has_other_spelling = scalar.facts.intersects(OTHER_SPELLING);
    match scope.inference.required_of(site) {
        Some(UseRequirement::String) => {
            scope.findings.changed(
                &rules::STRING_VALUES,
                "0.11 held this value as a string, and a use depends on that",
            );
            as_string(scope, value)
        }
        Some(UseRequirement::Text) if has_other_spelling => as_text(scope, value),
        _ => {
            // What `as_text` can convert here need not be converted further back.
            let is_convertible = scalar.facts.is_surely(ValueFacts::BARE_BOOL)
                || scalar.facts.types() == ValueFacts::NUMBER;
            let earlier = if has_other_spelling && !is_convertible {
                scalar.sites.clone()
            } else {
                ValueSites::default()
            };
            let least = if has_other_spelling {
                UseRequirement::Text
            } else {
                UseRequirement::String
            };
            let shape = Shape::Scalar(Scalar {
                sites: earlier.with(site, least),
                ..*scalar
            });
            value.with_shape(shape)
        }
    }
}
