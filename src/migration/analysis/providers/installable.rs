//! Whether the target's own `init` can install the providers. A rehearsal uses a plugin folder, so it cannot tell.

use std::collections::BTreeMap;
use std::path::Path;

use super::ProviderSet;
use crate::migration::analysis::stack::Stack;
use crate::propose::providers::{Pick, catalogue, lowest};
use crate::terraform::{Listing, Registry, platform};
use crate::version::{Release, Version};

/// Where providers were published before their present owners took them over.
const FORMER_NAMESPACES: [&str; 2] = ["hashicorp", "terraform-providers"];

/// What `init` will not find.
#[derive(Debug, Default)]
pub struct Gaps {
    pub unlisted: Vec<Unlisted>,
    /// The platform for which `init` installs.
    pub platform: String,
    /// Providers such as `template 2.2.0` that the registry has for other platforms only.
    pub without_build: Vec<String>,
    /// Providers that are Intel builds here, on Apple silicon, and about which no registry has answered.
    pub intel_builds: Vec<String>,
    /// Why the registry gave no answer for some provider.
    pub unanswered: Option<String>,
}

/// A provider whose version the registry does not have at its address.
#[derive(Debug)]
pub struct Unlisted {
    pub name: String,
    pub registry: &'static str,
    pub address: String,
    /// `None` if only its pins are known.
    pub version: Option<Version>,
    /// Whether the registry has any version at the address.
    pub is_known: bool,
    /// The oldest later version at the address.
    pub next_version: Option<Version>,
    /// Another address that has the version, if `--provider-source` can choose it.
    pub other_address: Option<String>,
}

/// A provider as a stack has it after the migration.
struct Needed<'a> {
    name: &'a str,
    source: &'a str,
    /// Whether the files or the state name the source, so that no option changes it.
    is_declared: bool,
    pick: &'a Pick,
    program: Option<&'a Path>,
}

impl ProviderSet {
    /// `given` are the values of `--provider-source`. The first call may wait a few seconds for the registry.
    pub(in crate::migration) fn gaps(
        &self,
        stacks: &[Stack],
        target: Release,
        given: &BTreeMap<String, String>,
    ) -> Gaps {
        let needed = self.needed(stacks, target, given);
        Gaps::find(&needed, self.registry.as_ref(), platform::of_init(target))
    }

    fn needed<'a>(
        &'a self,
        stacks: &[Stack],
        target: Release,
        given: &'a BTreeMap<String, String>,
    ) -> Vec<Needed<'a>> {
        let mut needed: Vec<Needed> = Vec::new();
        for stack in stacks
            .iter()
            .filter(|stack| stack.is_ahead_of_a_state(target))
        {
            let Some(providers) = self.choices.of_stack(&stack.dir) else {
                continue;
            };
            for (name, choice) in &providers.by_name {
                let Some((source, pick)) = providers.source(name, given).zip(choice.after()) else {
                    continue;
                };
                if !self.is_mirrored(stack, source)
                    && !needed
                        .iter()
                        .any(|other| (other.source, other.pick) == (source, pick))
                {
                    needed.push(Needed {
                        name,
                        source,
                        is_declared: choice.declared_source.is_some(),
                        pick,
                        program: self
                            .find(&stack.dir, name, pick)
                            .map(|provider| &*provider.path),
                    });
                }
            }
        }
        needed
    }

    /// Such a provider may be private, and `init` does not ask the registry for it.
    fn is_mirrored(&self, stack: &Stack, source: &str) -> bool {
        let Some(registry) = &self.registry else {
            return false;
        };
        let own = self.at_hand.get(&stack.dir).into_iter();
        let mut mirrors = own.flat_map(|own| &own.local_mirrors);
        registry.address(source).is_some_and(|address| {
            mirrors.any(|mirror| mirror.join(registry.host()).join(&address).is_dir())
        })
    }
}

impl Gaps {
    fn find(needed: &[Needed], registry: Option<&Registry>, platform: String) -> Self {
        let address_of = |provider: &Needed| registry?.address(provider.source);
        let addresses: Vec<String> = needed.iter().filter_map(address_of).collect();
        let answers = registry
            .map(|registry| registry.listings(&addresses))
            .unwrap_or_default();
        let mut gaps = Self {
            platform,
            ..Self::default()
        };
        gaps.unanswered = answers.values().find_map(|answer| answer.clone().err());
        for provider in needed {
            if let Some((registry, address)) = registry.zip(address_of(provider))
                && let Some(Ok(listing)) = answers.get(&address)
            {
                gaps.add_listed(provider, registry, address, listing);
            } else if gaps.platform == platform::APPLE_SILICON
                && provider.program.is_some_and(platform::is_for_intel_mac)
            {
                gaps.intel_builds.push(provider.label());
            }
        }
        gaps
    }

    fn add_listed(
        &mut self,
        provider: &Needed,
        registry: &Registry,
        address: String,
        listing: &Listing,
    ) {
        match provider.platforms_in(listing) {
            // The protocol lets a registry leave the platforms out.
            Some(platforms) if platforms.is_empty() || platforms.contains(&self.platform) => {}
            Some(_) => self.without_build.push(provider.label()),
            None => self.unlisted.push(Unlisted {
                name: provider.name.to_owned(),
                registry: registry.host(),
                address,
                version: provider.pick.version().cloned(),
                is_known: !listing.is_empty(),
                next_version: provider.next_version_in(listing),
                other_address: provider.other_address_in(registry),
            }),
        }
    }
}

impl Needed<'_> {
    fn label(&self) -> String {
        match self.pick.version() {
            Some(version) => format!("{} {version}", self.name),
            None => self.name.to_owned(),
        }
    }

    /// The platforms of the newest listed version that would do.
    fn platforms_in<'l>(&self, listing: &'l Listing) -> Option<&'l Vec<String>> {
        match self.pick {
            Pick::Installed(version) => listing.get(version),
            Pick::Wanted(wanted) => {
                let (_, platforms) = listing
                    .iter()
                    .rfind(|(version, _)| wanted.range.allows(version))?;
                Some(platforms)
            }
        }
    }

    fn next_version_in(&self, listing: &Listing) -> Option<Version> {
        let own = match self.pick {
            Pick::Installed(version) => version.clone(),
            Pick::Wanted(wanted) => lowest(&wanted.range)?,
        };
        let mut later = listing.range(own..).map(|(version, _)| version);
        later.find(|version| version.pre.is_empty()).cloned()
    }

    /// Only for a provider in the catalogue: another may be the operator's own, and merely share a name.
    fn other_address_in(&self, registry: &Registry) -> Option<String> {
        if self.is_declared {
            return None;
        }
        let known = catalogue::known(self.name)?;
        let mut addresses =
            Vec::from(FORMER_NAMESPACES.map(|namespace| format!("{namespace}/{}", self.name)));
        addresses.extend(registry.address(&known.source));
        let mut answers = registry.listings(&addresses).into_iter();
        let (address, _) = answers.find(|(_, answer)| {
            answer
                .as_ref()
                .is_ok_and(|listing| self.platforms_in(listing).is_some())
        })?;
        Some(address)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_a_registry_an_intel_build_is_noticed_on_apple_silicon_only() {
        let folder = tempfile::tempdir().unwrap();
        let [intel, native] = [7, 12].map(|processor: u8| {
            let path = folder.path().join(processor.to_string());
            std::fs::write(&path, [0xcf, 0xfa, 0xed, 0xfe, processor, 0, 0, 1, 0]).unwrap();
            path
        });
        let pick = Pick::Installed(Version::new(2, 2, 0));
        let needed = [("template", &intel), ("null", &native)].map(|(name, program)| Needed {
            name,
            source: name,
            is_declared: false,
            pick: &pick,
            program: Some(program),
        });
        let on = |platform: &str| Gaps::find(&needed, None, platform.to_owned()).intel_builds;
        assert_eq!(on("darwin_arm64"), ["template 2.2.0"]);
        assert!(on("darwin_amd64").is_empty());
    }
}
