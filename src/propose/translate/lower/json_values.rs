//! The values of arguments in JSON. Lists and objects stay where they can, and their scalars are replaced.

use super::scope::Scope;
use super::values;
use crate::propose::translate::document::{Json, JsonEdit};
use crate::propose::translate::types::ExpectedType;
use crate::syntax::Span;
use crate::syntax::hcl1::{Body, Kind, Value};

pub fn edit(scope: Scope, value: &Value, expected: ExpectedType, edits: &mut Vec<JsonEdit>) {
    let interpolates = scope.strings.interpolates();
    match &value.kind {
        Kind::Object(body) if expected.is_list() => {
            edits.push(JsonEdit::OpenList(value.span.start));
            edit_object(scope, body, expected.inner(""), edits);
            edits.push(JsonEdit::CloseList(value.span.end));
        }
        Kind::Object(body) => edit_object(scope, body, expected, edits),
        Kind::List(elements)
            if expected.is_map()
                && let [only] = elements.as_slice() =>
        {
            edits.push(JsonEdit::Remove(Span::new(
                value.span.start,
                only.span.start,
            )));
            edits.push(JsonEdit::Remove(Span::new(only.span.end, value.span.end)));
            edit(scope, only, expected, edits);
        }
        Kind::List(elements)
            if !interpolates || !expected.is_map() && !splices(scope, elements) =>
        {
            for element in elements {
                edit(scope, element, expected.inner(""), edits);
            }
        }
        _ => {
            let lowered = values::lower(scope, &[value], expected);
            edits.push(JsonEdit::Replace(
                value.span,
                if interpolates {
                    Json::Value(lowered)
                } else {
                    Json::Literal(lowered)
                },
            ));
        }
    }
}

fn edit_object(scope: Scope, body: &Body, expected: ExpectedType, edits: &mut Vec<JsonEdit>) {
    for item in &body.items {
        if scope.strings.interpolates() {
            edits.push(JsonEdit::Rename {
                span: item.key.span,
                old: item.key.name.clone(),
                new: Json::Template(values::key(scope, &item.key)),
            });
        }
        edit(scope, &item.value, expected.inner(&item.key.name), edits);
    }
}

/// Whether 0.11 may have replaced one of the elements by those of a list.
fn splices(scope: Scope, elements: &[Value]) -> bool {
    elements.iter().any(|element| {
        element.as_object().is_none() && values::unconverted(scope, element).shape.may_be_list()
    })
}

/// A literal value of either syntax, as JSON.
pub fn literal(scope: Scope, value: &Value) -> Json {
    match &value.kind {
        Kind::List(elements) => Json::Array(
            elements
                .iter()
                .map(|element| literal(scope, element))
                .collect(),
        ),
        Kind::Object(body) => Json::Object(
            body.items
                .iter()
                .map(|item| (item.key.name.clone(), literal(scope, &item.unlabelled())))
                .collect(),
        ),
        Kind::Text(text) => Json::String(text.value.clone()),
        _ => Json::Literal(values::lower(scope, &[value], ExpectedType::Stored)),
    }
}
