//! Templates outside native syntax: a template file, or a string in JSON.

use super::lower::Lowering;
use super::mask;
use super::tree::Expr;
use crate::syntax::Span;
use crate::syntax::fault::Fault;

/// `in_file` turns a span of `text` into a span of its file.
pub(super) fn parse(text: &str, in_file: &dyn Fn(Span) -> Span) -> Result<Expr, Fault> {
    let (template, masked) = mask::parse(text, hcl::edit::parser::parse_template)?;
    let kind = Lowering::new(text, &masked, in_file).template(template.iter());
    Ok(Expr {
        span: in_file(Span::new(0, text.len())),
        kind,
    })
}
