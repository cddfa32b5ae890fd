//! The fixed point. Shapes flow from values to their uses, and requirements flow back.
//!
//! A requirement converts a value where it is written, which changes its shape, and with that what other uses
//! require. Requirements only grow, and there are three of them, so the rounds end.
//!
//! The type of a 0.12 expression depends on the conversions in it. So that the typing rules exist only once,
//! the shape of a value is taken from its tree, as `lower::values` builds it.

use rayon::prelude::*;

use super::declarations::{Declarations, Slot};
use super::inference::Inference;
use super::variable_shapes::{self, AssignedShape};
use super::{order, uses};
use crate::propose::translate::findings::Findings;
use crate::propose::translate::lower::comments::Comments;
use crate::propose::translate::lower::scope::Scope;
use crate::propose::translate::lower::values;
use crate::propose::translate::types::{ExpectedType, Extent, RequirementLog, Requirements, Shape};
use crate::syntax::{Location, MAX_NESTING};

/// How often shapes are followed around a cycle.
const CYCLE_PASSES: usize = 3;
/// How many more entries a value may have than its files have bytes. Only a value that repeats others has any more.
const MOST_REPEATED_PARTS: usize = 100_000;

/// The first value that is past the limits.
pub struct TooLarge(pub Location);

pub fn infer<'a>(declarations: &'a Declarations<'a>) -> Result<Inference<'a>, TooLarge> {
    let order = order::of(declarations);
    let passes = if order.has_cycle { CYCLE_PASSES } else { 1 };
    let most_parts = MOST_REPEATED_PARTS + declarations.group.bytes();
    let mut inference = Inference {
        declarations,
        shapes: vec![Shape::unknown(); declarations.slots.len()],
        requirements: Requirements::new(),
    };
    let log = RequirementLog::default();
    loop {
        for _ in 0..passes {
            for &id in &order.slots {
                inference.shapes[id] =
                    slot_shape(&inference, &log, &declarations.slots[id], most_parts)?;
            }
        }
        declarations
            .files
            .par_iter()
            .for_each(|(config, file)| uses::record(&inference, &log, config, file));
        let requirements = log.snapshot();
        if requirements == inference.requirements {
            return Ok(inference);
        }
        inference.requirements = requirements;
    }
}

fn slot_shape(
    inference: &Inference,
    log: &RequirementLog,
    slot: &Slot,
    most_parts: usize,
) -> Result<Shape, TooLarge> {
    let expected = slot
        .variable
        .as_ref()
        .map_or(ExpectedType::Stored, |variable| {
            variable.kind.expected_type()
        });
    let mut assigned = Vec::new();
    for assignment in &slot.assignments {
        let file = &assignment.file;
        let (findings, comments) = (Findings::muted(file.source), Comments::of(file));
        let scope =
            Scope::new(inference, file, &findings, &comments, log).with_strings(assignment.strings);
        let shape = values::argument(scope, &assignment.items, expected).shape;
        let Extent { parts, depth } = shape.extent();
        if parts > most_parts || depth > 2 * MAX_NESTING {
            return Err(TooLarge(file.source.locate(assignment.items[0].key.span)));
        }
        assigned.push(AssignedShape { assignment, shape });
    }
    Ok(match &slot.variable {
        Some(variable) => variable_shapes::shape(inference, log, variable, &assigned),
        None => Shape::join(assigned.into_iter().map(|assigned| assigned.shape)),
    })
}
