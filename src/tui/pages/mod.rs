//! The six steps, the dashboard and the discovery. Each owns its state, its keys and its drawing, and only reads the open stack.

mod advice;
mod after_commit;
mod changes;
mod commit;
mod dashboard;
mod discovery;
mod findings;
mod move_text;
mod page;
mod page_set;
mod plan;
mod providers;
mod route;
mod terraform;
mod verified;
mod verify;

pub use page::{Details, Page};
pub use page_set::PageSet;
