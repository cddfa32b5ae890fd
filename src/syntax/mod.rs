//! Parsers for the 0.11 and 0.12 languages, and edits of their text.

mod edit;
pub mod hcl1;
pub mod hcl2;
pub mod hil;
pub mod layout;
mod source;

pub use edit::{Edit, OverlapError, apply_edits};
pub use source::{Location, SourceFile, Span, SyntaxError};

/// How deep blocks, lists and expressions may nest. Real configurations stay below 20.
pub const MAX_NESTING: usize = 64;

/// Whether 0.12 accepts `name` as a name without quotes.
pub fn is_identifier(name: &str) -> bool {
    hcl::edit::Ident::try_new(name).is_ok()
}
