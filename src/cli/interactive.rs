//! Starts the terminal UI.

use std::io::{self, IsTerminal};

use super::args::Flags;
use super::console::Console;
use crate::migration::{Error, Options, RehearsalReport, UsageError};
use crate::tui;

pub fn has_terminal(flags: &Flags) -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal() && !flags.json
}

/// Returns the report of the commit, if one was made and stands.
pub fn run(
    options: Options,
    flags: &Flags,
    console: &Console,
) -> Result<Option<RehearsalReport>, Error> {
    if let Some(missing) = options.roots.iter().find(|root| !root.is_dir()) {
        return Err(UsageError::NoSuchFolder(missing.clone()).into());
    }
    if !has_terminal(flags) {
        return Err(UsageError::NoTerminal.into());
    }
    console.rest();
    let settings = tui::UiSettings {
        options,
        allow: flags.allow.clone(),
        is_read_only: flags.read_only,
        shows_keys: flags.show_keys,
        recording: flags.record.clone(),
    };
    tui::run(settings, &console.context, &console.cleaner)
}
