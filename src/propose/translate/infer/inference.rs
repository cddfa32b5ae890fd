//! The result of inference.

use super::declarations::Declarations;
use super::variables::Variable;
use crate::config::ModuleId;
use crate::config::reference::Symbol;
use crate::propose::translate::types::{Requirements, Shape, UseRequirement, ValueSite};

pub struct Inference<'a> {
    pub declarations: &'a Declarations<'a>,
    /// For each slot of `declarations`. That of an output which nothing refers to stays unknown.
    pub shapes: Vec<Shape>,
    pub requirements: Requirements,
}

impl Inference<'_> {
    pub fn shape_of(&self, module: ModuleId, symbol: Symbol) -> Shape {
        match self.declarations.slot_id(module, symbol) {
            Some(id) => self.shapes[id].clone(),
            None => Shape::unknown(),
        }
    }

    /// The most that any use requires of the value at `site`.
    pub fn required_of(&self, site: ValueSite) -> Option<UseRequirement> {
        self.requirements.get(&site).copied()
    }

    /// Whether a use needs the variable's bare booleans as the text that 0.11 made of them.
    pub fn spells_booleans(&self, variable: &Variable) -> bool {
        self.required_of(variable.booleans).is_some()
    }

    /// Whether references read a local value in place of the variable.
    pub fn has_local(&self, variable: &Variable) -> bool {
        variable.merges_default() || self.spells_booleans(variable)
    }
}
