//! A Terraform or OpenTofu binary, identified by what it says of itself.

use std::fmt;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::cache::{Entry, file_name};
use super::process::Limits;
use super::runner::Job;
use super::{Invocation, RunError, Runner};
use crate::version::{Release, Version, parse_version};

const VERSION_LIMITS: Limits = Limits {
    time: Duration::from_secs(15),
    bytes: 1 << 16,
};
/// Every release is several times this size; scripts and tenv's proxies are far below it.
const SMALLEST_RELEASE: u64 = 16 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binary {
    /// Absolute, with links kept: it may be a wrapper.
    pub path: PathBuf,
    pub version: Version,
    pub release: Release,
    pub origin: BinarySource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BinarySource {
    /// Named with `--terraform`.
    Given,
    Path,
    Tfenv,
    Tenv,
    Asdf,
    Mise,
    Tfswitch,
    /// Installed by us.
    Cache,
}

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
    let path = match is_command
        .then(|| runner.environment().which(path))
        .flatten()
    {
        Some(found) => found,
        None => std::path::absolute(path).map_err(|source| IdentifyError::Unusable {
            path: path.to_owned(),
            source,
        })?,
    };
    identify_as(runner, path, BinarySource::Given)
}

pub(super) fn identify_as(
    runner: &Runner,
    path: PathBuf,
    origin: BinarySource,
) -> Result<Binary, IdentifyError> {
    let remembered = answers_for_itself(&path)
        .then(|| Entry::about_file(runner.environment(), "versions", &path));
    let (release, version) = match remembered
        .as_ref()
        .and_then(Entry::read)
        .and_then(|text| read_version(&text))
    {
        Some(known) => known,
        None => {
            let (answer, identity) = ask(runner, &path, VERSION_LIMITS)?;
            remembered.inspect(|entry| entry.write(&answer));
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

/// The binary to use for a release: one that the operator named, else the newest, stable ones first.
/// Among equals the earliest wins.
pub fn best_for(binaries: &[Binary], release: Release) -> Option<&Binary> {
    let suitable = binaries
        .iter()
        .rev()
        .filter(|binary| binary.release == release);
    suitable.max_by_key(|binary| {
        (
            binary.origin == BinarySource::Given,
            binary.version.pre.is_empty(),
            &binary.version,
        )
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
    let impostor = |answer| IdentifyError::NotTerraform {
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
            impostor(format!("gave no answer in {} seconds", after.as_secs()))
        }
        RunError::Signalled { signal, .. } => impostor(format!("was ended by signal {signal}")),
        other => other.into(),
    })?;
    let answer = output.stdout_text().into_owned();
    match read_version(&answer) {
        Some(identity) => Ok((answer, identity)),
        None => Err(impostor(match output.complaint().lines().next() {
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

/// Whether the file is a release itself, whose answer cannot change while the file does not.
fn answers_for_itself(path: &Path) -> bool {
    let mut start = [0; 2];
    let read = std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && &start != b"#!" && !is_small(path) && !is_shim(path)
}

fn is_small(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|stat| stat.len() < SMALLEST_RELEASE)
}

/// Whether the file is a version manager's stand-in, which picks a version by folder and may download it.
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

impl fmt::Display for Binary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let product = if self.release == Release::Tofu {
            "OpenTofu"
        } else {
            "Terraform"
        };
        f.pad(&format!("{product} {}", self.version))
    }
}

impl fmt::Display for BinarySource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Given => "--terraform",
            Self::Path => "PATH",
            Self::Tfenv => "tfenv",
            Self::Tenv => "tenv",
            Self::Asdf => "asdf",
            Self::Mise => "mise",
            Self::Tfswitch => "tfswitch",
            Self::Cache => "tfuplift",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terraform::Environment;

    #[test]
    fn a_named_binary_wins_and_then_the_newest_stable_one() {
        let binary = |version: &str, origin| {
            let version: Version = version.parse().unwrap();
            Binary {
                path: PathBuf::new(),
                release: Release::of(&version),
                version,
                origin,
            }
        };
        let mut found = vec![
            binary("0.12.9", BinarySource::Path),
            binary("0.12.31", BinarySource::Tfenv),
            binary("0.12.31", BinarySource::Cache),
            binary("0.12.32-rc1", BinarySource::Path),
            binary("0.13.7", BinarySource::Given),
        ];
        assert_eq!(best_for(&found, Release::V0_12), Some(&found[1]));
        assert_eq!(best_for(&found, Release::V0_11), None);
        found.push(binary("0.12.0", BinarySource::Given));
        assert_eq!(best_for(&found, Release::V0_12), found.last());
    }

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
