//! HCL 2, the language of 0.12 and later, in its native and JSON forms.
//!
//! hcl-edit does the parsing. Its tree is converted to a small one that both forms share. That tree is
//! never changed: an edit replaces the text at one of its spans.

mod json;
mod lower;
mod mask;
mod template;
#[cfg(test)]
mod tests;
mod tree;

use std::sync::Arc;

pub use tree::{Attribute, Block, Body, Call, Expr, Kind, Name, TraversalStep};

use super::fault::Fault;
use super::{SourceFile, Span, SyntaxError, hcl1};

/// Parses a configuration or variable file.
pub fn parse(file: &Arc<SourceFile>) -> Result<Body, SyntaxError> {
    if hcl1::is_json(&file.text) {
        return hcl1::parse(file).map(|body| json::lower(&body));
    }
    let parsed = mask::parse(&file.text, hcl::edit::parser::parse_body);
    let (body, masked) = parsed.map_err(|fault| locate(file, fault))?;
    Ok(lower::Lowering::new(&file.text, &masked, &|span| span).body(&body))
}

/// Parses a file that `templatefile` renders.
pub fn parse_template(file: &Arc<SourceFile>) -> Result<Expr, SyntaxError> {
    template::parse(&file.text, &|span| span).map_err(|fault| locate(file, fault))
}

fn locate(file: &Arc<SourceFile>, fault: Fault) -> SyntaxError {
    SyntaxError::new(
        file.locate(Span::at(file.text.floor_char_boundary(fault.offset))),
        fault.message,
    )
}
