//! Operators and conditionals, given their lowered operands.

use super::convert;
use super::convert::{as_bool, as_exact_bool, as_exact_number, as_number, as_string};
use super::scope::Scope;
use crate::propose::rules;
use crate::propose::translate::expr::{Node, TypedExpr};
use crate::propose::translate::types::{LegacyType, Shape, UseRequirement, ValueFacts};
use crate::propose::translate::{print, simplify};
use crate::syntax::hil::Operator;

/// An operand of up to this many bytes may be written twice.
const REPEATABLE_BYTES: usize = 60;

pub fn binary(scope: Scope, operator: Operator, left: TypedExpr, right: TypedExpr) -> TypedExpr {
    let (left, right) = match operator {
        Operator::Or | Operator::And => (as_bool(scope, left), as_bool(scope, right)),
        Operator::Equal | Operator::NotEqual => return equality(scope, operator, left, right),
        Operator::AtMost | Operator::AtLeast | Operator::Less | Operator::Greater => {
            let (_, left, right) = numbers(scope, left, right);
            (left, right)
        }
        _ => return arithmetic(scope, operator, left, right),
    };
    TypedExpr::binary(operator, left, right, Shape::bool())
}

/// Two operands as whole numbers, or as floats if one is.
fn numbers(scope: Scope, left: TypedExpr, right: TypedExpr) -> (LegacyType, TypedExpr, TypedExpr) {
    let has_float =
        left.legacy_type() == LegacyType::Float || right.legacy_type() == LegacyType::Float;
    let legacy = if has_float {
        LegacyType::Float
    } else {
        LegacyType::Int
    };
    let (left, right) = (
        as_number(scope, left, legacy),
        as_number(scope, right, legacy),
    );
    if has_float {
        (legacy, rounded(scope, left), rounded(scope, right))
    } else {
        (legacy, left, right)
    }
}

/// 0.11's floats have 64 bits, and 0.12's numbers 512. `pow` still works with 64, so `pow(x, 1)` rounds `x`.
pub fn rounded(scope: Scope, value: TypedExpr) -> TypedExpr {
    let facts = value.facts();
    if !facts.contains(ValueFacts::INEXACT) || value.arguments_of("pow").is_some() {
        return value;
    }
    scope.findings.changed(
        &rules::FLOAT_ARITHMETIC,
        "0.11 rounded this number to 64 bits",
    );
    TypedExpr::call(
        "pow",
        [value, TypedExpr::int(1)],
        Shape::scalar(LegacyType::Float, facts.converted_to(ValueFacts::NUMBER)),
    )
    .explained("pow(x, 1) rounds to 64 bits, as Terraform 0.11 did.")
}

fn arithmetic(scope: Scope, operator: Operator, left: TypedExpr, right: TypedExpr) -> TypedExpr {
    let (legacy, mut left, right) = numbers(scope, left, right);
    let facts = result_facts(operator, legacy, &left, &right);
    let shape = Shape::scalar(legacy, facts);
    if (operator, legacy) == (Operator::Divide, LegacyType::Int) {
        scope.findings.changed(
            &rules::INTEGER_DIVISION,
            "0.11 divides whole numbers without a fraction",
        );
        if !facts.contains(ValueFacts::ANY_SIGN)
            || !is_repeatable(scope, &left)
            || !is_repeatable(scope, &right)
        {
            return convert::truncated(TypedExpr::binary(operator, left, right, shape));
        }
        // (a - a % b) / b has no fraction, whatever the signs are.
        let remainder = TypedExpr::binary(
            Operator::Remainder,
            left.clone(),
            right.clone(),
            shape.clone(),
        );
        left = TypedExpr::binary(Operator::Subtract, left, remainder, shape.clone())
            .explained(convert::CUT_TOWARDS_ZERO);
    }
    let may_be_negative_zero = match operator {
        Operator::Multiply => facts.contains(ValueFacts::NEGATIVE),
        Operator::Divide => right.facts().contains(ValueFacts::NEGATIVE),
        _ => false,
    };
    let result = TypedExpr::binary(operator, left, right, shape.clone());
    if legacy == LegacyType::Float {
        rounded(scope, result)
    } else if may_be_negative_zero {
        scope.findings.changed(
            &rules::NUMBER_FORM,
            "0.12 would write a zero result as \"-0\"",
        );
        TypedExpr::binary(Operator::Add, result, TypedExpr::int(0), shape)
            .explained("Adding 0 turns -0 into 0, as Terraform 0.11 had it.")
    } else {
        result
    }
}

/// The value without the `+ 0` that [`arithmetic`] has added, for a place where it never becomes text.
pub fn as_computed(value: TypedExpr) -> TypedExpr {
    match value.node() {
        Node::Binary(Operator::Add, result, zero)
            if zero.source.is_none() && *zero == TypedExpr::int(0) =>
        {
            let mut plain = result.clone();
            plain.source = value.source;
            plain
        }
        _ => value,
    }
}

fn result_facts(
    operator: Operator,
    legacy: LegacyType,
    left: &TypedExpr,
    right: &TypedExpr,
) -> ValueFacts {
    let inherited = ValueFacts::UNBOUNDED | ValueFacts::NEGATIVE | ValueFacts::INEXACT;
    let mut facts = (left.facts() | right.facts()) & inherited | ValueFacts::NUMBER;
    // A remainder has the sign of what is divided.
    if operator == Operator::Remainder {
        facts -= (ValueFacts::ANY_SIGN | ValueFacts::NEGATIVE) - left.facts();
    }
    if operator == Operator::Subtract {
        facts |= ValueFacts::ANY_SIGN | ValueFacts::NEGATIVE;
    }
    if legacy == LegacyType::Float {
        let is_power_of_two = |number: f64| number.abs().log2().fract() == 0.0;
        if operator == Operator::Divide && !right.constant_number().is_some_and(is_power_of_two) {
            facts |= ValueFacts::INEXACT;
        }
        if facts.intersects(ValueFacts::ANY_SIZE | ValueFacts::INEXACT) {
            facts |= ValueFacts::EXPONENT;
        }
    }
    facts
}

/// Whether the operand is short enough to be read twice. This chooses between two forms of one value.
fn is_repeatable(scope: Scope, operand: &TypedExpr) -> bool {
    let mut operand = operand.clone();
    simplify::expression(&mut operand);
    print::width(&operand, scope.declarations().inputs.target) <= REPEATABLE_BYTES
}

/// 0.11 converts the right side to the type of the left. In 0.12 values of two types are never equal.
fn equality(scope: Scope, operator: Operator, left: TypedExpr, right: TypedExpr) -> TypedExpr {
    let (new_left, new_right) = match left.legacy_type() {
        LegacyType::Text => comparable_as_text(scope, &left, &right),
        LegacyType::Bool => (
            as_exact_bool(scope, left.clone()),
            as_exact_bool(scope, right.clone()),
        ),
        LegacyType::Int => (
            as_exact_number(scope, left.clone(), LegacyType::Int),
            as_exact_number(scope, right.clone(), LegacyType::Int),
        ),
        LegacyType::Float => {
            let left = as_exact_number(scope, left.clone(), LegacyType::Float);
            let right = as_exact_number(scope, right.clone(), LegacyType::Float);
            (rounded(scope, left), rounded(scope, right))
        }
    };
    if new_left != left || new_right != right {
        scope.findings.changed(
            &rules::EQUALITY_TYPES,
            "0.11 converted both sides to one type before comparing them",
        );
    }
    TypedExpr::binary(operator, new_left, new_right, Shape::bool())
}

/// Two operands that are equal in 0.12 just when the texts of `left` and `right` were in 0.11.
fn comparable_as_text(scope: Scope, left: &TypedExpr, right: &TypedExpr) -> (TypedExpr, TypedExpr) {
    let both_as_strings = || {
        (
            as_string(scope, left.clone()),
            as_string(scope, right.clone()),
        )
    };
    let (value, literal, text) = match (left.constant.as_deref(), right.constant.as_deref()) {
        (None, Some(text)) => (left, right, text),
        (Some(text), None) => (right, left, text),
        _ => return both_as_strings(),
    };
    let facts = value.facts();
    let is_number = text
        .parse::<f64>()
        .is_ok_and(|number| number.to_string() == text);
    if facts.is_surely(ValueFacts::BARE_BOOL) && matches!(text, "1" | "0") {
        return (convert::digit_of(value.clone()), TypedExpr::string(text));
    }
    if facts.types() == ValueFacts::BARE_BOOL && !is_number {
        if matches!(text, "true" | "false") && !facts.contains(ValueFacts::USUALLY_TEXT) {
            scope.findings.doubt(
                &rules::BOOLEAN_COMPARED_AS_TEXT,
                "a bare true or false never equalled this text",
            );
        }
        return (value.clone(), TypedExpr::string(text));
    }
    // The types, besides string, whose values can have the literal's text.
    let lookalikes = match text {
        "true" | "false" => ValueFacts::BOOL | ValueFacts::MAYBE_BOOL,
        _ if is_number => ValueFacts::NUMBER | ValueFacts::MAYBE_NUMBER,
        _ => ValueFacts::empty(),
    };
    if !facts.intersects(lookalikes | ValueFacts::BARE_BOOL | ValueFacts::EXPONENT) {
        scope
            .requirements
            .require(&value.shape, UseRequirement::Scalar);
        let literal = as_string(scope, literal.clone());
        return if left.constant.is_some() {
            (literal, value.clone())
        } else {
            (value.clone(), literal)
        };
    }
    if !lookalikes.is_empty()
        && facts.is_surely(lookalikes.types())
        && literal.facts().is_surely(lookalikes.types())
    {
        return (left.clone(), right.clone());
    }
    both_as_strings()
}

/// Where the branches, which start at `offsets`, differ in type, 0.11 converts the one that is text, or else the second.
pub fn conditional(
    scope: Scope,
    [condition, yes, no]: [TypedExpr; 3],
    offsets: [usize; 2],
) -> TypedExpr {
    let condition = as_bool(scope, condition);
    let legacy = match yes.legacy_type() {
        LegacyType::Text => no.legacy_type(),
        other => other,
    };
    let branch = |value: TypedExpr, offset| match legacy {
        LegacyType::Text => {
            scope
                .requirements
                .require(&value.shape, UseRequirement::Scalar);
            convert::stored(scope, value.taken_for(LegacyType::Text), offset)
        }
        LegacyType::Bool => as_exact_bool(scope, value),
        LegacyType::Int if value.constant.is_none() => as_number(scope, value, legacy),
        LegacyType::Int | LegacyType::Float => as_exact_number(scope, value, legacy),
    };
    let (mut yes, mut no) = (branch(yes, offsets[0]), branch(no, offsets[1]));
    // 0.12 finds no common type for a number and a boolean.
    let facts = yes.facts() | no.facts();
    if facts.contains(ValueFacts::NUMBER)
        && facts.intersects(ValueFacts::BOOL | ValueFacts::BARE_BOOL)
    {
        (yes, no) = (as_string(scope, yes), as_string(scope, no));
    }
    let mut shape = Shape::join([yes.shape.clone(), no.shape.clone()]);
    if facts.contains(ValueFacts::MAYBE_TEXT) {
        shape = shape.unifiable();
    }
    // A quoted branch makes the result a string. Any other string may have no type yet while 0.12 validates.
    if yes.template_parts().is_some() || no.template_parts().is_some() {
        shape = shape.with_facts(&ValueFacts::as_string);
    }
    TypedExpr::conditional(condition, yes, no, shape).taken_for(legacy)
}
