//! A plan's changes with their real values, for edits of the state. They may hold secrets, and are never shown.

use serde_json::Value;

use super::model::Action;
use crate::state::Address;

#[derive(Default)]
pub struct Pending {
    /// Of managed resources.
    pub changes: Vec<PendingChange>,
    /// The root outputs that change, and whose type is known.
    pub outputs: Vec<PendingOutput>,
}

pub struct PendingChange {
    pub address: Address,
    pub previous_address: Option<Address>,
    pub action: Action,
    pub before: Value,
    pub after: Value,
    /// These three have the shape of the values, with `true` where that is unknown or sensitive.
    pub unknown: Value,
    pub old_marks: Value,
    pub new_marks: Value,
}

pub struct PendingOutput {
    pub name: String,
    pub value: Value,
    pub ty: Value,
    pub sensitive: bool,
}
