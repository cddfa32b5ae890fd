//! Reads the files, states and providers, and makes the first proposal.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::access::Access;
use super::callers::with_callers;
use super::file_users::FileUsers;
use super::model::Analysis;
use super::providers::{Choosing, ProviderSet};
use super::reads::Backends;
use super::selection::Selection;
use super::stack::Stack;
use super::states::{self, StateReader};
use super::{checkouts, fetch, sensitive, sites, units, unused_options};
use crate::config::{
    Dialect, LoadError, LoadOptions, Manifest, ModuleGraph, Repository, configuration_folders,
    is_only_a_byte_order_mark,
};
use crate::migration::journal::refuse_unfinished;
use crate::migration::threads::joined;
use crate::migration::{Binaries, Context, Error, Options, UsageError};
use crate::propose::providers::lowest;
use crate::version::Release;

/// What an analysis is made from.
struct Sources<'a> {
    selection: Selection,
    /// Every stack of the estate, since all are evidence for the modules that they share.
    roots: Vec<PathBuf>,
    loading: LoadOptions,
    options: &'a Options,
    access: Access<'a>,
    choosing: Choosing,
    context: &'a Context,
}

/// Analyses the chosen stacks, and those that share a changing file with them.
pub fn analyse(options: &Options, access: Access, context: &Context) -> Result<Analysis, Error> {
    analyse_with(options, access, Choosing::NearToday, context)
}

/// The same, with the providers that the operator's `init` would choose now.
pub fn analyse_as_init(
    options: &Options,
    binaries: &Binaries,
    context: &Context,
) -> Result<Analysis, Error> {
    analyse_with(
        options,
        Access::Everything(binaries),
        Choosing::AsInit,
        context,
    )
}

fn analyse_with(
    options: &Options,
    access: Access,
    choosing: Choosing,
    context: &Context,
) -> Result<Analysis, Error> {
    refuse_unfinished(&options.journal_folders())?;
    let options = &super::pins::with_current_units(options)?;
    let sources = Sources::of(options, access, choosing, context)?;
    let graph =
        ModuleGraph::load(&sources.roots, &sources.loading).map_err(|error| match error {
            LoadError::Empty(dir)
                if options.estate.is_none() && configuration_folders(&dir) != [dir.clone()] =>
            {
                UsageError::NoEstateFile(dir).into()
            }
            other => Error::from(other),
        })?;
    let mut stacks = sources.read_chosen(&graph)?;
    let mut analysis = sources.analyse(graph, stacks)?;
    // Only a proposal shows which files change, and the states of the stacks that join may change it again.
    while !analysis.joining.is_empty() {
        let graph = ModuleGraph::load(&sources.roots, &sources.loading)?;
        stacks = analysis.stacks;
        stacks.extend(sources.reader(&graph).read(&analysis.joining)?);
        stacks.sort_by(|a, b| a.dir.cmp(&b.dir));
        analysis = sources.analyse(graph, stacks)?;
    }
    unused_options::refuse(&analysis)?;
    analysis.unit_outputs =
        units::outputs(&sources.reader(&analysis.graph), &analysis.stacks)?.into();
    if access.pulls_with().is_some() {
        sites::fill(&analysis, &context.secrets);
    }
    Ok(analysis)
}

impl<'a> Sources<'a> {
    fn of(
        options: &'a Options,
        access: Access<'a>,
        choosing: Choosing,
        context: &'a Context,
    ) -> Result<Self, Error> {
        let selection = Selection::of(options)?;
        let roots = match options.estate {
            Some(_) => selection.stacks().cloned().collect(),
            None => options.roots.clone(),
        };
        let loading = LoadOptions {
            var_files: options.var_files.clone(),
            vars: options.vars.clone(),
            environment_vars: environment_vars(context),
            by_root: selection.values(),
            data_folders: data_folders(&selection, context)?,
            roots_are_run: access.pulls_with().is_some(),
            roots_may_be_units: options.estate.is_some(),
            terragrunt_files: units::files(options)
                .map(|file| crate::estate::terragrunt::real(&file.path))
                .collect(),
            checkouts: checkouts::open(&options.checkouts, access, context)?,
            estate_root: options.estate.as_ref().map(|estate| estate.root.clone()),
            ..LoadOptions::default()
        };
        for file in units::files(options) {
            context.secrets.learn_source(&file.text);
        }
        for (name, value) in selection.entries().flat_map(|entry| &entry.env) {
            context.secrets.learn_setting(name, value);
        }
        Ok(Self {
            selection,
            roots,
            loading,
            options,
            access,
            choosing,
            context,
        })
    }

    fn reader<'r>(&'r self, graph: &'r ModuleGraph) -> StateReader<'r> {
        StateReader {
            graph,
            selection: &self.selection,
            options: self.options,
            access: self.access,
            context: self.context,
        }
    }

    fn read_chosen(&self, graph: &ModuleGraph) -> Result<Vec<Stack>, Error> {
        let mut dirs: Vec<PathBuf> = graph.roots.iter().map(|root| root.dir.clone()).collect();
        dirs.retain(|dir| {
            let mut entries = self.selection.entries_of(dir).iter();
            entries.any(|entry| self.selection.may_choose(entry))
        });
        let mut stacks = self.reader(graph).read(&dirs)?;
        // A workspace that is not listed yet may still turn out to be the one.
        let is_listed = |stack: &Stack| stack.unread.iter().all(|one| one.error.is_some());
        if stacks.iter().all(is_listed) {
            self.selection.refuse_unmatched(&stacks)?;
        }
        if stacks.iter().any(Stack::is_chosen) {
            stacks.retain(Stack::is_chosen);
        }
        Ok(stacks)
    }

    fn analyse(&self, mut graph: ModuleGraph, mut stacks: Vec<Stack>) -> Result<Analysis, Error> {
        let Self {
            options,
            access,
            context,
            ..
        } = *self;
        states::refuse_shared_states(&stacks)?;
        let has_fetched = fetch::missing_modules(&graph, &stacks, options, access, context)?;
        // Some files are valid in both dialects. A state that a later release wrote says which one they are in.
        let mut loading = self.loading.clone();
        let written_by = written_by(&stacks);
        let has_legacy_module = graph
            .modules
            .iter()
            .any(|module| module.dialect == Dialect::Legacy);
        if has_fetched
            || has_legacy_module && written_by.values().any(|release| *release > Release::V0_11)
        {
            loading.written_by = written_by;
            graph = ModuleGraph::load(&self.roots, &loading)?;
        }
        // In an estate it is a finding, so that the other stacks go on.
        if access.pulls_with().is_some()
            && options.estate.is_none()
            && let Some(problem) = graph
                .problems
                .iter()
                .find(|one| is_only_a_byte_order_mark(one))
        {
            return Err(problem.clone().into());
        }
        for stack in &mut stacks {
            if let Some(root) = graph.root(&stack.dir) {
                stack.files_release = states::files_release(&graph, root, stack);
            }
        }
        let target = choose_target(options, &graph, &stacks)?;
        let (repository, providers) = std::thread::scope(|threads| {
            let search = threads.spawn(|| Repository::around(&graph));
            let providers = ProviderSet::gather(
                &graph,
                &stacks,
                options,
                target,
                (access, self.choosing),
                context,
            );
            (joined(search), providers)
        });
        let providers = providers?;
        if let Access::Schemas(_) = access {
            add_callers(&mut graph, &repository, &loading)?;
        }
        graph.learn_from(&repository);
        checkouts::compare(&mut graph, context)?;
        let analysis = Analysis {
            options: options.clone(),
            home: fs_err::canonicalize(options.home())?,
            target,
            users: FileUsers::of(&graph).with_units(&graph, options).into(),
            unit_outputs: Arc::default(),
            backends: Backends::of(&graph, &self.selection, options, context).into(),
            graph: graph.into(),
            loading: loading.into(),
            repository: repository.into(),
            readers: Arc::default(),
            reads: Arc::default(),
            stacks,
            joining: Vec::new(),
            providers: providers.into(),
            proposal: Arc::default(),
        };
        sensitive::learn(&analysis, &self.given_values(), &context.secrets);
        analysis.decide(options.decisions.clone())
    }

    /// The values of variables that come from no variable file.
    fn given_values(&self) -> Vec<(String, String)> {
        let mut given = [&self.loading.vars[..], &self.loading.environment_vars].concat();
        for values in self.loading.by_root.values() {
            given.extend(values.vars.iter().chain(&values.environment_vars).cloned());
        }
        given
    }
}

/// The data folder of each stack. Of several entries, one in which `init` has installed modules counts.
fn data_folders(
    selection: &Selection,
    context: &Context,
) -> Result<BTreeMap<PathBuf, PathBuf>, Error> {
    let mut folders: BTreeMap<PathBuf, PathBuf> = BTreeMap::new();
    for entry in selection.entries() {
        let runner = context.for_entry(entry).runner;
        let folder = runner.environment().data_dir(&entry.stack);
        match folders.get(&entry.stack) {
            Some(known) if Manifest::is_from_init(known) => {
                if *known != folder && Manifest::have_other_versions(known, &folder) {
                    return Err(Error::ModuleVersionsDiffer(known.clone(), folder));
                }
            }
            _ => {
                folders.insert(entry.stack.clone(), folder);
            }
        }
    }
    Ok(folders)
}

/// The `TF_VAR_` variables, without that prefix.
fn environment_vars(context: &Context) -> Vec<(String, String)> {
    let mut vars = Vec::new();
    for (name, value) in context.runner.environment().vars() {
        if let Some(name) = name.to_str().and_then(|name| name.strip_prefix("TF_VAR_")) {
            vars.push((name.to_owned(), value.to_string_lossy().into_owned()));
        }
    }
    vars
}

fn written_by(stacks: &[Stack]) -> BTreeMap<PathBuf, Release> {
    stacks
        .iter()
        .filter_map(|stack| Some((stack.dir.clone(), stack.written_by()?)))
        .collect()
}

/// Without `--to`, the target is 0.12 or the latest release that the states, the files or the journal have reached.
fn choose_target(
    options: &Options,
    graph: &ModuleGraph,
    stacks: &[Stack],
) -> Result<Release, Error> {
    let oldest = stacks
        .iter()
        .filter_map(Stack::written_by)
        .fold(Release::V0_12, Release::max);
    match options.target {
        Some(target) if target < oldest => Err(Error::TargetTooOld(oldest)),
        Some(target) => Ok(target),
        None => {
            let migrated_to = stacks.iter().filter_map(|stack| stack.earlier.last_target);
            Ok(migrated_to
                .chain(required_release(graph, stacks))
                .fold(oldest, Release::max))
        }
    }
}

/// The release that files which are past 0.11 insist on.
fn required_release(graph: &ModuleGraph, stacks: &[Stack]) -> Option<Release> {
    let roots = stacks.iter().filter_map(|stack| graph.root(&stack.dir));
    let modern = roots
        .flat_map(|root| graph.modules_of(root))
        .filter(|module| module.dialect == Dialect::Modern);
    let settings = modern.flat_map(|module| &module.outline.required_versions);
    settings
        .filter_map(|setting| lowest(&setting.value.parse().ok()?))
        .map(|version| Release::of(&version))
        .max()
}

/// Loads the folders that call the roots as further roots, since their arguments show what the variables hold.
fn add_callers(
    graph: &mut ModuleGraph,
    repository: &Repository,
    loading: &LoadOptions,
) -> Result<(), Error> {
    let asked_for: Vec<PathBuf> = graph.roots.iter().map(|root| root.dir.clone()).collect();
    let starts = asked_for.iter().map(|dir| (dir.as_path(), ())).collect();
    let mut callers: Vec<PathBuf> = with_callers(repository, starts)
        .into_keys()
        .map(PathBuf::from)
        .collect();
    callers.retain(|dir| !asked_for.contains(dir));
    if !callers.is_empty() {
        *graph = ModuleGraph::load(&[asked_for, callers].concat(), loading)?;
    }
    Ok(())
}
