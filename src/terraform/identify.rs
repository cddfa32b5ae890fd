//! Finds out a binary's release and version by running `version`.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::binary::{Binary, BinarySource};
use super::cache::CacheEntry;
use super::files::file_name;
use super::invocation::Invocation;
use super::process::Limits;
use super::runner::{Job, RunError, Runner};
use crate::version::{Release, Version, parse_version};

const VERSION_LIMITS: Limits = Limits {
    time: Duration::from_secs(15),
    bytes: 1 << 16,
};
/// Every release is several times this size; scripts and tenv's proxies are far below it.
const SMALLEST_RELEASE: u64 = 16 << 20;

#[derive(Debug, thiserror::Error)]
pub enum IdentifyError {
    #[error("cannot run {}: {source}", path.display())]
    Unusable { path: PathBuf, source: io::Error },
    #[error("{} is not Terraform or OpenTofu: `version` {answer}", path.display())]
    NotTerraform { path: PathBuf, answer: String },
    #[error(transparent)]
    Run(#[from] RunError),
}

/// Identifies the binary that the operator named. A bare name that is no file here is looked up on `PATH`.
pub fn identify(runner: &Runner, path: &Path) -> Result<Binary, IdentifyError> {
    let is_command = path.components().count() == 1 && !path.is_file();
    if is_command && let Some(found) = runner.environment().which(path) {
        return identify_as(runner, found, BinarySource::Given);
    }
    let path = std::path::absolute(path).map_err(|source| IdentifyError::Unusable {
        path: path.to_owned(),
        source,
    })?;
    identify_as(runner, path, BinarySource::Given)
}

pub(super) fn identify_as(
    runner: &Runner,
    path: PathBuf,
    origin: BinarySource,
) -> Result<Binary, IdentifyError> {
    let cached = if is_real_release(&path) {
        CacheEntry::about_file(runner.environment(), "versions", &path)
    } else {
        CacheEntry::disabled()
    };
    let (release, version) = match cached.read().as_deref().and_then(read_version) {
        Some(known) => known,
        None => {
            let (answer, identity) = ask(runner, &path, VERSION_LIMITS)?;
            cached.write(&answer);
            identity
        }
    };
    Ok(Binary {
        path,
        version,
        release,
        origin,
    })
}

/// Runs `version` in an empty folder, where no stack can affect the answer.
fn ask(
    runner: &Runner,
    path: &Path,
    limits: Limits,
) -> Result<(String, (Release, Version)), IdentifyError> {
    let unusable = |source| IdentifyError::Unusable {
        path: path.to_owned(),
        source,
    };
    let not_terraform = |answer| IdentifyError::NotTerraform {
        path: path.to_owned(),
        answer,
    };
    let empty = tempfile::tempdir().map_err(unusable)?;
    let job = Job {
        limits: Some(limits),
        ..Job::terraform(path, Invocation::version(empty.path()).quiet())
    };
    let output = runner.execute(job).map_err(|error| match error {
        RunError::Io { source, .. } => unusable(source),
        RunError::TimedOut { after, .. } => {
            not_terraform(format!("gave no answer in {} seconds", after.as_secs()))
        }
        RunError::Signalled { signal, .. } => {
            not_terraform(format!("was ended by signal {signal}"))
        }
        other => other.into(),
    })?;
    let answer = output.stdout_text().into_owned();
    match read_version(&answer) {
        Some(identity) => Ok((answer, identity)),
        None => Err(not_terraform(match output.error_text().lines().next() {
            Some(line) => format!("printed {:?}", line.chars().take(120).collect::<String>()),
            None => format!("printed nothing, with exit code {}", output.code),
        })),
    }
}

/// A wrapper may print lines of its own first. Only this text tells OpenTofu from Terraform.
fn read_version(answer: &str) -> Option<(Release, Version)> {
    answer.lines().find_map(|line| {
        let (product, rest) = line.trim().split_once(" v")?;
        let version = parse_version(rest.split_whitespace().next()?)?;
        match product {
            "Terraform" => Some((Release::of(&version), version)),
            "OpenTofu" => Some((Release::Tofu, version)),
            _ => None,
        }
    })
}

/// Whether the file is a release and not a wrapper, so that its version changes only if the file does.
fn is_real_release(path: &Path) -> bool {
    let mut start = [0; 2];
    let read = std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && &start != b"#!" && !is_small(path) && !is_shim(path)
}

fn is_small(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|stat| stat.len() < SMALLEST_RELEASE)
}

/// Whether the file is a version manager's shim, which picks a version by folder and may download it.
pub(super) fn is_shim(path: &Path) -> bool {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let in_shims = |path: &Path| path.parent().is_some_and(|dir| file_name(dir) == "shims");
    let beside_manager = || {
        ["tfenv", "tofuenv", "tenv"]
            .iter()
            .any(|name| target.with_file_name(name).is_file())
    };
    in_shims(path)
        || in_shims(&target)
        || matches!(
            file_name(&target),
            "mise" | "rtx" | "asdf" | "aqua-proxy" | "proto-shim"
        )
        || matches!(file_name(&target), "terraform" | "tofu")
            && is_small(&target)
            && beside_manager()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terraform::Environment;

    #[test]
    fn a_program_that_never_answers_is_given_up() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("terraform");
        // Written by a child, so that no fork of this process holds the script open for writing.
        duct::cmd!(
            "sh",
            "-c",
            r#"printf '#!/bin/sh\nsleep 600\n' >"$0"; chmod +x "$0""#,
            &path
        )
        .run()
        .unwrap();
        let limits = Limits {
            time: Duration::from_millis(50),
            ..VERSION_LIMITS
        };
        let error = ask(&Runner::new(Environment::from_process()), &path, limits)
            .unwrap_err()
            .to_string();
        assert!(
            error.contains("gave no answer") && error.contains(path.to_str().unwrap()),
            "{error}"
        );
    }
}
