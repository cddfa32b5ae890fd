//! The tree of a 0.12 expression. Every node has a type, and those that the author wrote have a span.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::sequence::Sequence;
use super::types::{LegacyType, Scalar, Shape, ValueFacts};
use crate::syntax::hil::Operator;
use crate::syntax::{Span, is_identifier};

/// Cloning shares the tree, so a conversion may repeat its operand at no cost.
#[derive(Clone, Debug)]
pub struct TypedExpr {
    node: Rc<Node>,
    pub shape: Shape,
    /// Of a literal, its text in 0.11. That of a bare `true` is "1".
    pub constant: Option<Rc<str>>,
    /// Where the author wrote it. `None` for what lowering has added.
    pub source: Option<Span>,
    /// What a reader has to be told, if it is there only to keep an oddity of 0.11.
    pub explanation: Option<Rc<String>>,
    /// Of a binary operation or a conditional, the author's line breaks at its first and its second sign.
    pub line_breaks: [LineBreak; 2],
    size: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LineBreak {
    #[default]
    None,
    BeforeSign,
    AfterSign,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Bool(bool),
    /// In decimal, with its sign.
    Number(String),
    /// A keyword such as `null`, or what a reference starts with, such as `var.name`.
    Name(String),
    /// Source text that is copied, such as a string with the author's own escapes.
    Verbatim(String),
    Template(Vec<TemplatePart>),
    Heredoc(Heredoc),
    List(Sequence<TypedExpr>),
    Object(Sequence<ObjectEntry>),
    Call(String, Sequence<TypedExpr>),
    Traversal(TypedExpr, Vec<Step>),
    Not(TypedExpr),
    Binary(Operator, TypedExpr, TypedExpr),
    /// The condition and the two results.
    Conditional(TypedExpr, TypedExpr, TypedExpr),
    For(ForExpr),
    /// The author's parentheses, or a pair that ends a splat. The printer adds those that precedence needs.
    Parenthesized(TypedExpr),
}

#[derive(Clone, Debug, PartialEq)]
pub enum TemplatePart {
    Literal(String),
    Interpolation(TypedExpr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Heredoc {
    /// Whole lines.
    pub parts: Vec<TemplatePart>,
    /// The author's marker, which the printer keeps if it can.
    pub marker: String,
    /// Of a heredoc with `<<-`, the blanks before the closing marker.
    pub indent: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ObjectEntry {
    pub key: ObjectKey,
    pub value: TypedExpr,
    pub source: Option<Span>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ObjectKey {
    Constant {
        name: String,
        keeps_quotes: bool,
    },
    Computed(TypedExpr),
    /// A provider configuration, such as `aws.west`.
    Provider(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Attribute(String),
    Index(TypedExpr),
    Splat,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ForExpr {
    /// With a name for the key it makes an object with the same keys, and without one a list.
    pub key_name: Option<String>,
    pub value_name: String,
    pub collection: TypedExpr,
    pub result: TypedExpr,
    pub condition: Option<TypedExpr>,
}

/// Expressions are equal if their syntax is, whatever their types and spans.
impl PartialEq for TypedExpr {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.node, &other.node) || self.node == other.node
    }
}

impl TypedExpr {
    pub fn new(node: Node, shape: Shape) -> Self {
        let mut size = node.own_size();
        for child in node.children() {
            size = size.saturating_add(child.size);
        }
        Self {
            node: Rc::new(node),
            shape,
            constant: None,
            source: None,
            explanation: None,
            line_breaks: Default::default(),
            size,
        }
    }

    pub fn name(name: impl Into<String>, shape: Shape) -> Self {
        Self::new(Node::Name(name.into()), shape)
    }

    /// A name whose type does not matter.
    pub fn word(name: impl Into<String>) -> Self {
        Self::name(name, Shape::unknown())
    }

    pub fn string(text: &str) -> Self {
        Self::template(
            vec![TemplatePart::Literal(text.to_owned())],
            ValueFacts::of_text(text),
        )
    }

    pub fn template(parts: Vec<TemplatePart>, facts: ValueFacts) -> Self {
        let constant = match parts.as_slice() {
            [] => Some("".into()),
            [TemplatePart::Literal(text)] => Some(text.as_str().into()),
            _ => None,
        };
        Self {
            constant,
            ..Self::new(
                Node::Template(parts),
                Shape::scalar(LegacyType::Text, facts),
            )
        }
    }

    pub fn int(number: i64) -> Self {
        Self::number(number.to_string(), LegacyType::Int, number as f64)
    }

    pub fn float(number: f64) -> Self {
        Self::number(number.to_string(), LegacyType::Float, number)
    }

    fn number(digits: String, legacy: LegacyType, number: f64) -> Self {
        let shape = Shape::scalar(legacy, ValueFacts::of_number(number));
        Self {
            constant: Some(digits.as_str().into()),
            ..Self::new(Node::Number(digits), shape)
        }
    }

    pub fn bool(truth: bool) -> Self {
        Self {
            constant: Some(truth.to_string().into()),
            ..Self::new(Node::Bool(truth), Shape::bool())
        }
    }

    /// A `true` or `false` outside a string, which 0.11 stored as "1" or "0".
    pub fn bare_bool(truth: bool) -> Self {
        let shape = Shape::scalar(LegacyType::Text, ValueFacts::BARE_BOOL);
        Self {
            constant: Some(if truth { "1" } else { "0" }.into()),
            ..Self::new(Node::Bool(truth), shape)
        }
    }

    pub fn list(elements: impl IntoIterator<Item = Self>, shape: Shape) -> Self {
        Self::new(Node::List(elements.into_iter().collect()), shape)
    }

    pub fn object(entries: Sequence<ObjectEntry>) -> Self {
        let (mut named, mut others) = (BTreeMap::new(), Vec::new());
        for ObjectEntry { key, value, .. } in entries.nodes() {
            if let ObjectKey::Constant { name, .. } = key {
                named.insert(name.clone(), value.shape.clone());
            } else {
                others.push(value.shape.clone());
            }
        }
        Self::new(
            Node::Object(entries),
            Shape::map(named, Shape::join(others)).unifiable(),
        )
    }

    pub fn call(function: &str, arguments: impl IntoIterator<Item = Self>, shape: Shape) -> Self {
        Self::new(
            Node::Call(function.to_owned(), arguments.into_iter().collect()),
            shape,
        )
    }

    pub fn binary(operator: Operator, left: Self, right: Self, shape: Shape) -> Self {
        Self::new(Node::Binary(operator, left, right), shape)
    }

    pub fn equals(left: Self, right: Self) -> Self {
        Self::binary(Operator::Equal, left, right, Shape::bool())
    }

    pub fn conditional(condition: Self, yes: Self, no: Self, shape: Shape) -> Self {
        Self::new(Node::Conditional(condition, yes, no), shape)
    }

    pub fn negated(self) -> Self {
        Self::new(Node::Not(self), Shape::bool())
    }

    pub fn parenthesized(self) -> Self {
        self.clone().with_node(Node::Parenthesized(self))
    }

    /// In parentheses, if it has an operator or a sign.
    pub fn grouped(self) -> Self {
        if self.is_operation() {
            self.parenthesized()
        } else {
            self
        }
    }

    /// Followed by an index, an attribute or a splat. A path stays one node, however long it gets.
    pub fn then(mut self, step: Step, shape: Shape) -> Self {
        let key_size = if let Step::Index(key) = &step {
            key.size
        } else {
            0
        };
        let size = self.size.saturating_add(step.own_size() + key_size);
        let Node::Traversal(_, steps) = self.node_mut() else {
            return Self::new(Node::Traversal(self, vec![step]), shape);
        };
        steps.push(step);
        Self {
            shape,
            source: None,
            size,
            ..self
        }
    }

    pub fn attribute(self, name: &str, shape: Shape) -> Self {
        self.then(Step::Attribute(name.to_owned()), shape)
    }

    /// The same value in another syntax.
    pub fn with_node(self, node: Node) -> Self {
        Self {
            constant: self.constant,
            source: self.source,
            ..Self::new(node, self.shape)
        }
    }

    pub fn with_shape(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    pub fn explained(self, explanation: &str) -> Self {
        Self {
            explanation: Some(explanation.to_owned().into()),
            ..self
        }
    }

    pub fn written_at(self, span: Span) -> Self {
        Self {
            source: Some(span),
            ..self
        }
    }

    /// The same expression, which 0.11 takes for another type.
    pub fn taken_for(self, legacy: LegacyType) -> Self {
        let shape = Shape::Scalar(Scalar {
            legacy,
            ..self.shape.to_scalar()
        });
        self.with_shape(shape)
    }

    /// The same expression after 0.11 has made it text, as it does with all that is not a list or map.
    pub fn taken_for_text_if_scalar(self) -> Self {
        if self.shape.is_scalar() {
            self.taken_for(LegacyType::Text)
        } else {
            self
        }
    }

    pub fn node(&self) -> &Node {
        &self.node
    }

    pub fn node_mut(&mut self) -> &mut Node {
        Rc::make_mut(&mut self.node)
    }

    pub fn facts(&self) -> ValueFacts {
        self.shape.to_scalar().facts
    }

    pub fn legacy_type(&self) -> LegacyType {
        self.shape.to_scalar().legacy
    }

    pub fn constant_number(&self) -> Option<f64> {
        self.constant.as_deref()?.parse().ok()
    }

    /// About how many bytes it had when it was built, counting a shared part each time that it occurs.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The parts, if it is a quoted string.
    pub fn template_parts(&self) -> Option<&[TemplatePart]> {
        match self.node() {
            Node::Template(parts) => Some(parts),
            _ => None,
        }
    }

    /// The arguments, if it is a call of `function`.
    pub fn arguments_of(&self, function: &str) -> Option<&Sequence<Self>> {
        match self.node() {
            Node::Call(name, arguments) if name == function => Some(arguments),
            _ => None,
        }
    }

    pub fn is_operation(&self) -> bool {
        match self.node() {
            Node::Not(_) | Node::Binary(..) | Node::Conditional(..) => true,
            Node::Number(_) => self.constant_number().is_some_and(|number| number < 0.0),
            _ => false,
        }
    }

    pub fn has_splat(&self) -> bool {
        matches!(self.node(), Node::Traversal(_, steps) if steps.contains(&Step::Splat))
            || self.node.children().into_iter().any(Self::has_splat)
    }
}

impl Node {
    pub fn children(&self) -> Vec<&TypedExpr> {
        let mut children = Vec::new();
        match self {
            Self::Bool(_) | Self::Number(_) | Self::Name(_) | Self::Verbatim(_) => {}
            Self::Template(parts) | Self::Heredoc(Heredoc { parts, .. }) => {
                for part in parts {
                    if let TemplatePart::Interpolation(inner) = part {
                        children.push(inner);
                    }
                }
            }
            Self::List(elements) | Self::Call(_, elements) => children.extend(elements.nodes()),
            Self::Object(entries) => {
                for ObjectEntry { key, value, .. } in entries.nodes() {
                    if let ObjectKey::Computed(key) = key {
                        children.push(key);
                    }
                    children.push(value);
                }
            }
            Self::Traversal(base, steps) => {
                children.push(base);
                for step in steps {
                    if let Step::Index(key) = step {
                        children.push(key);
                    }
                }
            }
            Self::Not(inner) | Self::Parenthesized(inner) => children.push(inner),
            Self::Binary(_, left, right) => children.extend([left, right]),
            Self::Conditional(condition, yes, no) => children.extend([condition, yes, no]),
            Self::For(each) => {
                children.extend([&each.collection, &each.result]);
                if let Some(condition) = &each.condition {
                    children.push(condition);
                }
            }
        }
        children
    }

    pub fn children_mut(&mut self) -> Vec<&mut TypedExpr> {
        let mut children = Vec::new();
        match self {
            Self::Bool(_) | Self::Number(_) | Self::Name(_) | Self::Verbatim(_) => {}
            Self::Template(parts) | Self::Heredoc(Heredoc { parts, .. }) => {
                for part in parts {
                    if let TemplatePart::Interpolation(inner) = part {
                        children.push(inner);
                    }
                }
            }
            Self::List(elements) | Self::Call(_, elements) => children.extend(elements.nodes_mut()),
            Self::Object(entries) => {
                for ObjectEntry { key, value, .. } in entries.nodes_mut() {
                    if let ObjectKey::Computed(key) = key {
                        children.push(key);
                    }
                    children.push(value);
                }
            }
            Self::Traversal(base, steps) => {
                children.push(base);
                for step in steps {
                    if let Step::Index(key) = step {
                        children.push(key);
                    }
                }
            }
            Self::Not(inner) | Self::Parenthesized(inner) => children.push(inner),
            Self::Binary(_, left, right) => children.extend([left, right]),
            Self::Conditional(condition, yes, no) => children.extend([condition, yes, no]),
            Self::For(each) => {
                children.extend([&mut each.collection, &mut each.result]);
                if let Some(condition) = &mut each.condition {
                    children.push(condition);
                }
            }
        }
        children
    }

    /// Its share of [`TypedExpr::size`], with an allowance for punctuation.
    fn own_size(&self) -> usize {
        match self {
            Self::Number(text) | Self::Name(text) | Self::Verbatim(text) => text.len(),
            Self::Template(parts) | Self::Heredoc(Heredoc { parts, .. }) => {
                let size = |part: &TemplatePart| match part {
                    TemplatePart::Literal(text) => text.len(),
                    TemplatePart::Interpolation(_) => 3,
                };
                2 + parts.iter().map(size).sum::<usize>()
            }
            Self::Call(name, arguments) => name.len() + 2 * arguments.entries.len(),
            Self::List(elements) => 2 * elements.entries.len(),
            Self::Object(entries) => 8 * entries.entries.len(),
            Self::Traversal(_, steps) => steps.iter().map(Step::own_size).sum(),
            Self::Not(_) | Self::Parenthesized(_) => 2,
            Self::Bool(_) | Self::Binary(..) => 4,
            Self::Conditional(..) => 6,
            Self::For(_) => 20,
        }
    }
}

/// Adds a part, joining literals.
pub fn push_part(parts: &mut Vec<TemplatePart>, part: TemplatePart) {
    match (parts.last_mut(), part) {
        (Some(TemplatePart::Literal(last)), TemplatePart::Literal(next)) => last.push_str(&next),
        (_, TemplatePart::Literal(next)) if next.is_empty() => {}
        (_, part) => parts.push(part),
    }
}

impl Step {
    /// An index with the digits of a flat attribute path.
    pub fn position(digits: &str) -> Self {
        Self::Index(TypedExpr::new(
            Node::Number(digits.to_owned()),
            Shape::scalar(LegacyType::Int, ValueFacts::NUMBER),
        ))
    }

    fn own_size(&self) -> usize {
        match self {
            Self::Attribute(name) => 1 + name.len(),
            Self::Index(_) | Self::Splat => 2,
        }
    }
}

impl ObjectKey {
    pub fn of(key: TypedExpr, keeps_quotes: bool) -> Self {
        match key.constant.as_deref() {
            Some(name) => Self::Constant {
                name: name.to_owned(),
                keeps_quotes,
            },
            None => Self::Computed(key),
        }
    }

    /// Whether 0.12 reads `name` without quotes as that string.
    pub fn may_be_bare(name: &str) -> bool {
        is_identifier(name) && !matches!(name, "for" | "null" | "true" | "false")
    }
}
