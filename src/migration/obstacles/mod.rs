//! What blocks a write whatever the plans say: states, stacks and readers that were not rehearsed.

mod files;
mod neighbours;
mod other_states;
mod states;
mod undo;

pub use files::{of_files, of_rewrite};
pub use states::{of_states, other_checkouts};
pub use undo::of_undo;
