//! Takes a Terraform 0.11 stack to 0.12 and beyond without destroying anything.
//!
//! Data flows one way: each module uses only those listed before it in `docs/architecture.md`.

pub mod cli;
pub mod config;
pub mod demo;
pub mod migration;
pub mod plan;
pub mod propose;
pub mod report;
pub mod secrets;
pub mod state;
pub mod syntax;
pub mod terraform;
pub mod tui;
pub mod version;
