//! What the reader of either format finds in a state.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::address::ModulePath;
use super::entry::StateEntry;
use super::json::Fields;

#[derive(Default)]
pub(super) struct Contents {
    pub outputs: BTreeMap<String, Output>,
    /// Format 3's modules, without their resources.
    pub modules: Vec<(ModulePath, Fields)>,
    pub entries: Vec<StateEntry>,
}

/// An output of the root module.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Output {
    #[serde(default)]
    pub sensitive: bool,
    #[serde(default)]
    pub value: Value,
    /// As the state's format spells it.
    #[serde(default, rename = "type")]
    pub ty: Value,
}
