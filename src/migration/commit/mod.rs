//! The operations that write: commit a rehearsal, rewrite files alone, undo, and finish an interrupted commit.
//!
//! Each lists its writes, stores them as a journal entry, and has `transaction` carry that entry out.

mod in_place;
mod migrate;
mod prospects;
mod recover;
mod rewrite;
mod standing;
mod state_locks;
mod transaction;
mod undo;

pub use migrate::commit;
pub use recover::{Recovery, recover};
pub use rewrite::Rewrite;
pub use transaction::GUARD;
pub use undo::{Undo, undo, undoable};
