//! What is known of the stacks before anything is planned: files, states, providers and the proposal.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::backend::{self, Connection, Settings, Snapshot};
use super::journal::Entry;
use super::provisions::ProviderSet;
use super::readers::Readers;
use super::{Binaries, Context, Error, Options, Step, neighbours, options, sensitive};
use crate::config::{Dialect, LoadOptions, ModuleGraph, ModuleId, ModuleOrigin, Repository, Root};
use crate::propose::moves::{self, MovePlan};
use crate::propose::providers::lowest;
use crate::propose::{
    self, Decisions, Inputs, Proposal, Rename, RenameKind, Resolution, conventional_name, kops,
};
use crate::state::{State, StateError};
use crate::syntax::is_identifier;
use crate::version::Release;

#[derive(Clone)]
pub struct Analysis {
    pub options: Options,
    pub target: Release,
    pub stack: Arc<ModuleGraph>,
    pub(super) repository: Arc<Repository>,
    readers: Arc<OnceLock<Readers>>,
    /// The modules of the given roots, if `stack` also holds their callers as evidence.
    own_modules: Option<BTreeSet<ModuleId>>,
    pub sites: Vec<Site>,
    pub provisions: Arc<ProviderSet>,
    pub proposal: Arc<Proposal>,
}

/// A root module and where its state is.
#[derive(Clone, Debug)]
pub struct Site {
    pub root: PathBuf,
    pub backend: String,
    /// `None` where a scan could not read the state.
    pub(super) settings: Option<Settings>,
    pub workspaces: Vec<Workspace>,
    /// For each release at hand that cannot open the backend, what it said.
    pub(super) refusals: BTreeMap<Release, String>,
}

#[derive(Clone, Debug)]
pub struct Workspace {
    pub name: String,
    pub(super) snapshot: Snapshot,
    pub moves: Arc<MovePlan>,
}

/// How far a survey may go to learn things.
#[derive(Clone, Copy)]
pub enum Access<'a> {
    /// Files only: no process, no network, nothing written.
    Files,
    /// Also asks a binary, if one is at hand, for provider schemas, and reads the callers of the roots.
    Schemas(&'a Binaries),
    /// Also pulls remote states and installs missing providers.
    Everything(&'a Binaries),
}

impl Analysis {
    pub fn take(options: &Options, access: Access, context: &Context) -> Result<Self, Error> {
        refuse_unfinished(&options.roots)?;
        let mut loading = load_options(options, context);
        loading.roots_are_run = matches!(access, Access::Everything(_));
        let mut stack = ModuleGraph::load(&options.roots, &loading)?;
        let repository = Repository::around(&stack);
        let read = |root: &Root| Site::read(&stack, &root.dir, options, access, context);
        let sites: Vec<Site> = stack.roots.par_iter().map(read).collect::<Result<_, _>>()?;
        let written_by = written_by(&sites);
        let may_be_modern = stack
            .modules
            .iter()
            .any(|module| module.dialect == Dialect::Legacy);
        if may_be_modern && written_by.values().any(|release| *release > Release::V0_11) {
            loading.written_by = written_by.clone();
            stack = ModuleGraph::load(&options.roots, &loading)?;
        }
        let oldest = written_by
            .into_values()
            .chain([Release::V0_12])
            .max()
            .unwrap_or(Release::V0_12);
        let reached = || {
            [super::record::last_target(&sites), required_release(&stack)]
                .into_iter()
                .flatten()
        };
        let target = options
            .target
            .unwrap_or_else(|| reached().fold(oldest, Release::max));
        if target < oldest {
            return Err(Error::TargetTooOld(oldest));
        }
        let provisions = ProviderSet::gather(&stack, &sites, options, target, access, context)?;
        let mut own_modules = None;
        if let Access::Schemas(_) = access {
            own_modules = add_callers(&mut stack, &repository, &loading)?;
        }
        stack.learn_from(&repository);
        let analysis = Self {
            options: options.clone(),
            target,
            stack: stack.into(),
            repository: repository.into(),
            readers: Arc::default(),
            own_modules,
            sites,
            provisions: provisions.into(),
            proposal: Arc::default(),
        };
        sensitive::learn(&analysis, context);
        let analysis = analysis.decide(options.decisions.clone())?;
        options::refuse_unused(&analysis)?;
        Ok(analysis)
    }

    /// The same stacks under other decisions. Reads nothing anew.
    pub fn decide(&self, decisions: Decisions) -> Result<Self, Error> {
        let states: Vec<(PathBuf, &State)> = self
            .workspaces()
            .map(|(site, w)| (site.root.clone(), w.state()))
            .collect();
        if self.sites.iter().all(Site::is_state_known) {
            let states: Vec<&State> = states.iter().map(|(_, state)| *state).collect();
            moves::check_decisions(&self.stack, &states, &decisions)?;
        }
        let ProviderSet {
            schemas, choices, ..
        } = &*self.provisions;
        let inputs = Inputs {
            target: self.target,
            states: &states,
            schemas,
            providers: choices,
            decisions: &decisions,
        };
        let mut proposal = propose::propose(&self.stack, &inputs);
        if let Some(own) = &self.own_modules {
            proposal.keep_only(&self.stack, own);
        }
        let mut sites = self.sites.clone();
        for site in &mut sites {
            for workspace in &mut site.workspaces {
                let state = workspace.state();
                workspace.moves = moves::plan_moves(
                    &self.stack,
                    &site.root,
                    &proposal,
                    &decisions,
                    state,
                    self.target,
                )?
                .into();
            }
        }
        Ok(Self {
            options: Options {
                decisions,
                ..self.options.clone()
            },
            sites,
            proposal: proposal.into(),
            ..self.clone()
        })
    }

    pub fn workspaces(&self) -> impl Iterator<Item = (&Site, &Workspace)> {
        self.sites.iter().flat_map(|site| {
            site.workspaces
                .iter()
                .map(move |workspace| (site, workspace))
        })
    }

    pub fn roots(&self) -> Vec<PathBuf> {
        self.sites.iter().map(|site| site.root.clone()).collect()
    }

    pub(super) fn is_asked_for(&self, dir: &Path) -> bool {
        self.sites.iter().any(|site| site.root == dir)
    }

    /// Searched for only once an output changes.
    pub(super) fn readers(&self) -> &Readers {
        if let Some(readers) = self.readers.get() {
            return readers;
        }
        // The search runs on the thread pool, so it must not hold the lock of the cell.
        let found = Readers::find(&self.repository);
        self.readers.get_or_init(|| found)
    }

    pub(super) fn is_from_kops(&self, root: &Root) -> bool {
        kops::is_cluster(&self.stack[root.module])
    }

    /// The name that kOps will generate for a resource that it declares.
    pub fn kops_name(&self, rename: &Rename) -> Option<String> {
        let RenameKind::Resource { type_name } = &rename.kind else {
            return None;
        };
        let module = &self.stack[rename.module];
        let generated = module.files.iter().find(|file| kops::is_overwritten(file));
        if !kops::is_cluster(module)
            || generated.is_some_and(|file| file.path() != rename.location.path())
        {
            return None;
        }
        Some(if is_identifier(&rename.old) {
            rename.old.clone()
        } else {
            conventional_name(type_name, &rename.old)
        })
    }

    /// Whether there is anything to do, for tfuplift or for the operator.
    pub fn has_work(&self) -> bool {
        !self.proposal.files.is_empty()
            || self
                .proposal
                .findings
                .iter()
                .any(|finding| finding.fix != Resolution::Note)
            || self
                .workspaces()
                .any(|(_, workspace)| !workspace.moves.listed.is_empty())
    }

    /// The release that the files are written for today.
    pub fn origin(&self) -> Release {
        let mut local = self
            .stack
            .modules
            .iter()
            .filter(|module| module.origin == ModuleOrigin::Local);
        if local.any(|module| module.dialect == Dialect::Legacy) {
            Release::V0_11
        } else {
            written_by(&self.sites)
                .into_values()
                .fold(Release::V0_12, Release::max)
        }
    }

    /// The releases whose binaries the migration cannot do without.
    pub fn needed_releases(&self) -> Vec<Release> {
        let holds_old_state = |workspace: &Workspace| {
            let state = workspace.state();
            state.format() == crate::state::Format::V3
                && workspace.is_in_use()
                && (!state.is_fenced() || self.has_work())
        };
        let needs_0_11 =
            self.origin() == Release::V0_11 || self.workspaces().any(|(_, w)| holds_old_state(w));
        needs_0_11
            .then_some(Release::V0_11)
            .into_iter()
            .chain([self.target])
            .collect()
    }

    /// A file of the configuration that is no longer as it was read, or is new.
    pub fn changed_file(&self) -> Result<Option<PathBuf>, Error> {
        let loading = LoadOptions {
            var_files: self.options.var_files.clone(),
            ..LoadOptions::default()
        };
        let mut now = ModuleGraph::load(&self.options.roots, &loading)?;
        now.learn_from(&Repository::around(&now));
        let (old, new): (BTreeMap<_, _>, BTreeMap<_, _>) =
            (sources(&self.stack).collect(), sources(&now).collect());
        let changed = old
            .keys()
            .chain(new.keys())
            .find(|path| old.get(*path) != new.get(*path));
        let broken = now
            .problems
            .get(self.stack.problems.len())
            .map(|problem| problem.location.path());
        Ok(changed.copied().or(broken).map(Path::to_owned))
    }
}

impl Site {
    fn read(
        stack: &ModuleGraph,
        root: &Path,
        options: &Options,
        access: Access,
        context: &Context,
    ) -> Result<Self, Error> {
        let block = stack
            .root(root)
            .and_then(|root| stack[root.module].outline.backend.as_ref());
        let backend = block.map_or("local", |block| &block.kind).to_owned();
        let unknown = || Self {
            root: root.to_owned(),
            backend: backend.clone(),
            settings: None,
            workspaces: Vec::new(),
            refusals: BTreeMap::new(),
        };
        // A broken file may hide the backend block.
        if stack.problems.is_empty() {
            Settings::refuse_unusable(root, block, &options.backend_config)?;
        }
        let settings = Settings::resolve(root, block, &options.backend_config, context);
        let mut refusals = BTreeMap::new();
        let workspace = |name: String, snapshot| Workspace {
            name,
            snapshot,
            moves: Arc::default(),
        };
        let (workspaces, settings): (Result<Vec<_>, Error>, _) = match (access, settings) {
            (Access::Everything(toolbox), settings) => {
                // A broken file may hide the backend block, and the wrong state would be read.
                if let Some(problem) = stack.problems.first() {
                    return Err(Error::Unreadable(problem.clone().into()));
                }
                let settings = settings?;
                let connection = Connection::open(root, &settings, toolbox, context)?;
                let pull = |name: String| {
                    context.step(Step::Pull(connection.describe(&name)));
                    connection
                        .pull(&name)
                        .map(|snapshot| workspace(name, snapshot))
                };
                let listing = connection.list()?;
                refusals = listing.refusals;
                (listing.workspaces.into_iter().map(pull).collect(), settings)
            }
            (_, Ok(settings)) if settings.is_local() => {
                let read = |name: String| {
                    backend::read_local(&settings, &name).map(|state| workspace(name, state))
                };
                match settings.local_workspaces()?.into_iter().map(read).collect() {
                    Err(Error::State {
                        source: StateError::Ancient(_),
                        ..
                    }) => return Ok(unknown()),
                    workspaces => (workspaces, settings),
                }
            }
            _ => return Ok(unknown()),
        };
        Ok(Self {
            settings: Some(settings),
            workspaces: workspaces?,
            refusals,
            ..unknown()
        })
    }

    pub fn is_state_known(&self) -> bool {
        self.settings.is_some()
    }

    pub(super) fn settings(&self) -> Result<&Settings, Error> {
        let unread = || {
            Error::Backend(format!(
                "the state of {} has not been read",
                self.root.display()
            ))
        };
        self.settings.as_ref().ok_or_else(unread)
    }

    /// Whether undo can push this workspace's state back once `target` has written it. A release up to 0.13 pushes
    /// only over a state that it can read, and only 0.11 can make a later release's state readable again.
    pub(super) fn can_undo(&self, workspace: &Workspace, target: Release) -> bool {
        let release = workspace.state().release();
        release > Release::V0_13
            || release >= target
            || !self.refusals.contains_key(&Release::V0_11)
    }

    pub fn holds_nothing(&self) -> bool {
        self.workspaces
            .iter()
            .all(|workspace| workspace.state().holds_nothing())
    }

    /// The workspaces worth a plan: those in use, or else the first.
    pub fn planned_workspaces(&self) -> impl Iterator<Item = &Workspace> {
        let unused = self
            .workspaces
            .first()
            .filter(|_| !self.workspaces.iter().any(Workspace::is_in_use));
        self.workspaces
            .iter()
            .filter(|workspace| workspace.is_in_use())
            .chain(unused)
    }
}

impl Workspace {
    /// An emptied state counts too, if it still lists a module that 0.12 cannot load.
    pub fn is_in_use(&self) -> bool {
        !self.state().holds_nothing() || !self.moves.listed.is_empty()
    }

    pub fn state(&self) -> &State {
        &self.snapshot.state
    }
}

fn load_options(options: &Options, context: &Context) -> LoadOptions {
    let mut environment_vars = Vec::new();
    for (name, value) in context.runner.environment().vars() {
        if let Some(name) = name.to_str().and_then(|name| name.strip_prefix("TF_VAR_")) {
            environment_vars.push((name.to_owned(), value.to_string_lossy().into_owned()));
        }
    }
    let (var_files, vars) = (options.var_files.clone(), options.vars.clone());
    LoadOptions {
        var_files,
        vars,
        environment_vars,
        ..LoadOptions::default()
    }
}

/// Loads the folders that call the roots as further roots, since their arguments show what the variables hold.
/// If there are any, returns the modules that the stack had without them.
fn add_callers(
    stack: &mut ModuleGraph,
    repository: &Repository,
    loading: &LoadOptions,
) -> Result<Option<BTreeSet<ModuleId>>, Error> {
    let roots: Vec<PathBuf> = stack.roots.iter().map(|root| root.dir.clone()).collect();
    let callers = neighbours::callers(repository, &roots);
    if callers.is_empty() {
        return Ok(None);
    }
    *stack = ModuleGraph::load(&[&roots[..], &callers].concat(), loading)?;
    let instances = stack.roots[..roots.len()]
        .iter()
        .flat_map(|root| &root.instances);
    Ok(Some(instances.map(|(_, id)| *id).collect()))
}

/// Every configuration and variable file, by real path.
pub(super) fn sources(stack: &ModuleGraph) -> impl Iterator<Item = (&Path, &str)> {
    let configuration = stack
        .modules
        .iter()
        .flat_map(|module| &module.files)
        .map(|f| (&*f.real_path, f.text()));
    let variables = stack
        .roots
        .iter()
        .flat_map(|root| &root.variable_files)
        .map(|f| (&*f.real_path, &*f.source.text));
    configuration.chain(variables)
}

/// The release that files which are past 0.11 insist on, so that no default takes them back.
fn required_release(stack: &ModuleGraph) -> Option<Release> {
    let modern = stack
        .modules
        .iter()
        .filter(|module| module.dialect == Dialect::Modern);
    let settings = modern.flat_map(|module| &module.outline.required_versions);
    settings
        .filter_map(|setting| lowest(&setting.value.parse().ok()?))
        .map(|version| Release::of(&version))
        .max()
}

fn written_by(sites: &[Site]) -> BTreeMap<PathBuf, Release> {
    let newest = |site: &Site| {
        Some((
            site.root.clone(),
            site.workspaces.iter().map(|w| w.state().release()).max()?,
        ))
    };
    sites.iter().filter_map(newest).collect()
}

pub fn refuse_unfinished(roots: &[PathBuf]) -> Result<(), Error> {
    for root in roots.iter().filter_map(|root| root.canonicalize().ok()) {
        if Entry::unfinished(&root)?.is_some() {
            return Err(Error::Unfinished(root));
        }
    }
    Ok(())
}
