//! Reads a file of 0.11.

use std::sync::Arc;

use serde_json::Value as Json;

use super::model::{Call, Entry, Expression, Reference};
use crate::syntax::SourceFile;
use crate::syntax::hcl1::{self, Body, Item, Kind, Text, Value};
use crate::syntax::hil::{ExprKind, Part};

pub fn read(file: &Arc<SourceFile>) -> Option<Vec<Entry>> {
    Some(entries(file, &hcl1::parse(file).ok()?, ""))
}

/// How many labels a block takes inside one of the type `parent`, which is empty for the file.
fn label_count(parent: &str, name: &str) -> Option<usize> {
    match (parent, name) {
        ("", "resource" | "data") => Some(2),
        ("", "module" | "variable" | "output") | ("resource", "provisioner") => Some(1),
        ("", "locals") => Some(0),
        _ => None,
    }
}

fn entries(file: &Arc<SourceFile>, body: &Body, parent: &str) -> Vec<Entry> {
    let mut found = Vec::new();
    for item in &body.items {
        let name = &item.key.name;
        let Some(labels) = label_count(parent, name) else {
            found.push(argument(file, item));
            continue;
        };
        for block in item.blocks(labels) {
            let first = block
                .labels
                .last()
                .map_or(item.key.span, |label| label.span);
            found.push(Entry {
                name: name.clone(),
                labels: block
                    .labels
                    .iter()
                    .map(|label| label.name.clone())
                    .collect(),
                location: file.locate(first.to(block.body.span)),
                value: None,
                bodies: vec![entries(file, block.body, name)],
            });
        }
    }
    found
}

fn argument(file: &Arc<SourceFile>, item: &Item) -> Entry {
    let value = item.unlabelled();
    let objects: Option<Vec<&Body>> = value.elements().iter().map(Value::as_object).collect();
    let mut expression = expression(file, &value);
    expression.is_unclear |= !item.labels.is_empty();
    Entry {
        name: item.key.name.clone(),
        labels: Vec::new(),
        location: file.locate(item.span()),
        value: Some(expression),
        bodies: objects
            .into_iter()
            .flatten()
            .map(|body| entries(file, body, "argument"))
            .collect(),
    }
}

fn expression(file: &Arc<SourceFile>, value: &Value) -> Expression {
    let mut found = Expression::new(file.locate(value.span), literal(value));
    value.each_text(&mut |text| match &text.template {
        None => {}
        Some(Err(_)) => found.is_unclear = true,
        Some(Ok(template)) => template.walk(&mut |expr| {
            let span = text.in_file(expr.span);
            match &expr.kind {
                ExprKind::Call(name, _) => found.calls.push(Call {
                    name: name.clone(),
                    span,
                }),
                ExprKind::Name(name) => {
                    let (mut words, mut start) = (Vec::new(), span.start);
                    for word in name.split('.') {
                        words.push((word.to_owned(), start + word.len()));
                        start += word.len() + 1;
                    }
                    found.references.push(Reference { span, words });
                }
                _ => {}
            }
        }),
    });
    found
}

fn literal(value: &Value) -> Option<Json> {
    match &value.kind {
        Kind::Bool(truth) => Some((*truth).into()),
        Kind::Int(number) => Some((*number).into()),
        Kind::Float(number) => Some((*number).into()),
        Kind::Text(text) => plain(text).map(Json::from),
        Kind::List(values) => values.iter().map(literal).collect(),
        Kind::Object(_) => None,
    }
}

/// The value of a string that has no interpolation.
fn plain(text: &Text) -> Option<String> {
    let Some(template) = &text.template else {
        return Some(text.value.clone());
    };
    let parts = template.as_ref().ok()?.parts.iter();
    parts
        .map(|part| match part {
            Part::Literal(text) => Some(text.as_str()),
            Part::Interpolation(_) => None,
        })
        .collect()
}
