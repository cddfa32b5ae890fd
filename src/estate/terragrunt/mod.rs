//! Terragrunt's units: their settings in the form of 0.18 and of today, and the conversion between the two.
//!
//! Nothing here runs a program or writes a file.

mod additions;
mod arguments;
mod backend;
mod builtins;
mod convert;
mod current;
mod dependency;
mod difference;
mod environment;
mod eval;
mod files;
mod form;
mod functions;
mod laid_over;
mod old;
mod old_file;
mod print;
mod reach;
mod section;
mod settings;
mod source;
#[cfg(test)]
mod tests;
mod trail;
mod unit;
mod unknown;
mod value;
mod working_copy;
mod yaml;

pub use arguments::{Variables, WORKSPACE_VARIABLE};
pub use convert::{Conversion, Converter};
pub use files::{Outputs, World, common_folder, real, relative};
pub use form::{Form, may_be_settings};
pub use laid_over::files_of;
pub use reach::Vendored;
pub use settings::Settings;
pub use source::{Pin, Source};
pub use unit::Unit;
