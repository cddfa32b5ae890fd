//! Moves as edits of the state. Terraform's own `state mv` can merge, renumber and lose entries.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::object::Dependencies;
use super::{Address, Entry, Format, Key, Mode, ModulePath, ProviderRef, State, json};

/// Moves that happen at once: every source is an address before them, every destination one after.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moves {
    /// A source without a key takes all its instances along.
    pub resources: BTreeMap<Address, Address>,
    /// Paths without keys. What is nested follows, unless it has a move of its own.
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

    fn provider_destination(&self, entry: &Entry) -> Option<String> {
        if let Some(to) = self.providers.get(&*entry.provider) {
            return Some(to.clone());
        }
        let provider = ProviderRef::parse(&entry.provider, &entry.address.type_name);
        let module = self.module_destination(&provider.module);
        (module != provider.module).then(|| ProviderRef { module, ..provider }.to_string())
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
            return (to == *new_module).then(|| format!("module.{}{suffix}", call.name));
        }
        let (address, suffix) = split_dependency(module, text)?;
        let to = self.destination(&address).resource();
        (to.module == *new_module).then(|| {
            format!(
                "{}{suffix}",
                Address {
                    module: ModulePath::default(),
                    ..to
                }
            )
        })
    }

    fn update_dependencies(&self, entry: &mut Entry, new_module: &ModulePath) {
        let (old, module) = (entry.dependencies(), &entry.address.module);
        let followed = |list: &Option<Vec<String>>, follow: &dyn Fn(&str) -> Option<String>| {
            Some(
                list.as_ref()?
                    .iter()
                    .map(|text| follow(text).unwrap_or_else(|| text.clone()))
                    .collect(),
            )
        };
        let new = Dependencies {
            depends_on: followed(&old.depends_on, &|text| {
                self.relative_dependency(module, new_module, text)
            }),
            dependencies: followed(&old.dependencies, &|text| {
                let to = self.destination(&text.parse().ok()?).resource();
                Some(
                    Address {
                        module: to.module.without_keys(),
                        ..to
                    }
                    .to_string(),
                )
            }),
        };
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
        let mut taken: HashMap<Address, (&Address, bool)> = HashMap::new();
        for (entry, original) in state.entries.iter_mut().zip(&self.entries) {
            let (from, to) = (&original.address, moves.destination(&original.address));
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
                let [first, second, to] = [other, from, &to].map(Address::to_string);
                return Err(MoveError::Collision { first, second, to });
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
        let kept = std::mem::take(&mut self.modules)
            .into_iter()
            .filter(|(path, _)| !moves.leftovers.contains(path));
        let occupied = self
            .entries
            .iter()
            .map(|entry| (entry.address.module.clone(), json::Fields::new()));
        let mut seen = BTreeSet::new();
        self.modules = (kept
            .map(|(path, fields)| (moves.module_destination(&path), fields))
            .chain(occupied))
        .filter(|(path, _)| seen.insert(path.clone()))
        .collect();
    }
}

fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(['.', '[']).unwrap_or(text.len()))
}

/// The resource in a `depends_on` item such as `data.T.N.*`, and what follows its name.
pub(super) fn split_dependency<'a>(
    module: &ModulePath,
    text: &'a str,
) -> Option<(Address, &'a str)> {
    let (mode, rest) = text
        .strip_prefix("data.")
        .map_or((Mode::Managed, text), |rest| (Mode::Data, rest));
    let (type_name, rest) = rest
        .split_once('.')
        .filter(|(first, _)| !matches!(*first, "module" | "local" | "var"))?;
    let (name, suffix) = split_name(rest);
    Some((
        Address {
            module: module.clone(),
            mode,
            type_name: type_name.into(),
            name: name.into(),
            key: None,
        },
        suffix,
    ))
}
