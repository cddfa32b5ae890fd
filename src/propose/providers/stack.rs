//! The providers of one stack.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::choice::{self, Need};
use super::declared::{BUILT_IN, pins, used_by};
use super::{Availability, Course, Goal, ProviderChoice, ProviderOffer, Upgrades, catalogue};
use crate::config::{Dialect, ModuleGraph, ModuleOrigin, Root, Schemas};
use crate::state::{Format, ProviderRef, State};
use crate::version::{Constraint, Release, Version};

/// It is archived, so an upgrade replaces it by Terraform's functions and by [`CLOUDINIT`].
pub const TEMPLATE: &str = "template";
pub const CLOUDINIT: &str = "cloudinit";

/// The choice for each provider that a stack needs. The built-in `terraform` provider is not among them.
#[derive(Clone, Debug)]
pub struct StackProviders {
    /// As [`Root::dir`] has it.
    pub dir: PathBuf,
    pub by_name: BTreeMap<String, ProviderChoice>,
    /// For each upgraded provider, the oldest version that the pins of the operator's own modules allow.
    pub floors: BTreeMap<String, Version>,
    /// Those of its own versions before any upgrade, if other stacks have newer ones.
    pub schemas: Option<Schemas>,
    /// Those of its versions after the upgrade, if there is one.
    pub upgraded_schemas: Option<Schemas>,
}

/// What decides a stack's upgrades.
#[derive(Clone, Copy)]
pub struct UpgradeInputs<'a> {
    pub upgrades: &'a Upgrades,
    /// The versions that its lock file or its last `init` names.
    pub selected: &'a BTreeMap<String, Version>,
}

impl<'a> UpgradeInputs<'a> {
    /// For a stack that has never been initialised.
    pub fn of(upgrades: &'a Upgrades) -> Self {
        static NONE: BTreeMap<String, Version> = BTreeMap::new();
        Self {
            upgrades,
            selected: &NONE,
        }
    }
}

impl StackProviders {
    /// Chooses versions for the providers that the stack's modules and `states` name.
    pub fn choose(
        graph: &ModuleGraph,
        root: &Root,
        states: &[&State],
        offers: &[ProviderOffer],
        availability: Availability,
        target: Release,
        inputs: UpgradeInputs,
    ) -> Self {
        let stored = stored_providers(states);
        let mut needs: BTreeMap<&str, Need> = BTreeMap::new();
        for provider in stored.iter().filter(|p| p.short_name() != BUILT_IN) {
            needs.entry(provider.short_name()).or_default();
        }
        for module in graph.modules_of(root) {
            for name in used_by(module).into_keys() {
                needs.entry(name).or_default();
            }
            for (name, pin) in pins(module) {
                if let (Some(need), Ok(pin)) = (needs.get_mut(name), pin.value.parse()) {
                    need.pins.push(pin);
                }
            }
            // 0.12 finds a provider by its name alone.
            if target <= Release::V0_12 {
                continue;
            }
            for required in &module.outline.required_providers {
                if let (Some(need), Some(source)) =
                    (needs.get_mut(required.name.as_str()), &required.source)
                {
                    need.source.get_or_insert_with(|| source.value.clone());
                }
            }
        }
        let mut by_name = BTreeMap::new();
        let is_past_0_11 = graph[root.module].dialect == Dialect::Modern
            && states
                .iter()
                .all(|state| state.format() == Format::V4 || state.holds_nothing());
        let mut floors = BTreeMap::new();
        for (name, mut need) in needs {
            let Some(upgrade) = inputs.upgrades.of(name) else {
                by_name.insert(
                    name.to_owned(),
                    choice::choose_one(name, need, offers, availability),
                );
                continue;
            };
            // A download may have been raised just now, for the sake of this upgrade.
            let own_pins = local_pins(graph, root, name);
            floors.extend(
                own_pins
                    .iter()
                    .filter_map(choice::lowest)
                    .max()
                    .map(|floor| (name.to_owned(), floor)),
            );
            // The version that `init` has selected is today's, even if it is not installed here.
            let selected = inputs
                .selected
                .get(name)
                .filter(|version| own_pins.iter().all(|pin| pin.allows(version)));
            if let Some(today) = upgrade.from.as_ref().or(selected) {
                need.pins = vec![choice::clause("=", today)];
            }
            need.is_past_0_11 = is_past_0_11;
            let choice = if name == TEMPLATE && upgrade.to == Goal::Latest {
                ProviderChoice {
                    course: Course::Replaced,
                    ..choice::choose_one(name, need, offers, availability)
                }
            } else {
                choice::choose_upgraded(name, need, &upgrade.to, offers, availability)
            };
            by_name.insert(name.to_owned(), choice);
        }
        let mut resources = graph
            .modules_of(root)
            .flat_map(|module| &module.outline.resources);
        if by_name
            .get(TEMPLATE)
            .is_some_and(|choice| choice.course == Course::Replaced)
            && resources.any(|resource| resource.type_name == "template_cloudinit_config")
        {
            let goal = inputs
                .upgrades
                .of(CLOUDINIT)
                .map_or(&Goal::Latest, |upgrade| &upgrade.to);
            let target = choice::newest(CLOUDINIT, goal, offers, availability);
            by_name
                .entry(CLOUDINIT.to_owned())
                .or_insert(ProviderChoice {
                    today: target.clone(),
                    target,
                    declared_source: None,
                    course: Course::Added,
                });
        }
        // The catalogue must not overrule the addresses that 0.13 or later has stored.
        for provider in &stored {
            if let (Some(source), Some(choice)) =
                (provider.source(), by_name.get_mut(provider.short_name()))
            {
                choice
                    .declared_source
                    .get_or_insert_with(|| without_usual_host(source).to_owned());
            }
        }
        Self {
            dir: root.dir.clone(),
            by_name,
            floors,
            schemas: None,
            upgraded_schemas: None,
        }
    }

    /// Whether the operator has asked for an upgrade of any of them.
    pub fn is_upgraded(&self) -> bool {
        self.by_name
            .values()
            .any(|choice| choice.course != Course::Kept)
    }

    pub fn changes_versions(&self) -> bool {
        self.by_name.values().any(ProviderChoice::changes_version)
    }

    /// The stack's folder as a finding in the module at `module_dir` names it.
    pub fn seen_from(&self, module_dir: &Path) -> String {
        let path = pathdiff::diff_paths(&self.dir, module_dir).unwrap_or_default();
        if path.is_empty() {
            "this stack".to_owned()
        } else {
            format!("the stack {}", path.display())
        }
    }

    /// The version of a provider after the migration, if the stack uses it and one is known.
    pub fn target_version(&self, name: &str) -> Option<&Version> {
        self.by_name.get(name)?.after()?.version()
    }

    /// A provider's address for 0.13 and later: the configuration's, else the operator's, else the catalogue's.
    pub fn source<'a>(
        &'a self,
        name: &str,
        given: &'a BTreeMap<String, String>,
    ) -> Option<&'a str> {
        let declared = self
            .by_name
            .get(name)
            .and_then(|choice| choice.declared_source.as_ref());
        declared
            .or(given.get(name))
            .or(catalogue::known(name).map(|known| &known.source))
            .map(String::as_str)
    }
}

fn local_pins(graph: &ModuleGraph, root: &Root, provider: &str) -> Vec<Constraint> {
    let local = graph
        .modules_of(root)
        .filter(|module| module.origin == ModuleOrigin::Local);
    let own = local.flat_map(pins).filter(|(name, _)| *name == provider);
    own.filter_map(|(_, pin)| pin.value.parse().ok()).collect()
}

fn stored_providers(states: &[&State]) -> Vec<ProviderRef> {
    let entries = states.iter().flat_map(|state| state.addresses());
    let spellings: BTreeSet<(&str, &str)> = entries
        .map(|(address, provider)| (provider, &*address.type_name))
        .collect();
    spellings
        .iter()
        .map(|(provider, kind)| ProviderRef::parse(provider, kind))
        .collect()
}

fn without_usual_host(source: &str) -> &str {
    let hosts = [Release::V0_13, Release::Tofu].map(Release::registry);
    match source.split_once('/') {
        Some((host, rest)) if hosts.contains(&host) => rest,
        _ => source,
    }
}
