//! The providers that each stack uses, their schemas, and the toolchains that they form with a binary.

mod as_init;
mod init_picks;
mod installable;
mod lock_file;
mod refusals;
mod schemas;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub(super) use self::as_init::Choosing;
pub use self::installable::Unlisted;
use self::lock_file::LockFiles;
use self::schemas::VersionedSchemas;
use super::access::Access;
use super::stack::{Deployment, Stack};
use crate::config::{ModuleGraph, Root, Schemas};
use crate::migration::threads::joined;
use crate::migration::{Context, Error, Options, UsageError, installer};
use crate::propose::providers::{
    Availability, Course, FIRST_FOR_UPGRADES, Goal, Pick, ProviderChoice, ProviderChoices,
    ProviderOffer, StackProviders, UpgradeInputs, Wanted,
};
use crate::state::State;
use crate::terraform::{
    self, Binary, InstallError, Installed, Provider, ProviderSearch, Registry, Request,
};
use crate::version::{Release, Version};

/// A Terraform binary and a version of each provider that one stack needs.
#[derive(Clone, Debug)]
pub struct Toolchain {
    pub terraform: Binary,
    pub providers: BTreeMap<String, Pick>,
    stack: PathBuf,
}

#[derive(Debug, Default)]
pub struct ProviderSet {
    pub choices: ProviderChoices,
    /// Of the newest version of each provider, before any upgrade. See [`Self::schemas_of`].
    pub schemas: Schemas,
    /// Why providers gave no schema.
    pub without_schema: Vec<String>,
    /// The providers whose newest release could not be had, so that the newest at hand stands in. Each with why.
    pub not_newest: BTreeMap<String, String>,
    pub(super) locks: LockFiles,
    /// By the stack's folder.
    at_hand: HashMap<PathBuf, AtHand>,
    /// What this run has put in the cache, which all stacks may use.
    downloaded: Vec<Provider>,
    plugin_dir: Option<PathBuf>,
    /// `None` where it is not to be asked, as with a plugin folder.
    registry: Option<Registry>,
    /// By stack, a provider whose version in the lock file the pins exclude.
    outdated_locks: HashMap<PathBuf, String>,
    /// Each download that was tried, with why it failed.
    attempts: Vec<(Request, Option<String>)>,
}

/// What one stack can use without a download. The `.terraform` of another stack does not count, so that a stack
/// gets the same versions whichever others are migrated with it.
#[derive(Debug)]
struct AtHand {
    installed: Vec<Provider>,
    /// The versions that its own `init` has chosen.
    in_use: BTreeMap<String, Version>,
    local_mirrors: Vec<PathBuf>,
}

impl ProviderSet {
    /// Covers `all_stacks` only, whatever further roots the graph has.
    pub(super) fn gather(
        graph: &ModuleGraph,
        all_stacks: &[Stack],
        options: &Options,
        target: Release,
        (access, choosing): (Access, Choosing),
        context: &Context,
    ) -> Result<Self, Error> {
        let availability = match (&options.plugin_dir, access) {
            (Some(_), _) => Availability::OnlyThese,
            (None, Access::Everything(_)) => Availability::CanInstall,
            // An upgrade is found from the schemas of both versions.
            (None, Access::Schemas(_)) if options.upgrades.any() => Availability::CanInstall,
            (None, _) => Availability::Unknown,
        };
        if options.upgrades.any() && target < FIRST_FOR_UPGRADES {
            return Err(UsageError::UpgradeNeedsLaterTarget(target).into());
        }
        let roots: HashMap<&Path, &Root> =
            graph.roots.iter().map(|root| (&*root.dir, root)).collect();
        let stacks: Vec<(&Stack, &Root)> = all_stacks
            .iter()
            .filter_map(|stack| Some((stack, *roots.get(&*stack.dir)?)))
            .collect();
        let environment = context.runner.environment();
        let search = ProviderSearch::new(environment, options.plugin_dir.as_deref())?;
        let at_hand = |(stack, _): &(&Stack, &Root)| {
            let found = AtHand {
                installed: search.installed(&stack.dir),
                in_use: search.in_use(&stack.dir),
                local_mirrors: terraform::local_mirrors(environment, &stack.dir),
            };
            (stack.dir.clone(), found)
        };
        let mut set = Self {
            choices: ProviderChoices::new(availability),
            at_hand: stacks.par_iter().map(at_hand).collect(),
            plugin_dir: options.plugin_dir.clone(),
            registry: Registry::of(target, environment).filter(|_| options.plugin_dir.is_none()),
            ..Self::default()
        };
        let choose_all = |set: &Self| -> Vec<StackProviders> {
            let choose = |(stack, root): &(&Stack, &Root)| {
                let states: Vec<&State> = stack.deployments.iter().map(Deployment::state).collect();
                let offers = set.offers(&stack.dir);
                let inputs = UpgradeInputs {
                    upgrades: &options.upgrades,
                    selected: &set.at_hand[&stack.dir].in_use,
                };
                StackProviders::choose(graph, root, &states, &offers, availability, target, inputs)
            };
            stacks.par_iter().map(choose).collect()
        };
        let mut chosen = choose_all(&set);
        if choosing == Choosing::AsInit {
            for ((_, root), stack) in stacks.iter().zip(&mut chosen) {
                for (name, choice) in &mut stack.by_name {
                    let pins = as_init::pins_of(graph, root, name);
                    choice.target =
                        set.pick_as_init(&root.dir, name, pins, target, options, context)?;
                }
            }
        } else if availability == Availability::CanInstall {
            set.install_newest(&chosen, options, context)?;
            if !set.downloaded.is_empty() {
                chosen = choose_all(&set);
            }
            set.install_missing(&chosen, options, context)?;
            if !set.downloaded.is_empty() {
                chosen = choose_all(&set);
            }
        }
        // A file that cannot be read may be the one that uses the provider.
        if graph.problems.is_empty() {
            refusals::refuse_unusable(&chosen, options)?;
        }
        for (name, upgrade) in &options.upgrades.named {
            set.check_goal(name, &upgrade.to)?;
        }
        set.load_schemas(&mut chosen, target, access, context)?;
        for ((_, root), stack) in stacks.iter().zip(chosen) {
            set.choices.add(graph, root, stack);
        }
        if options.upgrades.any() {
            let may_ask = availability == Availability::CanInstall && access.pulls_with().is_some();
            set.locks = LockFiles::of(all_stacks, &set.choices, target, may_ask, options, context)?;
        }
        Ok(set)
    }

    /// Installs a provider unless that has been tried. Returns why it failed, if it did.
    fn attempt(
        &mut self,
        request: &Request,
        install: impl FnOnce() -> Result<Installed, InstallError>,
    ) -> Result<Option<String>, Error> {
        if let Some((_, failure)) = self.attempts.iter().find(|(tried, _)| tried == request) {
            return Ok(failure.clone());
        }
        let failure = match install() {
            Ok(installed) => {
                self.downloaded.extend(installed.provider());
                None
            }
            Err(InstallError::Interrupted) => return Err(Error::Interrupted),
            Err(error) => Some(error.to_string()),
        };
        self.attempts.push((request.clone(), failure.clone()));
        Ok(failure)
    }

    /// Whether the lock files get the checksums of every upgraded provider.
    pub(in crate::migration) fn has_all_checksums(&self) -> bool {
        self.locks.is_complete
    }

    /// Refuses a goal that no release in the plugin folder suits.
    pub fn check_goal(&self, name: &str, goal: &Goal) -> Result<(), UsageError> {
        let all = self.at_hand.values().flat_map(|at_hand| &at_hand.installed);
        let versions: BTreeSet<&Version> = all
            .filter(|provider| provider.name == name)
            .map(|provider| &provider.version)
            .collect();
        if self.plugin_dir.is_none()
            || versions.is_empty()
            || versions.iter().any(|version| goal.range().allows(version))
        {
            return Ok(());
        }
        Err(UsageError::NotInPluginFolder {
            wanted: format!("{name} {goal}"),
            found: versions
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join(", "),
        })
    }

    fn usable_by(&self, stack: &Path) -> impl Iterator<Item = &Provider> + use<'_> {
        let own = self.at_hand.get(stack).into_iter();
        own.flat_map(|at_hand| &at_hand.installed)
            .chain(&self.downloaded)
    }

    fn offers(&self, stack: &Path) -> Vec<ProviderOffer> {
        let in_use = self.at_hand.get(stack).map(|at_hand| &at_hand.in_use);
        let mut offers = Vec::new();
        for provider in self.usable_by(stack) {
            let selected = in_use.and_then(|in_use| in_use.get(&provider.name));
            offers.push(ProviderOffer {
                name: provider.name.clone(),
                version: provider.version.clone(),
                in_use: provider.in_use || selected == Some(&provider.version),
            });
        }
        offers
    }

    fn find(&self, stack: &Path, name: &str, pick: &Pick) -> Option<&Provider> {
        self.usable_by(stack)
            .find(|provider| provider.name == name && Some(&provider.version) == pick.installed())
    }

    /// Installs the newest release of each provider whose upgrade names no exact version.
    fn install_newest(
        &mut self,
        chosen: &[StackProviders],
        options: &Options,
        context: &Context,
    ) -> Result<(), Error> {
        let mut goals = BTreeMap::new();
        for (name, choice) in chosen.iter().flat_map(|stack| &stack.by_name) {
            let goal = options
                .upgrades
                .of(name)
                .map_or(&Goal::Latest, |upgrade| &upgrade.to);
            if matches!(choice.course, Course::Upgraded { .. } | Course::Added)
                && !matches!(goal, Goal::Exactly(_))
            {
                goals.insert(name, goal);
            }
        }
        let installer = installer(options.source, context);
        for (name, goal) in goals {
            match installer.download(&Request::provider(name, None, goal.range())) {
                Ok(installed) => self.downloaded.extend(installed.provider()),
                Err(InstallError::Interrupted) => return Err(Error::Interrupted),
                Err(error) => {
                    self.not_newest.insert(name.clone(), error.to_string());
                }
            }
        }
        Ok(())
    }

    /// Installs what the target needs, as `init` would. A failure is kept for the stacks that need that provider.
    fn install_missing(
        &mut self,
        chosen: &[StackProviders],
        options: &Options,
        context: &Context,
    ) -> Result<(), Error> {
        let installer = installer(options.source, context);
        let choices = chosen.iter().flat_map(|stack| &stack.by_name);
        let picks =
            choices.flat_map(|(name, choice)| [(name, choice.before()), (name, choice.after())]);
        for (name, pick) in picks {
            let Some(Pick::Wanted(wanted)) = pick else {
                continue;
            };
            let request = request_for(name, wanted);
            self.attempt(&request, || installer.install(&request))?;
        }
        Ok(())
    }

    fn load_schemas(
        &mut self,
        chosen: &mut [StackProviders],
        target: Release,
        access: Access,
        context: &Context,
    ) -> Result<(), Error> {
        let installed = |pick_of: fn(&ProviderChoice) -> Option<&Pick>| {
            let mut by_stack: Vec<Vec<&Provider>> = Vec::new();
            for stack in chosen.iter() {
                let choices = stack.by_name.iter();
                let found = choices
                    .filter_map(|(name, choice)| self.find(&stack.dir, name, pick_of(choice)?));
                by_stack.push(found.collect());
            }
            by_stack
        };
        let (before, after) = (
            installed(ProviderChoice::before),
            installed(ProviderChoice::after),
        );
        let load = |providers: &[Vec<&Provider>]| {
            let loaded = VersionedSchemas::load(
                providers.iter().flatten().copied(),
                target,
                access,
                context,
            )?;
            let own: Vec<_> = providers.iter().map(|own| loaded.with_older(own)).collect();
            Ok::<_, Error>((own, loaded.into_newest()))
        };
        let is_upgraded = chosen.iter().any(StackProviders::is_upgraded);
        let (old, new) = std::thread::scope(|threads| {
            let new = is_upgraded.then(|| threads.spawn(|| load(&after)));
            (load(&before), new.map(joined))
        });
        let (own, (newest, mut failures)) = old?;
        for (stack, schemas) in chosen.iter_mut().zip(own) {
            stack.schemas = schemas;
        }
        if let Some((own, (newest, more_failures))) = new.transpose()? {
            for (stack, schemas) in chosen
                .iter_mut()
                .zip(own)
                .filter(|(stack, _)| stack.is_upgraded())
            {
                stack.upgraded_schemas = Some(schemas.unwrap_or_else(|| newest.clone()));
            }
            failures.extend(more_failures);
        }
        (self.schemas, self.without_schema) = (newest, failures);
        Ok(())
    }

    /// The schemas of the versions that the stack has before any upgrade.
    pub(in crate::migration) fn schemas_before(&self, stack: &Path) -> &Schemas {
        let own = self.choices.of_stack(stack);
        own.and_then(|stack| stack.schemas.as_ref())
            .unwrap_or(&self.schemas)
    }

    /// The schemas of the versions that the stack has after the migration.
    pub(in crate::migration) fn schemas_of(&self, stack: &Path) -> &Schemas {
        let own = self.choices.of_stack(stack);
        own.and_then(|stack| stack.upgraded_schemas.as_ref())
            .unwrap_or_else(|| self.schemas_before(stack))
    }

    /// The providers that the stack uses today, or for a later release than 0.11 the nearest that it can run.
    pub(in crate::migration) fn todays_toolchain(
        &self,
        stack: &Path,
        terraform: &Binary,
    ) -> Toolchain {
        self.toolchain_of(stack, terraform, |choice| {
            let before = choice.before()?;
            Some(if terraform.release == Release::V0_11 {
                &choice.today
            } else {
                before
            })
        })
    }

    /// The providers that the stack has after the migration.
    pub(in crate::migration) fn toolchain(&self, stack: &Path, terraform: &Binary) -> Toolchain {
        self.toolchain_of(stack, terraform, ProviderChoice::after)
    }

    fn toolchain_of(
        &self,
        stack: &Path,
        terraform: &Binary,
        pick_of: impl Fn(&ProviderChoice) -> Option<&Pick>,
    ) -> Toolchain {
        let mut providers = BTreeMap::new();
        let own = self.choices.of_stack(stack).into_iter();
        for (name, choice) in own.flat_map(|stack| &stack.by_name) {
            if let Some(pick) = pick_of(choice) {
                providers.insert(name.clone(), pick.clone());
            }
        }
        Toolchain {
            terraform: terraform.clone(),
            providers,
            stack: stack.to_owned(),
        }
    }

    /// The address of a provider of the stack. `given` are the values of `--provider-source`.
    pub(in crate::migration) fn source<'a>(
        &'a self,
        stack: &Path,
        name: &str,
        given: &'a BTreeMap<String, String>,
    ) -> Option<&'a str> {
        self.choices.of_stack(stack)?.source(name, given)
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
                Pick::Wanted(wanted) if may_install => installer(options.source, context)
                    .install(&request_for(name, wanted))?
                    .provider(),
                _ => self.find(&toolchain.stack, name, pick).cloned(),
            };
            chosen.push(found.ok_or_else(|| self.missing(name, pick))?);
            let given = &options.decisions.provider_sources;
            if let Some(source) = self.source(&toolchain.stack, name, given) {
                sources.insert(name.clone(), source.to_owned());
            }
        }
        Ok(terraform::lay_out_launchers(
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
        let failure = match pick {
            Pick::Wanted(wanted) => {
                let request = request_for(name, wanted);
                let attempt = self.attempts.iter().find(|(tried, _)| *tried == request);
                attempt.and_then(|(_, failure)| failure.clone())
            }
            Pick::Installed(_) => None,
        };
        Error::ProviderNotInstalled {
            provider,
            why: failure.unwrap_or_else(|| "it is not installed".to_owned()),
        }
    }
}

fn request_for(name: &str, wanted: &Wanted) -> Request {
    Request::provider(name, wanted.best.clone(), wanted.range.clone())
}
