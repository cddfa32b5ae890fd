//! References: variables, resources and their attributes, modules, `count`, `path` and `terraform`.

use super::convert;
use super::scope::Scope;
use crate::config::reference::Symbol;
use crate::config::remote_state::REMOTE_STATE;
use crate::propose::rules;
use crate::propose::translate::expr::{Step, TypedExpr};
use crate::propose::translate::infer::declarations::count_of;
use crate::propose::translate::types::{LegacyType, Shape, StringMode, ValueFacts};
use crate::state::Mode;
use crate::syntax::hil::{Expr, ExprKind, Operator};
use crate::syntax::is_identifier;

/// A dotted name, and the lowered key in brackets after it.
pub fn lower(scope: Scope, name: &str, key: Option<TypedExpr>) -> TypedExpr {
    if scope.strings == StringMode::ProviderTemplate {
        return indexed(scope, TypedExpr::name(name, Shape::text()), key);
    }
    let Some((symbol, rest)) = Symbol::starting(name) else {
        return indexed(scope, built_in(scope, name), key);
    };
    if !scope.declarations().declares(scope.file.module, symbol) {
        scope.findings.unsupported(
            &format!("{symbol} is not declared in this module"),
            "Declare it, or correct the reference.",
        );
    }
    let value = match symbol {
        Symbol::Resource { .. } => return resource(scope, symbol, rest, key),
        Symbol::Module(call) => module_output(scope, call, rest),
        _ => follow_path(scope, named_value(scope, symbol), rest),
    };
    if value.shape.is_scalar() && cannot_be_negative(scope, name) {
        let shape = value
            .shape
            .with_facts(&|facts| facts - ValueFacts::ANY_SIGN - ValueFacts::NEGATIVE);
        return indexed(scope, value.with_shape(shape), key);
    }
    indexed(scope, value, key)
}

/// Whether it is a count, or multiplies a length to give the count of the present resource, which has an instance.
fn cannot_be_negative(scope: Scope, name: &str) -> bool {
    let is_factor = |one: &Expr, other: &Expr| matches!((&one.kind, &other.kind), (ExprKind::Name(factor), ExprKind::Call(function, _)) if factor == name && function == "length");
    let count = scope
        .top_block
        .filter(|_| scope.resource().is_some())
        .and_then(|top| count_of(top.block.body));
    match count.map(|count| &count.kind) {
        Some(ExprKind::Binary(Operator::Multiply, left, right))
            if is_factor(left, right) || is_factor(right, left) =>
        {
            true
        }
        _ => scope.declarations().is_a_count(scope.module(), name),
    }
}

/// The reference to a symbol of this module, under its new name.
pub fn to_symbol(scope: Scope, symbol: Symbol) -> TypedExpr {
    TypedExpr::name(
        symbol.named(scope.new_name(symbol)).to_string(),
        scope.inference.shape_of(scope.module(), symbol),
    )
}

fn built_in(scope: Scope, name: &str) -> TypedExpr {
    match name.split_once('.') {
        Some(("self", path)) => attributes(scope, TypedExpr::word("self"), scope.resource(), path),
        Some(("count", _)) => count_index(scope),
        Some(("terraform", "env")) => {
            scope.findings.changed(
                &rules::REFERENCE_FORM,
                "terraform.env is now terraform.workspace",
            );
            TypedExpr::name("terraform.workspace", Shape::text())
        }
        Some(("path", "module" | "root")) if !scope.in_file_path => absolute_path(scope, name),
        Some(_) => TypedExpr::name(name, Shape::text()),
        None => {
            scope.findings.unsupported(
                &format!("{name} refers to nothing"),
                "Write var. before it, or $${ for plain text.",
            );
            TypedExpr::word(name)
        }
    }
}

fn indexed(scope: Scope, collection: TypedExpr, key: Option<TypedExpr>) -> TypedExpr {
    let Some(key) = key else { return collection };
    let collection = convert::as_list(scope, collection);
    let is_list = collection.shape.is_list()
        || collection.shape.is_undecided() && key.legacy_type() != LegacyType::Text;
    let key = if is_list {
        convert::as_number(scope, key, LegacyType::Int)
    } else {
        convert::as_text(scope, key)
    };
    let shape = collection.shape.field(key.constant.as_deref());
    collection.then(Step::Index(key), shape)
}

/// A local value or a variable, or the local value that stands in for that variable.
fn named_value(scope: Scope, symbol: Symbol) -> TypedExpr {
    let value = to_symbol(scope, symbol);
    if let Symbol::Variable(name) = symbol
        && let Some(variable) = scope.variable(name)
        && scope.inference.has_local(variable)
    {
        return TypedExpr::name(Symbol::Local(&variable.local_name).to_string(), value.shape);
    }
    value
}

fn module_output(scope: Scope, call: &str, output: &str) -> TypedExpr {
    let module = to_symbol(scope, Symbol::Module(call));
    let Some(&callee) = scope.file.module.children.get(call) else {
        return module.attribute(output, Shape::unknown());
    };
    let shape = match scope.declarations().modern_output(callee, output) {
        Some(ty) => Shape::of_type(ty),
        None => scope.inference.shape_of(callee, Symbol::Output(output)),
    };
    module.attribute(
        scope
            .declarations()
            .names
            .of(callee, Symbol::Output(output)),
        shape,
    )
}

fn count_index(scope: Scope) -> TypedExpr {
    if let Some(resource) = scope.resource()
        && !scope.declarations().is_counted(scope.module(), resource)
    {
        scope.findings.changed(
            &rules::INSTANCE_INDEX,
            "0.12 allows count.index only where count is set",
        );
        return TypedExpr::int(0);
    }
    TypedExpr::name(
        "count.index",
        Shape::scalar(LegacyType::Int, ValueFacts::NUMBER),
    )
}

fn absolute_path(scope: Scope, name: &str) -> TypedExpr {
    scope.findings.changed(
        &rules::ABSOLUTE_PATH,
        &format!("{name} was an absolute path in 0.11"),
    );
    if name == "path.module" && !scope.declarations().is_root(scope.module()) {
        scope.findings.doubt(
            &rules::ABSOLUTE_PATH,
            "0.11 reached this module through a link in .terraform, and 0.12 does not",
        );
    }
    TypedExpr::call(
        "abspath",
        [TypedExpr::name(name, Shape::text())],
        Shape::text(),
    )
}

fn resource(scope: Scope, symbol: Symbol, rest: &str, mut key: Option<TypedExpr>) -> TypedExpr {
    let resource = to_symbol(scope, symbol);
    let is_counted = scope.declarations().is_counted(scope.module(), symbol);
    let (index, path) = match rest.split_once('.') {
        Some((first, path)) if first == "*" || is_digits(first) => (Some(first), path),
        _ => (None, rest),
    };
    if path == "count" && index != Some("*") {
        return instance_count(scope, resource, is_counted);
    }
    let step = match index {
        // `a.*.id[i]` becomes `a[i].id`.
        Some("*") if is_counted && let Some(key) = key.take() => {
            Some(Step::Index(convert::as_number(scope, key, LegacyType::Int)))
        }
        Some("*") => return splat(scope, resource, symbol, path, key),
        Some(index) if is_counted || index != "0" => Some(Step::position(index)),
        None if is_counted => Some(Step::position("0")),
        _ => None,
    };
    if index.is_some() != is_counted {
        scope.findings.changed(
            &rules::INSTANCE_INDEX,
            "0.12 wants an index where count is set, and only there",
        );
    }
    let instance = match step {
        Some(step) => resource.then(step, Shape::unknown()),
        None => resource,
    };
    indexed(scope, attributes(scope, instance, Some(symbol), path), key)
}

fn splat(
    scope: Scope,
    resource: TypedExpr,
    symbol: Symbol,
    path: &str,
    key: Option<TypedExpr>,
) -> TypedExpr {
    let mut all = attributes(
        scope,
        resource.then(Step::Splat, Shape::unknown()),
        Some(symbol),
        path,
    );
    all.shape = Shape::list(all.shape);
    // Without parentheses, an index after `[*]` would apply to each element.
    if key.is_some() {
        indexed(scope, all.parenthesized(), key)
    } else {
        all
    }
}

fn instance_count(scope: Scope, resource: TypedExpr, is_counted: bool) -> TypedExpr {
    scope.findings.changed(
        &rules::REFERENCE_FORM,
        "a resource has no attribute count in 0.12",
    );
    if is_counted {
        TypedExpr::call(
            "length",
            [resource],
            Shape::scalar(LegacyType::Int, ValueFacts::NUMBER),
        )
    } else {
        TypedExpr::int(1)
    }
}

/// Follows a flat attribute path such as `disk.0.size` from one instance of a resource.
fn attributes(scope: Scope, instance: TypedExpr, symbol: Option<Symbol>, path: &str) -> TypedExpr {
    let Some(
        symbol @ Symbol::Resource {
            mode,
            type_name,
            name,
        },
    ) = symbol
    else {
        return follow_path(scope, instance, path);
    };
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    if type_name == REMOTE_STATE
        && !matches!(first, "backend" | "config" | "defaults" | "workspace")
    {
        scope.findings.tally(
            &rules::REMOTE_STATE_OUTPUTS,
            "references to another state's outputs",
        );
        let outputs = scope.declarations().evidence.remote_outputs(name);
        let shape = outputs
            .and_then(|outputs| Shape::of_member(outputs, first))
            .unwrap_or_else(Shape::unknown);
        // The other stack's strings may be numbers and booleans once it runs 0.12 too.
        let shape = shape.with_facts(&|_| ValueFacts::ANY_TEXT | ValueFacts::UNSEEN);
        return follow_path(
            scope,
            instance
                .attribute("outputs", Shape::unknown())
                .attribute(first, shape),
            rest,
        );
    }
    let schema = scope.declarations().schema(scope.module(), symbol);
    let shape = match schema.and_then(|schema| schema.shape_of(first)) {
        _ if type_name == "random_id" && first.starts_with("b64") => {
            Shape::text().with_facts(&|facts| facts | ValueFacts::BINARY_BASE64)
        }
        Some(shape) => shape,
        None if first == "id" || mode == Mode::Data && first == "rendered" => Shape::text(),
        None => Shape::unknown(),
    };
    follow_path(scope, instance.attribute(first, shape), rest)
}

/// Follows the rest of a flat path, in which a number is an index and a map's key may have dots.
fn follow_path(scope: Scope, mut value: TypedExpr, mut path: &str) -> TypedExpr {
    let index = |step: &str| {
        if step == "*" {
            Step::Splat
        } else {
            Step::position(step)
        }
    };
    while !path.is_empty() {
        let (mut step, mut rest) = path.split_once('.').unwrap_or((path, ""));
        let is_index = is_digits(step) || step == "*";
        let shape = value.shape.clone();
        match &shape {
            Shape::Map(fields) => {
                if !fields.named.contains_key(step) && fields.others.is_scalar() {
                    (step, rest) = (path, "");
                }
                // Blocks that 0.11 held in a list of one may stand alone now.
                if step != "0" || fields.named.is_empty() {
                    value = value.attribute(step, shape.field(Some(step)));
                }
            }
            Shape::Set(_) if value.has_splat() || is_set_hash(step) => {
                scope.findings.unsupported(
                    "0.12 cannot pick an element of a set by its position or hash",
                    "Refer to the value in another way.",
                );
                value = value.then(index("0"), shape.element());
            }
            Shape::List(_) | Shape::Set(_) => {
                if !is_index {
                    (step, rest) = ("0", path);
                }
                value = convert::as_list(scope, value).then(index(step), shape.element());
            }
            _ if is_index => value = value.then(index(step), shape.element()),
            _ if is_identifier(step) => value = value.attribute(step, shape.element()),
            _ => return value.attribute(path, shape.element()),
        }
        path = rest;
    }
    value
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// 0.11 names an element of a set by a hash, which has more digits than a position.
pub fn is_set_hash(step: &str) -> bool {
    step.len() > 3 && is_digits(step)
}
