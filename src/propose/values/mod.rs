//! Where the value of an expression in 0.12's syntax comes from, across local values and modules.

mod definitions;
mod place;

pub use definitions::Definitions;
pub use place::Place;
