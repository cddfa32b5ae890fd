//! Rehearse, commit, journal and undo. The only code that writes to the operator's stack.
//!
//! A front takes a [`Analysis`], [`rehearse`]s it, lets the operator accept what the [`RehearsalReport`] lists, and
//! [`commit`]s.

mod advice;
mod analysis;
mod backend;
mod baseline;
mod commit;
mod context;
mod disk;
mod error;
mod journal;
mod mirror;
mod neighbours;
mod obstacles;
mod options;
mod other_states;
mod provisions;
mod readers;
pub mod record;
mod rehearsal;
mod route;
mod sandbox;
mod sensitive;
mod store;
mod toolbox;
mod transaction;
mod trial;
mod undo;
mod undo_obstacles;

pub use analysis::{Access, Analysis, Site, Workspace, refuse_unfinished};
pub use backend::describe;
pub use commit::{Recovery, Rewrite, commit, recover};
pub use context::{Context, Step};
pub use disk::relative;
pub use error::Error;
pub use journal::Operation;
pub use options::{Options, Refresh, locate};
pub use record::{Outcome, PlanKind, RehearsalReport, Status};
pub use rehearsal::{Rehearsal, rehearse};
pub use route::route;
pub use store::Store;
pub use toolbox::{Binaries, installer};
pub use transaction::GUARD;
pub use undo::{Undo, undo, undoable};

/// A thread's result. Its panic goes on in this thread.
fn joined<T>(thread: std::thread::ScopedJoinHandle<T>) -> T {
    thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
