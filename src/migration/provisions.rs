//! The providers that a migration uses, and their schemas.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::analysis::{Access, Site};
use super::{Context, Error, Options, Step, toolbox};
use crate::config::{ModuleGraph, Schemas};
use crate::propose::providers::{
    self, Availability, Pick, ProviderChoice, ProviderChoices, ProviderOffer,
};
use crate::state::ProviderRef;
use crate::terraform::{self, Provider, Request};
use crate::version::Release;

#[derive(Debug, Default)]
pub struct ProviderSet {
    pub choices: ProviderChoices,
    pub schemas: Schemas,
    /// Why providers gave no schema.
    pub without_schema: Vec<String>,
    at_hand: Vec<Provider>,
    plugin_dir: Option<PathBuf>,
    /// Why a provider could not be installed.
    failed_installs: BTreeMap<String, String>,
}

impl ProviderSet {
    pub(super) fn gather(
        stack: &ModuleGraph,
        sites: &[Site],
        options: &Options,
        target: Release,
        access: Access,
        context: &Context,
    ) -> Result<Self, Error> {
        let environment = context.runner.environment();
        let mut provisions = Self {
            plugin_dir: options.plugin_dir.clone(),
            ..Self::default()
        };
        let mut in_use = BTreeSet::new();
        let is_initialised = |site: &&Site| environment.data_dir(&site.root).exists();
        for site in sites
            .iter()
            .take(1)
            .chain(sites.iter().skip(1).filter(is_initialised))
        {
            provisions.at_hand.extend(terraform::providers_at_hand(
                environment,
                &site.root,
                options.plugin_dir.as_deref(),
            )?);
            in_use.extend(terraform::providers_in_use(environment, &site.root));
        }
        let availability = match (&options.plugin_dir, access) {
            (Some(_), _) => Availability::OnlyThese,
            (None, Access::Everything(_)) => Availability::CanInstall,
            (None, _) => Availability::Unknown,
        };
        let entries = sites
            .iter()
            .flat_map(|site| &site.workspaces)
            .flat_map(|workspace| workspace.state().addresses());
        let spellings: BTreeSet<(&str, &str)> = entries
            .map(|(address, provider)| (provider, &*address.type_name))
            .collect();
        let in_states: BTreeSet<String> = spellings
            .iter()
            .map(|(provider, kind)| ProviderRef::parse(provider, kind).short_name().to_owned())
            .collect();
        let choose = |at_hand: &[Provider]| {
            let offer = |provider: &Provider| ProviderOffer {
                name: provider.name.clone(),
                version: provider.version.clone(),
                in_use: provider.in_use
                    || in_use.contains(&(provider.name.clone(), provider.version.clone())),
            };
            let mut choices = providers::choose(
                stack,
                &in_states,
                &at_hand.iter().map(offer).collect::<Vec<_>>(),
                availability,
                target,
            );
            sites
                .iter()
                .flat_map(|site| &site.workspaces)
                .for_each(|workspace| choices.keep_sources_of(workspace.state()));
            choices
        };
        provisions.choices = choose(&provisions.at_hand);
        if availability == Availability::CanInstall
            && provisions.install_missing(options, context)?
        {
            provisions.choices = choose(&provisions.at_hand);
        }
        let binary = match access {
            Access::Files => None,
            Access::Schemas(toolbox) | Access::Everything(toolbox) => toolbox
                .find(target)
                .or_else(|| toolbox.from(Release::V0_12).next()),
        };
        let for_target: Vec<&Provider> = provisions
            .choices
            .by_name
            .iter()
            .filter_map(|(name, choice)| provisions.find(name, &choice.target))
            .collect();
        provisions.schemas = match binary {
            None => terraform::cached_schemas(environment, for_target),
            Some(binary) => {
                context.step(Step::Schemas);
                let loaded = terraform::schemas(&context.runner, binary, for_target)?;
                provisions.without_schema =
                    loaded.failures.iter().map(ToString::to_string).collect();
                loaded.schemas
            }
        };
        Ok(provisions)
    }

    /// Installs what the target needs, as `init` would. Returns whether anything came.
    fn install_missing(&mut self, options: &Options, context: &Context) -> Result<bool, Error> {
        let installer = toolbox::installer(options.source, context);
        let before = self.at_hand.len();
        for (name, choice) in &self.choices.by_name {
            let Pick::Wanted(wanted) = &choice.target else {
                continue;
            };
            match installer.install(&Request::provider(
                name,
                wanted.best.clone(),
                wanted.range.clone(),
            )) {
                Ok(installed) => self.at_hand.extend(installed.provider()),
                Err(terraform::InstallError::Interrupted) => return Err(Error::Interrupted),
                Err(error) => drop(self.failed_installs.insert(name.clone(), error.to_string())),
            }
        }
        Ok(self.at_hand.len() > before)
    }

    fn find(&self, name: &str, pick: &Pick) -> Option<&Provider> {
        self.at_hand
            .iter()
            .find(|provider| provider.name == name && Some(&provider.version) == pick.at_hand())
    }

    /// Fills `folder` with the providers for `release`: today's for 0.11, the target's for any other.
    pub(super) fn lay_out(
        &self,
        folder: &Path,
        release: Release,
        options: &Options,
        context: &Context,
    ) -> Result<(), Error> {
        let pick = |choice: &'_ ProviderChoice| {
            if release == Release::V0_11 {
                choice.today.clone()
            } else {
                choice.target.clone()
            }
        };
        let mut chosen = Vec::new();
        for (name, choice) in &self.choices.by_name {
            let pick = pick(choice);
            let mut found = self.find(name, &pick).cloned();
            if let (Pick::Wanted(wanted), Release::V0_11, Availability::CanInstall) =
                (&pick, release, self.choices.availability)
            {
                let request = Request::provider(name, wanted.best.clone(), wanted.range.clone());
                found = toolbox::installer(options.source, context)
                    .install(&request)?
                    .provider();
            }
            chosen.push(found.ok_or_else(|| self.missing(name, &pick))?);
        }
        let given = &options.decisions.provider_sources;
        let source =
            |name: &String| Some((name.clone(), self.choices.source(name, given)?.to_owned()));
        let sources = self.choices.by_name.keys().filter_map(source).collect();
        Ok(terraform::lay_out_providers(
            folder, release, &chosen, &sources,
        )?)
    }

    fn missing(&self, name: &str, pick: &Pick) -> Error {
        let provider = pick
            .version()
            .map_or(name.to_owned(), |version| format!("{name} {version}"));
        let why = match (&self.plugin_dir, self.failed_installs.get(name)) {
            (Some(folder), _) => format!(
                "{} has no version that fits; put one there",
                folder.display()
            ),
            (None, Some(error)) => {
                format!("{error}; put it in a folder and give that with --plugin-dir")
            }
            (None, None) => "put it in a folder and give that with --plugin-dir".to_owned(),
        };
        Error::NeedsProvider { provider, why }
    }
}
