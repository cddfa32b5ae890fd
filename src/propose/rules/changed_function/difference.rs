//! What the search for each function is given, and what it finds.

use super::today::{Reach, Today};
use crate::propose::check::{Fix, ModuleContext};
use crate::propose::values::Definitions;
use crate::syntax::Location;
use crate::version::Release;

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub context: &'a ModuleContext<'a>,
    pub definitions: &'a Definitions<'a>,
    pub today: &'a Today,
}

/// A value that the target may compute otherwise than today's release.
pub struct Difference {
    pub at: Location,
    pub message: String,
    pub reach: Reach,
    pub remedy: Remedy,
    /// Whether a value in the files shows it. If not, only some other value of a variable would.
    pub is_shown: bool,
}

pub enum Remedy {
    /// A fix that keeps today's value, and what it does.
    Edit(Box<Fix>, &'static str),
    ByHand(String),
    /// The value cannot be seen, and this says what to look for in it.
    Check(&'static str),
}

impl Scope<'_> {
    /// Whom it concerns that a meaning came with the release `since`, if anyone.
    pub fn crosses(self, since: Release) -> Option<Reach> {
        let target = self.context.inputs.target;
        let (is_new, reach) = self.today.differing(target, |release| release >= since)?;
        (!is_new).then_some(reach)
    }
}

impl Difference {
    pub fn new(at: Location, reach: Reach, message: impl Into<String>, remedy: Remedy) -> Self {
        Self {
            at,
            message: message.into(),
            reach,
            remedy,
            is_shown: true,
        }
    }

    pub fn shown_if(self, is_shown: bool) -> Self {
        Self { is_shown, ..self }
    }
}
