//! Reports as text for a terminal or a log.

mod rehearsal;
mod verification;

pub use rehearsal::{committed, obstacles, rehearsal, undo};
pub use verification::verification;
