//! What pairing finds.

use crate::plan::{AttributeChange, Shown};
use crate::state::Address;

/// Every list is sorted by address.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pairing {
    /// One-to-one, equal in everything configured, and with something that identifies the object.
    pub matches: Vec<Pair>,
    /// One-to-one and equal, but in nothing that identifies the object. The operator decides.
    pub suggestions: Vec<Pair>,
    pub near_misses: Vec<Pair>,
    pub ambiguous: Vec<Ambiguity>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair {
    /// The instance that would be destroyed.
    pub from: Address,
    /// The instance that would be created.
    pub to: Address,
    /// The identifying ones first.
    pub agree: Vec<Agreement>,
    pub differ: Vec<AttributeChange>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Agreement {
    pub path: String,
    pub value: Shown,
    /// A name, tag or reference, as opposed to a size or zone that many objects share.
    pub identifying: bool,
}

/// Objects that fit each other in more than one way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ambiguity {
    pub from: Vec<Address>,
    pub to: Vec<Address>,
}
