//! The providers that a migration uses, their schemas, and the toolchains that they form with a binary.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::access::Access;
use super::stack::{Deployment, Stack};
use crate::config::{ModuleGraph, Schemas};
use crate::migration::{Context, Error, Options, Step, installer};
use crate::propose::providers::{self, Availability, Pick, ProviderChoices, ProviderOffer};
use crate::state::{ProviderRef, State};
use crate::terraform::{self, Binary, InstallError, Provider, Request};
use crate::version::{Release, Version};

/// A Terraform binary and a version of each provider.
#[derive(Clone, Debug)]
pub struct Toolchain {
    pub terraform: Binary,
    pub providers: BTreeMap<String, Pick>,
}

#[derive(Debug, Default)]
pub struct ProviderSet {
    pub choices: ProviderChoices,
    pub schemas: Schemas,
    /// Why providers gave no schema.
    pub without_schema: Vec<String>,
    installed: Vec<Provider>,
    /// The versions that the stacks' own `init` has chosen.
    in_use: BTreeSet<(String, Version)>,
    plugin_dir: Option<PathBuf>,
    /// Why a provider could not be installed.
    failed_installs: BTreeMap<String, String>,
}

impl ProviderSet {
    pub(super) fn gather(
        graph: &ModuleGraph,
        stacks: &[Stack],
        options: &Options,
        target: Release,
        access: Access,
        context: &Context,
    ) -> Result<Self, Error> {
        let mut set = Self::installed_for(stacks, options, context)?;
        let availability = match (&options.plugin_dir, access) {
            (Some(_), _) => Availability::OnlyThese,
            (None, Access::Everything(_)) => Availability::CanInstall,
            (None, _) => Availability::Unknown,
        };
        let deployments = stacks.iter().flat_map(|stack| &stack.deployments);
        let states: Vec<&State> = deployments.map(Deployment::state).collect();
        set.choose(graph, &states, availability, target);
        if availability == Availability::CanInstall && set.install_missing(options, context)? {
            set.choose(graph, &states, availability, target);
        }
        set.load_schemas(target, access, context)?;
        Ok(set)
    }

    fn installed_for(
        stacks: &[Stack],
        options: &Options,
        context: &Context,
    ) -> Result<Self, Error> {
        let environment = context.runner.environment();
        let plugin_dir = options.plugin_dir.as_deref();
        let mut set = Self {
            plugin_dir: options.plugin_dir.clone(),
            ..Self::default()
        };
        for (position, stack) in stacks.iter().enumerate() {
            // Each search also finds the providers that all stacks share, so a stack that has none of its own
            // is searched only if it is the first.
            if position == 0 || environment.data_dir(&stack.dir).exists() {
                set.installed.extend(terraform::installed_providers(
                    environment,
                    &stack.dir,
                    plugin_dir,
                )?);
                set.in_use
                    .extend(terraform::providers_in_use(environment, &stack.dir));
            }
        }
        Ok(set)
    }

    fn choose(
        &mut self,
        graph: &ModuleGraph,
        states: &[&State],
        availability: Availability,
        target: Release,
    ) {
        let mut offers = Vec::new();
        for provider in &self.installed {
            let (name, version) = (provider.name.clone(), provider.version.clone());
            let in_use = provider.in_use || self.in_use.contains(&(name.clone(), version.clone()));
            offers.push(ProviderOffer {
                name,
                version,
                in_use,
            });
        }
        self.choices =
            providers::choose(graph, &providers_in(states), &offers, availability, target);
        for state in states {
            self.choices.keep_sources_of(state);
        }
    }

    /// Installs what the target needs, as `init` would. Returns whether anything came.
    fn install_missing(&mut self, options: &Options, context: &Context) -> Result<bool, Error> {
        let installer = installer(options.source, context);
        let before = self.installed.len();
        for (name, choice) in &self.choices.by_name {
            let Pick::Wanted(wanted) = &choice.target else {
                continue;
            };
            match installer.install(&Request::provider(
                name,
                wanted.best.clone(),
                wanted.range.clone(),
            )) {
                Ok(installed) => self.installed.extend(installed.provider()),
                Err(InstallError::Interrupted) => return Err(Error::Interrupted),
                Err(error) => {
                    self.failed_installs.insert(name.clone(), error.to_string());
                }
            }
        }
        Ok(self.installed.len() > before)
    }

    fn load_schemas(
        &mut self,
        target: Release,
        access: Access,
        context: &Context,
    ) -> Result<(), Error> {
        let binary = match access {
            Access::Files => None,
            Access::Schemas(binaries) | Access::Everything(binaries) => binaries
                .find(target)
                .or_else(|| binaries.at_least(Release::V0_12).next()),
        };
        let choices = self.choices.by_name.iter();
        let for_target: Vec<&Provider> = choices
            .filter_map(|(name, choice)| self.find(name, &choice.target))
            .collect();
        self.schemas = match binary {
            None => terraform::cached_schemas(context.runner.environment(), for_target),
            Some(binary) => {
                context.step(Step::Schemas);
                let loaded = terraform::schemas(&context.runner, binary, for_target)?;
                self.without_schema = loaded.failures.iter().map(ToString::to_string).collect();
                loaded.schemas
            }
        };
        Ok(())
    }

    fn find(&self, name: &str, pick: &Pick) -> Option<&Provider> {
        self.installed
            .iter()
            .find(|provider| provider.name == name && Some(&provider.version) == pick.installed())
    }

    /// 0.11 gets the providers that the stacks use today. Any later release gets the target's.
    pub(in crate::migration) fn toolchain(&self, _stack: &Path, terraform: &Binary) -> Toolchain {
        let mut providers = BTreeMap::new();
        for (name, choice) in &self.choices.by_name {
            let pick = if terraform.release == Release::V0_11 {
                &choice.today
            } else {
                &choice.target
            };
            providers.insert(name.clone(), pick.clone());
        }
        Toolchain {
            terraform: terraform.clone(),
            providers,
        }
    }

    /// The address of a provider of the stack. `given` are the values of `--provider-source`.
    pub(in crate::migration) fn source<'a>(
        &'a self,
        _stack: &Path,
        name: &str,
        given: &'a BTreeMap<String, String>,
    ) -> Option<&'a str> {
        self.choices.source(name, given)
    }

    /// Fills `folder` with the toolchain's providers, where its binary looks for them.
    pub(in crate::migration) fn lay_out(
        &self,
        folder: &Path,
        toolchain: &Toolchain,
        options: &Options,
        context: &Context,
    ) -> Result<(), Error> {
        let release = toolchain.terraform.release;
        // The target's were installed when they were chosen.
        let may_install =
            release == Release::V0_11 && self.choices.availability == Availability::CanInstall;
        let (mut chosen, mut sources) = (Vec::new(), BTreeMap::new());
        for (name, pick) in &toolchain.providers {
            let found = match pick {
                Pick::Wanted(wanted) if may_install => {
                    let request =
                        Request::provider(name, wanted.best.clone(), wanted.range.clone());
                    installer(options.source, context)
                        .install(&request)?
                        .provider()
                }
                _ => self.find(name, pick).cloned(),
            };
            chosen.push(found.ok_or_else(|| self.missing(name, pick))?);
            if let Some(source) = self
                .choices
                .source(name, &options.decisions.provider_sources)
            {
                sources.insert(name.clone(), source.to_owned());
            }
        }
        Ok(terraform::lay_out_providers(
            folder, release, &chosen, &sources,
        )?)
    }

    fn missing(&self, name: &str, pick: &Pick) -> Error {
        let provider = match pick.version() {
            Some(version) => format!("{name} {version}"),
            None => name.to_owned(),
        };
        if let Some(folder) = self.plugin_dir.clone() {
            return Error::ProviderNotInFolder { provider, folder };
        }
        let why = self
            .failed_installs
            .get(name)
            .map_or("it is not installed", String::as_str);
        Error::ProviderNotInstalled {
            provider,
            why: why.to_owned(),
        }
    }
}

/// The short names of the providers that the states name.
fn providers_in(states: &[&State]) -> BTreeSet<String> {
    let entries = states.iter().flat_map(|state| state.addresses());
    let spellings: BTreeSet<(&str, &str)> = entries
        .map(|(address, provider)| (provider, &*address.type_name))
        .collect();
    spellings
        .iter()
        .map(|(provider, kind)| ProviderRef::parse(provider, kind).short_name().to_owned())
        .collect()
}
