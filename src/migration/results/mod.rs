//! What a rehearsal or commit found, as data without secrets. Every screen and document is drawn from it.

mod acceptance;
mod advice;
mod deployment;
mod git_revision;
mod obstacle;
mod report;
mod site;
mod state_edit;
mod verification;

pub use acceptance::{Acceptance, Accepted, AcceptedChange, Particulars};
pub use advice::{
    Caution, Hop, HopChanges, LaterCommand, NextStep, Protection, RepeatCommand, StateChange,
    StepKind, Verb, path_in, program, shell_words,
};
pub use deployment::{DataResource, DeploymentReport, Outcome, PairingHint, PlanFailure};
pub use git_revision::GitRevision;
pub use obstacle::{Obstacle, ObstacleName};
pub use report::{ProviderUse, RehearsalReport, Renamed, Status};
pub use site::Site;
pub use state_edit::{EditKind, StateEdit};
pub use verification::{Verification, VerifiedDeployment};
