//! What is known of the stacks before anything is planned: files, states, providers and the proposal.

mod access;
mod callers;
mod load;
mod model;
mod providers;
mod readers;
mod sensitive;
mod stack;
mod unused_options;

pub use access::Access;
pub use callers::with_callers;
pub use load::analyse;
pub use model::{Analysis, sources};
pub use providers::Toolchain;
pub use stack::{Deployment, Stack};
