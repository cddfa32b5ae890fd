//! Rehearse, commit, journal and undo. The only code that writes to the operator's stack.
//!
//! A front takes a [`Survey`], [`rehearse`]s it, lets the operator accept what the [`Record`] lists, and
//! [`commit`]s.

mod advice;
mod backend;
mod commit;
mod context;
mod disk;
mod error;
mod journal;
mod mirror;
mod neighbours;
mod obstacles;
mod options;
mod provisions;
pub mod record;
mod rehearsal;
mod route;
mod sandbox;
mod sensitive;
mod store;
mod survey;
mod toolbox;
mod transaction;
mod trial;
mod undo;

pub use advice::kops_name;
pub use backend::describe;
pub use commit::{Recovery, commit, moves_needed, recover, rewrite};
pub use context::{Context, Step};
pub use disk::relative;
pub use error::Error;
pub use journal::Operation;
pub use neighbours::{has_configuration, terraform_folders};
pub use options::{Options, Refresh, locate};
pub use record::{Outcome, PlanKind, Record, Status};
pub use rehearsal::{Rehearsal, rehearse};
pub use route::route;
pub use store::Store;
pub use survey::{Reach, Site, Survey, Workspace, refuse_unfinished};
pub use toolbox::{Toolbox, installer};
pub use transaction::GUARD;
pub use undo::{Undo, undo, undoable};
