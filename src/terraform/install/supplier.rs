//! What the places to download from have in common.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use super::error::InstallError;
use super::package::Package;
use super::request::{Request, WantedVersion};
use crate::terraform::runner::Runner;
use crate::version::{Release, Version};

/// Sent before each wait, and during a download if the source tells how much has arrived.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Progress {
    pub package: Package,
    pub version: WantedVersion,
    /// Such as a URL, which has no password in it.
    pub awaited: String,
    pub bytes: u64,
    /// Unknown with conda-forge.
    pub total: Option<u64>,
}

/// Sends the progress of one request.
#[derive(Clone, Copy)]
pub(super) struct Reporter<'a> {
    pub request: &'a Request,
    pub listener: &'a dyn Fn(Progress),
}

impl Reporter<'_> {
    pub fn waiting_for(self, awaited: &str) {
        self.received(awaited, 0, None);
    }

    pub fn received(self, awaited: &str, bytes: u64, total: Option<u64>) {
        (self.listener)(Progress {
            package: self.request.package.clone(),
            version: self.request.wanted.clone(),
            awaited: awaited.to_owned(),
            bytes,
            total,
        });
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Installing {} {}", self.package, self.version)?;
        if self.bytes == 0 {
            write!(f, ": waiting for {}", self.awaited)?;
        }
        Ok(())
    }
}

/// A place to download one package from.
pub(super) trait Supplier {
    /// What to call it in a message.
    fn name(&self) -> String;

    /// The versions that run on this platform.
    fn versions(&self) -> Result<BTreeSet<Version>, InstallError>;

    /// Leaves the executable somewhere in the empty folder `staging`, and returns its path.
    fn fetch(&self, version: &Version, staging: &Path) -> Result<PathBuf, InstallError>;
}

pub(super) fn stop_if_cancelled(runner: &Runner) -> Result<(), InstallError> {
    if runner.cancel_token().is_cancelled() {
        Err(InstallError::Interrupted)
    } else {
        Ok(())
    }
}

/// The error for a version that the supplier lacks. It names the nearest versions that it has.
pub(super) fn unavailable(
    request: &Request,
    supplier: &dyn Supplier,
    offered: &BTreeSet<Version>,
) -> InstallError {
    let stable: Vec<_> = offered
        .iter()
        .filter(|v| v.pre.is_empty() && v.build.is_empty())
        .collect();
    let at = stable.partition_point(|version| match (&request.wanted, request.first_choice()) {
        (WantedVersion::Newest(Some(series)), _) => Release::of(version) < *series,
        (_, first_choice) => first_choice.is_none_or(|first| *version < first),
    });
    let near: Vec<_> = stable
        .iter()
        .take(at + 2)
        .skip(at.saturating_sub(2))
        .map(ToString::to_string)
        .collect();
    let near = if near.is_empty() {
        String::new()
    } else {
        format!(" (nearest: {})", near.join(", "))
    };
    let hint = format!("{near}; ask for another version, or try another --source");
    InstallError::Unavailable {
        request: request.to_string(),
        place: supplier.name(),
        hint,
    }
}
