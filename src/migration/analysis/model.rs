//! The stacks with their proposal, and the questions that the later steps ask about them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::backend_uses::BackendSurvey;
use super::file_users::FileUsers;
use super::providers::ProviderSet;
use super::readers::Readers;
use super::reads::{Backends, ProposedModules, Reads, StackReads, StateRead};
use super::stack::{Deployment, Part, Stack};
use crate::config::{LoadOptions, ModuleGraph, ModuleOrigin, Repository, Root};
use crate::migration::{DeploymentId, Error, Options, disk};
use crate::propose::moves::MoveInput;
use crate::propose::providers::StackProviders;
use crate::propose::{
    self, Decisions, FileChange, Finding, Inputs, NeededMove, Proposal, Rename, RenameKind,
    RenameTo, Resolution, conventional_name, kops, moves,
};
use crate::state::{Format, State};
use crate::syntax::{Location, is_identifier};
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
    pub(super) reads: Arc<OnceLock<Reads>>,
    pub(super) backends: Arc<Backends>,
    pub(super) users: Arc<FileUsers>,
    /// For the `dependency` blocks of Terragrunt's units.
    pub(in crate::migration) unit_outputs: Arc<crate::estate::terragrunt::Outputs>,
    /// How `graph` was loaded.
    pub(super) loading: Arc<LoadOptions>,
    /// The stacks whose files the proposal is for. `graph` may hold further roots as evidence.
    pub stacks: Vec<Stack>,
    /// The other stacks of the estate that share a changing file with these.
    pub(super) joining: Vec<PathBuf>,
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
        // A name may be in the state of a stack that was not read.
        let has_all_stacks = self
            .options
            .listed()
            .all(|entry| self.is_asked_for(&entry.stack));
        if has_all_stacks && self.stacks.iter().all(Stack::is_state_known) {
            let states: Vec<&State> = self.deployments().map(Deployment::state).collect();
            moves::check_decisions(&self.graph, &states, &decisions)?;
        }
        if decisions.may_vendor() {
            self.graph.read_packages();
        }
        let backends = BackendSurvey {
            options: &self.options,
            target: self.target,
            graph: &self.graph,
            stacks: &self.stacks,
            providers: &self.providers.choices,
            repository: &self.repository,
            readers: &|| self.readers(),
        };
        let inputs = Inputs {
            target: self.target,
            states: &states,
            schemas: &self.providers.schemas,
            providers: &self.providers.choices,
            backends: &backends.uses(),
            decisions: &decisions,
        };
        let mut proposal = propose::propose(&self.graph, &inputs);
        let mut decided = self.clone();
        decided.reads = Arc::default();
        if self.graph.roots.len() > self.stacks.len() {
            decided.joining = self.stacks_joining(&proposal);
            let roots = self.stacks_with_roots().map(|(_, root)| root);
            let own = roots.flat_map(|root| &root.instances).map(|(_, id)| *id);
            proposal.keep_only(&self.graph, &own.collect());
        }
        if let Some(estate) = &self.options.estate {
            super::units::convert(&mut proposal, estate, &self.stacks, &self.graph);
            super::units::report_rejected(
                &mut proposal,
                estate,
                &self.stacks,
                &self.graph,
                self.target,
            );
            super::pins::raise(
                &mut proposal,
                estate,
                &self.stacks,
                &self.graph,
                self.target,
            );
        }
        if !self.providers.locks.changes.is_empty() {
            proposal
                .files
                .extend(self.providers.locks.changes.iter().cloned());
            proposal.files.sort_by(|a, b| a.path.cmp(&b.path));
        }
        backends.report_given(&mut proposal);
        let mut changes = self.changes_by_stack(&proposal);
        for stack in &mut decided.stacks {
            stack.changes = changes.remove(&*stack.dir).unwrap_or_default();
            // A name that was chosen for files which have it by now is one for the state to follow.
            let mut earlier_renames = stack.earlier.renames();
            for (from, to) in &decisions.renames {
                if let RenameTo::Name(name) = to {
                    earlier_renames.push((from.clone(), name.clone()));
                }
            }
            let input = MoveInput {
                graph: &self.graph,
                root: &stack.dir,
                proposal: &proposal,
                decisions: &decisions,
                earlier_renames: &earlier_renames,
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

    /// The same stacks as they are, with no file to change and no move to make. The findings stay.
    pub(in crate::migration) fn without_proposal(mut self) -> Self {
        let mut nothing = Proposal::default();
        nothing.findings.clone_from(&self.proposal.findings);
        (self.proposal, self.reads) = (nothing.into(), Arc::default());
        for stack in &mut self.stacks {
            stack.changes.clear();
            for deployment in &mut stack.deployments {
                deployment.moves = Arc::default();
            }
        }
        self
    }

    fn stacks_joining(&self, proposal: &Proposal) -> Vec<PathBuf> {
        let own = self.stacks_with_roots().map(|(_, root)| root.position());
        let listed: BTreeSet<&PathBuf> = self.options.listed().map(|entry| &entry.stack).collect();
        let mut joining = Vec::new();
        for position in self
            .users
            .sharing_changes(&self.graph, proposal, own.collect())
        {
            let dir = &self.graph.roots[position].dir;
            if listed.contains(dir) && !self.is_asked_for(dir) {
                joining.push(dir.clone());
            }
        }
        joining
    }

    fn changes_by_stack(&self, proposal: &Proposal) -> BTreeMap<&Path, Vec<usize>> {
        let all: BTreeSet<usize> = (0..self.graph.roots.len()).collect();
        let mut changes: BTreeMap<&Path, Vec<usize>> = BTreeMap::new();
        for (position, file) in proposal.files.iter().enumerate() {
            let users = self.users.of_change(proposal, &file.path);
            let users: BTreeSet<&usize> =
                users.unwrap_or(vec![&all]).into_iter().flatten().collect();
            for user in users {
                changes
                    .entry(&self.graph.roots[*user].dir)
                    .or_default()
                    .push(position);
            }
        }
        changes
    }

    /// The deployments whose states were read, chosen or not.
    pub fn deployments(&self) -> impl Iterator<Item = &Deployment> {
        self.stacks.iter().flat_map(|stack| &stack.deployments)
    }

    pub fn deployment(&self, id: &DeploymentId) -> Option<&Deployment> {
        let mut deployments = self.stack(&id.stack)?.deployments.iter();
        deployments.find(|deployment| deployment.id == *id)
    }

    pub fn stack(&self, dir: &Path) -> Option<&Stack> {
        self.stacks
            .iter()
            .find(|stack| stack.dir.as_os_str() == dir.as_os_str())
    }

    /// The proposal's changes of the files that the stack uses.
    pub fn changes_of<'a>(&'a self, stack: &'a Stack) -> impl Iterator<Item = &'a FileChange> {
        stack
            .changes
            .iter()
            .map(|position| &self.proposal.files[*position])
    }

    /// The folders of the stacks whose states have to follow a change in the files.
    pub(in crate::migration) fn stacks_with_renames(&self) -> BTreeSet<&Path> {
        let needed = self.proposal.needed_moves();
        let modules: BTreeSet<&Path> = needed.iter().map(NeededMove::module_dir).collect();
        let mut stacks = BTreeSet::new();
        for (stack, root) in self.stacks_with_roots() {
            if self
                .graph
                .modules_of(root)
                .any(|module| modules.contains(&*module.dir))
            {
                stacks.insert(&*stack.dir);
            }
        }
        stacks
    }

    /// Whether the file belongs to the stack, or to no module at all.
    pub(in crate::migration) fn may_use(&self, root: &Root, path: &Path) -> bool {
        let users = self.users.of_change(&self.proposal, path);
        users.is_none_or(|sets| sets.iter().any(|users| users.contains(&root.position())))
    }

    /// The findings in the files of each stack, by its folder.
    pub fn findings_by_stack(&self) -> BTreeMap<&Path, Vec<&Finding>> {
        let mut findings: BTreeMap<&Path, Vec<&Finding>> = BTreeMap::new();
        for finding in &self.proposal.findings {
            for user in self
                .users
                .of_path(finding.location.path())
                .into_iter()
                .flatten()
            {
                findings
                    .entry(&self.graph.roots[*user].dir)
                    .or_default()
                    .push(finding);
            }
        }
        findings
    }

    /// The stack's own configuration and variable files, by real path and with their text.
    pub fn files_of(&self, stack: &Stack) -> Vec<(&Path, &str)> {
        let mut files = Vec::new();
        let Some(root) = self.graph.root(&stack.dir) else {
            return files;
        };
        for module in self.graph.modules_of(root) {
            if module.origin == ModuleOrigin::Local {
                files.extend(
                    module
                        .files
                        .iter()
                        .map(|file| (&*file.real_path, file.text())),
                );
            }
        }
        files.extend(
            root.variable_files
                .iter()
                .map(|file| (&*file.real_path, &*file.source.text)),
        );
        files
    }

    /// The chosen deployments, each after those whose state it reads.
    pub fn order(&self) -> Vec<&DeploymentId> {
        let chosen = self.stacks.iter().flat_map(|stack| stack.ids(Part::Chosen));
        self.reads().in_order(chosen.collect())
    }

    /// The deployment's `terraform_remote_state` data sources, and the states that they read.
    pub fn reads_of(&self, id: &DeploymentId) -> &[StateRead] {
        self.reads().of(id)
    }

    pub(in crate::migration) fn reads(&self) -> &Reads {
        self.reads.get_or_init(|| {
            let modules = self.proposed_modules();
            let mut reads = Reads::default();
            for (stack, root) in self.stacks_with_roots() {
                let of_stack = self.stack_reads(&modules, root);
                for deployment in &stack.deployments {
                    reads.add(&deployment.id, of_stack.of(&deployment.id));
                }
                for unread in &stack.unread {
                    reads.add(&unread.id, of_stack.of(&unread.id));
                }
            }
            if let Some(estate) = &self.options.estate {
                reads.add_dependencies(super::units::dependencies(estate, &self.stacks));
            }
            reads
        })
    }

    pub(super) fn stack_reads<'a>(
        &'a self,
        modules: &'a ProposedModules<'a>,
        root: &'a Root,
    ) -> StackReads<'a> {
        StackReads {
            modules,
            backends: &self.backends,
            options: &self.options,
            root,
            inherited: &self.loading.environment_vars,
        }
    }

    pub(in crate::migration) fn proposed_modules(&self) -> ProposedModules<'_> {
        ProposedModules::new(&self.graph, &self.proposal)
    }

    /// Each stack with its configuration.
    pub fn stacks_with_roots(&self) -> impl Iterator<Item = (&Stack, &Root)> {
        self.stacks
            .iter()
            .filter_map(|stack| Some((stack, self.graph.root(&stack.dir)?)))
    }

    /// Whether an upgrade gives the stack other providers than it has today.
    pub(in crate::migration) fn changes_providers(&self, stack: &Stack) -> bool {
        self.providers
            .choices
            .of_stack(&stack.dir)
            .is_some_and(StackProviders::changes_versions)
    }

    pub fn stack_dirs(&self) -> Vec<PathBuf> {
        self.stacks.iter().map(|stack| stack.dir.clone()).collect()
    }

    pub(in crate::migration) fn is_asked_for(&self, dir: &Path) -> bool {
        self.stack(dir).is_some()
    }

    /// A path as messages give it.
    pub(in crate::migration) fn shown(&self, path: &Path) -> String {
        disk::relative(&self.home, path).display().to_string()
    }

    /// `PATH:LINE`, as messages give it.
    pub(in crate::migration) fn shown_line(&self, location: &Location) -> String {
        format!("{}:{}", self.shown(location.path()), location.line())
    }

    /// Searched for only once an output or a lock changes.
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

    /// The oldest release that a stack's files are written for today.
    pub fn files_release(&self) -> Release {
        let releases = self.stacks.iter().map(|stack| stack.files_release);
        releases.min().unwrap_or(self.target)
    }

    /// The releases whose binaries the migration cannot do without.
    pub fn needed_releases(&self) -> Vec<Release> {
        let has_old_state = |deployment: &Deployment| {
            let state = deployment.state();
            state.format() == Format::V3
                && deployment.part == Part::Chosen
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
        if let Some(estate) = &self.options.estate
            && let Some(path) = estate.changed_file()?
        {
            return Ok(Some(path));
        }
        let roots: Vec<PathBuf> = self
            .graph
            .roots
            .iter()
            .map(|root| root.dir.clone())
            .collect();
        let mut now = ModuleGraph::load(&roots, &self.loading)?;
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
