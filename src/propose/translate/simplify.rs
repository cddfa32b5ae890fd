//! Stage 3: replaces expressions by plainer ones of the same value.
//!
//! Lowering writes a conversion in a form that is right for any operand. A rule here looks at one node and
//! at the types of its parts, and gives a replacement if there is one. To add a rule, list it in `RULES`.

use super::document::{Document, Json, JsonEdit, Statement};
use super::expr::{Node, Step, TypedExpr};
use super::sequence::Sequence;
use super::types::ValueFacts;
use crate::syntax::hil::Operator;

const RULES: [fn(&TypedExpr) -> Option<TypedExpr>; 5] = [
    guard_inside_element,
    flatten_of_flat_list,
    comparison_with_digit,
    truncation_of_positive_number,
    parentheses_around_term,
];

pub fn document(document: &mut Document) {
    match document {
        Document::Native(statements) => body(statements),
        Document::Json(edits) => {
            for edit in edits {
                json_edit(edit);
            }
        }
    }
}

fn body(statements: &mut Sequence<Statement>) {
    for inner in statements.nodes_mut() {
        statement(inner);
    }
}

pub fn statement(outer: &mut Statement) {
    if let Statement::Argument { value, .. } = outer {
        expression(value);
    }
    for inner in outer.children_mut() {
        statement(inner);
    }
}

fn json_edit(edit: &mut JsonEdit) {
    match edit {
        JsonEdit::Replace(_, new)
        | JsonEdit::ReplaceMember(_, _, new)
        | JsonEdit::Rename { new, .. } => json(new),
        JsonEdit::Insert { members, .. } => {
            for (_, member) in members {
                json(member);
            }
        }
        JsonEdit::OpenList(_) | JsonEdit::CloseList(_) | JsonEdit::Remove(_) => {}
    }
}

fn json(value: &mut Json) {
    match value {
        Json::Value(inner) | Json::Template(inner) | Json::Interpolation(inner) => {
            expression(inner)
        }
        Json::Array(elements) => {
            for element in elements {
                json(element);
            }
        }
        Json::Object(members) => {
            for (_, member) in members {
                json(member);
            }
        }
        Json::Null | Json::String(_) | Json::Literal(_) | Json::Word(_) => {}
    }
}

/// Simplifies the parts of `expr`, then `expr` itself. It keeps its type and its span.
pub fn expression(expr: &mut TypedExpr) {
    for child in expr.node_mut().children_mut() {
        expression(child);
    }
    for rule in RULES {
        if let Some(mut plainer) = rule(expr) {
            plainer.source = expr.source.or(plainer.source);
            *expr = plainer.with_shape(expr.shape.clone());
        }
    }
}

/// `flatten([list])` becomes `list`, unless the author called `flatten`.
fn flatten_of_flat_list(expr: &TypedExpr) -> Option<TypedExpr> {
    let Node::List(elements) = expr.arguments_of("flatten")?.sole()?.node() else {
        return None;
    };
    let list = elements.sole()?;
    let is_flat_list = list.shape.is_list() && !list.shape.element().is_list();
    (is_flat_list && expr.source.is_none()).then(|| list.clone())
}

/// `element(try(coalescelist(…), []), i)` loses our `try`, since `element` failed on an empty list in 0.11 too.
fn guard_inside_element(expr: &TypedExpr) -> Option<TypedExpr> {
    let guarded = expr.arguments_of("element")?.nodes().next()?;
    let list = guarded.arguments_of("try")?.nodes().next()?;
    list.arguments_of("coalescelist")?;
    let mut plainer = expr.clone();
    **plainer.node_mut().children_mut().first_mut()? = list.clone();
    Some(plainer)
}

/// `(x ? "1" : "0") == "1"` becomes `x`, and its opposite `!x`, unless the author wrote the conditional.
fn comparison_with_digit(expr: &TypedExpr) -> Option<TypedExpr> {
    let Node::Binary(operator @ (Operator::Equal | Operator::NotEqual), left, right) = expr.node()
    else {
        return None;
    };
    let Node::Conditional(condition, yes, no) = left.node() else {
        return None;
    };
    let (one, zero) = (TypedExpr::string("1"), TypedExpr::string("0"));
    if left.source.is_some() || *yes != one || *no != zero || *right != one && *right != zero {
        return None;
    }
    if (*right == one) == (*operator == Operator::Equal) {
        Some(condition.clone())
    } else {
        Some(condition.clone().negated())
    }
}

/// `parseint(split(".", x)[0], 10)` becomes `floor(x)` where `x` cannot be negative.
fn truncation_of_positive_number(expr: &TypedExpr) -> Option<TypedExpr> {
    let arguments: Vec<&TypedExpr> = expr.arguments_of("parseint")?.nodes().collect();
    let [digits, base] = arguments[..] else {
        return None;
    };
    let Node::Traversal(split, steps) = digits.node() else {
        return None;
    };
    let arguments: Vec<&TypedExpr> = split.arguments_of("split")?.nodes().collect();
    let [separator, number] = arguments[..] else {
        return None;
    };
    let is_truncation = *base == TypedExpr::int(10)
        && *steps == [Step::position("0")]
        && *separator == TypedExpr::string(".");
    (is_truncation && !number.facts().contains(ValueFacts::ANY_SIGN))
        .then(|| TypedExpr::call("floor", [number.clone()], expr.shape.clone()))
}

/// `(x)` becomes `x` where another rule has left no operator inside.
fn parentheses_around_term(expr: &TypedExpr) -> Option<TypedExpr> {
    let Node::Parenthesized(inner) = expr.node() else {
        return None;
    };
    let ends_splat = inner.shape.is_list() && inner.has_splat();
    (!inner.is_operation() && !ends_splat).then(|| inner.clone())
}
