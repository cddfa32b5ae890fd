//! A stack, which is a folder in which Terraform runs, and its deployments, which are its states.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crate::estate::EstateEntry;
use crate::migration::backend::{BackendKind, Settings, Snapshot};
use crate::migration::journal::EarlierCommits;
use crate::migration::results::Site;
use crate::migration::{DeploymentId, Error};
use crate::propose::moves::MovePlan;
use crate::state::State;
use crate::version::Release;

#[derive(Clone, Debug)]
pub struct Stack {
    /// Absolute, with links resolved.
    pub dir: PathBuf,
    pub backend_kind: BackendKind,
    /// One for each entry whose states were read.
    pub(in crate::migration) backends: Vec<Arc<OpenedBackend>>,
    pub deployments: Vec<Deployment>,
    pub unread: Vec<Unread>,
    /// The release that its files are written for today.
    pub files_release: Release,
    /// Whether 0.11 can read its files, and nothing in them says that they are for a later release.
    pub(in crate::migration) has_files_for_0_11: bool,
    /// Whether our guard file keeps Terraform from planning it until its states have moved.
    pub has_guard: bool,
    /// The positions in the proposal's files of those that it uses.
    pub(in crate::migration) changes: Vec<usize>,
    /// A further state behind the same files follows the names that these gave.
    pub(in crate::migration) earlier: EarlierCommits,
}

/// One state of a stack, with all that it takes to plan and push it.
#[derive(Clone, Debug)]
pub struct Deployment {
    pub id: DeploymentId,
    pub part: Part,
    pub(in crate::migration) backend: Arc<OpenedBackend>,
    pub(in crate::migration) snapshot: Snapshot,
    pub moves: Arc<MovePlan>,
    pub(super) site: Arc<OnceLock<Site>>,
}

/// The part that a deployment has in an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Chosen,
    /// It was not chosen, but shares files with one that was. Its state stays as it is.
    LeftBehind,
}

/// An entry whose states are not known.
#[derive(Clone, Debug)]
pub struct Unread {
    pub id: DeploymentId,
    pub part: Part,
    /// `None` where a scan did not try.
    pub error: Option<Arc<Error>>,
    /// `None` if those cannot be read either.
    pub(in crate::migration) settings: Option<Settings>,
}

#[derive(Debug)]
pub struct OpenedBackend {
    pub entry: Arc<EstateEntry>,
    pub settings: Settings,
    /// Every workspace that it has, also those of other entries.
    pub workspaces: Vec<String>,
    /// The workspaces that hold something and that no entry stands for.
    pub unlisted: Vec<String>,
    /// For each installed release that cannot open it, what that release said.
    pub refusals: BTreeMap<Release, String>,
}

impl Part {
    pub(super) fn of(is_chosen: bool) -> Self {
        if is_chosen {
            Self::Chosen
        } else {
            Self::LeftBehind
        }
    }
}

impl Stack {
    pub fn is_state_known(&self) -> bool {
        self.unread.is_empty()
    }

    pub fn changes_files(&self) -> bool {
        !self.changes.is_empty()
    }

    /// Whether new files reach its states for the first time, because they are written or lose their guard.
    pub fn gets_new_files(&self) -> bool {
        self.changes_files() || self.has_guard
    }

    /// Whether its files are, or become, newer than one of its states. They may have been changed by hand or by kOps.
    pub fn is_ahead_of_a_state(&self, target: Release) -> bool {
        self.gets_new_files() || self.deployments.iter().any(|one| !one.has_moved(target))
    }

    pub fn holds_nothing(&self) -> bool {
        self.deployments
            .iter()
            .all(|deployment| deployment.state().holds_nothing())
    }

    /// The ids of its deployments that have this part, read or not.
    pub fn ids(&self, part: Part) -> impl Iterator<Item = &DeploymentId> {
        let read = self.deployments.iter().map(|one| (&one.id, one.part));
        let unread = self.unread.iter().map(|one| (&one.id, one.part));
        read.chain(unread)
            .filter(move |(_, own)| *own == part)
            .map(|(id, _)| id)
    }

    pub fn is_chosen(&self) -> bool {
        self.ids(Part::Chosen).next().is_some()
    }

    /// The newest release that has written one of its states.
    pub(in crate::migration) fn written_by(&self) -> Option<Release> {
        self.deployments
            .iter()
            .map(|deployment| deployment.state().release())
            .max()
    }

    pub(in crate::migration) fn deployments_in<'a>(
        &'a self,
        backend: &'a Arc<OpenedBackend>,
    ) -> impl Iterator<Item = &'a Deployment> {
        let deployments = self.deployments.iter();
        deployments.filter(|deployment| Arc::ptr_eq(&deployment.backend, backend))
    }

    /// The chosen deployments that are worth a plan: of each entry, those in use, or else the first.
    pub fn deployments_to_plan(&self) -> Vec<&Deployment> {
        let mut to_plan = Vec::new();
        for backend in &self.backends {
            let chosen = || {
                self.deployments_in(backend)
                    .filter(|one| one.part == Part::Chosen)
            };
            if chosen().any(Deployment::is_in_use) {
                to_plan.extend(chosen().filter(|one| one.is_in_use()));
            } else {
                to_plan.extend(chosen().next());
            }
        }
        to_plan
    }
}

impl Deployment {
    pub fn state(&self) -> &State {
        &self.snapshot.state
    }

    /// Where its state and its objects are. It is worked out once.
    pub fn site(&self) -> &Site {
        self.site.get_or_init(|| self.stored_site())
    }

    /// As far as the backend's settings and the state tell it.
    pub(super) fn stored_site(&self) -> Site {
        let (state, settings) = (self.state(), &self.backend.settings);
        let exists = !state.lineage().is_empty() || !state.holds_nothing();
        let cloud = state.cloud();
        Site {
            place: settings.address(&self.id.stack, &self.id.workspace),
            serial: u64::try_from(state.serial()).ok().filter(|_| exists),
            regions: cloud.regions.into_iter().collect(),
            accounts: cloud.accounts.into_iter().collect(),
        }
    }

    pub(in crate::migration) fn entry(&self) -> &Arc<EstateEntry> {
        &self.backend.entry
    }

    /// An emptied state counts too, if it still lists a module that 0.12 cannot load.
    pub fn is_in_use(&self) -> bool {
        !self.state().holds_nothing() || !self.moves.listed.is_empty()
    }

    /// Whether its state needs nothing more to be at the target.
    pub fn has_moved(&self, target: Release) -> bool {
        !self.is_in_use() || self.state().release() >= target && self.moves.listed.is_empty()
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
