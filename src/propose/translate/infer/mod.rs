//! Stage 1: the shape of every variable, local value and output, and what its uses require of it.

pub mod declarations;
pub mod inference;
mod modern_outputs;
mod order;
pub mod outside_values;
pub mod solve;
mod uses;
mod variable_shapes;
pub mod variables;
