//! A Markdown runbook that a colleague can follow on a second copy, and the description of a pull request.

mod command;
mod document;
mod evidence;
mod markdown;
mod outline;
mod page;
mod places;
mod prerequisites;
mod pull_request;
mod steps;
mod terraform;
mod way_back;

pub use document::{of_history, runbook};
pub use page::TITLE;
pub use pull_request::pull_request;
