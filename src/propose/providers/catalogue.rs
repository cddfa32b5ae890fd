//! What is known of providers without running them, from `assets/providers.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::state::Mode;
use crate::version::Version;

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../assets/providers.toml"))
        .expect("the embedded catalogue is valid")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Catalogue {
    providers: BTreeMap<String, Known>,
    kind_changes: Vec<RemovedForm>,
}

/// A provider's address, and the releases that work with each Terraform.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Known {
    pub source: String,
    /// The first release that works with 0.12 and later.
    pub first: Version,
    /// The newest release known to work with 0.11.
    pub last: Option<Version>,
    /// 0.11 cannot run this release or any later one.
    pub before: Option<Version>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RemovedForm {
    types: Vec<String>,
    from: Mode,
    #[serde(default)]
    still_works: bool,
}

pub fn known(provider: &str) -> Option<&'static Known> {
    CATALOGUE.providers.get(provider)
}

/// The same, unless `source` shows it to be a provider of the same name from another publisher.
pub fn known_as(provider: &str, source: Option<&str>) -> Option<&'static Known> {
    known(provider).filter(|known| {
        source.is_none_or(|source| {
            source
                .to_lowercase()
                .ends_with(&known.source.to_lowercase())
        })
    })
}

/// Whether the type exists only in the other mode, in every provider that works with 0.12.
pub fn is_removed(mode: Mode, type_name: &str) -> bool {
    kind_change(mode, type_name).is_some_and(|form| !form.still_works)
}

/// Whether the type is deprecated in this mode, in favour of the other.
pub fn is_deprecated(mode: Mode, type_name: &str) -> bool {
    kind_change(mode, type_name).is_some_and(|form| form.still_works)
}

fn kind_change(mode: Mode, type_name: &str) -> Option<&'static RemovedForm> {
    CATALOGUE
        .kind_changes
        .iter()
        .find(|form| form.from == mode && form.types.iter().any(|t| t == type_name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_provider_has_releases_that_work_with_both() {
        for (name, known) in &CATALOGUE.providers {
            let last = known.last.as_ref().unwrap_or(&known.first);
            assert!(
                known.first <= *last && known.before.as_ref().is_none_or(|before| last < before),
                "{name}"
            );
            assert!(known.source.ends_with(&format!("/{name}")), "{name}");
        }
    }

    #[test]
    fn modes_are_told_apart() {
        assert!(
            is_removed(Mode::Data, "tls_cert_request")
                && !is_removed(Mode::Managed, "tls_cert_request")
        );
    }
}
