//! HCL 1, the language of 0.11, in its native and JSON forms.
//!
//! The tree is lossless: every node has its span, and the bytes between nodes are only blanks,
//! punctuation and comments.

mod json;
mod parser;
#[cfg(test)]
mod tests;
mod text;

use std::borrow::Cow;
use std::sync::Arc;

pub use text::{Quoting, Text};

use super::{SourceFile, Span, SyntaxError};

/// A file, or what stands between a pair of braces.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub span: Span,
    pub items: Vec<Item>,
    /// Of a file, all its comments in order, at any depth. Empty in nested bodies.
    pub comments: Vec<Span>,
}

/// `key = value` or `key label… { … }`. HCL 1 draws no line between arguments and blocks.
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

/// A block with its labels, however they were nested.
#[derive(Clone, Debug)]
pub struct Block<'a> {
    /// The outermost item, whose key is the block's type.
    pub item: &'a Item,
    pub labels: Vec<&'a Key>,
    pub body: &'a Body,
}

/// Parses a file. Like 0.11, it takes any file that starts with a brace for JSON.
pub fn parse(file: &Arc<SourceFile>) -> Result<Body, SyntaxError> {
    let parsed = if is_json(&file.text) {
        json::parse(&file.text)
    } else {
        parser::parse(&file.text)
    };
    parsed.map_err(|fault| SyntaxError::new(file.locate(Span::at(fault.offset)), fault.message))
}

pub fn is_json(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

/// Reads a whole number as Go does: `0x` starts a hexadecimal and `0` an octal number.
pub fn parse_int(text: &str) -> Option<i64> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&digits[2..], 16),
        [b'0', ..] => (digits, 8),
        _ => (digits, 10),
    };
    let size = i128::from_str_radix(digits, radix)
        .ok()
        .filter(|_| !digits.starts_with(['-', '+']))?;
    i64::try_from(if text.starts_with('-') { -size } else { size }).ok()
}

/// A syntax error before it is tied to a file.
#[derive(Clone, Debug)]
pub struct Fault {
    pub offset: usize,
    pub message: String,
}

impl Fault {
    pub(super) fn at<T>(offset: usize, message: impl Into<String>) -> Result<T, Self> {
        Err(Self {
            offset,
            message: message.into(),
        })
    }

    pub(super) fn too_deep<T>(offset: usize) -> Result<T, Self> {
        Self::at(
            offset,
            format!(
                "this is nested more than {} levels deep",
                super::MAX_NESTING
            ),
        )
    }
}

impl Body {
    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Item> {
        self.items.iter().filter(move |item| item.key.name == name)
    }

    /// The value of the first item called `name`, which is the one that 0.11 takes for its own arguments.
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
            Kind::List(values) => values
                .iter()
                .for_each(|v| self.collect(labels.clone(), v, wanted, found)),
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
            Kind::List(values) => values.iter().for_each(|value| value.each_text(visit)),
            Kind::Object(body) => body
                .items
                .iter()
                .for_each(|item| item.value.each_text(visit)),
            Kind::Bool(_) | Kind::Int(_) | Kind::Float(_) => {}
        }
    }
}
