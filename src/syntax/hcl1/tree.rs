//! The tree of an HCL 1 file, and ways to search it.

use std::borrow::Cow;

use super::text::Text;
use crate::syntax::Span;

/// A file, or what stands between a pair of braces.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub span: Span,
    pub items: Vec<Item>,
    /// Of a file, all its comments in order, at any depth. Empty in nested bodies.
    pub comments: Vec<Span>,
}

/// `key = value` or `key label… { … }`. HCL 1 does not tell arguments from blocks.
#[derive(Clone, Debug)]
pub struct Item {
    pub key: Key,
    pub labels: Vec<Key>,
    /// Whether `=` stands before the value.
    pub assigned: bool,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub struct Key {
    pub span: Span,
    pub name: String,
    pub quoted: bool,
}

#[derive(Clone, Debug)]
pub struct Value {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Text),
    List(Vec<Value>),
    Object(Body),
}

/// A block with its labels, whether they were written in a row or as nested objects.
#[derive(Clone, Debug)]
pub struct Block<'a> {
    /// The outermost item, whose key is the block's type.
    pub item: &'a Item,
    pub labels: Vec<&'a Key>,
    pub body: &'a Body,
}

impl Body {
    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Item> {
        self.items.iter().filter(move |item| item.key.name == name)
    }

    /// The value of the first item called `name`. If one of Terraform's own arguments is repeated, 0.11 uses the first.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.all(name).next().map(|item| &item.value)
    }

    /// The blocks of a type that takes `labels` labels.
    pub fn blocks<'a>(&'a self, name: &str, labels: usize) -> impl Iterator<Item = Block<'a>> {
        self.all(name).flat_map(move |item| item.blocks(labels))
    }
}

impl Item {
    /// The value, with any labels as the nested objects that they stand for.
    pub fn unlabelled(&self) -> Cow<'_, Value> {
        let Some((key, labels)) = self.labels.split_first() else {
            return Cow::Borrowed(&self.value);
        };
        let inner = Item {
            key: key.clone(),
            labels: labels.to_vec(),
            assigned: false,
            value: self.value.clone(),
        };
        let span = inner.span();
        Cow::Owned(Value {
            span,
            kind: Kind::Object(Body {
                span,
                items: vec![inner],
                comments: Vec::new(),
            }),
        })
    }

    pub fn span(&self) -> Span {
        self.key.span.to(self.value.span)
    }

    /// The blocks with exactly `labels` labels that this item stands for. JSON writes labels as nested
    /// objects, and repeats a block with a list.
    pub fn blocks(&self, labels: usize) -> Vec<Block<'_>> {
        let mut found = Vec::new();
        self.collect(
            self.labels.iter().collect(),
            &self.value,
            labels,
            &mut found,
        );
        found
    }

    fn collect<'a>(
        &'a self,
        labels: Vec<&'a Key>,
        value: &'a Value,
        wanted: usize,
        found: &mut Vec<Block<'a>>,
    ) {
        match &value.kind {
            Kind::Object(body) if labels.len() == wanted => found.push(Block {
                item: self,
                labels,
                body,
            }),
            // 0.11 ignores what follows the name of a provider, module or output.
            Kind::Object(body) if wanted == 1 && labels.len() > 1 => {
                found.push(Block {
                    item: self,
                    labels: labels[..1].to_vec(),
                    body,
                });
            }
            Kind::Object(body) if labels.len() < wanted => {
                for inner in &body.items {
                    let longer = labels
                        .iter()
                        .copied()
                        .chain([&inner.key])
                        .chain(&inner.labels);
                    self.collect(longer.collect(), &inner.value, wanted, found);
                }
            }
            Kind::List(values) => {
                for element in values {
                    self.collect(labels.clone(), element, wanted, found);
                }
            }
            _ => {}
        }
    }
}

impl Value {
    pub fn as_text(&self) -> Option<&Text> {
        if let Kind::Text(text) = &self.kind {
            Some(text)
        } else {
            None
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.as_text().map(|text| text.value.as_str())
    }

    pub fn as_object(&self) -> Option<&Body> {
        if let Kind::Object(body) = &self.kind {
            Some(body)
        } else {
            None
        }
    }

    /// The elements of a list, or else the value itself.
    pub fn elements(&self) -> &[Value] {
        if let Kind::List(values) = &self.kind {
            values
        } else {
            std::slice::from_ref(self)
        }
    }

    /// Visits every string in the value.
    pub fn each_text<'a>(&'a self, visit: &mut impl FnMut(&'a Text)) {
        match &self.kind {
            Kind::Text(text) => visit(text),
            Kind::List(values) => {
                for value in values {
                    value.each_text(visit);
                }
            }
            Kind::Object(body) => {
                for item in &body.items {
                    item.value.each_text(visit);
                }
            }
            Kind::Bool(_) | Kind::Int(_) | Kind::Float(_) => {}
        }
    }
}
