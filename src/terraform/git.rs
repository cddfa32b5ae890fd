//! Asks git what a revision holds.

use std::ffi::OsString;
use std::path::Path;

use super::invocation::quote;
use super::runner::{Job, Runner};

/// A file's bytes at a revision. `None` if there is no git, no such revision or no such file in it.
pub fn committed_file(runner: &Runner, revision: &str, file: &Path) -> Option<Vec<u8>> {
    let mut object = OsString::from(format!("{revision}:./"));
    object.push(file.file_name()?);
    let job = Job {
        program: which::which_in("git", runner.environment().get("PATH"), file.parent()?).ok()?,
        shown: format!("git cat-file blob {}", quote(&object.to_string_lossy())),
        args: vec!["cat-file".into(), "blob".into(), object],
        dir: file.parent()?.to_owned(),
        quiet: true,
        ..Job::default()
    };
    match runner.execute(job) {
        Ok(output) if output.succeeded() => Some(output.stdout),
        _ => None,
    }
}
