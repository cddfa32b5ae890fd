//! Step 1: the offending names with their proposals, then the other findings.

mod details;
mod list;
mod page;
mod questions;
mod source;

pub use page::FindingsPage;
