//! Strings, quoted or not.

use super::scope::Scope;
use super::{expression, heredocs, templates};
use crate::propose::rules;
use crate::propose::translate::expr::{Node, TypedExpr};
use crate::propose::translate::types::StringMode;
use crate::syntax::hcl1::{Quoting, Text};

/// Lowers `text`, which its author wrote as `written`.
pub fn lower(scope: Scope, text: &Text, written: &str) -> TypedExpr {
    let mut value = match &text.template {
        Some(Ok(template)) if scope.strings.interpolates() => {
            expression::template(scope, text, template)
        }
        _ => TypedExpr::string(&text.value),
    };
    if scope.strings == StringMode::YieldsTemplate {
        value = templates::lower_inline(scope, value);
    }
    if text.value.contains("%{") || text.value.contains("$$") {
        scope
            .findings
            .tally(&rules::ESCAPES, "strings with $$ or %{");
    }
    match &text.quoting {
        _ if scope.file.is_json => value,
        Quoting::Heredoc { marker, indented } => {
            let closing = written.rsplit('\n').next().unwrap_or_default();
            let indent = &closing[..closing.len() - closing.trim_start().len()];
            heredocs::lower(scope, value, marker, indented.then_some(indent))
        }
        // The author's escapes stay where 0.12 reads them alike.
        Quoting::Quoted if written.contains("\\u") && has_portable_escapes(written) => {
            value.with_node(Node::Verbatim(written.to_owned()))
        }
        Quoting::Quoted => value,
    }
}

fn has_portable_escapes(written: &str) -> bool {
    let is_portable = |escape: &str| escape.starts_with(['n', 'r', 't', 'u', 'U', '"']);
    !written.contains(['$', '%'])
        && written
            .replace("\\\\", "")
            .split('\\')
            .skip(1)
            .all(is_portable)
}
