//! What the operator has chosen.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Decisions {
    /// From a [`Rename::key`] or a state address to a new name or address.
    pub renames: BTreeMap<String, String>,
    /// Copy remote modules that are still in 0.11's syntax into the stack, and rewrite them.
    pub vendor: bool,
    pub provider_sources: BTreeMap<String, String>,
    /// The ids of offered fixes.
    pub accepted_fixes: BTreeSet<String>,
}
