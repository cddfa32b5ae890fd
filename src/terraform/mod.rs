//! Finding, installing and running binaries. The only code that starts a process.

mod binary;
mod cache;
mod cancel;
mod discover;
mod editor;
mod environment;
mod files;
mod git;
mod git_checkout;
mod identify;
mod install;
mod invocation;
mod layout;
pub mod platform;
mod process;
mod providers;
mod provisioners;
mod runner;
mod schemas;

pub use binary::{Binary, BinarySource, best_for};
pub use cancel::Cancel;
pub use discover::discover;
pub use editor::edit;
pub use environment::Environment;
pub use git::{Git, committed_file};
pub use identify::{IdentifyError, identify};
pub use install::{
    InstallError, Installed, Installer, Listing, Package, Progress, Registry, ReleaseSite, Request,
    Source,
};
pub use invocation::{Invocation, quote};
pub use layout::{lay_out_launchers, lay_out_providers};
pub use providers::{LOCK_FILE, Provider, ProviderSearch, local_mirrors};
pub use provisioners::link_provisioners;
pub use runner::{Event, Output, RunError, RunId, RunOutcome, Runner, is_passed_on};
pub use schemas::{cached_schemas, schemas};
