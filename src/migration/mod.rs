//! Analyse, rehearse, commit, verify and undo. The only code that writes to the operator's stack.
//!
//! A front calls [`analyse`], then [`rehearse`], lets the operator accept what the [`RehearsalReport`] lists, and
//! calls [`commit`]. `docs/architecture.md` gives the order in which the folders may use each other.

mod analysis;
mod backend;
mod binaries;
mod commit;
mod context;
mod disk;
mod error;
pub mod history;
mod id;
mod journal;
mod obstacles;
mod options;
mod rehearsal;
mod results;
mod status;
mod step;
mod store;
mod threads;
mod verify;

pub use analysis::{Access, Analysis, Digest, Part, Stack, Upstream, analyse};
pub use binaries::{Binaries, installer};
pub use commit::{GUARD, Recovery, Rewrite, Undo, commit, recover, undo, undoable};
pub use context::Context;
pub use disk::relative;
pub use error::{Error, ErrorKind, UsageError};
pub use id::{DeploymentId, exactly};
pub use journal::{
    Operation, forget_decisions, latest_report, latest_verification, refuse_unfinished,
    restore_decisions, save_decisions, save_rehearsal, standing_report,
};
pub use options::{Extent, Options, Refresh, locate};
pub use rehearsal::{KeptPlans, Rehearsal, Watcher, rehearse, rehearse_watched, route, tag_steps};
pub use results::{
    Acceptance, Accepted, Caution, DataResource, DeploymentReport, EditKind, GitRevision, Hop,
    NextStep, Obstacle, ObstacleName, Outcome, PairingHint, PlanFailure, ProviderUse,
    RehearsalReport, Renamed, RepeatCommand, Site, StateEdit, Status, StepKind, Verb, Verification,
    VerifiedDeployment, path_in, program, shell_words,
};
pub use status::{NextAction, StatusRow, status};
pub use step::{PlanKind, Step};
pub use store::Store;
pub use verify::verify;
