//! Where each deployment stands, from its state and the files alone.

use std::fmt;
use std::sync::Arc;

use super::analysis::{Analysis, Deployment, Stack};
use super::backend::BackendKind;
use super::error::Error;
use super::id::DeploymentId;
use crate::version::Release;

#[derive(Clone, Debug)]
pub struct StatusRow {
    pub id: DeploymentId,
    pub backend: BackendKind,
    pub files: Release,
    /// The release that wrote the state, or that it is marked for. `None` if it is empty or was not read.
    pub state: Option<Release>,
    pub next: NextAction,
}

#[derive(Clone, Debug)]
pub enum NextAction {
    /// It is at the target.
    Nothing,
    Migrate,
    /// Its files are at the target, and its state is not.
    MoveState,
    /// Its state has left 0.11, and the files in this checkout have not.
    FetchFiles,
    /// Its state is at the target, and the guard file waits for another state of the stack.
    WaitForOthers,
    /// `None` where a scan did not try to read the state.
    Unknown(Option<Arc<Error>>),
}

/// One row for each chosen deployment that is worth a plan, in their order.
pub fn status(analysis: &Analysis) -> Vec<StatusRow> {
    let mut rows = Vec::new();
    for id in analysis.order() {
        let Some(stack) = analysis.stack(&id.stack) else {
            continue;
        };
        let mut row = StatusRow {
            id: id.clone(),
            backend: stack.backend_kind.clone(),
            files: stack.files_release,
            state: None,
            next: NextAction::Unknown(None),
        };
        if let Some(unread) = stack.unread.iter().find(|unread| unread.id == *id) {
            row.next = NextAction::Unknown(unread.error.clone());
        } else if let Some(deployment) = stack
            .deployments_to_plan()
            .into_iter()
            .find(|one| one.id == *id)
        {
            let state = deployment.state();
            row.state = (!state.holds_nothing()).then(|| state.release());
            row.next = next(analysis.target, stack, deployment);
        } else {
            continue;
        }
        if !stack.changes_files() {
            row.files = analysis.target;
        }
        rows.push(row);
    }
    rows
}

fn next(target: Release, stack: &Stack, deployment: &Deployment) -> NextAction {
    let has_moved = |one: &Deployment| one.has_moved(target);
    let state = deployment.state();
    if stack.changes_files() {
        let is_ahead = !state.holds_nothing()
            && state.release() > Release::V0_11
            && !state.has_invalid_names();
        if is_ahead
            && stack.has_files_for_0_11
            && deployment
                .moves
                .listed
                .iter()
                .all(|listed| !listed.fails_in_old_files())
        {
            NextAction::FetchFiles
        } else {
            NextAction::Migrate
        }
    } else if !has_moved(deployment) {
        NextAction::MoveState
    } else if stack.has_guard && !stack.deployments.iter().all(has_moved) {
        NextAction::WaitForOthers
    } else if stack.has_guard {
        NextAction::Migrate
    } else {
        NextAction::Nothing
    }
}

impl NextAction {
    /// For programs.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Nothing => "nothing",
            Self::Migrate => "migrate",
            Self::MoveState => "move-state",
            Self::FetchFiles => "fetch-files",
            Self::WaitForOthers => "wait",
            Self::Unknown(_) => "unknown",
        }
    }
}

impl fmt::Display for NextAction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Nothing => "done",
            Self::Migrate => "migrate",
            Self::MoveState => "move the state: migrate --from REF",
            Self::FetchFiles => "fetch the migrated files",
            Self::WaitForOthers => "migrate the rest of its stack",
            Self::Unknown(_) => "not read",
        })
    }
}
