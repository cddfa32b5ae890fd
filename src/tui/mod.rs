//! The guided terminal UI.
//!
//! The keymap turns a key into an intent. The current page refuses the intent or answers it with commands, which
//! the shell carries out. Those that change the open stack may start work on other threads, and the workers reply
//! on the one channel that keys and signals also arrive on.

mod activity;
mod assignments;
mod command;
mod deployment_list;
mod event_loop;
mod finding_list;
mod jobs;
mod keymap;
mod pages;
mod questions;
mod recording;
mod records;
mod shell;
mod site_text;
mod stack;
mod terminal;
mod widgets;
mod work;
mod worker;

pub use assignments::parse as parse_assignments;
pub use event_loop::{UiSettings, run};
