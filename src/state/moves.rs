//! Moves as edits of the state. Terraform's own `state mv` can merge, renumber and lose entries.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::address::{Address, Key, ModulePath};
use super::entry::{StateEntry, split_dependency, split_name};
use super::json::Fields;
use super::model::{Format, State};
use super::provider::ProviderRef;

/// Moves that happen at once: every source is an address before them, every destination one after.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moves {
    /// A source without a key moves all its instances.
    pub resources: BTreeMap<Address, Address>,
    /// Paths without keys. Everything in a module moves with it, unless it has a move of its own.
    pub modules: BTreeMap<ModulePath, ModulePath>,
    /// Whole `provider` strings. Those not listed follow their module.
    pub providers: BTreeMap<String, String>,
    /// Format 3 modules to drop if they hold no resource.
    pub leftovers: BTreeSet<ModulePath>,
}

#[derive(Debug, thiserror::Error)]
pub enum MoveError {
    #[error("{first} and {second} would both become {to}")]
    Collision {
        first: String,
        second: String,
        to: String,
    },
    #[error("{from} cannot become {to}: their types differ")]
    OtherType { from: String, to: String },
    #[error(
        "a format 3 state cannot hold {0}; finish the upgrade with `count`, then change to `for_each`"
    )]
    KeyNeedsFormat4(String),
}

impl Moves {
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn len(&self) -> usize {
        self.resources.len() + self.modules.len() + self.providers.len() + self.leftovers.len()
    }

    pub fn destination(&self, address: &Address) -> Address {
        if let Some(to) = self.resources.get(address) {
            return to.clone();
        }
        match self.resources.get(&address.resource()) {
            Some(to) => Address {
                key: address.key.clone(),
                ..to.clone()
            },
            None => Address {
                module: self.module_destination(&address.module),
                ..address.clone()
            },
        }
    }

    pub fn module_destination(&self, path: &ModulePath) -> ModulePath {
        for length in (1..=path.0.len()).rev() {
            let Some(to) = self
                .modules
                .get(&ModulePath::from_names(path.names().take(length)))
            else {
                continue;
            };
            let mut steps = to.0.clone();
            for (step, old) in steps.iter_mut().rev().zip(path.0[..length].iter().rev()) {
                step.key = old.key.clone();
            }
            steps.extend_from_slice(&path.0[length..]);
            return ModulePath(steps);
        }
        path.clone()
    }

    fn provider_destination(&self, entry: &StateEntry) -> Option<String> {
        if let Some(to) = self.providers.get(&*entry.provider) {
            return Some(to.clone());
        }
        let provider = ProviderRef::parse(&entry.provider, &entry.address.type_name);
        let module = self.module_destination(&provider.module);
        if module == provider.module {
            return None;
        }
        Some(ProviderRef { module, ..provider }.to_string())
    }

    /// A `depends_on` item of an entry in `module`, as that entry must spell it after the moves.
    fn relative_dependency(
        &self,
        module: &ModulePath,
        new_module: &ModulePath,
        text: &str,
    ) -> Option<String> {
        if let Some(rest) = text.strip_prefix("module.") {
            let (name, suffix) = split_name(rest);
            let mut to = self.module_destination(&module.child(name));
            let call = to.0.pop()?;
            if to != *new_module {
                return None;
            }
            return Some(format!("module.{}{suffix}", call.name));
        }
        let (address, suffix) = split_dependency(module, text)?;
        let to = self.destination(&address).resource();
        if to.module != *new_module {
            return None;
        }
        let relative = Address {
            module: ModulePath::default(),
            ..to
        };
        Some(format!("{relative}{suffix}"))
    }

    /// An item of format 4's `dependencies`, as it must be spelt after the moves.
    fn absolute_dependency(&self, text: &str) -> Option<String> {
        let mut to = self.destination(&text.parse().ok()?).resource();
        to.module = to.module.without_keys();
        Some(to.to_string())
    }

    fn update_dependencies(&self, entry: &mut StateEntry, new_module: &ModulePath) {
        let old = entry.dependencies();
        let mut new = old.clone();
        if let Some(items) = &mut new.depends_on {
            for item in items {
                if let Some(moved) =
                    self.relative_dependency(&entry.address.module, new_module, item)
                {
                    *item = moved;
                }
            }
        }
        if let Some(items) = &mut new.dependencies {
            for item in items {
                if let Some(moved) = self.absolute_dependency(item) {
                    *item = moved;
                }
            }
        }
        if new != old {
            entry.dependencies = Some(new.into());
        }
    }
}

impl State {
    /// This state after `moves`.
    pub fn moved(&self, moves: &Moves) -> Result<Self, MoveError> {
        let mut state = self.clone();
        if moves.is_empty() {
            return Ok(state);
        }
        // For each destination: the address that goes there, and whether that is a move.
        let mut taken: HashMap<Address, (&Address, bool)> = HashMap::new();
        for (entry, original) in state.entries.iter_mut().zip(&self.entries) {
            let from = &original.address;
            let to = moves.destination(from);
            self.check_destination(from, &to)?;
            // Terraform takes an instance without a key for instance 0.
            let place = Address {
                key: to.key.clone().or(Some(Key::Index(0))),
                ..to.clone()
            };
            if let Some((other, other_moved)) = taken.insert(place, (from, *from != to))
                && other != from
                && (other_moved || *from != to)
            {
                return Err(MoveError::Collision {
                    first: other.to_string(),
                    second: from.to_string(),
                    to: to.to_string(),
                });
            }
            moves.update_dependencies(entry, &to.module);
            if let Some(provider) = moves.provider_destination(entry) {
                entry.provider = provider.into();
            }
            entry.address = to;
        }
        if state.format == Format::V3 {
            state.move_module_list(moves);
        }
        Ok(state)
    }

    fn check_destination(&self, from: &Address, to: &Address) -> Result<(), MoveError> {
        if from.type_name != to.type_name {
            return Err(MoveError::OtherType {
                from: from.to_string(),
                to: to.to_string(),
            });
        }
        let has_new_keys = matches!(to.key, Some(Key::Name(_)))
            || to.module.0.iter().any(|step| step.key.is_some());
        if self.format == Format::V3 && has_new_keys {
            return Err(MoveError::KeyNeedsFormat4(to.to_string()));
        }
        Ok(())
    }

    /// Lists each module once, under its new path, with every module that an entry has moved into.
    fn move_module_list(&mut self, moves: &Moves) {
        let mut seen = BTreeSet::new();
        for (path, fields) in std::mem::take(&mut self.modules) {
            let to = moves.module_destination(&path);
            if !moves.leftovers.contains(&path) && seen.insert(to.clone()) {
                self.modules.push((to, fields));
            }
        }
        for entry in &self.entries {
            let path = &entry.address.module;
            if seen.insert(path.clone()) {
                self.modules.push((path.clone(), Fields::new()));
            }
        }
    }
}
