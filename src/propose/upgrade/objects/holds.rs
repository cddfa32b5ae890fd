//! What a value is known to hold, and the names that are bound at a place.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::uses::{Escape, Uses};
use crate::config::ModuleId;
use crate::state::Mode;
use crate::syntax::Span;

/// What a value is, as far as it holds resources.
#[derive(Clone, PartialEq)]
pub enum Holds {
    Instance(Mode, String),
    /// A list, set or map.
    Many(Rc<Holds>),
    Fields(BTreeMap<String, Holds>),
    Outputs(ModuleId),
}

/// The names that a place has besides the module's own: `each`, `self`, iterators and the variables of `for`.
#[derive(Clone)]
pub struct Scope {
    pub module: ModuleId,
    pub bound: Vec<(String, Option<Holds>)>,
}

impl Holds {
    pub fn escape(&self, span: Span, attribute: Option<&str>, uses: &mut Uses) {
        match self {
            Self::Instance(mode, type_name) => uses.escapes.push(Escape {
                mode: *mode,
                type_name: type_name.clone(),
                span,
                attribute: attribute.map(str::to_owned),
            }),
            Self::Many(element) => element.escape(span, None, uses),
            Self::Fields(fields) => {
                for field in fields.values() {
                    field.escape(span, None, uses);
                }
            }
            Self::Outputs(_) => {}
        }
    }
}

impl Scope {
    pub fn get(&self, name: &str) -> Option<&Option<Holds>> {
        self.bound
            .iter()
            .rfind(|(bound, _)| bound == name)
            .map(|(_, holds)| holds)
    }

    pub fn with(&self, name: &str, holds: Option<Holds>) -> Self {
        let mut scope = self.clone();
        scope.bound.push((name.to_owned(), holds));
        scope
    }
}

pub fn element_of(holds: Holds) -> Option<Holds> {
    match holds {
        Holds::Many(element) => Some(Holds::clone(&element)),
        Holds::Fields(fields) => agreed(fields.into_values().map(Some)),
        Holds::Instance(..) | Holds::Outputs(_) => None,
    }
}

/// What all of them hold, if it is the same.
pub fn agreed(mut all: impl Iterator<Item = Option<Holds>>) -> Option<Holds> {
    let first = all.next()??;
    all.all(|other| other.as_ref() == Some(&first))
        .then_some(first)
}
