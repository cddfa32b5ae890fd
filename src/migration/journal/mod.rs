//! What `.tfuplift/` stores: one journal entry for each commit, the latest rehearsal and the saved decisions.
//!
//! The types in `manifest`, `record`, `verification` and `decisions` are the stored format. A released format must keep opening.

mod decisions;
mod entry;
mod manifest;
mod record;
mod reports;
mod verification;
mod writes;

pub use decisions::{forget_decisions, restore_decisions, save_decisions};
pub use entry::{JournalEntry, Phase, refuse_unfinished};
pub use reports::{EarlierCommits, latest_report, save_rehearsal, standing_report};
pub use verification::latest_verification;
pub use writes::{FileWrite, Operation, StateWrite, Writes};
