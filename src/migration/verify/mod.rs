//! After a commit: plans the real files against the real states, and compares that with the rehearsal.

mod commits;
mod data;
mod differences;
mod notes;
mod rows;
mod run;
mod state;

pub use run::verify;
