//! A stack, which is a folder in which Terraform runs, and its deployments, which are its states.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::access::Access;
use crate::config::{Dialect, ModuleGraph, Root};
use crate::migration::backend::{BackendKind, Connection, Settings, Snapshot, read_local};
use crate::migration::journal::earlier_renames;
use crate::migration::{Binaries, Context, DeploymentId, Error, Options, Step};
use crate::propose::RenameFrom;
use crate::propose::moves::MovePlan;
use crate::state::{State, StateError};
use crate::version::Release;

#[derive(Clone, Debug)]
pub struct Stack {
    /// Absolute, with links resolved.
    pub dir: PathBuf,
    pub backend_kind: BackendKind,
    /// `None` where a scan could not read the states. There are no deployments then.
    pub(in crate::migration) backend: Option<Arc<OpenedBackend>>,
    pub deployments: Vec<Deployment>,
    /// Whether 0.11 can read its files, and nothing in them says that they are for a later release.
    pub(in crate::migration) has_files_for_0_11: bool,
    /// The names that earlier commits from this checkout gave. A further state behind the same files follows them.
    pub(in crate::migration) earlier_renames: Vec<(RenameFrom, String)>,
}

/// One state of a stack, with all that it takes to plan and push it.
#[derive(Clone, Debug)]
pub struct Deployment {
    pub id: DeploymentId,
    pub(in crate::migration) backend: Arc<OpenedBackend>,
    pub(in crate::migration) snapshot: Snapshot,
    pub moves: Arc<MovePlan>,
}

#[derive(Debug)]
pub struct OpenedBackend {
    pub settings: Settings,
    /// For each installed release that cannot open it, what that release said.
    pub refusals: BTreeMap<Release, String>,
}

impl Stack {
    pub(super) fn read(
        graph: &ModuleGraph,
        root: &Root,
        options: &Options,
        access: Access,
        context: &Context,
    ) -> Result<Self, Error> {
        let block = graph[root.module].outline.backend.as_ref();
        let unread = Self {
            dir: root.dir.clone(),
            backend_kind: BackendKind::of(block),
            backend: None,
            deployments: Vec::new(),
            has_files_for_0_11: graph[root.module].dialect == Dialect::Legacy,
            earlier_renames: earlier_renames(&root.dir),
        };
        // A broken file may hide the backend block, and the wrong state would be read.
        match (graph.problems.first(), access) {
            (Some(problem), Access::Everything(_)) => return Err(problem.clone().into()),
            (Some(_), _) => {}
            (None, _) => Settings::refuse_unusable(&root.dir, block, &options.backend_config)?,
        }
        match (
            access,
            Settings::resolve(&root.dir, block, &options.backend_config, context),
        ) {
            (Access::Everything(binaries), settings) => {
                unread.pull_states(settings?, binaries, context)
            }
            (_, Ok(settings)) if settings.is_local() => unread.read_state_files(settings),
            _ => Ok(unread),
        }
    }

    fn pull_states(
        self,
        settings: Settings,
        binaries: &Binaries,
        context: &Context,
    ) -> Result<Self, Error> {
        let connection = Connection::open(&self.dir, &settings, binaries, context)?;
        let listing = connection.list()?;
        let mut states = Vec::new();
        for workspace in &listing.workspaces {
            let id = connection.id(workspace);
            context.step(Step::Pull(id.clone()));
            states.push((id, connection.pull(workspace)?));
        }
        Ok(self.with_states(
            OpenedBackend {
                settings,
                refusals: listing.refusals,
            },
            states,
        ))
    }

    fn read_state_files(self, settings: Settings) -> Result<Self, Error> {
        let mut states = Vec::new();
        for workspace in settings.local_workspaces()? {
            match read_local(&settings, &workspace) {
                // Only Terraform itself reads formats 1 and 2.
                Err(Error::State {
                    source: StateError::Ancient(_),
                    ..
                }) => return Ok(self),
                snapshot => states.push((DeploymentId::new(&self.dir, &workspace), snapshot?)),
            }
        }
        Ok(self.with_states(
            OpenedBackend {
                settings,
                refusals: BTreeMap::new(),
            },
            states,
        ))
    }

    fn with_states(
        mut self,
        backend: OpenedBackend,
        states: Vec<(DeploymentId, Snapshot)>,
    ) -> Self {
        let backend = Arc::new(backend);
        for (id, snapshot) in states {
            self.deployments.push(Deployment {
                id,
                backend: backend.clone(),
                snapshot,
                moves: Arc::default(),
            });
        }
        self.backend = Some(backend);
        self
    }

    pub fn is_state_known(&self) -> bool {
        self.backend.is_some()
    }

    pub(in crate::migration) fn settings(&self) -> Option<&Settings> {
        Some(&self.backend.as_ref()?.settings)
    }

    pub fn holds_nothing(&self) -> bool {
        self.deployments
            .iter()
            .all(|deployment| deployment.state().holds_nothing())
    }

    /// The newest release that has written one of its states.
    pub(super) fn written_by(&self) -> Option<Release> {
        self.deployments
            .iter()
            .map(|deployment| deployment.state().release())
            .max()
    }

    /// The deployments that are worth a plan: those in use, or else the first.
    pub fn deployments_to_plan(&self) -> Vec<&Deployment> {
        let in_use: Vec<_> = self
            .deployments
            .iter()
            .filter(|deployment| deployment.is_in_use())
            .collect();
        if in_use.is_empty() {
            self.deployments.iter().take(1).collect()
        } else {
            in_use
        }
    }
}

impl Deployment {
    pub fn state(&self) -> &State {
        &self.snapshot.state
    }

    /// An emptied state counts too, if it still lists a module that 0.12 cannot load.
    pub fn is_in_use(&self) -> bool {
        !self.state().holds_nothing() || !self.moves.listed.is_empty()
    }

    /// Whether undo can push this state back once `target` has written it. A release up to 0.13 pushes only over a
    /// state that it can read, and only 0.11 can make a later release's state readable again.
    pub(in crate::migration) fn can_be_undone(&self, target: Release) -> bool {
        let release = self.state().release();
        release > Release::V0_13
            || release >= target
            || !self.backend.refusals.contains_key(&Release::V0_11)
    }
}
