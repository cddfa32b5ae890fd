//! Chooses what the operator should know before the commit and do after it.

mod cautions;
mod kops;
mod next_steps;
mod remaining;
mod snapshots;
mod verify;

pub use cautions::cautions;
pub use next_steps::next_steps;
pub use remaining::Remaining;
pub use verify::verify_step;
