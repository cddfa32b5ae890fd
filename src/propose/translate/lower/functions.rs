//! Calls, given their lowered arguments.

use super::arguments::Arguments;
use super::scope::Scope;
use super::signatures::{self, ParameterType};
use super::{base64, convert, format};
use crate::propose::rules;
use crate::propose::translate::explain::EMPTY_GUARD;
use crate::propose::translate::expr::{Node, ObjectEntry, ObjectKey, Step, TypedExpr};
use crate::propose::translate::types::{LegacyType, Shape, UseRequirement, ValueFacts};
use crate::syntax::hil::{Expr, ExprKind, Part};

pub fn as_parameter(scope: Scope, value: TypedExpr, parameter: ParameterType) -> TypedExpr {
    let list_of = |value: TypedExpr, requirement| {
        scope
            .requirements
            .require(&value.shape.element(), requirement);
        convert::as_list(scope, value)
    };
    match parameter {
        ParameterType::Text => convert::as_text(scope, value),
        ParameterType::String => convert::as_string(scope, value),
        ParameterType::Int => convert::as_number(scope, value, LegacyType::Int),
        ParameterType::Float => convert::as_number(scope, value, LegacyType::Float),
        ParameterType::List => convert::as_list(scope, value),
        ParameterType::Flat => list_of(value, UseRequirement::Scalar),
        ParameterType::Texts => list_of(value, UseRequirement::Text),
        ParameterType::TextLists => {
            scope
                .requirements
                .require_all(&value.shape, UseRequirement::Text);
            value
        }
        ParameterType::Haystack => {
            convert::as_strings(scope, list_of(value, UseRequirement::Scalar))
        }
        ParameterType::Strings => convert::as_strings(scope, value),
        ParameterType::Any => value,
    }
}

/// `written` has the arguments as their author wrote them.
pub fn lower(scope: Scope, name: &str, arguments: Arguments, written: &[Expr]) -> TypedExpr {
    match name {
        "list" => list(scope, arguments),
        "map" => map(scope, arguments),
        "format" | "formatlist" => format::lower(scope, name, arguments),
        "coalesce" => or_empty(
            scope,
            coalesce(scope, arguments),
            TypedExpr::string(""),
            written,
        ),
        "coalescelist" => {
            let shape = Shape::join(arguments.shapes());
            or_empty(
                scope,
                arguments.into_call(name, shape),
                TypedExpr::list([], Shape::Nothing),
                written,
            )
        }
        "base64decode" => base64::decoded(scope, plain_call(name, arguments)),
        "substr" => substr(scope, arguments),
        "length" => length(scope, arguments),
        "lookup" => lookup(scope, arguments),
        "values" | "sort" => {
            scope
                .requirements
                .require(&arguments.shape(0).element(), UseRequirement::Scalar);
            plain_call(name, arguments)
        }
        _ => plain_call(name, arguments),
    }
}

fn plain_call(name: &str, arguments: Arguments) -> TypedExpr {
    let shape = signatures::result(name, &arguments);
    arguments.into_call(name, shape)
}

fn list(scope: Scope, mut arguments: Arguments) -> TypedExpr {
    scope
        .findings
        .tally(&rules::COLLECTION_FUNCTIONS, "calls of list() and map()");
    for (value, &offset) in arguments.values.iter_mut().zip(&arguments.offsets) {
        *value = convert::stored(scope, value.clone(), offset);
    }
    let shape = Shape::list(Shape::join(arguments.shapes()).unifiable());
    TypedExpr::new(Node::List(arguments.into_sequence()), shape)
}

fn map(scope: Scope, arguments: Arguments) -> TypedExpr {
    scope
        .findings
        .tally(&rules::COLLECTION_FUNCTIONS, "calls of list() and map()");
    let (pairs, []) = arguments.values.as_chunks() else {
        return arguments.into_call("map", Shape::unknown());
    };
    let (offsets, _) = arguments.offsets.as_chunks();
    let mut entries = Vec::new();
    for ([key, value], [_, offset]) in pairs.iter().zip(offsets) {
        let key = ObjectKey::of(convert::as_text(scope, key.clone()), false);
        let value = convert::stored(scope, as_map_value(scope, value.clone()), *offset);
        entries.push(ObjectEntry {
            key,
            value,
            source: None,
        });
    }
    TypedExpr::object(arguments.laid_out(entries, 2))
}

/// `map` stores its values as HCL does: a boolean becomes a digit, and a float has no exponent.
fn as_map_value(scope: Scope, value: TypedExpr) -> TypedExpr {
    match (value.legacy_type(), value.constant.as_deref()) {
        (LegacyType::Bool, Some(truth)) => TypedExpr::bare_bool(truth == "true"),
        (LegacyType::Bool, None) => convert::as_exact_bool(scope, value)
            .with_shape(Shape::scalar(LegacyType::Text, ValueFacts::BARE_BOOL)),
        (LegacyType::Int | LegacyType::Float, _) => {
            let shape = value
                .shape
                .with_facts(&|facts| facts - ValueFacts::EXPONENT);
            value.with_shape(shape).taken_for(LegacyType::Text)
        }
        (LegacyType::Text, _) => value,
    }
}

fn lookup(scope: Scope, mut arguments: Arguments) -> TypedExpr {
    let key = arguments
        .values
        .get(1)
        .and_then(|key| key.constant.as_deref());
    let found = arguments.shape(0).field(key);
    scope.requirements.require(&found, UseRequirement::Scalar);
    if let [_, _, default] = arguments.values.as_mut_slice() {
        *default = convert::stored(
            scope,
            default.clone().taken_for_text_if_scalar(),
            arguments.offsets[2],
        );
    }
    if let [map, key, default] = arguments.values.as_slice()
        && rejects_default(&map.shape, default)
    {
        scope.findings.changed(
            &rules::LOOKUP_DEFAULT,
            "0.12's lookup wants a default of the type of the map's values",
        );
        let shape = Shape::Scalar(
            Shape::join([Shape::Scalar(found.to_scalar()), default.shape.clone()]).to_scalar(),
        );
        let element = map.clone().then(Step::Index(key.clone()), found);
        return TypedExpr::call("try", [element, default.clone()], shape);
    }
    let mut results = Vec::new();
    if !matches!(found, Shape::Nothing) {
        results.push(Shape::Scalar(found.to_scalar()));
    }
    results.extend(arguments.shapes().skip(2));
    arguments.into_call("lookup", Shape::Scalar(Shape::join(results).to_scalar()))
}

/// Whether 0.12 cannot convert the default, a scalar, to the type of the map's values.
fn rejects_default(map: &Shape, default: &TypedExpr) -> bool {
    match (map, map.element()) {
        (_, Shape::List(_) | Shape::Set(_) | Shape::Map(_)) => true,
        // With known keys it is an object, which takes any default.
        (Shape::Map(fields), Shape::Scalar(value)) if fields.named.is_empty() => {
            [ValueFacts::NUMBER, ValueFacts::BOOL]
                .into_iter()
                .any(|ty| value.facts.is_surely(ty) && !default.facts().is_surely(ty))
        }
        _ => false,
    }
}

fn coalesce(scope: Scope, mut arguments: Arguments) -> TypedExpr {
    // 0.12 finds no common type for a number and a boolean.
    if arguments
        .facts()
        .contains(ValueFacts::NUMBER | ValueFacts::BOOL)
    {
        for value in &mut arguments.values {
            *value = convert::as_string(scope, value.clone());
        }
    }
    let facts =
        (arguments.facts() - ValueFacts::BARE_BOOL - ValueFacts::EXPONENT) | ValueFacts::STRING;
    arguments.into_call("coalesce", Shape::scalar(LegacyType::Text, facts))
}

/// Where all arguments are empty, 0.11 gives the empty value and 0.12 fails.
fn or_empty(scope: Scope, call: TypedExpr, empty: TypedExpr, written: &[Expr]) -> TypedExpr {
    if written.iter().any(is_never_empty) {
        return call;
    }
    scope.findings.changed(
        &rules::EMPTY_COALESCE,
        "0.12 fails where all arguments are empty",
    );
    let shape = call.shape.clone();
    TypedExpr::call("try", [call, empty], shape).explained(EMPTY_GUARD)
}

fn substr(scope: Scope, arguments: Arguments) -> TypedExpr {
    let [subject, _, length] = arguments.values.as_slice() else {
        return plain_call("substr", arguments);
    };
    if subject.facts().contains(ValueFacts::NON_ASCII) {
        scope.findings.doubt(
            &rules::BYTES_AND_CHARACTERS,
            "0.11's substr counts bytes, and 0.12's characters",
        );
    }
    let length = length.clone();
    let call = plain_call("substr", arguments);
    if length
        .constant
        .as_deref()
        .is_some_and(|length| length.parse() != Ok(0))
    {
        return call;
    }
    scope.findings.changed(
        &rules::SUBSTR_ZERO,
        "0.12 takes a length of 0 for the whole rest",
    );
    if length.constant.is_some() {
        return TypedExpr::string("");
    }
    let is_zero = TypedExpr::equals(
        convert::as_exact_number(scope, length, LegacyType::Int),
        TypedExpr::int(0),
    );
    let shape = call.shape.clone();
    TypedExpr::conditional(is_zero, TypedExpr::string(""), call, shape)
        .explained("Terraform 0.12 takes a length of 0 for the whole rest.")
}

fn length(scope: Scope, mut arguments: Arguments) -> TypedExpr {
    if let Some(subject) = arguments.values.pop_if(|subject| subject.shape.is_scalar()) {
        // 0.12's `length` rejects a number. A variable whose known values are all text is trusted not to get one.
        let mut subject = if subject.facts().types() == ValueFacts::STRING {
            convert::as_text(scope, subject)
        } else {
            convert::as_string(scope, subject)
        };
        if subject.facts().contains(ValueFacts::NON_ASCII) {
            scope.findings.changed(
                &rules::BYTES_AND_CHARACTERS,
                "0.11's length counts bytes, and 0.12's characters",
            );
            // One character for each byte.
            let encoded = TypedExpr::call("urlencode", [subject], Shape::text());
            subject = TypedExpr::call(
                "replace",
                [encoded, TypedExpr::string("/%../"), TypedExpr::string(".")],
                Shape::text(),
            )
            .explained("Terraform 0.11 counted bytes, not characters.");
        }
        arguments.values.push(subject);
    }
    arguments.into_call("length", Shape::scalar(LegacyType::Int, ValueFacts::NUMBER))
}

fn is_never_empty(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Quoted(template) => template.parts.iter().any(|part| match part {
            Part::Literal(_) => true,
            Part::Interpolation(inner) => is_never_empty(inner),
        }),
        ExprKind::Call(name, arguments) => match name.as_str() {
            "list" => !arguments.is_empty(),
            "concat" | "coalesce" | "coalescelist" => arguments.iter().any(is_never_empty),
            _ => {
                matches!(
                    name.as_str(),
                    "split" | "length" | "cidrhost" | "cidrsubnet" | "uuid" | "timestamp"
                )
            }
        },
        ExprKind::Conditional(parts) => parts[1..].iter().all(is_never_empty),
        ExprKind::Parenthesized(inner) => is_never_empty(inner),
        ExprKind::Name(name) => {
            name == "count.index" || name.starts_with("path.") || name.starts_with("terraform.")
        }
        ExprKind::Index(..) => false,
        _ => true,
    }
}
