//! Reads the states of some stacks, each entry's backend by itself.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use super::access::Access;
use super::selection::{Selection, first_id};
use super::stack::{Deployment, Part, Stack, Unread};
use super::workspaces::{self, Opened};
use crate::config::{
    Dialect, ModuleGraph, ModuleOrigin, Root, STATE_GUARD, is_only_a_byte_order_mark,
};
use crate::estate::EstateEntry;
use crate::migration::backend::{BackendKind, Connection, Settings, Snapshot, read_local};
use crate::migration::journal::EarlierCommits;
use crate::migration::threads::side_by_side;
use crate::migration::{Context, DeploymentId, Error, Options, Step};
use crate::state::StateError;
use crate::syntax::SyntaxError;
use crate::version::Release;

pub struct StateReader<'a> {
    pub graph: &'a ModuleGraph,
    pub selection: &'a Selection,
    pub options: &'a Options,
    pub access: Access<'a>,
    pub context: &'a Context,
}

impl StateReader<'_> {
    pub fn read(&self, dirs: &[PathBuf]) -> Result<Vec<Stack>, Error> {
        let roots: Vec<&Root> = dirs.iter().filter_map(|dir| self.graph.root(dir)).collect();
        let mut entries = Vec::new();
        for root in &roots {
            entries.extend(
                self.selection
                    .entries_of(&root.dir)
                    .iter()
                    .map(|entry| (*root, entry)),
            );
        }
        let results = side_by_side(self.options.jobs, &entries, |(root, entry)| {
            let result = self.open(root, entry);
            self.announce(entry, &result);
            result
        });
        let is_chosen = |entry: &EstateEntry| self.selection.chooses_unread(entry);
        let has_several = entries.iter().filter(|(_, entry)| is_chosen(entry)).count() > 1;
        let mut by_stack: HashMap<&PathBuf, Vec<_>> = HashMap::new();
        for ((root, entry), result) in entries.iter().zip(results) {
            match result {
                Err(Error::Interrupted) => return Err(Error::Interrupted),
                // With nothing else to show, the error is the whole answer.
                Err(error) if entry.label.is_empty() || is_chosen(entry) && !has_several => {
                    return Err(error);
                }
                result => by_stack
                    .entry(&root.dir)
                    .or_default()
                    .push((*entry, result)),
            }
        }
        let mut earlier = EarlierCommits::of(dirs);
        let mut stacks = Vec::new();
        for root in roots {
            let mut stack = self.stack(root, earlier.remove(&root.dir).unwrap_or_default());
            let mut all_opened = Vec::new();
            for (entry, result) in by_stack.remove(&root.dir).unwrap_or_default() {
                match result {
                    Ok(Some(opened)) => all_opened.push(opened),
                    unread => stack.unread.push(self.unread(root, entry, unread.err())),
                }
            }
            workspaces::drop_listed_others(&mut all_opened);
            for opened in all_opened {
                self.add_states(&mut stack, opened);
            }
            stacks.push(stack);
        }
        Ok(stacks)
    }

    fn announce(&self, entry: &EstateEntry, result: &Result<Option<Opened>, Error>) {
        match result {
            _ if self.access.pulls_with().is_none() => {}
            Ok(None) | Err(Error::Interrupted) => {}
            Ok(Some(opened)) => {
                for (workspace, Snapshot { state, .. }) in &opened.states {
                    let release = (!state.holds_nothing()).then(|| state.release());
                    (self.context.on_state)(&DeploymentId::of(entry, workspace), Ok(release));
                }
            }
            Err(error) => (self.context.on_state)(&first_id(entry), Err(error)),
        }
    }

    fn unread(&self, root: &Root, entry: &EstateEntry, error: Option<Error>) -> Unread {
        let (id, block) = (
            first_id(entry),
            self.graph[root.module].outline.backend.as_ref(),
        );
        let is_chosen = match error {
            Some(_) => self.selection.chooses_unread(entry),
            None => self.selection.chooses(&id),
        };
        Unread {
            id,
            part: Part::of(is_chosen),
            error: error.map(Arc::new),
            settings: Settings::resolve(entry, block, &self.options.backend_config, self.context)
                .ok(),
        }
    }

    fn stack(&self, root: &Root, earlier: EarlierCommits) -> Stack {
        let module = &self.graph[root.module];
        let block = module.outline.backend.as_ref();
        let mut entries = self.selection.entries_of(&root.dir).iter();
        let of_unit = entries.find_map(|entry| entry.unit.as_ref()?.backend(block).ok()?);
        Stack {
            dir: root.dir.clone(),
            backend_kind: BackendKind::of(of_unit.as_ref().or(block)),
            backends: Vec::new(),
            deployments: Vec::new(),
            unread: Vec::new(),
            files_release: Release::V0_11,
            has_files_for_0_11: module.dialect == Dialect::Legacy,
            has_guard: (self.selection.entries_of(&root.dir).iter())
                .any(|entry| entry.guard_folder().join(STATE_GUARD).exists()),
            changes: Vec::new(),
            earlier,
        }
    }

    fn add_states(&self, stack: &mut Stack, mut opened: Opened) {
        opened.backend.unlisted = opened.others.into_iter().map(|(name, _)| name).collect();
        let backend = Arc::new(opened.backend);
        for (workspace, snapshot) in opened.states {
            let id = DeploymentId::of(&backend.entry, &workspace);
            stack.deployments.push(Deployment {
                part: Part::of(self.selection.chooses(&id)),
                id,
                backend: backend.clone(),
                snapshot,
                moves: Arc::default(),
                site: Arc::default(),
            });
        }
        stack.backends.push(backend);
    }

    /// `None` if the states are out of the reach of this access.
    fn open(&self, root: &Root, entry: &Arc<EstateEntry>) -> Result<Option<Opened>, Error> {
        let block = self.graph[root.module].outline.backend.as_ref();
        let (given, entries) = (
            &self.options.backend_config,
            self.selection.entries_of(&root.dir),
        );
        // A broken file may hide the backend block, and the wrong state would be read.
        match (self.problem_of(root, entry), self.access.pulls_with()) {
            (Some(problem), Some(_)) => return Err(problem.clone().into()),
            (Some(_), None) => {}
            (None, _) => Settings::refuse_unusable(&root.dir, block, given)?,
        }
        match (
            self.access.pulls_with(),
            Settings::resolve(entry, block, given, self.context),
        ) {
            (Some(binaries), settings) => {
                let settings = settings?;
                let connection = Connection::open(entry, &settings, binaries, self.context)?;
                let listing = connection.list()?;
                let pull = |workspace: &str| {
                    self.context.step(Step::Pull(connection.id(workspace)));
                    connection.pull(workspace)
                };
                let mut opened = workspaces::read(
                    entry,
                    entries,
                    &settings,
                    listing.workspaces,
                    listing.refusals,
                    pull,
                )?;
                let (target, refusals) = (self.options.target, &mut opened.backend.refusals);
                for (workspace, pulled) in &opened.states {
                    connection.compare_releases(workspace, pulled, target, refusals)?;
                }
                Ok(Some(opened))
            }
            (None, Ok(settings)) if settings.is_local() => {
                let read = |workspace: &str| read_local(&settings, workspace);
                match workspaces::read(
                    entry,
                    entries,
                    &settings,
                    settings.local_workspaces()?,
                    BTreeMap::new(),
                    read,
                ) {
                    // Only Terraform itself reads formats 1 and 2.
                    Err(Error::State {
                        source: StateError::Ancient(_),
                        ..
                    }) => Ok(None),
                    opened => opened.map(Some),
                }
            }
            (None, _) => Ok(None),
        }
    }

    /// A file of the stack that cannot be read.
    fn problem_of(&self, root: &Root, entry: &EstateEntry) -> Option<&SyntaxError> {
        let is_own = |problem: &&SyntaxError| {
            let path = problem.location.path();
            let mut modules = self.graph.modules_of(root);
            entry.var_files.iter().any(|file| file == path)
                || path.parent() == Some(entry.folder())
                || modules.any(|module| path == module.dir || path.parent() == Some(&module.dir))
        };
        // Whether a byte-order mark is a fault depends on the state, and it hides nothing.
        (self.graph.problems.iter())
            .filter(|problem| !is_only_a_byte_order_mark(problem))
            .find(|problem| entry.label.is_empty() || is_own(problem))
    }
}

/// The release that the stack's files are written for, if its states are as they were read.
pub fn files_release(graph: &ModuleGraph, root: &Root, stack: &Stack) -> Release {
    let mut local = graph
        .modules_of(root)
        .filter(|module| module.origin == ModuleOrigin::Local);
    if local.any(|module| module.dialect == Dialect::Legacy) {
        Release::V0_11
    } else {
        stack
            .written_by()
            .unwrap_or(Release::V0_12)
            .max(Release::V0_12)
    }
}

/// Two entries for one state would each push their own version of it.
pub fn refuse_shared_states(stacks: &[Stack]) -> Result<(), Error> {
    let mut seen = HashMap::new();
    for deployment in stacks.iter().flat_map(|stack| &stack.deployments) {
        let (settings, state) = (&deployment.backend.settings, deployment.state());
        if !state.holds_nothing()
            && let Some(first) = seen.insert(
                workspaces::identity(settings, &deployment.id.workspace, state),
                &deployment.id,
            )
        {
            return Err(Error::SameState(
                first.clone().into(),
                deployment.id.clone().into(),
            ));
        }
    }
    Ok(())
}
