//! Reads the files, states and providers, and makes the first proposal.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::access::Access;
use super::callers::with_callers;
use super::model::Analysis;
use super::providers::ProviderSet;
use super::stack::Stack;
use super::{sensitive, unused_options};
use crate::config::{Dialect, LoadOptions, ModuleGraph, ModuleId, Repository};
use crate::migration::journal::{last_target, refuse_unfinished};
use crate::migration::threads::joined;
use crate::migration::{Context, Error, Options};
use crate::propose::providers::lowest;
use crate::version::Release;

pub fn analyse(options: &Options, access: Access, context: &Context) -> Result<Analysis, Error> {
    refuse_unfinished(&options.roots)?;
    let mut loading = LoadOptions {
        var_files: options.var_files.clone(),
        vars: options.vars.clone(),
        environment_vars: environment_vars(context),
        roots_are_run: matches!(access, Access::Everything(_)),
        ..LoadOptions::default()
    };
    let mut graph = ModuleGraph::load(&options.roots, &loading)?;
    let home = fs_err::canonicalize(options.home())?;
    let read = |root| Stack::read(&graph, root, options, access, context);
    let stacks: Vec<Stack> = graph.roots.par_iter().map(read).collect::<Result<_, _>>()?;

    // Some files are valid in both dialects. A state that a later release wrote says which one they are in.
    let written_by = written_by(&stacks);
    let has_legacy_module = graph
        .modules
        .iter()
        .any(|module| module.dialect == Dialect::Legacy);
    if has_legacy_module && written_by.values().any(|release| *release > Release::V0_11) {
        loading.written_by = written_by;
        graph = ModuleGraph::load(&options.roots, &loading)?;
    }
    let target = choose_target(options, &graph, &stacks)?;
    let (repository, providers) = std::thread::scope(|threads| {
        let search = threads.spawn(|| Repository::around(&graph));
        let providers = ProviderSet::gather(&graph, &stacks, options, target, access, context);
        (joined(search), providers)
    });
    let providers = providers?;
    let mut own_modules = None;
    if let Access::Schemas(_) = access {
        own_modules = add_callers(&mut graph, &repository, &loading)?;
    }
    graph.learn_from(&repository);
    let analysis = Analysis {
        options: options.clone(),
        home,
        target,
        graph: graph.into(),
        repository: repository.into(),
        readers: Arc::default(),
        own_modules,
        stacks,
        providers: providers.into(),
        proposal: Arc::default(),
    };
    let given = [options.vars.clone(), loading.environment_vars].concat();
    sensitive::learn(&analysis, &given, &context.secrets);
    let analysis = analysis.decide(options.decisions.clone())?;
    unused_options::refuse(&analysis)?;
    Ok(analysis)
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
            let migrated_to = stacks.iter().filter_map(|stack| last_target(&stack.dir));
            Ok(migrated_to
                .chain(required_release(graph))
                .fold(oldest, Release::max))
        }
    }
}

/// The release that files which are past 0.11 insist on.
fn required_release(graph: &ModuleGraph) -> Option<Release> {
    let modern = graph
        .modules
        .iter()
        .filter(|module| module.dialect == Dialect::Modern);
    let settings = modern.flat_map(|module| &module.outline.required_versions);
    settings
        .filter_map(|setting| lowest(&setting.value.parse().ok()?))
        .map(|version| Release::of(&version))
        .max()
}

/// Loads the folders that call the roots as further roots, since their arguments show what the variables hold.
/// If there are any, returns the modules that the graph had without them.
fn add_callers(
    graph: &mut ModuleGraph,
    repository: &Repository,
    loading: &LoadOptions,
) -> Result<Option<BTreeSet<ModuleId>>, Error> {
    let asked_for: Vec<PathBuf> = graph.roots.iter().map(|root| root.dir.clone()).collect();
    let starts = asked_for.iter().map(|dir| (dir.as_path(), ())).collect();
    let mut callers: Vec<PathBuf> = with_callers(repository, starts)
        .into_keys()
        .map(PathBuf::from)
        .collect();
    callers.retain(|dir| !asked_for.contains(dir));
    if callers.is_empty() {
        return Ok(None);
    }
    *graph = ModuleGraph::load(&[&asked_for[..], &callers].concat(), loading)?;
    let own_roots = asked_for.iter().filter_map(|dir| graph.root(dir));
    Ok(Some(
        own_roots
            .flat_map(|root| &root.instances)
            .map(|(_, id)| *id)
            .collect(),
    ))
}
