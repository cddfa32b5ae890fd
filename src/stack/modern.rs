//! The outline of a 0.12 file.

use std::sync::Arc;

use super::Outline;
use crate::syntax::{SourceFile, Span, SyntaxError};

/// Reads a `.tf` or `.tf.json` file as 0.12 does.
pub(super) fn read(file: &Arc<SourceFile>) -> Result<Outline, SyntaxError> {
    check(file).map(|()| Outline::default())
}

/// Whether a native file, of configuration or of variables, is in 0.12's syntax.
pub(super) fn check(file: &Arc<SourceFile>) -> Result<(), SyntaxError> {
    let located = |error: hcl::edit::parser::Error| {
        SyntaxError::new(file.locate(Span::at(error.location().offset())), error.message())
    };
    hcl::edit::parser::parse_body(&file.text).map(drop).map_err(located)
}
