//! The expressions of a stack and what each refers to, in one form for both dialects.

mod declarations;
mod legacy;
mod model;
mod modern;
mod modules;

pub use declarations::{Arguments, Resource, numbered};
pub use model::{Expression, Reference, Target};
pub use modules::Modules;
