//! The state moves that go with a proposal: for our renames, for the operator's pairs, and for entries
//! that an earlier rename left behind.

mod declared;
mod follow;
mod providers;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use self::declared::Declared;
pub use self::providers::qualified_providers;
use super::providers::catalogue;
use super::{Decisions, Proposal, conventional_name};
use crate::config::ModuleGraph;
use crate::state::{Address, Key, Mode, ModulePath, ModuleStep, Moves, State};
use crate::syntax::is_identifier;
use crate::version::Release;

#[derive(Clone, Debug, Default)]
pub struct MovePlan {
    pub moves: Moves,
    /// The same moves, for people.
    pub listed: Vec<Move>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Move {
    pub from: String,
    /// Empty for a leftover that is dropped.
    pub to: String,
    pub cause: Cause,
    /// For a pair found in the plan, the attributes that agree.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Renamed,
    Followed,
    /// Only the names suggest it, so any change to the object needs review.
    Resembles,
    Chosen,
    Paired,
    KindChanged,
    Unloadable,
}

#[derive(Debug, thiserror::Error)]
pub enum PairingError {
    #[error("--rename {from}={to}: the configuration declares no {to}")]
    NoDestination { from: String, to: String },
    #[error("--rename {0}: neither the configuration nor the state has anything of that name")]
    NoSource(String),
}

impl MovePlan {
    pub fn add(&mut self, from: Address, to: Address, cause: Cause, evidence: Vec<String>) {
        self.listed.push(Move {
            from: from.to_string(),
            to: to.to_string(),
            cause,
            evidence,
        });
        self.moves.resources.insert(from, to);
    }

    fn note(&mut self, from: &dyn fmt::Display, to: &dyn fmt::Display, cause: Cause) {
        self.listed.push(Move {
            from: from.to_string(),
            to: to.to_string(),
            cause,
            evidence: Vec::new(),
        });
    }

    fn add_module(&mut self, from: ModulePath, to: ModulePath, cause: Cause) {
        self.note(&from, &to, cause);
        self.moves.modules.insert(from, to);
    }
}

/// The moves for one state of the root in `root`.
pub fn plan_moves(
    stack: &ModuleGraph,
    root: &Path,
    proposal: &Proposal,
    decisions: &Decisions,
    state: &State,
    target: Release,
) -> Result<MovePlan, PairingError> {
    if state.holds_nothing() && state.listed_modules().all(ModulePath::is_root) {
        return Ok(MovePlan::default());
    }
    let declared = Declared::new(stack, root, proposal);
    let mut planner = Planner {
        declared: &declared,
        decisions,
        state,
        plan: MovePlan::default(),
    };
    planner.move_modules()?;
    let strays = planner.move_renamed();
    let strays = planner.move_chosen(strays)?;
    planner.follow_configuration(strays, target);
    providers::repair(&declared, state, &mut planner.plan);
    Ok(planner.plan)
}

/// Gives an address of the root in `root` the names that the proposal gives its configuration.
pub fn renamer<'a>(
    stack: &'a ModuleGraph,
    root: &Path,
    proposal: &'a Proposal,
) -> impl Fn(&Address) -> Address + use<'a> {
    let declared = Declared::new(stack, root, proposal);
    move |address| {
        let mut renamed = Address {
            module: ModulePath::default(),
            ..address.clone()
        };
        for step in &address.module.0 {
            let name = declared
                .call_after(&renamed.module, &step.name)
                .unwrap_or(&step.name)
                .to_owned();
            renamed.module.0.push(ModuleStep {
                name,
                key: step.key.clone(),
            });
        }
        declared.resource_after(&renamed).unwrap_or(renamed)
    }
}

/// Refuses a `--rename` that names nothing, unless it has been carried out already.
pub fn check_decisions(
    stack: &ModuleGraph,
    states: &[&State],
    decisions: &Decisions,
) -> Result<(), PairingError> {
    if decisions.renames.is_empty() {
        return Ok(());
    }
    let symbols = stack
        .modules
        .iter()
        .flat_map(|module| module.outline.symbols());
    let mut known: HashSet<String> = symbols.map(|(symbol, _)| symbol.to_string()).collect();
    for (address, _) in states.iter().flat_map(|state| state.addresses()) {
        known.extend([
            address.to_string(),
            address.resource().to_string(),
            address.module.to_string(),
        ]);
    }
    let is_known = |text: &str| {
        let in_module = std::iter::successors(Some(text), |rest| {
            Some(rest.strip_prefix("module.")?.split_once('.')?.1)
        });
        in_module
            .chain(text.split('[').next())
            .any(|text| known.contains(text))
    };
    let unknown = decisions.renames.iter().find(|(from, to)| {
        let beside = from
            .rsplit_once('.')
            .map(|(head, _)| format!("{head}.{to}"))
            .unwrap_or_default();
        !is_known(from) && !is_known(&beside) && !states.iter().any(|state| holds(state, to))
    });
    unknown.map_or(Ok(()), |(from, _)| {
        Err(PairingError::NoSource(from.clone()))
    })
}

fn holds(state: &State, text: &str) -> bool {
    let wanted: Option<Address> = text.parse().ok();
    state
        .addresses()
        .any(|(address, _)| Some(address.resource()) == wanted.as_ref().map(Address::resource))
        || text.parse::<ModulePath>().is_ok_and(|path| {
            state
                .addresses()
                .any(|(a, _)| a.module.0.starts_with(&path.0))
        })
}

struct Planner<'a> {
    declared: &'a Declared<'a>,
    decisions: &'a Decisions,
    state: &'a State,
    plan: MovePlan,
}

impl Planner<'_> {
    /// Settles the modules level by level, since each one's place depends on its parent's.
    fn move_modules(&mut self) -> Result<(), PairingError> {
        let prefixes = |path: &ModulePath| {
            (1..=path.0.len())
                .map(|n| ModulePath::from_names(path.names().take(n)))
                .collect::<Vec<_>>()
        };
        let used: BTreeSet<&ModulePath> = self
            .state
            .addresses()
            .map(|(address, _)| &address.module)
            .collect();
        let occupied: BTreeSet<ModulePath> = used.into_iter().flat_map(prefixes).collect();
        let listed: BTreeSet<ModulePath> = self.state.listed_modules().flat_map(prefixes).collect();
        let mut families: BTreeMap<(usize, ModulePath), Vec<&ModulePath>> = BTreeMap::new();
        for path in occupied.union(&listed) {
            let parent = ModulePath::from_names(path.names().take(path.0.len() - 1));
            families
                .entry((path.0.len(), parent))
                .or_default()
                .push(path);
        }
        for ((_, parent), children) in families {
            let new_parent = self.plan.moves.module_destination(&parent);
            let mut strays = Vec::new();
            for &path in &children {
                let name = path.names().last().unwrap_or_default();
                match self.declared.call_after(&new_parent, name) {
                    Some(new) if new != name => {
                        self.plan
                            .add_module(path.clone(), new_parent.child(new), Cause::Renamed)
                    }
                    Some(_) => {}
                    None if !occupied.contains(path) => self.drop_if_unloadable(path),
                    None => match self.decisions.renames.get(&path.to_string()) {
                        Some(to) => self.move_chosen_module(path, &new_parent, to)?,
                        None => strays.push(name),
                    },
                }
            }
            let taken: HashSet<ModulePath> =
                (children.iter().filter(|path| occupied.contains(**path)))
                    .map(|path| self.plan.moves.module_destination(path))
                    .collect();
            let vacant: Vec<&str> = self
                .declared
                .calls(&new_parent)
                .filter(|name| !taken.contains(&new_parent.child(name)))
                .collect();
            let found = follow::by_name("", &strays, &vacant);
            for name in strays {
                let (to, cause) = match found.get(name) {
                    Some(&(new, cause)) => (new.to_owned(), cause),
                    None if is_identifier(name) => continue,
                    None => (conventional_name("", name), Cause::Unloadable),
                };
                self.plan
                    .add_module(parent.child(name), new_parent.child(&to), cause);
            }
        }
        Ok(())
    }

    fn drop_if_unloadable(&mut self, path: &ModulePath) {
        if !self
            .plan
            .moves
            .module_destination(path)
            .names()
            .all(is_identifier)
        {
            self.plan.note(path, &"", Cause::Unloadable);
            self.plan.moves.leftovers.insert(path.clone());
        }
    }

    fn move_chosen_module(
        &mut self,
        from: &ModulePath,
        parent: &ModulePath,
        to: &str,
    ) -> Result<(), PairingError> {
        let path = to.parse().unwrap_or_else(|_| parent.child(to));
        if !self.declared.has_module(&path) {
            return Err(PairingError::NoDestination {
                from: from.to_string(),
                to: to.to_owned(),
            });
        }
        self.plan.add_module(from.clone(), path, Cause::Chosen);
        Ok(())
    }

    /// Moves what the proposal renames or converts, and returns what the configuration does not declare.
    fn move_renamed(&mut self) -> BTreeSet<Address> {
        let resources: BTreeSet<Address> = self
            .state
            .addresses()
            .map(|(address, _)| address.resource())
            .collect();
        let mut strays = BTreeSet::new();
        for from in resources {
            let here = self.plan.moves.destination(&from);
            match self.declared.resource_after(&here) {
                Some(to) if to == here => {}
                Some(to) if to.mode != from.mode => {
                    self.plan.add(from, to, Cause::KindChanged, Vec::new())
                }
                Some(to) => self.plan.add(from, to, Cause::Renamed, Vec::new()),
                None => drop(strays.insert(from)),
            }
        }
        strays
    }

    fn move_chosen(
        &mut self,
        mut strays: BTreeSet<Address>,
    ) -> Result<BTreeSet<Address>, PairingError> {
        let instances: HashSet<&Address> = if self.decisions.renames.is_empty() {
            return Ok(strays);
        } else {
            self.state.addresses().map(|(address, _)| address).collect()
        };
        for (old, new) in &self.decisions.renames {
            let Ok(mut from) = old.parse::<Address>() else {
                continue;
            };
            let is_there = match from.key {
                None => strays.remove(&from),
                Some(_) if instances.contains(&from) => true,
                Some(Key::Index(0)) if instances.contains(&from.resource()) => {
                    from.key.take().is_some()
                }
                Some(_) => false,
            };
            if !is_there {
                continue;
            }
            let beside = || Address {
                name: new.clone(),
                ..self.plan.moves.destination(&from)
            };
            let to = new.parse().unwrap_or_else(|_| beside());
            if !self.declared.has_resource(&to) {
                return Err(PairingError::NoDestination {
                    from: old.clone(),
                    to: new.clone(),
                });
            }
            self.plan.add(from, to, Cause::Chosen, Vec::new());
        }
        Ok(strays)
    }

    /// Gives each stray entry the vacant name that the configuration evidently has for it.
    fn follow_configuration(&mut self, strays: BTreeSet<Address>, target: Release) {
        if strays.is_empty() {
            return;
        }
        let moves = &self.plan.moves;
        let taken: HashSet<Address> = self
            .state
            .addresses()
            .map(|(a, _)| moves.destination(a).resource())
            .collect();
        let mut kinds: BTreeMap<(ModulePath, Mode, &str), Vec<&Address>> = BTreeMap::new();
        for stray in &strays {
            let mode = match (
                catalogue::is_removed(stray.mode, &stray.type_name),
                stray.mode,
            ) {
                (true, Mode::Managed) => Mode::Data,
                (true, Mode::Data) => Mode::Managed,
                (false, mode) => mode,
            };
            kinds
                .entry((
                    moves.module_destination(&stray.module),
                    mode,
                    &stray.type_name,
                ))
                .or_default()
                .push(stray);
        }
        for ((module, mode, type_name), strays) in kinds {
            let at = |name: &str| Address {
                module: module.clone(),
                mode,
                type_name: type_name.into(),
                name: name.into(),
                key: None,
            };
            let vacant: Vec<&str> = self
                .declared
                .resources(&module, mode, type_name)
                .filter(|name| !taken.contains(&at(name)))
                .collect();
            let found = follow::by_name(
                type_name,
                &strays.iter().map(|s| s.name.as_str()).collect::<Vec<_>>(),
                &vacant,
            );
            for from in strays {
                let (to, cause) = match found.get(from.name.as_str()) {
                    Some((name, _)) if mode != from.mode => (at(name), Cause::KindChanged),
                    Some(&(name, cause)) => (at(name), cause),
                    // From 0.14 on a saved plan holds addresses as text, which must be valid.
                    None if target > Release::V0_13 && !is_identifier(&from.name) => (
                        Address {
                            mode: from.mode,
                            ..at(&conventional_name("", &from.name))
                        },
                        Cause::Unloadable,
                    ),
                    None => continue,
                };
                self.plan.add(from.clone(), to, cause, Vec::new());
            }
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Renamed => "it is renamed in the configuration",
            Self::Followed => "the configuration already has the new name",
            Self::Resembles => "a name in the configuration ends in the old one",
            Self::Chosen => "you paired them",
            Self::Paired => "the plan shows one object under two names",
            Self::KindChanged => "its type changed between resource and data source",
            Self::Unloadable => "0.12 and later cannot load a state with this name",
        })
    }
}

#[cfg(test)]
mod tests;
