//! `discover`: prints an estate file for a repository.

use std::path::Path;

use super::console::Console;
use super::exit::Exit;
use crate::estate::{self, Discovery};
use crate::migration::Error;
use crate::plan::counted;
use crate::report::{Cleaner, json};

/// How many unpaired files the summary names. The printed file has them all.
const MOST_NAMED: usize = 5;

pub fn run(dir: &Path, console: &Console) -> Result<Exit, Error> {
    let discovery = estate::discover(dir)?;
    console.say(|cleaner| cleaner.redacted(&discovery.to_toml()))?;
    console.document(|cleaner| json::discovery(&discovery, cleaner))?;
    console.warn(&summary(&discovery, &console.cleaner));
    Ok(Exit::Done)
}

fn summary(discovery: &Discovery, cleaner: &Cleaner) -> String {
    let mut out = format!(
        "Found {} of {}",
        counted(discovery.entries.len(), "deployment"),
        counted(discovery.stack_count(), "stack")
    );
    out += &match discovery.terragrunt_units.len() {
        0 => ".\n".to_owned(),
        units => format!(", and {}.\n", counted(units, "Terragrunt unit")),
    };
    let incomplete = discovery
        .entries
        .iter()
        .filter(|entry| !entry.gaps.is_empty());
    if let count @ 1.. = incomplete.count() {
        out += &format!(
            "To complete or check: {}, marked TODO.\n",
            counted(count, "entry")
        );
    }
    if let count @ 1.. = discovery.left_out.len() {
        out += &format!(
            "Left out: {}, listed at the end.\n",
            counted(count, "folder")
        );
    }
    for remark in discovery.unpaired.iter().take(MOST_NAMED) {
        let (path, reason) = (cleaner.name(&remark.path), cleaner.name(&remark.reason));
        out += &format!("Not paired: {path}, since {reason}.\n");
    }
    if let more @ 1.. = discovery.unpaired.len().saturating_sub(MOST_NAMED) {
        out += &format!("Not paired: {more} more, listed at the end.\n");
    }
    out
}
