//! What is known of the stacks before anything is planned: files, states, providers and the proposal.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::backend::{self, Connection, Settings, Snapshot};
use super::journal::Entry;
use super::provisions::Provisions;
use super::{Context, Error, Options, Step, Toolbox, sensitive};
use crate::propose::moves::{self, MovePlan};
use crate::propose::providers::lowest;
use crate::propose::{self, Decisions, Fix, Inputs, Proposal};
use crate::stack::{Dialect, LoadOptions, Origin, Stack};
use crate::state::{State, StateError};
use crate::version::Release;

#[derive(Clone)]
pub struct Survey {
    pub options: Options,
    pub target: Release,
    pub stack: Arc<Stack>,
    pub sites: Vec<Site>,
    pub provisions: Arc<Provisions>,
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
}

#[derive(Clone, Debug)]
pub struct Workspace {
    pub name: String,
    pub(super) snapshot: Snapshot,
    pub moves: Arc<MovePlan>,
}

/// How far a survey may go to learn things.
#[derive(Clone, Copy)]
pub enum Reach<'a> {
    /// Files only: no process, no network, nothing written.
    Files,
    /// Also asks a binary, if one is at hand, for provider schemas.
    Schemas(&'a Toolbox),
    /// Also pulls remote states and installs missing providers.
    Everything(&'a Toolbox),
}

impl Survey {
    pub fn take(options: &Options, reach: Reach, context: &Context) -> Result<Self, Error> {
        refuse_unfinished(&options.roots)?;
        let mut stack = load(options, BTreeMap::new())?;
        let read = |root: &crate::stack::Root| Site::read(&stack, &root.dir, options, reach, context);
        let sites: Vec<Site> = stack.roots.par_iter().map(read).collect::<Result<_, _>>()?;
        refuse_unknown_workspaces(options, &sites)?;
        let written_by = written_by(&sites);
        let may_be_modern = stack.modules.iter().any(|module| module.dialect == Dialect::Legacy);
        if may_be_modern && written_by.values().any(|release| *release > Release::V0_11) {
            stack = load(options, written_by.clone())?;
        }
        let oldest = written_by.into_values().chain([Release::V0_12]).max().unwrap_or(Release::V0_12);
        let reached = || [super::record::last_target(&sites), required_release(&stack)].into_iter().flatten();
        let target = options.target.unwrap_or_else(|| reached().fold(oldest, Release::max));
        if target < oldest {
            return Err(Error::TargetTooOld(oldest));
        }
        let provisions = Provisions::gather(&stack, &sites, options, target, reach, context)?;
        let survey = Self {
            options: options.clone(),
            target,
            stack: stack.into(),
            sites,
            provisions: provisions.into(),
            proposal: Arc::default(),
        };
        sensitive::learn(&survey, context);
        survey.decide(options.decisions.clone())
    }

    /// The same stacks under other decisions. Reads nothing anew.
    pub fn decide(&self, decisions: Decisions) -> Result<Self, Error> {
        let states: Vec<(PathBuf, &State)> =
            self.workspaces().map(|(site, w)| (site.root.clone(), w.state())).collect();
        if self.sites.iter().all(Site::is_state_known) {
            let states: Vec<&State> = states.iter().map(|(_, state)| *state).collect();
            moves::check_decisions(&self.stack, &states, &decisions)?;
        }
        let Provisions { schemas, choices, .. } = &*self.provisions;
        let inputs = Inputs {
            target: self.target,
            states: &states,
            schemas,
            providers: choices,
            decisions: &decisions,
        };
        let proposal = propose::propose(&self.stack, &inputs);
        let mut sites = self.sites.clone();
        for site in &mut sites {
            for workspace in &mut site.workspaces {
                let state = workspace.state();
                workspace.moves =
                    moves::plan_moves(&self.stack, &site.root, &proposal, &decisions, state, self.target)?
                        .into();
            }
        }
        Ok(Self {
            options: Options { decisions, ..self.options.clone() },
            sites,
            proposal: proposal.into(),
            ..self.clone()
        })
    }

    pub fn workspaces(&self) -> impl Iterator<Item = (&Site, &Workspace)> {
        self.sites.iter().flat_map(|site| site.workspaces.iter().map(move |workspace| (site, workspace)))
    }

    pub fn roots(&self) -> Vec<PathBuf> {
        self.sites.iter().map(|site| site.root.clone()).collect()
    }

    /// Whether there is anything to do, for tfuplift or for the operator.
    pub fn has_work(&self) -> bool {
        !self.proposal.files.is_empty()
            || self.proposal.findings.iter().any(|finding| finding.fix != Fix::Note)
            || self.workspaces().any(|(_, workspace)| !workspace.moves.listed.is_empty())
    }

    /// The release that the files are written for today.
    pub fn origin(&self) -> Release {
        let mut local = self.stack.modules.iter().filter(|module| module.origin == Origin::Local);
        match local.any(|module| module.dialect == Dialect::Legacy) {
            true => Release::V0_11,
            false => written_by(&self.sites).into_values().fold(Release::V0_12, Release::max),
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
        needs_0_11.then_some(Release::V0_11).into_iter().chain([self.target]).collect()
    }

    /// A file of the configuration that is no longer as it was read, or is new.
    pub fn changed_file(&self) -> Result<Option<PathBuf>, Error> {
        let now = load(&self.options, BTreeMap::new())?;
        let (old, new): (BTreeMap<_, _>, BTreeMap<_, _>) =
            (sources(&self.stack).collect(), sources(&now).collect());
        let changed = old.keys().chain(new.keys()).find(|path| old.get(*path) != new.get(*path));
        let broken = now.problems.get(self.stack.problems.len()).map(|problem| problem.location.path());
        Ok(changed.copied().or(broken).map(Path::to_owned))
    }
}

impl Site {
    fn read(
        stack: &Stack,
        root: &Path,
        options: &Options,
        reach: Reach,
        context: &Context,
    ) -> Result<Self, Error> {
        let block = stack.root(root).and_then(|root| stack[root.module].outline.backend.as_ref());
        let backend = block.map_or("local", |block| &block.kind).to_owned();
        let unknown = || Self {
            root: root.to_owned(),
            backend: backend.clone(),
            settings: None,
            workspaces: Vec::new(),
        };
        let settings = Settings::resolve(root, block, &options.backend_config, context);
        let workspace = |name: String, snapshot| Workspace { name, snapshot, moves: Arc::default() };
        let (workspaces, settings): (Result<Vec<_>, Error>, _) = match (reach, settings) {
            (Reach::Everything(toolbox), settings) => {
                // A broken file may hide the backend block, and the wrong state would be read.
                if let Some(problem) = stack.problems.first() {
                    return Err(Error::Unreadable(problem.clone().into()));
                }
                let settings = settings?;
                let connection = Connection::open(root, &settings, toolbox, context)?;
                let pull = |name: String| {
                    context.step(Step::Pull(connection.describe(&name)));
                    connection.pull(&name).map(|snapshot| workspace(name, snapshot))
                };
                (connection.workspaces()?.into_iter().map(pull).collect(), settings)
            }
            (_, Ok(settings)) if settings.is_local() => {
                let read =
                    |name: String| backend::read_local(&settings, &name).map(|state| workspace(name, state));
                match settings.local_workspaces()?.into_iter().map(read).collect() {
                    Err(Error::State { source: StateError::Ancient(_), .. }) => return Ok(unknown()),
                    workspaces => (workspaces, settings),
                }
            }
            _ => return Ok(unknown()),
        };
        Ok(Self { settings: Some(settings), workspaces: workspaces?, ..unknown() })
    }

    pub fn is_state_known(&self) -> bool {
        self.settings.is_some()
    }

    pub(super) fn settings(&self) -> Result<&Settings, Error> {
        let unread = || Error::Backend(format!("the state of {} has not been read", self.root.display()));
        self.settings.as_ref().ok_or_else(unread)
    }

    pub fn holds_nothing(&self) -> bool {
        self.workspaces.iter().all(|workspace| workspace.state().holds_nothing())
    }

    /// The workspaces worth a plan: those in use, or else the first.
    pub fn planned_workspaces(&self) -> impl Iterator<Item = &Workspace> {
        let unused = self.workspaces.first().filter(|_| !self.workspaces.iter().any(Workspace::is_in_use));
        self.workspaces.iter().filter(|workspace| workspace.is_in_use()).chain(unused)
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

pub(super) fn load(options: &Options, written_by: BTreeMap<PathBuf, Release>) -> Result<Stack, Error> {
    let (var_files, vars) = (options.var_files.clone(), options.vars.clone());
    Ok(Stack::load(&options.roots, &LoadOptions { var_files, vars, written_by })?)
}

/// Every configuration and variable file, by real path.
pub(super) fn sources(stack: &Stack) -> impl Iterator<Item = (&Path, &str)> {
    let configuration =
        stack.modules.iter().flat_map(|module| &module.files).map(|f| (&*f.real_path, f.text()));
    let variables =
        stack.roots.iter().flat_map(|root| &root.variable_files).map(|f| (&*f.real_path, &*f.source.text));
    configuration.chain(variables)
}

/// The release that files which are past 0.11 insist on, so that no default takes them back.
fn required_release(stack: &Stack) -> Option<Release> {
    let modern = stack.modules.iter().filter(|module| module.dialect == Dialect::Modern);
    let settings = modern.flat_map(|module| &module.outline.required_versions);
    settings
        .filter_map(|setting| lowest(&setting.value.parse().ok()?))
        .map(|version| Release::of(&version))
        .max()
}

fn written_by(sites: &[Site]) -> BTreeMap<PathBuf, Release> {
    let newest =
        |site: &Site| Some((site.root.clone(), site.workspaces.iter().map(|w| w.state().release()).max()?));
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

/// A mistyped name would silently plan the real workspace without its variables.
fn refuse_unknown_workspaces(options: &Options, sites: &[Site]) -> Result<(), Error> {
    let may_exist = |name: &String| {
        sites.iter().any(|site| !site.is_state_known() || site.workspaces.iter().any(|w| w.name == *name))
    };
    let unknown =
        options.var_files.iter().filter_map(|file| file.workspace.as_ref()).find(|name| !may_exist(name));
    unknown.map_or(Ok(()), |name| Err(Error::Option(format!("--var-file: there is no workspace {name:?}"))))
}
