//! What the uses of stored values require of them.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::facts::ValueFacts;
use super::shape::Shape;
use super::sites::{UseRequirement, ValueSite, ValueSites};
use crate::config::schema::Type;

/// For each site, the most that any use requires of it.
pub type Requirements = HashMap<ValueSite, UseRequirement>;

/// Collects requirements, from any thread.
#[derive(Default)]
pub struct RequirementLog(Mutex<Requirements>);

impl RequirementLog {
    pub fn record(&self, sites: &ValueSites, requirement: UseRequirement) {
        for site in sites.newly_affected_by(requirement) {
            let mut found = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            let known = found.entry(site).or_insert(requirement);
            *known = requirement.max(*known);
        }
    }

    /// Tells the sources of a scalar what its use requires.
    pub fn require(&self, shape: &Shape, mut requirement: UseRequirement) {
        let scalar = shape.to_scalar();
        if (scalar.facts - ValueFacts::BARE_BOOL).is_surely(ValueFacts::STRING) {
            requirement = requirement.min(UseRequirement::Text);
        }
        self.record(&scalar.sites, requirement);
    }

    /// The same for the scalars in a value of any kind.
    pub fn require_all(&self, shape: &Shape, requirement: UseRequirement) {
        let innermost = shape.innermost();
        if !matches!(innermost, Shape::Unknown(_)) {
            self.require(&innermost, requirement);
        }
    }

    /// Records that the value goes to an argument of this type.
    pub fn require_type(&self, shape: &Shape, ty: &Type) {
        match ty {
            Type::List(element) | Type::Set(element) | Type::Map(element) => {
                self.require_type(&shape.element(), element)
            }
            Type::Object(fields) => {
                for (name, ty) in fields {
                    self.require_type(&shape.field(Some(name)), ty);
                }
            }
            Type::String | Type::Number => self.require(shape, UseRequirement::Text),
            Type::Bool => self.require(shape, UseRequirement::Scalar),
            Type::Dynamic | Type::Tuple(_) => {}
        }
    }

    pub fn snapshot(&self) -> Requirements {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }
}
