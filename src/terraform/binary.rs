//! A Terraform or OpenTofu binary, and which of several to use.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::version::{Release, Version};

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
}
