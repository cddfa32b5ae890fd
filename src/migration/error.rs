//! Why an operation stops. Code asks an error for its kind; a person reads its message and hints.

use std::io;
use std::path::PathBuf;

use super::id::DeploymentId;
use super::results::Obstacle;
use crate::config::{CheckoutError, LoadError};
use crate::estate::EstateError;
use crate::plan::{Failure, PlanError};
use crate::propose::moves::PairingError;
use crate::propose::providers::UpgradeError;
use crate::state::{MoveError, StateError};
use crate::syntax::SyntaxError;
use crate::terraform::{IdentifyError, InstallError, RunError};
use crate::version::{Release, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum ErrorKind {
    Interrupted,
    /// The command line is wrong.
    Usage,
    /// A suitable Terraform binary is missing.
    Binary,
    /// It is not clear where the state is.
    Backend,
    /// A Terraform command failed.
    Terraform,
    /// A commit has to be finished or rolled back first.
    Unfinished,
    /// Someone else has changed a file or state, or is doing so.
    Conflict,
    /// Nothing failed, but the operator must decide or do something first.
    Refused,
    Other,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("interrupted")]
    Interrupted,
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Usage(#[from] UsageError),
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
    #[error(transparent)]
    Unreadable(Box<SyntaxError>),
    #[error("{doing} failed: {failure}")]
    Terraform {
        doing: String,
        failure: Box<Failure>,
    },

    #[error("its state was not read")]
    NotRead,
    #[error("--from: {0}")]
    NoBaseline(RunError),
    #[error("{0} and {1} are the same state")]
    SameState(Box<DeploymentId>, Box<DeploymentId>),
    #[error("the backend has no workspace {0:?}")]
    NoSuchWorkspace(String),
    #[error("the journal names {0}, which the estate no longer lists")]
    NotListed(DeploymentId),

    #[error("no {} binary was found", product(*.0))]
    NeedsBinary(Release),
    #[error("Terraform {0} pushes a state without taking its lock")]
    PushesUnlocked(Version),
    #[error("the target must be 0.12 or later, and no older than {0}, which wrote the state")]
    TargetTooOld(Release),
    #[error("provider {provider} is needed: {} has no version that fits", folder.display())]
    ProviderNotInFolder { provider: String, folder: PathBuf },
    #[error("provider {provider} is needed: {why}")]
    ProviderNotInstalled { provider: String, why: String },
    #[error("`init` fails: the lock file has {0}, which the version constraints exclude")]
    OutdatedLock(String),
    #[error("the source of provider {0} is unknown")]
    NeedsSource(String),

    #[error("{} says that the state is in the {cached} backend, but the configuration says {declared}", cache.display())]
    BackendKindsDiffer {
        cache: PathBuf,
        cached: String,
        declared: String,
    },
    #[error("the backend block and the last `terraform init` disagree on `{0}`")]
    BackendSettingsDiffer(String),
    #[error("the workspace {0:?} is selected, but the backend does not list it")]
    UnlistedWorkspace(String),
    #[error("{} is locked by a running Terraform", .0.display())]
    StateFileLocked(PathBuf),
    #[error("TF_ENCRYPTION is set, and tfuplift could not check or undo an encrypted state")]
    Encrypts,
    #[error("the state {place} cannot be read: {source}")]
    State { place: String, source: StateError },
    #[error("{} cannot be read: {why}", path.display())]
    Stored { path: PathBuf, why: String },
    #[error("{} cannot be read: it has format {format}", path.display())]
    StoredByLaterRelease { path: PathBuf, format: u32 },
    #[error("the journal names {0}, which is no part of its commit")]
    NotInCommit(DeploymentId),
    #[error("the rehearsal's copy is not cut off from the real backend, so nothing was planned")]
    NotIsolated,
    #[error("{0} would not survive the move, so nothing was written")]
    ObjectLost(String),

    #[error("another tfuplift is committing to {}", .0.display())]
    Busy(PathBuf),
    #[error("a commit to {} was interrupted", .0.display())]
    Unfinished(PathBuf),
    #[error("the verdict blocks the commit")]
    Blocked,
    #[error("{} has changed since it was read", .0.display())]
    FileChanged(PathBuf),
    #[error("someone else has written the state of {0} since it was read")]
    StateChanged(DeploymentId),
    #[error("the workspaces of {} have changed since they were read", .0.display())]
    WorkspacesChanged(PathBuf),
    #[error("the backend gives another state for {0} than the journal has")]
    OtherLineage(DeploymentId),
    #[error(
        "{binary} finds another state for {id} than an older release does. The cause is usually an environment \
         variable that only later releases know, such as PG_SCHEMA_NAME or AWS_ENDPOINT_URL_S3. Give its value as a backend setting."
    )]
    ReleasesReadOtherStates {
        id: Box<DeploymentId>,
        binary: String,
    },
    #[error(
        "{} and {} hold different versions of a module, and one stack is planned with one. Pin the version, and run `init` for both",
        .0.display(), .1.display()
    )]
    ModuleVersionsDiffer(PathBuf, PathBuf),
    #[error("the backend does not hold what was pushed for {0}")]
    PushNotKept(DeploymentId),
    #[error("the state of {0} has been written since our push, and going back would discard that")]
    WrittenOnTop(DeploymentId),
    #[error("{} was edited during the commit", .0.display())]
    EditedInCommit(PathBuf),
    #[error("the interrupted commit was being rolled back")]
    RollbackResumed,
    #[error("{0}\nThe commit was rolled back: none of its changes remain.")]
    RolledBack(Box<Error>),
    #[error("{0}\nThe undo failed: the files and the states are still as the commit left them.")]
    UndoFailed(Box<Error>),
    #[error(
        "{cause}\nWhat had been written could not be taken back either: {then}\nTerraform is held off in this folder."
    )]
    Stuck {
        cause: Box<Error>,
        then: Box<Error>,
        backups: PathBuf,
    },

    #[error("there is nothing to verify: no chosen state has been migrated to {0}")]
    NothingToVerify(Release),
    #[error("there is no migration or rewrite to undo in {}", .0.display())]
    NothingToUndo(PathBuf),
    #[error("undo would discard later edits of {}", .0.display())]
    UndoDiscardsEdit(PathBuf),
    #[error(
        "undo would discard a later apply or other write: the state of {0} has changed since the commit"
    )]
    UndoDiscardsState(DeploymentId),
    #[error("{}", .0.message)]
    UndoBlocked(Obstacle),
    #[error(
        "undo would strand {0}, which has been migrated, or applied with the new files, since the commit"
    )]
    UndoStrands(DeploymentId),
}

/// A command or an option that cannot be honoured.
#[derive(Debug, thiserror::Error)]
pub enum UsageError {
    /// Names the option but not its value, which may be a secret.
    #[error("{0} takes a name, an equals sign and a value")]
    NotAPair(&'static str),
    #[error("--var-file: there is no workspace {0:?}")]
    UnknownWorkspace(String),
    #[error("--var: the configuration declares no variable {0:?}")]
    UnknownVariable(String),
    #[error("--fix: no finding has the id {0:?}")]
    UnknownFix(String),
    #[error("--backend-config: the local backend has no setting {0:?}")]
    UnknownLocalSetting(String),
    #[error("--backend-config has no effect in {}, which has no backend block", .0.display())]
    NoBackendBlock(PathBuf),
    #[error(transparent)]
    Checkout(#[from] CheckoutError),
    #[error("--provider: {0}")]
    Upgrade(#[from] UpgradeError),
    #[error("--provider: the plugin folder has no {wanted}, only {found}")]
    NotInPluginFolder { wanted: String, found: String },
    #[error("--provider: no stack uses a provider named {0:?}")]
    UnknownProvider(String),
    #[error(
        "--provider: {name} is at {from}, and a provider cannot read the state of a later release"
    )]
    Downgrade { name: String, from: Version },
    #[error(
        "providers are upgraded with Terraform 1.0 or later, or with OpenTofu, and the target is {0}"
    )]
    UpgradeNeedsLaterTarget(Release),
    #[error(
        "--no-refresh would mislead: a new provider has to read each object again, or it plans changes that are not real"
    )]
    UpgradeNeedsRefresh,
    #[error("--only: no deployment has an id that matches {0:?}")]
    UnmatchedOnly(String),
    #[error("{0} has no effect on this command")]
    NoEffect(&'static str),
    #[error("--backend-config would lead {0} to another state than its entry names")]
    OverridesEntry(String),
    #[error("`state` has no effect, since the state is in the {0} backend")]
    StateOfRemote(String),
    #[error("the folders do not all belong to one estate")]
    SeveralEstates,
    #[error("{} is no stack, and has no tfuplift.toml that lists the stacks below it", .0.display())]
    NoEstateFile(PathBuf),
    #[error("--read-only forbids this command, since it writes")]
    ReadOnly,
    #[error("{} is neither a folder nor a command", .0.display())]
    NoSuchFolder(PathBuf),
    #[error("the guided upgrade needs a terminal")]
    NoTerminal,
    #[error("{} has not been rehearsed", .0.display())]
    NotRehearsed(PathBuf),
}

fn product(release: Release) -> String {
    if release == Release::Tofu {
        "OpenTofu".into()
    } else {
        format!("Terraform {release}")
    }
}

impl Error {
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Interrupted => ErrorKind::Interrupted,
            Self::Usage(_) | Self::Pairing(_) | Self::Load(_) | Self::NoBaseline(_) => {
                ErrorKind::Usage
            }
            Self::NeedsBinary(_) | Self::PushesUnlocked(_) | Self::TargetTooOld(_) => {
                ErrorKind::Binary
            }
            Self::BackendKindsDiffer { .. }
            | Self::BackendSettingsDiffer(_)
            | Self::UnlistedWorkspace(_)
            | Self::NoSuchWorkspace(_)
            | Self::SameState(..)
            | Self::OtherLineage(_) => ErrorKind::Backend,
            Self::Terraform { .. } => ErrorKind::Terraform,
            Self::Unfinished(_) | Self::Stuck { .. } => ErrorKind::Unfinished,
            Self::Busy(_)
            | Self::StateFileLocked(_)
            | Self::FileChanged(_)
            | Self::StateChanged(_)
            | Self::WorkspacesChanged(_) => ErrorKind::Conflict,
            Self::Blocked
            | Self::NothingToVerify(_)
            | Self::UndoDiscardsEdit(_)
            | Self::UndoDiscardsState(_)
            | Self::UndoStrands(_)
            | Self::UndoBlocked(_) => ErrorKind::Refused,
            Self::RolledBack(cause) | Self::UndoFailed(cause)
                if cause.kind() == ErrorKind::Conflict =>
            {
                ErrorKind::Conflict
            }
            _ => ErrorKind::Other,
        }
    }

    /// What the operator can do about it, as sentences.
    pub fn hints(&self) -> Vec<String> {
        let mut hints = match self {
            Self::RolledBack(cause) | Self::UndoFailed(cause) => cause.hints(),
            Self::Stuck { then, .. } => then.hints(),
            _ => Vec::new(),
        };
        hints.extend(self.own_hint());
        hints
    }

    /// The message, and each hint on a line of its own.
    pub fn with_hints(&self) -> String {
        let mut lines = vec![self.to_string()];
        lines.extend(self.hints());
        lines.join("\n")
    }

    fn own_hint(&self) -> Option<String> {
        Some(match self {
            Self::Usage(usage) => usage.hint()?.into(),
            Self::NeedsBinary(release) => format!("Run `tfuplift install {release}`, or name one with --terraform."),
            Self::PushesUnlocked(_) => "Use 0.11.12 or later (`tfuplift install 0.11`).".into(),
            Self::ProviderNotInFolder { .. } => "Put one there.".into(),
            Self::ProviderNotInstalled { .. } => "Put it in a folder, and give that with --plugin-dir.".into(),
            Self::OutdatedLock(_) => "Put the constraint back, or run `terraform init -upgrade`.".into(),
            Self::NothingToVerify(_) => "`tfuplift status` shows what is next for each deployment.".into(),
            Self::NeedsSource(name) => format!("Give it with --provider-source {name}=NAMESPACE/{name}."),
            Self::BackendKindsDiffer { .. } => "Run `terraform init` to settle where it is.".into(),
            Self::BackendSettingsDiffer(name) => format!("Say which is right with --backend-config {name}=VALUE."),
            Self::UnlistedWorkspace(_) => "Check --backend-config, or select another workspace.".into(),
            Self::NoBaseline(_) => "Name a revision that has the old files. A shallow clone needs `git fetch --unshallow` first.".into(),
            Self::SameState(..) => "List each state once, or check their backend-config.".into(),
            Self::NotListed(_) => "Put its entry back, under the same name.".into(),
            Self::OtherLineage(_) => "Check --backend-config.".into(),
            Self::Encrypts => "Migrate without it. OpenTofu then encrypts the state on its first write, given a fallback \
                 to the unencrypted method.".into(),
            Self::StoredByLaterRelease { .. } => "Use the tfuplift that wrote it.".into(),
            Self::Busy(_) | Self::StateFileLocked(_) => "Wait for it to finish.".into(),
            Self::Unfinished(_) => "Run `tfuplift migrate` there to finish it or roll it back.".into(),
            Self::FileChanged(_) | Self::StateChanged(_) | Self::WorkspacesChanged(_) => "Plan again.".into(),
            Self::EditedInCommit(_) => "Set that edit aside, and put back the file's copy from after/.".into(),
            Self::Stuck { backups, .. } => format!(
                "Run `tfuplift migrate` to finish or roll back. The originals are in {}.",
                backups.display()
            ),
            Self::UndoDiscardsEdit(_) => "Revert them first.".into(),
            Self::UndoDiscardsState(_) => "To go back anyway, see \"Recovering by hand\" in the manual.".into(),
            Self::UndoBlocked(obstacle) => obstacle.remedy.clone(),
            _ => return None,
        })
    }
}

impl UsageError {
    fn hint(&self) -> Option<&'static str> {
        Some(match self {
            Self::UnknownFix(_) => "`tfuplift scan` lists the ids.",
            Self::NoBackendBlock(_) => {
                "Add one, such as `terraform { backend \"local\" {} }`, or leave the option out."
            }
            Self::UpgradeNeedsLaterTarget(_) => "Choose a later target, such as with --to 1.15.",
            Self::UpgradeNeedsRefresh => "Plan with a refresh, or upgrade the providers later.",
            Self::UnmatchedOnly(_) => "`tfuplift status` lists the ids.",
            Self::OverridesEntry(_) => {
                "Give that state an entry of its own, and choose it with --only."
            }
            Self::SeveralEstates => {
                "List them all in one tfuplift.toml, or name them one at a time."
            }
            Self::NoEstateFile(_) => {
                "Run `tfuplift discover > tfuplift.toml` there, and check the result."
            }
            Self::NoSuchFolder(_) => "See `tfuplift --help`.",
            Self::NoTerminal => "Use `tfuplift scan`, `rehearse` or `migrate`.",
            Self::NotRehearsed(_) => "Run `tfuplift rehearse` first.",
            _ => return None,
        })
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

impl From<EstateError> for Error {
    fn from(error: EstateError) -> Self {
        match error {
            EstateError::Io(error) => Self::Io(error),
            EstateError::Invalid(problem) => Self::Unreadable(problem),
        }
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
