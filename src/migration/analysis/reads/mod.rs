//! Which deployment reads which state through `terraform_remote_state`, and the order that follows from it.

mod evaluate;
mod functions;
mod graph;
mod proposed;
mod resolve;

pub use graph::{Reads, StateRead, Upstream};
pub use proposed::ProposedModules;
pub use resolve::{Backends, StackReads};
