//! Which version of each provider to plan with, today and after the migration.

pub mod catalogue;
mod choice;
mod pick;

use std::collections::{BTreeMap, BTreeSet};

use self::choice::Need;
pub use self::choice::lowest;
pub use self::pick::{Availability, Pick, ProviderChoice, ProviderOffer, Wanted};
use crate::config::outline::Setting;
use crate::config::{Module, ModuleGraph};
use crate::state::{ProviderRef, State};
use crate::syntax::Location;
use crate::version::Release;

/// The choice for each provider that a stack needs. The built-in `terraform` provider is not among them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ProviderChoices {
    pub availability: Availability,
    pub by_name: BTreeMap<String, ProviderChoice>,
}

impl ProviderChoices {
    /// Takes over the addresses that 0.13 or later has stored, which the catalogue must not overrule.
    pub fn keep_sources_of(&mut self, state: &State) {
        let spellings: BTreeSet<&str> = state.addresses().map(|(_, provider)| provider).collect();
        for stored in spellings
            .into_iter()
            .map(|spelling| ProviderRef::parse(spelling, ""))
        {
            if let (Some(source), Some(choice)) =
                (stored.source(), self.by_name.get_mut(stored.short_name()))
            {
                let hosts = [Release::V0_13, Release::Tofu].map(Release::registry);
                let short = source
                    .split_once('/')
                    .filter(|(host, _)| hosts.contains(host));
                choice
                    .declared_source
                    .get_or_insert_with(|| short.map_or(source, |(_, rest)| rest).to_owned());
            }
        }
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

/// Chooses versions for the providers of the configuration, and for those named `in_states`.
pub fn choose(
    graph: &ModuleGraph,
    in_states: &BTreeSet<String>,
    offers: &[ProviderOffer],
    availability: Availability,
    target: Release,
) -> ProviderChoices {
    let stored = in_states
        .iter()
        .map(String::as_str)
        .filter(|name| *name != BUILT_IN);
    let mut needs: BTreeMap<&str, Need> = stored.map(|name| (name, Need::default())).collect();
    for module in &graph.modules {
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
    let chosen = needs.into_iter().map(|(name, need)| {
        (
            name.to_owned(),
            choice::choose_one(name, need, offers, availability),
        )
    });
    ProviderChoices {
        availability,
        by_name: chosen.collect(),
    }
}

/// The provider of `terraform_remote_state`, which is part of Terraform.
pub const BUILT_IN: &str = "terraform";

/// The providers that a module itself names, each with the first place that does.
pub fn used_by(module: &Module) -> BTreeMap<&str, &Location> {
    let outline = &module.outline;
    let named = (outline
        .providers
        .iter()
        .map(|config| (config.name.as_str(), &config.location)))
    .chain(
        outline
            .required_providers
            .iter()
            .map(|required| (required.name.as_str(), &required.location)),
    )
    .chain(
        outline
            .resources
            .iter()
            .map(|resource| (resource.provider_name(), &resource.location)),
    );
    let mut used = BTreeMap::new();
    for (name, location) in named.filter(|(name, _)| *name != BUILT_IN) {
        used.entry(name).or_insert(location);
    }
    used
}

/// A module's version constraints, by provider.
pub fn pins(module: &Module) -> impl Iterator<Item = (&str, &Setting)> {
    let configured = module
        .outline
        .providers
        .iter()
        .map(|config| (&config.name, &config.version));
    let required = module
        .outline
        .required_providers
        .iter()
        .map(|required| (&required.name, &required.version));
    configured
        .chain(required)
        .filter_map(|(name, pin)| Some((name.as_str(), pin.as_ref()?)))
}
