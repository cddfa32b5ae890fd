//! Reads the values of a file of 0.12 or later.

use super::scope::{Declarations, Sensitivity};
use super::value::{Name, Value};
use crate::config::modern::referent;
use crate::syntax::hcl2::{self, Block, Body, Expr, Kind, TraversalStep};

struct Reader<'a> {
    text: &'a str,
    file_number: usize,
    declarations: Declarations,
    /// The iterators in scope, innermost last, each with the collection that it runs through.
    iterators: Vec<(&'a str, Name)>,
}

/// `file_number` tells the file from the others of its module.
pub fn read(file: &Body, text: &str, file_number: usize) -> Declarations {
    let mut reader = Reader::new(text, file_number);
    for block in &file.blocks {
        let labels: Vec<&str> = block
            .labels
            .iter()
            .map(|label| label.text.as_str())
            .collect();
        let is_sensitive = block.body.get("sensitive").is_some_and(|flag| {
            matches!(&flag.kind, Kind::Scalar(truth) if *truth == true)
                || flag.as_text() == Some("true")
        });
        let sensitivity = if is_sensitive {
            Sensitivity::Declared
        } else {
            Sensitivity::Undeclared
        };
        let body = reader.iterating("each", block.body.get("for_each"), |reader| {
            reader.body(&block.body)
        });
        reader
            .declarations
            .add_block(&block.kind.text, &labels, body, sensitivity);
    }
    reader.declarations
}

/// The entries of a variable file.
pub fn settings(file: &Body, text: &str) -> Vec<(String, Value)> {
    Reader::new(text, 0).body(file).into_entries().collect()
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, file_number: usize) -> Self {
        Self {
            text,
            file_number,
            declarations: Declarations::default(),
            iterators: Vec::new(),
        }
    }

    fn body(&mut self, body: &'a Body) -> Value {
        let mut entries = Vec::new();
        for attribute in body
            .attributes
            .iter()
            .filter(|attribute| attribute.name.text != "for_each")
        {
            entries.push((
                Some(attribute.name.text.clone()),
                self.expr(&attribute.value),
            ));
        }
        for block in &body.blocks {
            entries.push(match block.kind.text.as_str() {
                "dynamic" => (Some(block.label(0).to_owned()), self.dynamic(block)),
                kind => (Some(kind.to_owned()), self.body(&block.body)),
            });
        }
        Value::Map(entries)
    }

    fn dynamic(&mut self, block: &'a Block) -> Value {
        let iterator = match block.body.get("iterator").map(|name| &name.kind) {
            Some(Kind::Reference(name, _)) => &name.text,
            _ => block.label(0),
        };
        self.iterating(iterator, block.body.get("for_each"), |reader| {
            Value::any(
                block
                    .body
                    .blocks("content")
                    .map(|content| reader.body(&content.body))
                    .collect(),
            )
        })
    }

    /// Reads with an iterator in scope. Its collection gets a name, so that it is traced once for all its uses.
    fn iterating(
        &mut self,
        iterator: &'a str,
        collection: Option<&'a Expr>,
        read: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let Some(collection) = collection else {
            return read(self);
        };
        let value = self.expr(collection);
        let name = self.define(value);
        self.iterators.push((iterator, name));
        let result = read(self);
        self.iterators.pop();
        result
    }

    fn define(&mut self, value: Value) -> Name {
        let name = Name::Unnamed {
            file: self.file_number,
            number: self.declarations.definitions.len(),
        };
        self.declarations.define(name.clone(), value);
        name
    }

    fn collection_of(&self, iterator: &str) -> Option<Value> {
        let (_, collection) = self.iterators.iter().rfind(|(name, _)| *name == iterator)?;
        Some(Value::Reference(collection.clone()))
    }

    fn all(&mut self, exprs: &'a [Expr]) -> Vec<Value> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn expr(&mut self, expr: &'a Expr) -> Value {
        match &expr.kind {
            Kind::Scalar(scalar) => scalar.as_i64().map(Value::number).unwrap_or_default(),
            Kind::Text(text) => Value::text(text, expr.span.of(self.text)),
            Kind::Template(parts) => {
                let part = |part: &'a Expr| match part.as_text() {
                    Some(text) => Value::Pattern(text.to_owned()),
                    None => self.expr(part),
                };
                Value::template(parts.iter().map(part).collect())
            }
            Kind::List(elements) => Value::Any(self.all(elements)),
            Kind::Object(entries) => Value::Map(
                entries
                    .iter()
                    .map(|(key, value)| (key.as_text().map(str::to_owned), self.expr(value)))
                    .collect(),
            ),
            Kind::Reference(root, steps) => self.reference(root, steps),
            Kind::Bound(name) => self.collection_of(name).unwrap_or_default(),
            Kind::Traversal(base, steps) => self.expr(base).at(keys(steps).last()),
            Kind::Call(call) if call.name.text == "sensitive" => {
                let value = Value::any(self.all(&call.arguments));
                let name = self.define(value);
                self.declarations
                    .sensitive
                    .push(Value::Reference(name.clone()));
                Value::Reference(name)
            }
            Kind::Call(call) => Value::call(&call.name.text, self.all(&call.arguments)),
            Kind::Conditional(parts) => Value::Any(self.all(parts.get(1..).unwrap_or_default())),
            Kind::Operation(_) => Value::Nothing,
            Kind::Parenthesized(inner) => self.expr(inner),
            Kind::For(each) => {
                let element = self.iterating(&each.value_name, Some(&each.collection), |reader| {
                    reader.expr(&each.value)
                });
                // Otherwise a key that is asked for later would be looked for inside a string.
                if matches!(element, Value::Map(_) | Value::Reference(_)) {
                    element
                } else {
                    element.under_unknown_keys()
                }
            }
        }
    }

    fn reference(&self, root: &hcl2::Name, steps: &[TraversalStep]) -> Value {
        if let Some(collection) = self.collection_of(&root.text) {
            let mut keys = keys(steps);
            return if keys.next() == Some("key") {
                Value::Nothing
            } else {
                collection.at(keys.last())
            };
        }
        let words: Vec<_> = std::iter::once(root)
            .chain(steps.iter().map_while(TraversalStep::name))
            .take(3)
            .cloned()
            .collect();
        match referent(&words) {
            Some((symbol, length)) => Value::reference(symbol, keys(&steps[length - 1..])),
            None => Value::Nothing,
        }
    }
}

/// The steps that are written out: `.name` and `["name"]`.
fn keys(steps: &[TraversalStep]) -> impl Iterator<Item = &str> {
    steps.iter().filter_map(|step| match step {
        TraversalStep::Attribute(name) => Some(name.text.as_str()),
        TraversalStep::Index(key) => key.as_text(),
        TraversalStep::Splat => None,
    })
}
