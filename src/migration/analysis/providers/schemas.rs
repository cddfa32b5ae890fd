//! The schema of each provider version that a stack has, loaded once however many stacks have it.

use std::collections::BTreeMap;

use crate::config::Schemas;
use crate::migration::analysis::access::Access;
use crate::migration::{Context, Error, Step};
use crate::terraform::{self, Provider};
use crate::version::{Release, Version};

pub struct VersionedSchemas<'a> {
    /// Each provider's versions, newest first.
    versions: BTreeMap<&'a str, Vec<&'a Provider>>,
    /// The first has the newest version of each provider, the second the next, and so on.
    by_age: Vec<Schemas>,
    failures: Vec<String>,
}

impl<'a> VersionedSchemas<'a> {
    pub fn load(
        providers: impl Iterator<Item = &'a Provider>,
        target: Release,
        access: Access,
        context: &Context,
    ) -> Result<Self, Error> {
        let distinct: BTreeMap<(&str, &Version), &Provider> = providers
            .map(|provider| ((&*provider.name, &provider.version), provider))
            .collect();
        let mut versions: BTreeMap<&str, Vec<&Provider>> = BTreeMap::new();
        for ((name, _), provider) in distinct.into_iter().rev() {
            versions.entry(name).or_default().push(provider);
        }
        let binary = match access {
            Access::Files => None,
            Access::Schemas(binaries) | Access::Everything(binaries) => binaries
                .find(target)
                .or_else(|| binaries.at_least(Release::V0_12).next()),
        };
        if binary.is_some() {
            context.step(Step::Schemas);
        }
        let (mut by_age, mut failures) = (Vec::new(), Vec::new());
        // Without any provider there is still the built-in one.
        for age in 0..versions.values().map(Vec::len).max().unwrap_or(1) {
            let of_age = versions.values().filter_map(|all| all.get(age).copied());
            by_age.push(match binary {
                None => terraform::cached_schemas(context.runner.environment(), of_age),
                Some(binary) => {
                    let loaded = terraform::schemas(&context.runner, binary, of_age)?;
                    failures.extend(loaded.failures.iter().map(ToString::to_string));
                    loaded.schemas
                }
            });
        }
        Ok(Self {
            versions,
            by_age,
            failures,
        })
    }

    /// The schemas of a stack with these providers. `None` if it has the newest version of each.
    pub fn with_older(&self, providers: &[&Provider]) -> Option<Schemas> {
        let mut own = None;
        for provider in providers {
            let mut all = self.versions.get(&*provider.name).into_iter().flatten();
            if let Some(age @ 1..) = all.position(|other| other.version == provider.version) {
                own.get_or_insert_with(|| self.by_age[0].clone())
                    .take_from(&self.by_age[age], &provider.name);
            }
        }
        own
    }

    /// The schemas of the newest versions, and why any version gave none.
    pub fn into_newest(self) -> (Schemas, Vec<String>) {
        let newest = self.by_age.into_iter().next().unwrap_or_default();
        (newest, self.failures)
    }
}
