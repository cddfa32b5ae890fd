//! Terraform's releases and its version constraints.

use std::fmt;
use std::str::FromStr;

pub use semver::Version;
use serde::{Deserialize, Serialize};

/// A release series: what a migration targets, and the role that a binary has in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Release {
    Terraform { major: u64, minor: u64 },
    Tofu,
}

impl Release {
    pub const V0_11: Self = Self::Terraform {
        major: 0,
        minor: 11,
    };
    pub const V0_12: Self = Self::Terraform {
        major: 0,
        minor: 12,
    };
    pub const V0_13: Self = Self::Terraform {
        major: 0,
        minor: 13,
    };

    /// The series of a Terraform version.
    pub fn of(version: &Version) -> Self {
        Self::Terraform {
            major: version.major,
            minor: version.minor,
        }
    }

    /// The registry's host, for providers whose source address names no host.
    pub fn registry(self) -> &'static str {
        match self {
            Self::Terraform { .. } => "registry.terraform.io",
            Self::Tofu => "registry.opentofu.org",
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Terraform { major, minor } => f.pad(&format!("{major}.{minor}")),
            Self::Tofu => f.pad("tofu"),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum VersionError {
    #[error("{0:?} is not a release; write 0.12, 0.13, 1.N or tofu")]
    Release(String),
    #[error("{0:?} is not a version constraint")]
    Constraint(String),
}

impl FromStr for Release {
    type Err = VersionError;

    fn from_str(text: &str) -> Result<Self, VersionError> {
        if matches!(text, "tofu" | "opentofu") {
            return Ok(Self::Tofu);
        }
        match parse_loose(text) {
            Some((version, 2..)) => Ok(Self::of(&version)),
            _ => Err(VersionError::Release(text.to_owned())),
        }
    }
}

impl From<Release> for String {
    fn from(release: Release) -> Self {
        release.to_string()
    }
}

impl TryFrom<String> for Release {
    type Error = VersionError;

    fn try_from(text: String) -> Result<Self, VersionError> {
        text.parse()
    }
}

/// Reads a version as Terraform does: `v2`, `2.7` and `2.7.0-beta1` are all versions.
pub fn parse_version(text: &str) -> Option<Version> {
    parse_loose(text).map(|(version, _)| version)
}

/// The version, and how many of its numbers were written.
fn parse_loose(text: &str) -> Option<(Version, usize)> {
    let text = text.trim().trim_start_matches('v').split('+').next()?;
    let (numbers, pre) = text.split_once('-').unwrap_or((text, ""));
    let numbers: Vec<u64> = numbers
        .split('.')
        .map(|n| n.parse().ok())
        .collect::<Option<_>>()?;
    let at = |index: usize| numbers.get(index).copied().unwrap_or(0);
    let version = Version {
        pre: pre.parse().ok()?,
        ..Version::new(at(0), at(1), at(2))
    };
    (numbers.len() <= 3).then_some((version, numbers.len()))
}

/// A constraint such as `>= 1.2, != 1.3.0` or `~> 2.7`. The default allows every version.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Constraint(Vec<Clause>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Clause {
    operator: Operator,
    version: Version,
    numbers_written: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Pessimistic,
}

impl Constraint {
    pub fn allows(&self, version: &Version) -> bool {
        self.0.iter().all(|clause| clause.allows(version))
    }

    /// The constraint that holds where both do.
    pub fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// The versions that the clauses name.
    pub fn bounds(&self) -> impl Iterator<Item = &Version> {
        self.0.iter().map(|clause| &clause.version)
    }
}

impl Clause {
    fn allows(&self, version: &Version) -> bool {
        let bound = &self.version;
        match self.operator {
            Operator::Equal => version == bound,
            Operator::NotEqual => version != bound,
            Operator::Less => version < bound,
            Operator::AtMost => version <= bound,
            Operator::Greater => version > bound,
            Operator::AtLeast => version >= bound,
            Operator::Pessimistic => {
                // Only the last number that was written may rise.
                let fixed = self.numbers_written - 1;
                let actual = [version.major, version.minor];
                let required = [bound.major, bound.minor];
                version >= bound && actual[..fixed] == required[..fixed]
            }
        }
    }
}

impl FromStr for Constraint {
    type Err = VersionError;

    fn from_str(text: &str) -> Result<Self, VersionError> {
        const OPERATORS: [(&str, Operator); 7] = [
            ("~>", Operator::Pessimistic),
            (">=", Operator::AtLeast),
            ("<=", Operator::AtMost),
            ("!=", Operator::NotEqual),
            (">", Operator::Greater),
            ("<", Operator::Less),
            ("=", Operator::Equal),
        ];
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let clause = |part: &str| {
            let part = part.trim();
            let (rest, operator) = OPERATORS
                .iter()
                .find_map(|(sign, operator)| Some((part.strip_prefix(sign)?, *operator)))
                .unwrap_or((part, Operator::Equal));
            let (version, numbers_written) = parse_loose(rest)?;
            Some(Clause {
                operator,
                version,
                numbers_written,
            })
        };
        let clauses = text.split(',').map(clause).collect::<Option<_>>();
        clauses
            .map(Self)
            .ok_or_else(|| VersionError::Constraint(text.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constraints_follow_terraforms_operators() {
        for (constraint, version, allowed) in [
            ("0.11.14", "0.11.15", false),
            ("~> 1.0", "1.60.0", true),
            ("~> 1.0", "2.0.0", false),
            ("~> 0.11.7", "0.12.0", false),
            ("~> 2", "3.0.0", true),
            (">= 1.2, != 1.3.0", "1.3.0", false),
            ("<0.12", "0.11.14", true),
            ("", "9.0.0", true),
        ] {
            let parsed: Constraint = constraint.parse().unwrap();
            assert_eq!(
                parsed.allows(&version.parse().unwrap()),
                allowed,
                "{constraint} on {version}"
            );
        }
        assert!("latest".parse::<Constraint>().is_err());
    }

    #[test]
    fn releases_are_ordered_by_age() {
        let releases: Vec<Release> = ["0.11", "0.13.7", "1.5", "1.15", "tofu"]
            .map(|r| r.parse().unwrap())
            .into();
        assert!(releases.is_sorted());
        assert!("1".parse::<Release>().is_err());
    }
}
