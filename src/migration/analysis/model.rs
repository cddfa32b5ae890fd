//! The stacks with their proposal, and the questions that the later steps ask about them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::providers::ProviderSet;
use super::readers::Readers;
use super::stack::{Deployment, Stack};
use crate::config::{Dialect, LoadOptions, ModuleGraph, ModuleId, ModuleOrigin, Repository, Root};
use crate::migration::{DeploymentId, Error, Options, disk};
use crate::propose::moves::MoveInput;
use crate::propose::{
    self, Decisions, Inputs, Proposal, Rename, RenameKind, Resolution, conventional_name, kops,
    moves,
};
use crate::state::{Format, State};
use crate::syntax::is_identifier;
use crate::version::Release;

#[derive(Clone)]
pub struct Analysis {
    pub options: Options,
    /// [`Options::home`], absolute and with links resolved.
    pub home: PathBuf,
    pub target: Release,
    pub graph: Arc<ModuleGraph>,
    pub(in crate::migration) repository: Arc<Repository>,
    pub(super) readers: Arc<OnceLock<Readers>>,
    /// The modules of the given roots, if `graph` also holds their callers as evidence.
    pub(super) own_modules: Option<BTreeSet<ModuleId>>,
    pub stacks: Vec<Stack>,
    pub providers: Arc<ProviderSet>,
    pub proposal: Arc<Proposal>,
}

impl Analysis {
    /// The same stacks under other decisions. Reads nothing again.
    pub fn decide(&self, decisions: Decisions) -> Result<Self, Error> {
        let states: Vec<(PathBuf, &State)> = self
            .deployments()
            .map(|deployment| (deployment.id.stack.clone(), deployment.state()))
            .collect();
        if self.stacks.iter().all(Stack::is_state_known) {
            let states: Vec<&State> = self.deployments().map(Deployment::state).collect();
            moves::check_decisions(&self.graph, &states, &decisions)?;
        }
        if decisions.may_vendor() {
            self.graph.read_packages();
        }
        let inputs = Inputs {
            target: self.target,
            states: &states,
            schemas: &self.providers.schemas,
            providers: &self.providers.choices,
            decisions: &decisions,
        };
        let mut proposal = propose::propose(&self.graph, &inputs);
        if let Some(own) = &self.own_modules {
            proposal.keep_only(&self.graph, own);
        }
        let mut decided = self.clone();
        for stack in &mut decided.stacks {
            let input = MoveInput {
                graph: &self.graph,
                root: &stack.dir,
                proposal: &proposal,
                decisions: &decisions,
                earlier_renames: &stack.earlier_renames,
                target: self.target,
            };
            for deployment in &mut stack.deployments {
                deployment.moves = moves::plan_moves(&input, deployment.state())?.into();
            }
        }
        decided.options.decisions = decisions;
        decided.proposal = proposal.into();
        Ok(decided)
    }

    pub fn deployments(&self) -> impl Iterator<Item = &Deployment> {
        self.stacks.iter().flat_map(|stack| &stack.deployments)
    }

    pub fn deployment(&self, id: &DeploymentId) -> Option<&Deployment> {
        self.deployments().find(|deployment| deployment.id == *id)
    }

    /// Each stack with its configuration.
    pub fn stacks_with_roots(&self) -> impl Iterator<Item = (&Stack, &Root)> {
        self.stacks
            .iter()
            .filter_map(|stack| Some((stack, self.graph.root(&stack.dir)?)))
    }

    pub fn stack_dirs(&self) -> Vec<PathBuf> {
        self.stacks.iter().map(|stack| stack.dir.clone()).collect()
    }

    pub(in crate::migration) fn is_asked_for(&self, dir: &Path) -> bool {
        self.stacks.iter().any(|stack| stack.dir == dir)
    }

    /// A path as messages give it.
    pub(in crate::migration) fn shown(&self, path: &Path) -> String {
        disk::relative(&self.home, path).display().to_string()
    }

    /// Searched for only once an output changes.
    pub(in crate::migration) fn readers(&self) -> &Readers {
        if let Some(readers) = self.readers.get() {
            return readers;
        }
        // The search runs on the thread pool, so it must not hold the lock of the cell.
        let found = Readers::find(&self.repository);
        self.readers.get_or_init(|| found)
    }

    pub(in crate::migration) fn is_from_kops(&self, root: &Root) -> bool {
        kops::is_cluster(&self.graph[root.module])
    }

    /// The name that kOps will generate for a resource that it declares.
    pub fn kops_name(&self, rename: &Rename) -> Option<String> {
        let RenameKind::Resource { type_name } = &rename.kind else {
            return None;
        };
        let module = &self.graph[rename.module];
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
                .deployments()
                .any(|deployment| !deployment.moves.listed.is_empty())
    }

    /// The release that the files are written for today.
    pub fn files_release(&self) -> Release {
        let mut local = self
            .graph
            .modules
            .iter()
            .filter(|module| module.origin == ModuleOrigin::Local);
        if local.any(|module| module.dialect == Dialect::Legacy) {
            return Release::V0_11;
        }
        self.stacks
            .iter()
            .filter_map(Stack::written_by)
            .fold(Release::V0_12, Release::max)
    }

    /// The releases whose binaries the migration cannot do without.
    pub fn needed_releases(&self) -> Vec<Release> {
        let has_old_state = |deployment: &Deployment| {
            let state = deployment.state();
            state.format() == Format::V3
                && deployment.is_in_use()
                && (!state.is_fenced() || self.has_work())
        };
        if self.files_release() == Release::V0_11 || self.deployments().any(has_old_state) {
            vec![Release::V0_11, self.target]
        } else {
            vec![self.target]
        }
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
            (sources(&self.graph).collect(), sources(&now).collect());
        let changed = old
            .keys()
            .chain(new.keys())
            .find(|path| old.get(*path) != new.get(*path));
        let broken = now
            .problems
            .get(self.graph.problems.len())
            .map(|problem| problem.location.path());
        Ok(changed.copied().or(broken).map(Path::to_owned))
    }
}

/// Every configuration and variable file, by real path.
pub fn sources(graph: &ModuleGraph) -> impl Iterator<Item = (&Path, &str)> {
    let configuration = graph
        .modules
        .iter()
        .flat_map(|module| &module.files)
        .map(|f| (&*f.real_path, f.text()));
    let variables = graph
        .roots
        .iter()
        .flat_map(|root| &root.variable_files)
        .map(|f| (&*f.real_path, &*f.source.text));
    configuration.chain(variables)
}
