//! The lowered arguments of a call, with the author's line breaks.

use crate::propose::translate::expr::{Node, TypedExpr};
use crate::propose::translate::sequence::{Gap, Sequence};
use crate::propose::translate::types::{Shape, ValueFacts};

#[derive(Default)]
pub struct Arguments {
    pub values: Vec<TypedExpr>,
    /// Where each starts in the file.
    pub offsets: Vec<usize>,
    /// Whether a line break stands before each, and before the closing parenthesis.
    pub line_breaks: Vec<bool>,
}

impl Arguments {
    /// Lays out nodes, each of which stands for `arguments_per_node` arguments.
    pub fn laid_out<T>(&self, nodes: Vec<T>, arguments_per_node: usize) -> Sequence<T> {
        let gap = |position: usize| Gap::lines(usize::from(self.line_breaks[position]));
        let mut sequence = Sequence::default();
        for (position, node) in nodes.into_iter().enumerate() {
            sequence.push_gap(gap(position * arguments_per_node));
            sequence.push(node);
        }
        sequence.push_gap(gap(self.offsets.len()));
        sequence
    }

    /// Gives the call other values. Any further ones are laid out as the last is.
    pub fn replace(&mut self, values: Vec<TypedExpr>) {
        for position in self.values.len()..values.len() {
            self.offsets.push(self.offsets[position - 1]);
            self.line_breaks
                .insert(position, self.line_breaks[position - 1]);
        }
        self.values = values;
    }

    pub fn into_sequence(mut self) -> Sequence<TypedExpr> {
        let values = std::mem::take(&mut self.values);
        self.laid_out(values, 1)
    }

    pub fn into_call(self, function: &str, shape: Shape) -> TypedExpr {
        TypedExpr::new(Node::Call(function.to_owned(), self.into_sequence()), shape)
    }

    pub fn shape(&self, position: usize) -> Shape {
        self.values
            .get(position)
            .map_or_else(Shape::unknown, |value| value.shape.clone())
    }

    pub fn shapes(&self) -> impl Iterator<Item = Shape> {
        self.values.iter().map(|value| value.shape.clone())
    }

    /// The facts of all scalars in the arguments and their lists, added up.
    pub fn facts(&self) -> ValueFacts {
        self.values
            .iter()
            .map(|value| value.shape.flattened().to_scalar().facts)
            .collect()
    }
}
