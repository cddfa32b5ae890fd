//! State formats 3 and 4, addresses, and moves as edits of the JSON.
//!
//! Both formats are read into one list of entries. Whatever a move does not touch stays raw JSON, so
//! attributes and unknown fields are written back as they were read.

mod address;
mod cloud;
mod compare;
mod contents;
mod entry;
mod error;
mod format3;
mod format4;
mod instance;
mod json;
mod model;
mod moves;
mod object;
mod provider;
#[cfg(test)]
mod tests;

pub use address::{Address, Key, Mode, ModulePath, ModuleStep};
pub use cloud::Cloud;
pub use compare::Fingerprint;
pub use contents::Output;
pub use error::{MAX_BYTES, StateError};
pub use instance::Instance;
pub use model::{Format, State};
pub use moves::{MoveError, Moves};
pub use object::Object;
pub use provider::{ProviderName, ProviderRef};
