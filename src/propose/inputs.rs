//! What a proposal depends on besides the configuration.

use std::path::PathBuf;

use super::Decisions;
use super::providers::ProviderChoices;
use crate::config::{Module, ModuleOrigin, Schemas};
use crate::state::State;
use crate::version::Release;

#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub target: Release,
    /// Each root's folder, as [`crate::config::Root::dir`] has it, with its state, once for every workspace.
    pub states: &'a [(PathBuf, &'a State)],
    pub schemas: &'a Schemas,
    pub providers: &'a ProviderChoices,
    pub decisions: &'a Decisions,
}

impl<'a> Inputs<'a> {
    /// The states of a root module, one for each workspace.
    pub fn states_of(&self, root: &'a Module) -> impl Iterator<Item = &'a State> + use<'a> {
        self.states
            .iter()
            .filter(|(dir, _)| dir.as_os_str() == root.dir.as_os_str())
            .map(|(_, state)| *state)
    }

    /// Whether the proposal may change this module's text.
    pub fn edits(&self, module: &Module) -> bool {
        module.origin == ModuleOrigin::Local || self.decisions.vendor
    }
}
