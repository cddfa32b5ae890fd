//! Text, JSON and runbook renderings.

mod clean;
pub mod diff;
pub mod estate;
pub mod findings;
pub mod json;
mod repeats;
pub mod runbook;
pub mod table;
pub mod text;
pub mod words;

pub use clean::Cleaner;
