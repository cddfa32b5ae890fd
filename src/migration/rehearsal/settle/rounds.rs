//! Edits the state by what a plan shows, and plans again, until a plan shows nothing more to edit.

use std::collections::{HashMap, HashSet};

use super::equivalence::{has_unknown, settled};
use super::hashes::StoredTexts;
use super::imports::{self, StoredSetting};
use super::log::EditLog;
use super::marks;
use super::prepare::prepare;
use super::triggers;
use crate::config::schema::Type;
use crate::migration::analysis::AwaitedTriggers;
use crate::migration::rehearsal::sandbox::{Import, Sandbox, SavedPlan};
use crate::migration::rehearsal::scope::DeploymentScope;
use crate::migration::results::EditKind;
use crate::migration::{Error, Step};
use crate::plan::{Action, Pending, PendingChange, Plan};
use crate::propose::providers::{Course, ProviderChoice, changes};
use crate::state::{Address, Instance, Key, Mode, State};

/// A value that waits for another object is known only once that is settled, so each round gets a level further.
const MOST_ROUNDS: usize = 12;

/// The first plan of a state that is to be settled.
pub struct FirstPlan {
    pub plan: Plan,
    state: State,
    settings: Vec<StoredSetting>,
    imported: Vec<Import>,
}

impl FirstPlan {
    /// Prepares the moved state for the providers, and plans it.
    pub fn make(
        scope: &DeploymentScope,
        sandbox: &mut Sandbox,
        moved: &State,
        log: &mut EditLog,
    ) -> Result<Self, Error> {
        let (state, settings) = (
            prepare(scope, moved, log),
            imports::stored_settings(scope, moved),
        );
        let mut imported = imports::foreseen(scope, &settings, moved);
        let plan = match sandbox.plan_importing(&state, &imported) {
            // The files may have lost an instance that the state still has.
            Err(Error::Terraform { .. }) if !imported.is_empty() => {
                imported.clear();
                sandbox.plan(&state)?
            }
            planned => planned?,
        };
        Ok(Self {
            plan,
            state,
            settings,
            imported,
        })
    }
}

/// `first` has to be the sandbox's last plan. Gives the state to push, and its plan.
pub fn settle(
    scope: &DeploymentScope,
    sandbox: &mut Sandbox,
    moved: &State,
    first: FirstPlan,
    log: &mut EditLog,
) -> Result<(State, Plan), Error> {
    let FirstPlan {
        mut plan,
        mut state,
        settings,
        mut imported,
    } = first;
    let mut settler = Settler {
        scope,
        log,
        awaited: AwaitedTriggers::of(scope.analysis, scope.stack, scope.root, scope.deployment),
        tried: HashMap::new(),
        is_first_round: true,
        has_changed: false,
    };
    let mut saved = sandbox.saved_plan()?;
    let mut imports = imports::planned(&settings, &saved.pending);
    for _ in 0..MOST_ROUNDS {
        let next = settler.next(&state, &saved, &imported);
        if next.is_none() && imports.is_empty() && imported.is_empty() {
            break;
        }
        state = next.unwrap_or(state);
        imported = std::mem::take(&mut imports);
        scope
            .context
            .step(Step::Settle(scope.deployment.id.clone()));
        plan = sandbox.plan_importing(&state, &imported)?;
        saved = sandbox.saved_plan()?;
    }
    log.check(moved, &state)?;
    Ok((state, plan))
}

struct Settler<'a> {
    scope: &'a DeploymentScope<'a>,
    log: &'a mut EditLog,
    awaited: AwaitedTriggers<'a>,
    /// By address and attribute. The marks of sensitivity go by the empty name.
    tried: HashMap<(Address, String), Attempt>,
    is_first_round: bool,
    has_changed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Attempt {
    Made,
    /// The next refresh has undone it, so the value is the infrastructure's.
    Refused,
}

/// The instances of one of a saved plan's states.
struct Stored(HashMap<(Address, Option<String>), Instance>);

impl Settler<'_> {
    /// `None` if there is nothing to edit.
    fn next(&mut self, state: &State, saved: &SavedPlan, imported: &[Import]) -> Option<State> {
        self.has_changed = false;
        let (upgraded, refreshed) = (Stored::of(&saved.upgraded), Stored::of(&saved.refreshed));
        let changes = saved
            .pending
            .changes
            .iter()
            .filter(|change| change.action != Action::Destroy);
        let changes: HashMap<&Address, &PendingChange> = changes
            .map(|change| {
                (
                    change.previous_address.as_ref().unwrap_or(&change.address),
                    change,
                )
            })
            .collect();
        let texts = StoredTexts::of(&saved.pending.changes);
        let mut instances = state.instances();
        for import in imported {
            if let Some(instance) = refreshed.0.get(&(import.address.clone(), None)) {
                self.note(&import.address, EditKind::Imported);
                instances.push(instance.clone());
            }
        }
        if self.is_first_round {
            self.reread_data(&mut instances, &refreshed);
        }
        for instance in instances
            .iter_mut()
            .filter(|instance| instance.address.mode == Mode::Managed)
        {
            let change = changes.get(&instance.address).copied();
            let place = change.map_or(instance.address.clone(), |change| change.address.clone());
            let (upgraded, refreshed) = (
                upgraded.find(&place, instance),
                refreshed.find(&place, instance),
            );
            if self.is_first_round {
                self.take_over(instance, upgraded, refreshed);
            }
            if let Some(change) =
                change.filter(|_| instance.deposed().is_none() && !instance.is_flat())
            {
                self.settle_values(instance, change, refreshed, &texts);
                self.add_triggers(instance, change);
            }
        }
        let mut next = state.with_instances(instances);
        self.redeclare_outputs(&mut next, &saved.pending);
        self.is_first_round = false;
        self.has_changed.then_some(next)
    }

    fn note(&mut self, address: &Address, kind: EditKind) {
        self.log.add(address, kind);
        self.has_changed = true;
    }

    fn choice(&self, instance: &Instance) -> Option<&ProviderChoice> {
        self.scope
            .providers()?
            .by_name
            .get(&instance.provider_name())
    }

    /// Replaces the data sources that are flat, and adds those that `prepare` has dropped.
    fn reread_data(&mut self, instances: &mut Vec<Instance>, refreshed: &Stored) {
        let stale: Vec<Instance> = instances
            .extract_if(.., |one| one.address.mode == Mode::Data && one.is_flat())
            .collect();
        for instance in &stale {
            self.note(&instance.address, EditKind::Reread);
        }
        if stale.is_empty() && !self.scope.changes_providers() {
            return;
        }
        let present: HashSet<Address> = instances
            .iter()
            .map(|instance| instance.address.resource())
            .collect();
        let is_missing = |one: &&Instance| {
            one.address.mode == Mode::Data
                && !one.is_flat()
                && !present.contains(&one.address.resource())
        };
        let mut missing: Vec<Instance> = refreshed.0.values().filter(is_missing).cloned().collect();
        missing.sort_by(|a, b| a.address.cmp(&b.address));
        for instance in missing {
            self.note(&instance.address, EditKind::Reread);
            instances.push(instance);
        }
    }

    /// An object that the refresh has not found stays in the state, so that the plan goes on showing its loss.
    fn take_over(
        &mut self,
        instance: &mut Instance,
        upgraded: Option<&Instance>,
        refreshed: Option<&Instance>,
    ) {
        let (kind, source) = if self
            .choice(instance)
            .is_some_and(ProviderChoice::changes_version)
        {
            (EditKind::Upgraded, refreshed.or(upgraded))
        } else {
            (EditKind::Decoded, upgraded.filter(|_| instance.is_flat()))
        };
        if let Some(other) = upgraded.or(refreshed)
            && other.address != instance.address
            && other.address == other_index(&instance.address)
        {
            self.log
                .readdress(instance, other.address.clone(), EditKind::Indexed);
            self.has_changed = true;
        }
        if let Some(source) = source.filter(|source| !source.is_flat()) {
            self.take_content(instance, source);
            self.note(&instance.address, kind);
        }
    }

    fn take_content(&mut self, instance: &mut Instance, source: &Instance) {
        if source.id() != instance.id() {
            self.note(&instance.address, EditKind::NewId);
        }
        instance.take_content(source);
    }

    fn settle_values(
        &mut self,
        instance: &mut Instance,
        change: &PendingChange,
        refreshed: Option<&Instance>,
        texts: &StoredTexts,
    ) {
        let (provider, address) = (instance.provider_name(), instance.address.clone());
        let schemas = self
            .scope
            .analysis
            .providers
            .schemas_of(&self.scope.root.dir);
        let schema = schemas.resource_in(&provider, Mode::Managed, &address.type_name);
        let (Action::Update | Action::Replace, Some(schema)) = (change.action, schema) else {
            return;
        };
        let ty = schema.implied_type();
        if self
            .choice(instance)
            .is_some_and(|choice| matches!(choice.course, Course::Upgraded { .. }))
            && let Some(refreshed) = refreshed
        {
            let entries = changes::of_type(&provider, &address.type_name);
            let mut values = settled(change, &ty, &entries);
            let awaited = texts.awaited(change, &entries);
            values.retain(|(name, _)| {
                self.tried.get(&(address.clone(), name.clone())) != Some(&Attempt::Refused)
            });
            if !values.is_empty() || !awaited.is_empty() {
                self.take_content(instance, refreshed);
                self.has_changed = true;
            }
            // No attempt yet: the next plan has the real value, which may have other space around it.
            for (name, text) in awaited {
                instance.set_attribute(&name, &text);
                self.log.add(&address, EditKind::Settled).insert(name);
            }
            for (name, value) in values {
                if self.attempt(&address, &name) == Attempt::Made {
                    instance.set_attribute(&name, &value);
                    self.log.add(&address, EditKind::Settled).insert(name);
                } else {
                    self.log.unsettle(&address, &name);
                }
            }
        }
        self.mark(instance, change, &ty);
    }

    fn add_triggers(&mut self, instance: &mut Instance, change: &PendingChange) {
        let Some((_, keys)) = self.awaited.at(&change.address) else {
            return;
        };
        let folder = self.scope.root.dir.to_string_lossy();
        for key in triggers::add(instance, change, keys, &folder) {
            self.log
                .add(&instance.address, EditKind::Triggers)
                .insert(key);
            self.has_changed = true;
        }
    }

    fn mark(&mut self, instance: &mut Instance, change: &PendingChange, ty: &Type) {
        let only_marks = change.before == change.after
            && !has_unknown(&change.unknown)
            && change.old_marks != change.new_marks;
        if only_marks && self.attempt(&instance.address, "") == Attempt::Made {
            instance.set_sensitive(&marks::paths(&change.new_marks, ty));
            self.note(&instance.address, EditKind::Marked);
        }
    }

    /// An edit is made once. If a plan asks for it again, it has not held.
    fn attempt(&mut self, address: &Address, name: &str) -> Attempt {
        let entry = self.tried.entry((address.clone(), name.to_owned()));
        *entry
            .and_modify(|attempt| *attempt = Attempt::Refused)
            .or_insert(Attempt::Made)
    }

    /// An output whose value changes is left to the next apply, and to the verdict.
    fn redeclare_outputs(&mut self, state: &mut State, pending: &Pending) {
        for output in &pending.outputs {
            if let Some(stored) = state.outputs().get(&output.name)
                && stored.value == output.value
                && (&stored.ty, stored.sensitive) != (&output.ty, output.sensitive)
            {
                state.redeclare_output(&output.name, output.ty.clone(), output.sensitive);
                self.log.add_output(&output.name);
                self.has_changed = true;
            }
        }
    }
}

impl Stored {
    fn of(state: &State) -> Self {
        let keyed = |instance: Instance| ((instance.address.clone(), instance.deposed()), instance);
        Self(state.instances().into_iter().map(keyed).collect())
    }

    /// The object of `instance`, which the plan has at `place`.
    fn find(&self, place: &Address, instance: &Instance) -> Option<&Instance> {
        let at = |address: Address| self.0.get(&(address, instance.deposed()));
        at(place.clone()).or_else(|| at(other_index(place)))
    }
}

/// Terraform takes an instance without a key and instance 0 for one another.
fn other_index(address: &Address) -> Address {
    let key = match &address.key {
        None => Some(Key::Index(0)),
        Some(Key::Index(0)) => None,
        other => other.clone(),
    };
    Address {
        key,
        ..address.clone()
    }
}
