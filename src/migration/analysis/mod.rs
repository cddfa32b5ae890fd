//! What is known of the stacks before anything is planned: files, states, providers and the proposal.

mod access;
mod backend_uses;
mod callers;
mod checkouts;
mod digest;
mod fetch;
mod file_users;
mod load;
mod model;
mod pins;
mod privacy;
mod providers;
pub(super) use pins::tag_of;
mod readers;
mod reads;
mod selection;
mod sensitive;
mod sites;
mod stack;
mod states;
mod triggers;
mod units;
mod unused_options;
mod workspaces;

pub use access::Access;
pub use callers::with_callers;
pub use digest::Digest;
pub use load::{analyse, analyse_as_init};
pub use model::Analysis;
pub use privacy::exposed_settings;
pub use providers::{Toolchain, Unlisted};
pub use reads::{ProposedModules, StateRead, Upstream};
pub use stack::{Deployment, OpenedBackend, Part, Stack};
pub use triggers::AwaitedTriggers;
