//! The steps of an operation, as a front shows them while they happen.

use std::fmt;
use std::path::PathBuf;

use super::id::DeploymentId;
use crate::terraform::Progress;

/// Announced just before it happens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Install(Progress),
    Pull(DeploymentId),
    Schemas,
    Plan {
        kind: PlanKind,
        id: DeploymentId,
        /// How many objects the plan will refresh.
        objects: usize,
    },
    /// The migrated plan is made again, of a state that has been edited.
    Settle(DeploymentId),
    CheckInPlace(DeploymentId),
    /// For a verification.
    PlanOnDisk(DeploymentId),
    Backup,
    Guard,
    Push(DeploymentId),
    Verify(DeploymentId),
    Write(PathBuf),
    Unguard,
    RollBack,
}

/// The three plans of a deployment.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    enum_map::Enum,
    strum::Display,
    strum::EnumIter,
)]
pub enum PlanKind {
    #[strum(to_string = "today")]
    Today,
    #[strum(to_string = "without the moves")]
    WithoutMoves,
    #[strum(to_string = "migrated")]
    Migrated,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Install(progress) => write!(f, "{progress}"),
            Self::Pull(id) => write!(f, "Reading the state of {id}"),
            Self::Schemas => write!(f, "Reading provider schemas"),
            Self::Plan { kind, id, .. } => write!(f, "Planning {id}: {kind}"),
            Self::Settle(id) => write!(f, "Planning {id}: settling its state"),
            Self::CheckInPlace(id) => write!(f, "Planning {id} in its real folder"),
            Self::PlanOnDisk(id) => write!(f, "Planning {id} as it is now"),
            Self::Backup => write!(f, "Backing up files and state"),
            Self::Guard => write!(f, "Holding Terraform off"),
            Self::Push(id) => write!(f, "Pushing the state of {id}"),
            Self::Verify(id) => write!(f, "Checking the state of {id}"),
            Self::Write(path) => write!(f, "Writing {}", path.display()),
            Self::Unguard => write!(f, "Letting Terraform run again"),
            Self::RollBack => write!(f, "Rolling back"),
        }
    }
}
