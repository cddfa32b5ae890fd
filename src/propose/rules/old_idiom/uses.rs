//! What a module does with each of its variables and local values.

use std::collections::HashMap;

use super::declarations::{Declarations, Written, split_reference};
use crate::config::schema::{self, Type};
use crate::propose::check::Document;
use crate::syntax::hcl2::{Block, Body, Kind};

/// One reference.
#[derive(Clone)]
pub struct Use<'a> {
    pub consumer: Consumer,
    /// The other outcome of each conditional on the way to the consumer. Both outcomes get one type.
    pub alternatives: Vec<Written<'a>>,
}

/// What gets the value.
#[derive(Clone)]
pub enum Consumer {
    /// An operator, function or argument that converts it to this type.
    Converts(Type),
    /// The local value with this address.
    Local(String),
    /// A variable of a child. Both are addresses.
    Module { call: String, variable: String },
    /// Anything else, which may tell `"3"` from `3` or from `"03"`.
    Other,
}

impl From<Consumer> for Use<'_> {
    fn from(consumer: Consumer) -> Self {
        Self {
            consumer,
            alternatives: Vec::new(),
        }
    }
}

/// By the address that is referred to.
#[derive(Default)]
pub struct Uses<'a>(HashMap<String, Vec<Use<'a>>>);

impl<'a> Uses<'a> {
    pub fn in_module(module: &'a Declarations) -> Self {
        let mut uses = Self::default();
        for document in &module.documents {
            for block in &document.body.blocks {
                let schema = module.schema_of(block);
                for argument in &block.body.attributes {
                    let consumer = top_level_consumer(block, &argument.name.text, schema);
                    uses.add(Written::new(document, &argument.value), consumer.into());
                }
                uses.add_nested_blocks(document, &block.body, schema);
            }
        }
        uses
    }

    pub fn of(&self, address: &str) -> &[Use<'a>] {
        self.0.get(address).map_or(&[], Vec::as_slice)
    }

    fn add_nested_blocks(
        &mut self,
        document: &'a Document,
        body: &'a Body,
        schema: Option<&schema::Block>,
    ) {
        let nested = |name: &str| Some(&schema?.block_types.get(name)?.block);
        for block in &body.blocks {
            if block.kind.text == "dynamic" {
                for argument in &block.body.attributes {
                    self.add(
                        Written::new(document, &argument.value),
                        Consumer::Other.into(),
                    );
                }
                for content in &block.body.blocks {
                    self.add_body(document, &content.body, nested(block.label(0)));
                }
            } else {
                self.add_body(document, &block.body, nested(&block.kind.text));
            }
        }
    }

    fn add_body(&mut self, document: &'a Document, body: &'a Body, schema: Option<&schema::Block>) {
        for argument in &body.attributes {
            let consumer = argument_consumer(&argument.name.text, schema);
            self.add(Written::new(document, &argument.value), consumer.into());
        }
        self.add_nested_blocks(document, body, schema);
    }

    fn add(&mut self, value: Written<'a>, usage: Use<'a>) {
        if let Some((address, rest)) = split_reference(value.expr) {
            let usage = match rest {
                [] => usage.clone(),
                _ => Consumer::Other.into(),
            };
            self.0.entry(address).or_default().push(usage);
        }
        for (position, child) in value.expr.children().into_iter().enumerate() {
            let usage = match &value.expr.kind {
                Kind::Parenthesized(_) => usage.clone(),
                Kind::Conditional(_) if position == 0 => Consumer::Converts(Type::Bool).into(),
                Kind::Conditional(parts) => {
                    let mut usage = usage.clone();
                    let other = parts.get(3 - position);
                    usage.alternatives.extend(other.map(|it| value.with(it)));
                    usage
                }
                Kind::Operation(_) => operand_consumer(value).into(),
                Kind::Call(call) if !call.expands => {
                    parameter_consumer(&call.name.text, position).into()
                }
                _ => Consumer::Other.into(),
            };
            self.add(value.with(child), usage);
        }
    }
}

fn top_level_consumer(block: &Block, name: &str, schema: Option<&schema::Block>) -> Consumer {
    match (block.kind.text.as_str(), name) {
        ("locals", _) => Consumer::Local(format!("local.{name}")),
        ("resource" | "data" | "module", "count") => Consumer::Converts(Type::Number),
        ("module", _) => Consumer::Module {
            call: format!("module.{}", block.label(0)),
            variable: format!("var.{name}"),
        },
        _ => argument_consumer(name, schema),
    }
}

fn argument_consumer(name: &str, schema: Option<&schema::Block>) -> Consumer {
    match schema.and_then(|schema| schema.attributes.get(name)) {
        Some(attribute) => Consumer::Converts(attribute.ty.clone()),
        None => Consumer::Other,
    }
}

/// `==` and `!=` convert nothing.
fn operand_consumer(operation: Written) -> Consumer {
    match operation.operation() {
        Some(("!" | "&&" | "||", _)) => Consumer::Converts(Type::Bool),
        Some(("+" | "-" | "*" | "/" | "%" | "<" | "<=" | ">" | ">=", _)) => {
            Consumer::Converts(Type::Number)
        }
        _ => Consumer::Other,
    }
}

fn parameter_consumer(function: &str, position: usize) -> Consumer {
    match (function, position) {
        ("abs" | "ceil" | "floor" | "log" | "max" | "min" | "pow" | "range" | "signum", _)
        | ("chunklist" | "cidrhost" | "cidrsubnet" | "element" | "slice" | "substr", 1..)
        | ("indent", 0) => Consumer::Converts(Type::Number),
        _ => Consumer::Other,
    }
}
