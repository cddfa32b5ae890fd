//! Terragrunt's units: their settings in the form of 0.18 and of today, and the conversion between the two.
//!
//! Nothing here runs a program or writes a file.

mod arguments;
mod builtins;
mod convert;
mod current;
mod dependency;
mod eval;
mod files;
mod form;
mod functions;
mod in_place;
mod old;
mod old_file;
mod print;
mod section;
mod settings;
mod source;
#[cfg(test)]
mod tests;
mod trail;
mod unit;
mod value;

pub use arguments::Variables;
pub use convert::{Conversion, Converter};
pub use files::{Outputs, World};
pub use form::Form;
pub use settings::Settings;
pub use source::Source;
pub use unit::Unit;
