//! The state moves that go with a proposal: for our renames, for the operator's pairs, and for entries
//! that an earlier rename left behind.

mod check;
mod declared;
mod follow;
mod model;
mod planner;
mod providers;
mod state_mv;
#[cfg(test)]
mod tests;

pub use check::check_decisions;
pub use model::{Cause, Move, MovePlan, Moved, PairingError};
pub use planner::{MoveInput, plan_moves, renamer};
pub use providers::qualified_providers;
pub use state_mv::safe_for_state_mv;
