//! What blocks a write whatever the plans say: states, stacks and readers that were not rehearsed.

mod backend_files;
mod branch_calls;
mod files;
mod followers;
mod neighbours;
mod other_states;
mod ref_copy;
mod registry;
mod stale;
mod states;
mod triggers;
mod undo;
mod units;

pub use files::{of_files, of_rewrite};
pub use states::{StateChecks, unused_variables};
pub use undo::{emptied_before_undo, of_undo, unread_before_undo};
