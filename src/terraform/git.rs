//! Asks git what a revision holds.

use std::ffi::OsString;
use std::path::Path;

use super::Runner;
use super::runner::Job;

/// A file's bytes at a revision. `None` if there is no git, no such revision or no such file in it.
pub fn committed_file(runner: &Runner, revision: &str, file: &Path) -> Option<Vec<u8>> {
    let mut object = OsString::from(format!("{revision}:./"));
    object.push(file.file_name()?);
    let job = Job {
        program: which::which_in("git", runner.environment().get("PATH"), file.parent()?).ok()?,
        shown: format!(
            "git cat-file blob {}",
            super::invocation::quote(&object.to_string_lossy())
        ),
        args: vec!["cat-file".into(), "blob".into(), object],
        dir: file.parent()?.to_owned(),
        quiet: true,
        ..Job::default()
    };
    runner
        .execute(job)
        .ok()
        .filter(|output| output.succeeded())
        .map(|output| output.stdout)
}
