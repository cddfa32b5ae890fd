//! What the operator is told besides the plans, and the words for it.
//!
//! The journal keeps the words that were shown, so each type has a variant for text that is read back. Whatever a
//! reader may copy stands between backticks, which the runbook turns into code spans.

mod caution;
mod command;
mod hop;
mod line;
mod losses;
mod next_step;

pub use caution::{Caution, Protection};
pub use command::{LaterCommand, RepeatCommand, shell_words};
pub use hop::{Hop, HopChanges, StateChange};
pub use line::{Verb, path_in};
pub use next_step::{NextStep, StepKind, program};
