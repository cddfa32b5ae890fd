//! Why a migration stops, and the way forward.

use std::io;
use std::path::PathBuf;

use super::record::Obstacle;
use crate::config::LoadError;
use crate::plan::{Failure, PlanError};
use crate::propose::moves::PairingError;
use crate::state::{MoveError, StateError};
use crate::syntax::SyntaxError;
use crate::terraform::{IdentifyError, InstallError, RunError};
use crate::version::{Release, Version};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("interrupted")]
    Interrupted,
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Identify(#[from] IdentifyError),
    #[error(transparent)]
    Install(InstallError),
    #[error(transparent)]
    Run(RunError),
    #[error(transparent)]
    Move(#[from] MoveError),
    #[error(transparent)]
    Pairing(#[from] PairingError),
    #[error(transparent)]
    Plan(#[from] PlanError),
    #[error("{doing} failed: {failure}")]
    Terraform {
        doing: String,
        failure: Box<Failure>,
    },

    #[error("no {name} binary was found; run `tfuplift install {0}`, or name one with --terraform", name = product(*.0))]
    NeedsBinary(Release),
    #[error(
        "Terraform {0} pushes a state without taking its lock; use 0.11.12 or later (`tfuplift install 0.11`)"
    )]
    PushesUnlocked(Version),
    #[error("provider {provider} is needed: {why}")]
    NeedsProvider { provider: String, why: String },
    #[error(
        "the source of provider {0} is unknown; give it with --provider-source {0}=NAMESPACE/{0}"
    )]
    NeedsSource(String),
    #[error(transparent)]
    Unreadable(Box<SyntaxError>),
    #[error("the target must be 0.12 or later, and no older than {0}, which wrote the state")]
    TargetTooOld(Release),
    #[error("{0}")]
    Option(String),
    #[error("{0}")]
    Backend(String),
    #[error(
        "--backend-config has no effect in {}, which has no backend block. Add one, such as \
         `terraform {{ backend \"local\" {{}} }}`, or leave the option out", .0.display()
    )]
    NoBackendBlock(PathBuf),
    #[error(
        "the workspace {0:?} is selected, but the backend does not list it; check --backend-config, or select another"
    )]
    UnlistedWorkspace(String),
    #[error(
        "TF_ENCRYPTION is set, and tfuplift could not check or undo an encrypted state. Migrate without it; OpenTofu \
         then encrypts the state on its first write, given a fallback to the unencrypted method"
    )]
    Encrypts,
    #[error("the state {place} cannot be read: {source}")]
    State { place: String, source: StateError },
    #[error("{} cannot be read: {why}", path.display())]
    Stored { path: PathBuf, why: String },
    #[error("the rehearsal's copy is not cut off from the real backend, so nothing was planned")]
    NotIsolated,
    #[error("{0} would not survive the move, so nothing was written")]
    ObjectLost(String),

    #[error("another tfuplift is committing to {}; wait for it to finish", .0.display())]
    Busy(PathBuf),
    #[error("a commit to {} was interrupted; run `tfuplift migrate` there to finish it or roll it back", .0.display())]
    Unfinished(PathBuf),
    #[error("the verdict blocks the commit")]
    Blocked,
    #[error("{} has changed since it was read; plan again", .0.display())]
    FileChanged(PathBuf),
    #[error("someone else has written the state of {0} since it was read; plan again")]
    StateChanged(String),
    #[error("the workspaces of {} have changed since they were read; plan again", .0.display())]
    WorkspacesChanged(PathBuf),
    #[error("the backend gives another state for {0} than the journal has; check --backend-config")]
    OtherLineage(String),
    #[error("the backend does not hold what was pushed for {0}")]
    PushNotKept(String),
    #[error("the state of {0} has been written since our push, and going back would discard that")]
    WrittenOnTop(String),
    #[error("{} was edited during the commit; set that edit aside, and put back its copy from after/", .0.display())]
    EditedInCommit(PathBuf),
    #[error("the interrupted commit was being rolled back")]
    RollbackResumed,
    #[error("{0}\nThe commit was rolled back: none of its changes remain.")]
    RolledBack(Box<Error>),
    #[error(
        "{cause}\nThe commit could not be rolled back either: {then}\nTerraform is held off in this folder. \
         Run `tfuplift migrate` to finish or roll back; the originals are in {}.", backups.display()
    )]
    Stuck {
        cause: Box<Error>,
        then: Box<Error>,
        backups: PathBuf,
    },

    #[error("there is no migration or rewrite to undo in {}", .0.display())]
    NothingToUndo(PathBuf),
    #[error("undo would discard later edits of {}; revert them first", .0.display())]
    UndoDiscardsEdit(PathBuf),
    #[error(
        "undo would discard a later apply or other write: the state of {0} has changed since the commit. To go back anyway, see \"Recovering by hand\" in the manual"
    )]
    UndoDiscardsState(String),
    #[error("{} {}", .0.message, .0.remedy)]
    UndoBlocked(Box<Obstacle>),
    #[error("undo would strand {0}, which has been applied with the new files since the commit")]
    UndoStrands(String),
}

fn product(release: Release) -> String {
    if release == Release::Tofu {
        "OpenTofu".into()
    } else {
        format!("Terraform {release}")
    }
}

impl Error {
    /// Whether all is well but for something that the operator must decide or do first.
    pub fn is_refusal(&self) -> bool {
        matches!(
            self,
            Self::Blocked
                | Self::UndoDiscardsEdit(_)
                | Self::UndoDiscardsState(_)
                | Self::UndoStrands(_)
                | Self::UndoBlocked(_)
        )
    }
}

impl From<RunError> for Error {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Interrupted => Self::Interrupted,
            other => Self::Run(other),
        }
    }
}

impl From<SyntaxError> for Error {
    fn from(error: SyntaxError) -> Self {
        Self::Unreadable(error.into())
    }
}

impl From<InstallError> for Error {
    fn from(error: InstallError) -> Self {
        match error {
            InstallError::Interrupted => Self::Interrupted,
            other => Self::Install(other),
        }
    }
}
