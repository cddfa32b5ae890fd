//! What the modules say about providers.

use std::collections::BTreeMap;

use crate::config::Module;
use crate::config::outline::Setting;
use crate::syntax::Location;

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

/// Those of [`used_by`] whose source the module does not name.
pub fn without_source(module: &Module) -> BTreeMap<&str, &Location> {
    let mut unnamed = used_by(module);
    for required in &module.outline.required_providers {
        if required.source.is_some() {
            unnamed.remove(required.name.as_str());
        }
    }
    unnamed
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
