//! What the places to download from have in common.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::error::InstallError;
use super::package::Package;
use super::request::{Request, WantedVersion};
use crate::terraform::runner::Runner;
use crate::version::{Release, Version};

/// Sent when a download starts, and during it if the source tells how much has arrived.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Progress {
    pub package: Package,
    pub version: Version,
    pub bytes: u64,
    /// Unknown with conda-forge.
    pub total: Option<u64>,
}

/// A place to download from.
pub(super) trait Supplier {
    /// What to call it in a message.
    fn name(&self) -> String;

    /// The versions that run on this platform.
    fn versions(&self, package: &Package) -> Result<BTreeSet<Version>, InstallError>;

    /// Leaves the executable somewhere in the empty folder `staging`, and returns its path.
    fn fetch(
        &self,
        package: &Package,
        version: &Version,
        staging: &Path,
    ) -> Result<PathBuf, InstallError>;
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
