//! Finds where a module reads the attributes of resources, also after the resource has passed through a local value,
//! a `for`, a `for_each`, a variable or a module's output.

mod declarations;
mod holds;
mod uses;
mod values;
mod visit;

pub use uses::{Escape, Read};
pub use values::Objects;
