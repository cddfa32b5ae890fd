//! Brings a moved state into the form that the target and its providers give it, so that the next plan is empty.
//!
//! Nothing is applied. The values come from the states that Terraform keeps in a saved plan, and the result is planned
//! again.

mod declared;
mod equivalence;
mod flat;
mod hashes;
mod imports;
mod log;
mod marks;
mod prepare;
mod rounds;
mod triggers;

pub use log::EditLog;
pub use rounds::{FirstPlan, settle};
