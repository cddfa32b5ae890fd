//! Parsers for the 0.11 and 0.12 languages, and edits of their text.

mod edit;
mod fault;
pub mod hcl1;
pub mod hcl2;
pub mod hil;
mod identifier;
pub mod layout;
mod source;

pub use edit::{Edit, OverlapError, apply_edits};
pub use fault::MAX_NESTING;
pub use identifier::is_identifier;
pub use source::{Location, SourceFile, Span, SyntaxError};
