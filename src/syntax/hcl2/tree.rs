//! The tree of an HCL 2 file, and ways to search it.

use crate::syntax::Span;

/// A file, or what stands between a block's braces.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: Name,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: Name,
    pub labels: Vec<Name>,
    /// From the opening brace to the closing one.
    pub braces: Span,
    pub body: Body,
}

/// A name, and where it stands, without any quotes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    /// A number, `true`, `false` or `null`.
    Scalar(serde_json::Value),
    /// A string without interpolations, or a literal part of a template.
    Text(String),
    Template(Vec<Expr>),
    List(Vec<Expr>),
    /// Keys and values. A bare word as a key is `Text`.
    Object(Vec<(Expr, Expr)>),
    /// A name in the module's scope and what follows it: `var.zones[0]`.
    Reference(Name, Vec<TraversalStep>),
    /// A variable of an enclosing `for`.
    Bound(String),
    /// Steps after anything but a name in the module's scope.
    Traversal(Box<Expr>, Vec<TraversalStep>),
    Call(Box<Call>),
    /// A condition and its outcomes.
    Conditional(Vec<Expr>),
    /// An operator's operands.
    Operation(Vec<Expr>),
    Parenthesized(Box<Expr>),
    For(Box<For>),
}

#[derive(Clone, Debug)]
pub enum TraversalStep {
    /// `.name`, or the `.0` of an old-style index.
    Attribute(Name),
    Index(Expr),
    Splat,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub name: Name,
    pub arguments: Vec<Expr>,
    /// Whether `...` follows the last argument.
    pub expands: bool,
}

#[derive(Clone, Debug)]
pub struct For {
    pub value_name: String,
    pub collection: Expr,
    pub value: Expr,
    /// The key and the condition.
    pub others: Vec<Expr>,
}

impl Body {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes
            .iter()
            .find(|attribute| attribute.name.text == name)
    }

    pub fn get(&self, name: &str) -> Option<&Expr> {
        self.attribute(name).map(|attribute| &attribute.value)
    }

    pub fn blocks<'a>(&'a self, kind: &str) -> impl Iterator<Item = &'a Block> {
        self.blocks
            .iter()
            .filter(move |block| block.kind.text == kind)
    }

    /// Visits every expression, in nested blocks too, outer ones first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        for attribute in &self.attributes {
            attribute.value.walk(visit);
        }
        for block in &self.blocks {
            block.body.walk(visit);
        }
    }
}

impl Attribute {
    pub fn span(&self) -> Span {
        self.name.span.to(self.value.span)
    }
}

impl Block {
    pub fn span(&self) -> Span {
        self.kind.span.to(self.braces)
    }

    /// The label at `position`; empty if there is none.
    pub fn label(&self, position: usize) -> &str {
        self.labels.get(position).map_or("", |label| &label.text)
    }
}

impl Expr {
    pub fn as_text(&self) -> Option<&str> {
        if let Kind::Text(text) = &self.kind {
            Some(text)
        } else {
            None
        }
    }

    /// The elements of a list, or else the expression itself.
    pub fn elements(&self) -> &[Self] {
        if let Kind::List(elements) = &self.kind {
            elements
        } else {
            std::slice::from_ref(self)
        }
    }

    /// The keys and values of an object; none for anything else.
    pub fn entries(&self) -> &[(Self, Self)] {
        if let Kind::Object(entries) = &self.kind {
            entries
        } else {
            &[]
        }
    }

    pub fn entry(&self, key: &str) -> Option<&Self> {
        self.entries()
            .iter()
            .rfind(|(name, _)| name.as_text() == Some(key))
            .map(|(_, value)| value)
    }

    /// The words of `a.b.c`, bare or in quotes, where Terraform expects a reference and not a value.
    pub fn words(&self) -> Vec<Name> {
        match &self.kind {
            Kind::Reference(root, steps) => {
                let names = steps.iter().map_while(TraversalStep::name);
                std::iter::once(root).chain(names).cloned().collect()
            }
            Kind::Text(text) => {
                let is_quoted = self.span.end - self.span.start > text.len();
                let mut start = self.span.start + usize::from(is_quoted);
                let before_index = text.split('[').next().unwrap_or_default();
                let mut words = Vec::new();
                for word in before_index.split('.') {
                    words.push(Name {
                        text: word.to_owned(),
                        span: Span::new(start, start + word.len()),
                    });
                    start += word.len() + 1;
                }
                words
            }
            _ => Vec::new(),
        }
    }

    /// [`Self::words`], joined with dots.
    pub fn dotted(&self) -> String {
        self.words()
            .into_iter()
            .map(|word| word.text)
            .collect::<Vec<_>>()
            .join(".")
    }

    /// The expressions directly inside this one.
    pub fn children(&self) -> Vec<&Self> {
        fn indexes(steps: &[TraversalStep]) -> impl Iterator<Item = &Expr> {
            steps.iter().filter_map(|step| {
                if let TraversalStep::Index(key) = step {
                    Some(key)
                } else {
                    None
                }
            })
        }
        match &self.kind {
            Kind::Scalar(_) | Kind::Text(_) | Kind::Bound(_) => Vec::new(),
            Kind::Template(parts)
            | Kind::List(parts)
            | Kind::Conditional(parts)
            | Kind::Operation(parts) => parts.iter().collect(),
            Kind::Object(entries) => entries
                .iter()
                .flat_map(|(key, value)| [key, value])
                .collect(),
            Kind::Reference(_, steps) => indexes(steps).collect(),
            Kind::Traversal(base, steps) => {
                std::iter::once(&**base).chain(indexes(steps)).collect()
            }
            Kind::Call(call) => call.arguments.iter().collect(),
            Kind::Parenthesized(inner) => vec![inner],
            Kind::For(each) => [&each.collection, &each.value]
                .into_iter()
                .chain(&each.others)
                .collect(),
        }
    }

    /// Visits this expression and all inside it, outer ones first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        for child in self.children() {
            child.walk(visit);
        }
    }
}

impl TraversalStep {
    pub fn name(&self) -> Option<&Name> {
        if let Self::Attribute(name) = self {
            Some(name)
        } else {
            None
        }
    }
}
