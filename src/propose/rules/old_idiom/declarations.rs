//! What one module declares, and what that proves about an expression.

use std::collections::HashMap;

use serde_json::Value;

use crate::config::Usage;
use crate::config::schema::{self, Type};
use crate::propose::check::{Document, ModuleContext};
use crate::state::Mode;
use crate::syntax::Span;
use crate::syntax::hcl2::{Block, Expr, Kind, TraversalStep};

/// How many local values and module calls a proof follows. It also ends a cycle.
pub const MAX_DEPTH: usize = 12;

#[rustfmt::skip]
const STRING_FUNCTIONS: &[&str] = &[
    "base64encode", "basename", "chomp", "cidrhost", "cidrsubnet", "dirname", "file", "format", "join", "jsonencode",
    "lower", "md5", "replace", "sha1", "sha256", "substr", "title", "tostring", "trimspace", "upper",
];
const NUMBER_FUNCTIONS: &[&str] = &["ceil", "floor", "length", "max", "min", "tonumber"];

/// An expression with the file that its spans refer to.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub document: &'a Document,
    pub expr: &'a Expr,
}

impl<'a> Written<'a> {
    pub fn new(document: &'a Document, expr: &'a Expr) -> Self {
        Self { document, expr }
    }

    /// Another expression of the same file.
    pub fn with(self, expr: &'a Expr) -> Self {
        Self { expr, ..self }
    }

    pub fn text(self) -> &'a str {
        self.document.text(self.expr.span)
    }

    /// The arguments, if it calls this function and lists them all.
    pub fn arguments_of(self, function: &str) -> Option<&'a [Expr]> {
        match &self.expr.kind {
            Kind::Call(call) if call.name.text == function && !call.expands => {
                Some(&call.arguments)
            }
            _ => None,
        }
    }

    /// An operation's operator and operands. A comment beside the operator makes it an unknown one.
    pub fn operation(self) -> Option<(&'a str, &'a [Expr])> {
        let Kind::Operation(operands) = &self.expr.kind else {
            return None;
        };
        let operator = match &operands[..] {
            [only] => Span::new(self.expr.span.start, only.span.start),
            [left, right] => Span::new(left.span.end, right.span.start),
            _ => return None,
        };
        Some((self.document.text(operator).trim(), operands))
    }

    /// The value of a number, or of a string that spells one.
    pub fn whole_number(self) -> Option<u64> {
        match &self.expr.kind {
            Kind::Scalar(value) => value.as_u64(),
            Kind::Text(text) => text.parse().ok(),
            _ => None,
        }
    }
}

/// Splits a reference into the address that it starts with, such as `var.a` or `data.b.c`, and the steps after that.
pub fn split_reference(expr: &Expr) -> Option<(String, &[TraversalStep])> {
    let Kind::Reference(root, steps) = &expr.kind else {
        return None;
    };
    let (names, rest) = steps.split_at_checked(if root.text == "data" { 2 } else { 1 })?;
    let mut address = root.text.clone();
    for step in names {
        address = format!("{address}.{}", step.name()?.text);
    }
    Some((address, rest))
}

/// The address that the expression refers to, if nothing follows it.
pub fn whole_reference(expr: &Expr) -> Option<String> {
    split_reference(expr).and_then(|(address, rest)| rest.is_empty().then_some(address))
}

/// The positions of a declaration's document, of its block and, for a local value, of its argument.
#[derive(Clone, Copy)]
struct Place {
    document: usize,
    block: usize,
    argument: usize,
}

pub struct Declarations<'a> {
    pub context: ModuleContext<'a>,
    pub documents: Vec<Document>,
    /// Whether every file could be read.
    pub is_whole: bool,
    /// By address. Nothing is known of what is overridden or declared in JSON.
    places: HashMap<String, Option<Place>>,
}

impl<'a> Declarations<'a> {
    pub fn of(context: ModuleContext<'a>) -> Self {
        let documents = context.documents();
        let mut places = HashMap::new();
        for (position, document) in documents.iter().enumerate() {
            let is_native = !document.is_json();
            for (block, declaration) in document.body.blocks.iter().enumerate() {
                for (argument, address) in addresses_in(declaration).into_iter().enumerate() {
                    let place = Place {
                        document: position,
                        block,
                        argument,
                    };
                    places
                        .entry(address)
                        .and_modify(|known| *known = None)
                        .or_insert(is_native.then_some(place));
                }
            }
        }
        Self {
            is_whole: context.module.complete && documents.len() == context.module.files.len(),
            context,
            documents,
            places,
        }
    }

    pub fn block(&self, address: &str) -> Option<(&Document, &Block)> {
        let place = (*self.places.get(address)?)?;
        let document = &self.documents[place.document];
        Some((document, &document.body.blocks[place.block]))
    }

    /// An argument of a variable, a resource or a module call.
    pub fn argument(&self, address: &str, name: &str) -> Option<Written<'_>> {
        let (document, block) = self.block(address)?;
        Some(Written::new(document, block.body.get(name)?))
    }

    /// The definition of the local value with this address.
    pub fn local(&self, address: &str) -> Option<Written<'_>> {
        let place = (*self.places.get(address)?).filter(|_| address.starts_with("local."))?;
        let (document, block) = self.block(address)?;
        let definition = &block.body.attributes[place.argument].value;
        Some(Written::new(document, definition))
    }

    /// The expression without its parentheses, or the definition of the local value that it names.
    pub fn resolved<'w>(&'w self, mut value: Written<'w>) -> Written<'w> {
        for _ in 0..MAX_DEPTH {
            let local = whole_reference(value.expr).and_then(|address| self.local(&address));
            value = match (&value.expr.kind, local) {
                (Kind::Parenthesized(inner), _) => value.with(inner),
                (_, Some(definition)) => definition,
                _ => break,
            };
        }
        value
    }

    /// The schema of a `resource`, `data` or `provider` block.
    pub fn schema_of(&self, block: &Block) -> Option<&'a schema::Block> {
        let schemas = self.context.inputs.final_schemas_for(self.context.module);
        match block.kind.text.as_str() {
            "resource" => schemas.resource(Mode::Managed, block.label(0)),
            "data" => schemas.resource(Mode::Data, block.label(0)),
            "provider" => schemas.provider(block.label(0)),
            _ => None,
        }
    }

    /// The type of an attribute of the resource with this address.
    pub fn attribute_type(&self, address: &str, name: &str) -> Option<Type> {
        let (_, block) = self.block(address)?;
        if !matches!(block.kind.text.as_str(), "resource" | "data") {
            return None;
        }
        match self.schema_of(block) {
            Some(schema) => Some(schema.attributes.get(name)?.ty.clone()),
            // Every provider that 0.11 could use has ids that are strings.
            None => (name == "id" && self.context.is_legacy()).then_some(Type::String),
        }
    }

    /// The type that a variable declares. The elements of a collection are left open.
    pub fn declared_type(&self, address: &str) -> Option<Type> {
        let written = self.argument(address, "type")?.text().trim_matches('"');
        Some(match written.split('(').next()? {
            "string" => Type::String,
            "number" => Type::Number,
            "bool" => Type::Bool,
            "map" => Type::Map(Box::default()),
            "set" => Type::Set(Box::default()),
            _ => return None,
        })
    }

    /// The type that the expression has for every value of the variables.
    pub fn type_of(&self, value: Written) -> Option<Type> {
        self.type_within(value, MAX_DEPTH)
    }

    fn type_within(&self, value: Written, depth: usize) -> Option<Type> {
        let (value, depth) = (self.resolved(value), depth.checked_sub(1)?);
        match &value.expr.kind {
            Kind::Scalar(Value::Bool(_)) => Some(Type::Bool),
            Kind::Scalar(Value::Number(_)) => Some(Type::Number),
            Kind::Text(_) => Some(Type::String),
            // A template of one interpolation has the type of that.
            Kind::Template(parts) if parts.len() > 1 => Some(Type::String),
            Kind::Operation(_) => match value.operation()?.0 {
                "+" | "-" | "*" | "/" | "%" => Some(Type::Number),
                "!" | "&&" | "||" | "==" | "!=" | "<" | "<=" | ">" | ">=" => Some(Type::Bool),
                _ => None,
            },
            Kind::Conditional(parts) => {
                let [_, one, other] = &parts[..] else {
                    return None;
                };
                let first = self.type_within(value.with(one), depth)?;
                (self.type_within(value.with(other), depth)? == first).then_some(first)
            }
            Kind::Call(call) => match call.name.text.as_str() {
                name if STRING_FUNCTIONS.contains(&name) => Some(Type::String),
                name if NUMBER_FUNCTIONS.contains(&name) => Some(Type::Number),
                "tomap" => Some(Type::Map(Box::default())),
                "toset" => Some(Type::Set(Box::default())),
                _ => None,
            },
            _ => self.type_of_reference(value.expr),
        }
    }

    fn type_of_reference(&self, expr: &Expr) -> Option<Type> {
        let (address, rest) = split_reference(expr)?;
        match rest {
            [] if address == "count.index" => Some(Type::Number),
            [] if address == "terraform.workspace" => Some(Type::String),
            [] if address.starts_with("var.") => self.declared_type(&address),
            [TraversalStep::Attribute(name)]
            | [TraversalStep::Index(_), TraversalStep::Attribute(name)] => {
                self.attribute_type(&address, &name.text)
            }
            _ => None,
        }
    }

    /// Whether the value cannot be marked as sensitive: it reads only a stack's own unmarked variables.
    pub fn is_never_sensitive(&self, value: Written) -> bool {
        let is_stack = (self.context.root()).is_some_and(|root| root.usage != Usage::Module);
        let is_plain = |address: &str| match address.split('.').next() {
            Some("count" | "path" | "terraform") => true,
            Some("var") => {
                let block = self.block(address).filter(|_| is_stack);
                block.is_some_and(|(_, block)| block.body.get("sensitive").is_none())
            }
            _ => address == "each.key",
        };
        let mut holds = true;
        self.resolved(value).expr.walk(&mut |expr| {
            holds &= match &expr.kind {
                Kind::Reference(..) => split_reference(expr).is_some_and(|(it, _)| is_plain(&it)),
                Kind::Call(call) => call.name.text != "sensitive",
                Kind::Bound(_) => false,
                _ => true,
            };
        });
        holds
    }
}

/// The address of a variable, a module call or a resource.
pub fn address_of(block: &Block) -> Option<String> {
    let (first, second) = (block.label(0), block.label(1));
    match block.kind.text.as_str() {
        "variable" => Some(format!("var.{first}")),
        "module" => Some(format!("module.{first}")),
        "resource" => Some(format!("{first}.{second}")),
        "data" => Some(format!("data.{first}.{second}")),
        _ => None,
    }
}

/// The addresses of all that a top-level block declares.
fn addresses_in(block: &Block) -> Vec<String> {
    if block.kind.text != "locals" {
        return Vec::from_iter(address_of(block));
    }
    let locals = block.body.attributes.iter();
    locals.map(|it| format!("local.{}", it.name.text)).collect()
}
