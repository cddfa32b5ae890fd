//! Works out the moves for one state.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use super::declared::Declared;
use super::model::{Cause, MovePlan, Moved, PairingError};
use super::{follow, providers};
use crate::config::ModuleGraph;
use crate::config::reference::Symbol;
use crate::propose::decisions::{Decisions, RenameFrom, RenameTo};
use crate::propose::names::replacement;
use crate::propose::providers::catalogue;
use crate::propose::{Proposal, conventional_name};
use crate::state::{Address, Key, Mode, ModulePath, ModuleStep, State};
use crate::syntax::is_identifier;
use crate::version::Release;

/// What the moves of a root's states depend on.
pub struct MoveInput<'a> {
    pub graph: &'a ModuleGraph,
    pub root: &'a Path,
    pub proposal: &'a Proposal,
    pub decisions: &'a Decisions,
    /// Renames that the files have already, but that a state may still lack.
    pub earlier_renames: &'a [(RenameFrom, String)],
    pub target: Release,
}

pub fn plan_moves(input: &MoveInput, state: &State) -> Result<MovePlan, PairingError> {
    if state.holds_nothing() && state.listed_modules().all(ModulePath::is_root) {
        return Ok(MovePlan::default());
    }
    let declared = Declared::new(input.graph, input.root, input.proposal);
    let mut planner = MovePlanner {
        declared: &declared,
        decisions: input.decisions,
        earlier_renames: input.earlier_renames,
        state,
        plan: MovePlan::default(),
    };
    planner.move_modules()?;
    let strays = planner.move_renamed();
    let strays = planner.move_chosen(strays)?;
    planner.follow_configuration(strays, input.target);
    providers::repair(&declared, state, &mut planner.plan);
    Ok(planner.plan)
}

/// Gives an address of the root in `root` the names that the proposal gives its configuration.
pub fn renamer<'a>(
    graph: &'a ModuleGraph,
    root: &Path,
    proposal: &'a Proposal,
) -> impl Fn(&Address) -> Address + use<'a> {
    let declared = Declared::new(graph, root, proposal);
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

struct MovePlanner<'a> {
    declared: &'a Declared<'a>,
    decisions: &'a Decisions,
    earlier_renames: &'a [(RenameFrom, String)],
    state: &'a State,
    plan: MovePlan,
}

impl MovePlanner<'_> {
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
                        self.move_module(path.clone(), new_parent.child(new), Cause::Renamed)
                    }
                    Some(_) => {}
                    None if !occupied.contains(path) => self.drop_if_unloadable(path),
                    None => match self
                        .decisions
                        .renames
                        .get(&RenameFrom::Module(path.clone()))
                    {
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
            let found = follow::by_name("", &strays, &vacant, |old| {
                self.usual_new_names(Symbol::Module(old))
            });
            for name in strays {
                let (to, cause) = match found.get(name) {
                    Some(&(new, cause)) => (new.to_owned(), cause),
                    None if is_identifier(name) => continue,
                    None => (conventional_name("", name), Cause::Unloadable),
                };
                self.move_module(parent.child(name), new_parent.child(&to), cause);
            }
        }
        Ok(())
    }

    /// The names that tfuplift has given this symbol from this checkout, or gives it from any other.
    fn usual_new_names(&self, symbol: Symbol) -> Vec<String> {
        let is_it = |from: &RenameFrom| match (from, symbol) {
            (RenameFrom::Module(path), Symbol::Module(name)) => path.names().last() == Some(name),
            (
                RenameFrom::Resource(address),
                Symbol::Resource {
                    type_name, name, ..
                },
            ) => address.type_name == type_name && address.name == name,
            _ => false,
        };
        let earlier = self.earlier_renames.iter().filter(|(from, _)| is_it(from));
        let mut names: Vec<String> = earlier.map(|(_, new)| new.clone()).collect();
        if !is_identifier(symbol.name()) {
            names.push(replacement(symbol, false));
        }
        names
    }

    fn move_module(&mut self, from: ModulePath, to: ModulePath, cause: Cause) {
        self.plan.add(Moved::Module { from, to }, cause);
    }

    fn move_resource(&mut self, from: Address, to: Address, cause: Cause) {
        self.plan.add(Moved::Resource { from, to }, cause);
    }

    fn drop_if_unloadable(&mut self, path: &ModulePath) {
        if !self
            .plan
            .moves
            .module_destination(path)
            .names()
            .all(is_identifier)
        {
            self.plan
                .add(Moved::Leftover(path.clone()), Cause::Unloadable);
        }
    }

    fn move_chosen_module(
        &mut self,
        from: &ModulePath,
        parent: &ModulePath,
        to: &RenameTo,
    ) -> Result<(), PairingError> {
        let destination = match to {
            RenameTo::Module(path) => Some(path.clone()),
            RenameTo::Name(name) => Some(parent.child(name)),
            RenameTo::Resource(_) => None,
        };
        match destination {
            Some(path) if self.declared.has_module(&path) => {
                self.move_module(from.clone(), path, Cause::Chosen)
            }
            _ => return Err(no_destination(&RenameFrom::Module(from.clone()), to)),
        }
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
                    self.move_resource(from, to, Cause::KindChanged)
                }
                Some(to) => self.move_resource(from, to, Cause::Renamed),
                None => {
                    strays.insert(from);
                }
            }
        }
        strays
    }

    fn move_chosen(
        &mut self,
        mut strays: BTreeSet<Address>,
    ) -> Result<BTreeSet<Address>, PairingError> {
        if self.decisions.renames.is_empty() {
            return Ok(strays);
        }
        let instances: HashSet<&Address> =
            self.state.addresses().map(|(address, _)| address).collect();
        for (old, new) in &self.decisions.renames {
            let RenameFrom::Resource(mut from) = old.clone() else {
                continue;
            };
            let is_there = match from.key {
                None => strays.remove(&from),
                Some(_) if instances.contains(&from) => true,
                Some(Key::Index(0)) if instances.contains(&from.resource()) => {
                    // Format 3 stores the only instance of a count without its index.
                    from.key = None;
                    true
                }
                Some(_) => false,
            };
            if !is_there {
                continue;
            }
            let destination = match new {
                RenameTo::Resource(address) => Some(address.clone()),
                RenameTo::Name(name) => Some(Address {
                    name: name.clone(),
                    ..self.plan.moves.destination(&from)
                }),
                RenameTo::Module(_) => None,
            };
            match destination {
                Some(to) if self.declared.has_resource(&to) => {
                    self.move_resource(from, to, Cause::Chosen)
                }
                _ => return Err(no_destination(old, new)),
            }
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
                |name| {
                    self.usual_new_names(Symbol::Resource {
                        mode,
                        type_name,
                        name,
                    })
                },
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
                self.move_resource(from.clone(), to, cause);
            }
        }
    }
}

fn no_destination(from: &RenameFrom, to: &RenameTo) -> PairingError {
    PairingError::NoDestination {
        from: from.clone().into(),
        to: to.clone().into(),
    }
}
