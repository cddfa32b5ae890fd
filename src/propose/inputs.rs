//! What a proposal depends on besides the configuration.

use std::path::{Path, PathBuf};

use super::providers::ProviderChoices;
use super::{BackendUses, Decisions};
use crate::config::{Dialect, Module, ModuleOrigin, Schemas};
use crate::state::{Format, State};
use crate::version::Release;

#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub target: Release,
    /// Each root's folder, as [`crate::config::Root::dir`] has it, with its state, once for every workspace.
    pub states: &'a [(PathBuf, &'a State)],
    /// Of the newest version of each provider. See [`Self::schemas_for`].
    pub schemas: &'a Schemas,
    pub providers: &'a ProviderChoices,
    pub backends: &'a BackendUses,
    pub decisions: &'a Decisions,
}

impl<'a> Inputs<'a> {
    /// The states of a root module, one for each workspace.
    pub fn states_of(&self, root: &'a Module) -> impl Iterator<Item = &'a State> + use<'a> {
        self.states_in(&root.dir)
    }

    fn states_in(&self, root: &'a Path) -> impl Iterator<Item = &'a State> + use<'a> {
        self.states
            .iter()
            .filter(|(dir, _)| dir.as_os_str() == root.as_os_str())
            .map(|(_, state)| *state)
    }

    /// Whether a stack that uses the module has yet to reach the target, or has no state to tell by.
    pub fn is_behind(&self, module: &Module) -> bool {
        self.providers.readers_of(&module.dir).any(|stack| {
            let oldest = self.states_in(&stack.dir).map(State::release).min();
            oldest.is_none_or(|release| release < self.target)
        })
    }

    /// Whether the module is written for 0.11, or a stack that uses it has a state that only 0.11 has applied.
    pub fn was_applied_by_0_11(&self, module: &Module) -> bool {
        let stacks = self.providers.readers_of(&module.dir);
        let mut states = stacks.flat_map(|stack| self.states_in(&stack.dir));
        module.dialect == Dialect::Legacy
            || states.any(|state| state.format() == Format::V3 && !state.holds_nothing())
    }

    /// The schemas by which a module is read: those of the first stack that uses it. The rule `provider-conflict`
    /// checks the result against those of the others.
    pub fn schemas_for(&self, module: &Module) -> &'a Schemas {
        let first = self.providers.readers_of(&module.dir).next();
        first
            .and_then(|stack| stack.schemas.as_ref())
            .unwrap_or(self.schemas)
    }

    /// The same, of the versions after any upgrade.
    pub fn final_schemas_for(&self, module: &Module) -> &'a Schemas {
        let first = self.providers.readers_of(&module.dir).next();
        first
            .and_then(|stack| stack.upgraded_schemas.as_ref())
            .unwrap_or_else(|| self.schemas_for(module))
    }

    /// Whether the proposal may change this module's text.
    pub fn edits(&self, module: &Module) -> bool {
        module.origin == ModuleOrigin::Local || self.decisions.vendor
    }
}
