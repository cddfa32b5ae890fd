//! The shape of a variable, from the values that it is known to get and those that it may get.

use std::collections::BTreeMap;

use super::inference::Inference;
use super::outside_values;
use super::variables::{Assignment, Variable, VariableKind};
use crate::config::{ModuleOrigin, Usage};
use crate::propose::translate::types::{
    LegacyType, RequirementLog, Scalar, Shape, UseRequirement, ValueFacts, ValueSites,
};

pub struct AssignedShape<'a> {
    pub assignment: &'a Assignment<'a>,
    pub shape: Shape,
}

/// The shape that a reference to the variable has.
pub fn shape(
    inference: &Inference,
    log: &RequirementLog,
    variable: &Variable,
    assigned: &[AssignedShape],
) -> Shape {
    for AssignedShape { assignment, shape } in assigned {
        let is_default = variable
            .default
            .as_ref()
            .is_some_and(|default| default.is(assignment));
        if is_default && variable.merges_default() && shape.has_constraint() {
            // In the local value, no type constraint turns the default's entries into strings.
            log.require_all(shape, UseRequirement::String);
        }
        let is_bare_bool = shape.to_scalar().facts.types() == ValueFacts::BARE_BOOL;
        if assignment.strings.interpolates() && inference.spells_booleans(variable) && !is_bare_bool
        {
            // The local value takes every boolean for a bare one, so a caller must pass any other as text.
            log.require_all(shape, UseRequirement::String);
        }
    }
    match variable.kind {
        VariableKind::Scalar | VariableKind::String => scalar(inference, log, variable, assigned),
        VariableKind::List | VariableKind::Map => collection(inference, variable, assigned),
    }
}

fn scalar(
    inference: &Inference,
    log: &RequirementLog,
    variable: &Variable,
    assigned: &[AssignedShape],
) -> Shape {
    let given = variable
        .given
        .iter()
        .map(|text| Shape::scalar(LegacyType::Text, ValueFacts::of_text(text)));
    let set = assigned
        .iter()
        .map(|value| Shape::Scalar(value.shape.to_scalar()));
    let Scalar {
        facts, mut sites, ..
    } = Shape::join(set.chain(given)).to_scalar();
    if inference.spells_booleans(variable) {
        let facts = facts.converted_to(ValueFacts::STRING) - ValueFacts::EXPONENT;
        return Shape::scalar(LegacyType::Text, facts | ValueFacts::ANY_TEXT);
    }
    let is_boolean_text = |text: &str| matches!(text, "true" | "false");
    let is_boolean = |value: &AssignedShape| {
        value.shape.to_scalar().facts.types() == ValueFacts::BARE_BOOL
            || variable.usage == Usage::Stack
                && value.assignment.text().is_some_and(is_boolean_text)
    };
    let is_only_boolean = variable.default.is_some()
        && variable.module.origin == ModuleOrigin::Local
        && assigned.iter().all(is_boolean)
        && variable.given.iter().all(|text| is_boolean_text(text));
    let takes_booleans = variable.usage != Usage::Module
        && (facts.contains(ValueFacts::BARE_BOOL) || assigned.iter().any(is_boolean));
    let possible = if takes_booleans {
        facts | ValueFacts::BARE_BOOL
    } else {
        facts
    };
    let facts = match variable.kind {
        VariableKind::String => possible.as_string() | ValueFacts::UNBOUNDED,
        _ if is_only_boolean && facts.contains(ValueFacts::BARE_BOOL) => {
            ValueFacts::BARE_BOOL | ValueFacts::MAYBE_TEXT
        }
        _ if is_only_boolean => {
            ValueFacts::BARE_BOOL | ValueFacts::MAYBE_TEXT | ValueFacts::USUALLY_TEXT
        }
        _ => possible | ValueFacts::ANY_TEXT | ValueFacts::MAYBE_NUMBER,
    };
    if takes_booleans || facts.types() == ValueFacts::BARE_BOOL {
        // Its booleans are converted by its local value, and not where they are written.
        log.record(&sites, UseRequirement::Scalar);
        sites = ValueSites::default().with(variable.booleans, UseRequirement::Text);
    }
    Shape::Scalar(Scalar {
        legacy: LegacyType::Text,
        facts,
        sites,
    })
}

fn collection(inference: &Inference, variable: &Variable, assigned: &[AssignedShape]) -> Shape {
    let is_list = variable.kind == VariableKind::List;
    let collection_of = |element| {
        if is_list {
            Shape::list(element)
        } else {
            Shape::map(BTreeMap::new(), element)
        }
    };
    let mut shapes = Vec::new();
    for AssignedShape { shape, .. } in assigned {
        // 0.11 takes a list of one map for that map.
        shapes.push(if !is_list && shape.is_list() {
            shape.element()
        } else {
            shape.clone()
        });
    }
    if variable
        .given
        .iter()
        .any(|text| outside_values::has_bare_boolean(text))
    {
        shapes.push(collection_of(Shape::scalar(
            LegacyType::Text,
            ValueFacts::BARE_BOOL,
        )));
    }
    shapes.push(collection_of(Shape::Nothing));
    let whole = Shape::join(shapes);
    let undecided = |sites: ValueSites| {
        collection_of(Shape::Unknown(
            sites.with(variable.elements, UseRequirement::Scalar),
        ))
    };
    match whole.element() {
        Shape::Nothing | Shape::Unknown(_)
            if inference.required_of(variable.elements).is_some() =>
        {
            collection_of(Shape::text())
        }
        Shape::Nothing => undecided(ValueSites::default()),
        Shape::Unknown(sites) => undecided(sites),
        element => {
            let whole = if is_list { Shape::list(element) } else { whole };
            if whole.has_constraint() {
                collection_of_strings(inference, variable, whole.constrained())
            } else {
                whole.with_facts(&|facts| facts | ValueFacts::ANY_TEXT | ValueFacts::MAYBE_NUMBER)
            }
        }
    }
}

/// In a stack's root, the local value turns the strings that were bare booleans into digits.
fn collection_of_strings(inference: &Inference, variable: &Variable, shape: Shape) -> Shape {
    if inference.spells_booleans(variable) {
        return shape.with_facts(&|facts| facts.converted_to(ValueFacts::STRING));
    }
    if variable.usage == Usage::Module
        || !shape
            .innermost()
            .to_scalar()
            .facts
            .contains(ValueFacts::BARE_BOOL)
    {
        return shape;
    }
    let sites = ValueSites::default().with(variable.booleans, UseRequirement::Text);
    shape.with_scalars(&|scalar| Scalar {
        sites: sites.clone(),
        facts: scalar.facts | ValueFacts::BARE_BOOL,
        ..*scalar
    })
}
