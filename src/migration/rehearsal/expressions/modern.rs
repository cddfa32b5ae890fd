//! Reads a file of 0.12 or later.

use std::sync::Arc;

use serde_json::Value as Json;

use super::model::{Call, Entry, Expression, Reference};
use crate::syntax::hcl2::{self, Body, Expr, Kind};
use crate::syntax::{SourceFile, Span};

pub fn read(file: &Arc<SourceFile>) -> Option<Vec<Entry>> {
    Some(entries(file, &hcl2::parse(file).ok()?))
}

fn entries(file: &Arc<SourceFile>, body: &Body) -> Vec<Entry> {
    let mut found = Vec::new();
    for attribute in &body.attributes {
        found.push(argument(
            file,
            &attribute.name.text,
            attribute.name.span,
            &attribute.value,
        ));
    }
    for block in &body.blocks {
        let first = block.labels.last().unwrap_or(&block.kind);
        found.push(Entry {
            name: block.kind.text.clone(),
            labels: block
                .labels
                .iter()
                .map(|label| label.text.clone())
                .collect(),
            location: file.locate(first.span.to(block.braces)),
            value: None,
            bodies: vec![entries(file, &block.body)],
        });
    }
    found
}

fn argument(file: &Arc<SourceFile>, name: &str, key: Span, value: &Expr) -> Entry {
    let body = |object: &Expr| -> Option<Vec<Entry>> {
        let Kind::Object(pairs) = &object.kind else {
            return None;
        };
        let pairs = pairs.iter();
        pairs
            .map(|(key, value)| Some(argument(file, key.as_text()?, key.span, value)))
            .collect()
    };
    let bodies: Option<Vec<_>> = value.elements().iter().map(body).collect();
    Entry {
        name: name.to_owned(),
        labels: Vec::new(),
        location: file.locate(key.to(value.span)),
        value: Some(expression(file, value)),
        bodies: bodies.unwrap_or_default(),
    }
}

fn expression(file: &Arc<SourceFile>, value: &Expr) -> Expression {
    let mut found = Expression::new(file.locate(value.span), literal(value));
    value.walk(&mut |expr| match &expr.kind {
        Kind::Call(call) => {
            let span = call.name.span.to(expr.span);
            found.calls.push(Call {
                name: call.name.text.clone(),
                span,
            });
        }
        Kind::Reference(root, steps) => {
            let mut words = vec![(root.text.clone(), root.span.end)];
            for step in steps {
                words.push(match step.name() {
                    Some(name) => (name.text.clone(), name.span.end),
                    None => ("*".to_owned(), expr.span.end),
                });
            }
            found.references.push(Reference {
                span: root.span.to(expr.span),
                words,
            });
        }
        _ => {}
    });
    found
}

fn literal(value: &Expr) -> Option<Json> {
    match &value.kind {
        Kind::Scalar(scalar) => Some(scalar.clone()),
        Kind::Text(text) => Some(text.as_str().into()),
        Kind::List(values) => values.iter().map(literal).collect(),
        _ => None,
    }
}
