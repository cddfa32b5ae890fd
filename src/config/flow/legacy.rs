//! Reads the values of a 0.11 file.

use super::scope::{Declarations, Sensitivity};
use super::value::Value;
use crate::config::legacy::label_count;
use crate::config::reference::Symbol;
use crate::syntax::hcl1::{self, Body, Item, Kind};
use crate::syntax::hil::{Expr, ExprKind, Part, Template};

/// Whether `${…}` is code. In a variable's value it is text.
#[derive(Clone, Copy)]
enum Strings {
    Interpolated,
    Literal,
}

struct Reader<'a> {
    text: &'a str,
    strings: Strings,
}

pub fn read(file: &Body, text: &str) -> Declarations {
    let mut declarations = Declarations::default();
    for item in &file.items {
        let kind = item.key.name.as_str();
        let strings = if kind == "variable" {
            Strings::Literal
        } else {
            Strings::Interpolated
        };
        for block in item.blocks(label_count(kind).unwrap_or_default()) {
            let labels: Vec<&str> = block
                .labels
                .iter()
                .map(|label| label.name.as_str())
                .collect();
            let is_sensitive = block.body.get("sensitive").is_some_and(|flag| {
                matches!(flag.kind, Kind::Bool(true) | Kind::Int(1))
                    || flag.as_str() == Some("true")
            });
            let sensitivity = if is_sensitive {
                Sensitivity::Declared
            } else {
                Sensitivity::Undeclared
            };
            declarations.add_block(
                kind,
                &labels,
                Reader { text, strings }.body(block.body),
                sensitivity,
            );
        }
    }
    declarations
}

/// The entries of a variable file.
pub fn settings(file: &Body, text: &str) -> Vec<(String, Value)> {
    Reader {
        text,
        strings: Strings::Literal,
    }
    .body(file)
    .into_entries()
    .collect()
}

impl Reader<'_> {
    fn body(&self, body: &Body) -> Value {
        let entry = |item: &Item| (Some(item.key.name.clone()), self.value(&item.unlabelled()));
        Value::Map(body.items.iter().map(entry).collect())
    }

    fn value(&self, value: &hcl1::Value) -> Value {
        match &value.kind {
            Kind::Bool(_) | Kind::Float(_) => Value::Nothing,
            Kind::Int(number) => Value::number(*number),
            Kind::Text(text) => match (&text.template, self.strings) {
                (Some(Ok(parsed)), Strings::Interpolated) if text.value.contains("${") => {
                    template(parsed)
                }
                _ => Value::text(&text.value, value.span.of(self.text)),
            },
            Kind::List(values) => {
                Value::Any(values.iter().map(|value| self.value(value)).collect())
            }
            Kind::Object(body) => self.body(body),
        }
    }
}

fn template(template: &Template) -> Value {
    let part = |part: &Part| match part {
        Part::Literal(text) => Value::Pattern(text.clone()),
        Part::Interpolation(inner) => expr(inner),
    };
    Value::template(template.parts.iter().map(part).collect())
}

fn expr(whole: &Expr) -> Value {
    match &whole.kind {
        ExprKind::Quoted(quoted) => template(quoted),
        ExprKind::Int(number) => Value::number(*number),
        ExprKind::Name(name) => match Symbol::starting(name) {
            Some((symbol, rest)) => Value::reference(symbol, rest.split('.')),
            None => Value::Nothing,
        },
        ExprKind::Index(collection, key) => expr(collection).at(expr(key).as_text()),
        ExprKind::Call(function, arguments) => {
            Value::call(function, arguments.iter().map(expr).collect())
        }
        ExprKind::Conditional(parts) => Value::Any(parts[1..].iter().map(expr).collect()),
        ExprKind::Parenthesized(inner) => expr(inner),
        ExprKind::Bool(_)
        | ExprKind::Float(_)
        | ExprKind::Negate(_)
        | ExprKind::Not(_)
        | ExprKind::Binary(..) => Value::Nothing,
    }
}
