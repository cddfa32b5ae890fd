//! The outputs of a stack. 0.11 stored their scalars as strings, and other stacks compare them as such.

use super::convert;
use super::scope::Scope;
use crate::config::Usage;
use crate::propose::rules;
use crate::propose::translate::expr::TypedExpr;
use crate::propose::translate::types::{ExpectedType, Shape, UseRequirement};

/// A value of a root module's output, or an entry of one, with the type that it had in 0.11.
pub fn published(scope: Scope, value: TypedExpr, expected: ExpectedType) -> TypedExpr {
    let root = scope.declarations().graph.root_of(scope.module());
    if root.is_none_or(|root| root.usage == Usage::Module) {
        scope
            .requirements
            .require_all(&value.shape, UseRequirement::Text);
        return if value.shape.is_scalar() {
            convert::as_text(scope, value)
        } else {
            value
        };
    }
    let is_whole_output = matches!(expected, ExpectedType::Published);
    let converted =
        if is_whole_output && value.shape.is_undecided() && is_stored_as_ambiguous_text(scope) {
            TypedExpr::call("tostring", [value.clone()], Shape::text())
        } else {
            convert::as_strings(scope, convert::as_list(scope, value.clone()))
        };
    if converted != value {
        scope.findings.changed(
            &rules::OUTPUT_TYPE,
            "0.11 stored this output as text, and other stacks read it so",
        );
    }
    converted
}

/// Whether a state has the present output as text that 0.12 might hold as a number or a boolean.
fn is_stored_as_ambiguous_text(scope: Scope) -> bool {
    let Some(output) = scope.top_block else {
        return false;
    };
    let states = scope.declarations().inputs.states_of(scope.file.module);
    let mut texts =
        states.filter_map(|state| state.outputs().get(output.first_label())?.value.as_str());
    texts.any(|text| text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok())
}
