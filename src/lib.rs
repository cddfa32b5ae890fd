//! Takes a Terraform 0.11 stack to 0.12 and beyond without destroying anything.
//!
//! Data flows one way: each module uses only those listed before it in `docs/architecture.md`. The modules are
//! private, so that the compiler finds what nothing uses.

mod cli;
mod config;
mod demo;
mod estate;
#[doc(hidden)]
pub mod fuzzing;
mod migration;
mod plan;
mod propose;
mod report;
mod secrets;
mod state;
mod syntax;
mod terraform;
mod tui;
mod version;

pub use cli::main;

/// What the tests, benchmarks and fuzzers use. It is no interface for other programs.
#[doc(hidden)]
pub mod internals {
    pub use crate::config::{LoadOptions, ModuleGraph, Schemas};
    pub use crate::demo::{unpack as unpack_demo, unpack_estate as unpack_demo_estate};
    pub use crate::estate::Estate;
    pub use crate::migration::{
        Access, Binaries, Context, Error, GUARD, Options, Rehearsal, Step, Store, analyse, commit,
        rehearse,
    };
    pub use crate::plan::{AssessmentInput, FilesAuthor, Plan, PlanContext, assess};
    pub use crate::propose::providers::{Availability, ProviderOffer, choose as choose_providers};
    pub use crate::propose::{Decisions, Inputs, Proposal, Resolution, propose};
    pub use crate::report::runbook::TITLE as RUNBOOK_TITLE;
    pub use crate::state::{Mode, State};
    pub use crate::terraform::{
        Binary, BinarySource, Cancel, Environment, Event, InstallError, Installed, Installer,
        Invocation, Provider, ProviderSearch, ReleaseSite, Request, RunError, RunOutcome, Runner,
        Source, cached_schemas, discover, identify, lay_out_launchers, lay_out_providers, schemas,
    };
    pub use crate::version::{Release, Version};
}
