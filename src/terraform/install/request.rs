//! What to install, and which version of it.

use std::fmt;
use std::str::FromStr;

use super::error::InstallError;
use super::package::Package;
use crate::version::{Constraint, Release, Version};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub package: Package,
    pub(super) wanted: WantedVersion,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WantedVersion {
    Exactly(Version),
    /// The newest stable version of a series, or of all.
    Newest(Option<Release>),
    Near {
        preferred: Option<Version>,
        acceptable: Constraint,
    },
}

impl Request {
    pub fn exact(package: Package, version: Version) -> Self {
        Self {
            package,
            wanted: WantedVersion::Exactly(version),
        }
    }

    /// Any version of the series that is installed, or else its newest.
    pub fn series(release: Release) -> Self {
        match release {
            Release::Tofu => Self {
                package: Package::Tofu,
                wanted: WantedVersion::Newest(None),
            },
            series => Self {
                package: Package::Terraform,
                wanted: WantedVersion::Newest(Some(series)),
            },
        }
    }

    /// `preferred` if the source has it; otherwise the nearest acceptable version, older ones first.
    /// With no preference, the newest acceptable one.
    pub fn provider(name: &str, preferred: Option<Version>, acceptable: Constraint) -> Self {
        Self {
            package: Package::Provider(name.to_owned()),
            wanted: WantedVersion::Near {
                preferred,
                acceptable,
            },
        }
    }

    /// The version that the request prefers to all others, if it names one.
    pub(super) fn first_choice(&self) -> Option<&Version> {
        match &self.wanted {
            WantedVersion::Exactly(version) => Some(version),
            WantedVersion::Newest(_) => None,
            WantedVersion::Near { preferred, .. } => preferred.as_ref(),
        }
    }

    pub(super) fn choose<'a>(
        &self,
        offered: impl IntoIterator<Item = &'a Version>,
    ) -> Option<Version> {
        let first_choice = self.first_choice();
        let suits = |version: &&Version| match &self.wanted {
            _ if Some(*version) == first_choice => true,
            _ if !version.pre.is_empty() || !version.build.is_empty() => false,
            WantedVersion::Exactly(_) => false,
            WantedVersion::Newest(series) => {
                series.is_none_or(|series| series == Release::of(version))
            }
            WantedVersion::Near { acceptable, .. } => acceptable.allows(version),
        };
        let (older, newer): (Vec<_>, Vec<_>) = offered
            .into_iter()
            .filter(suits)
            .partition(|version| first_choice.is_none_or(|first| *version <= first));
        older.into_iter().max().or(newer.into_iter().min()).cloned()
    }
}

/// Reads `0.12.31`, `0.12`, `tofu`, or a name and a version as in `tofu@1.11.5` and `aws@2.70.0`.
impl FromStr for Request {
    type Err = InstallError;

    fn from_str(text: &str) -> Result<Self, InstallError> {
        let (name, version) = text.split_once('@').unwrap_or(("terraform", text));
        let package = match name {
            "terraform" => Package::Terraform,
            "tofu" | "opentofu" => Package::Tofu,
            "consul" => Package::Consul,
            "terragrunt" => Package::Terragrunt,
            provider => Package::Provider(
                provider
                    .trim_start_matches("terraform-provider-")
                    .to_owned(),
            ),
        };
        match (version.trim_start_matches('v').parse(), version.parse()) {
            (Ok(version), _) => Ok(Self::exact(package, version)),
            (_, Ok(release)) if package == Package::Terraform => Ok(Self::series(release)),
            _ => Err(InstallError::Request(text.to_owned())),
        }
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.package)?;
        match (&self.wanted, self.first_choice()) {
            (WantedVersion::Newest(Some(series)), _) => write!(f, " {series}"),
            (_, Some(version)) => write!(f, " {version}"),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for WantedVersion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exactly(version)
            | Self::Near {
                preferred: Some(version),
                ..
            } => write!(f, "{version}"),
            Self::Newest(Some(series)) => write!(f, "{series}"),
            Self::Newest(None) | Self::Near { .. } => f.write_str("(newest)"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(request: &Request) -> Option<String> {
        let offered = [
            "0.12.9",
            "0.12.31",
            "0.12.32-rc1",
            "2.30.0",
            "2.62.0",
            "3.0.0",
        ]
        .map(|v| v.parse().unwrap());
        request.choose(&offered).map(|version| version.to_string())
    }

    #[test]
    fn a_series_gives_its_newest_stable_version_and_an_exact_request_no_other() {
        for (text, version) in [
            ("0.12", Some("0.12.31")),
            ("v0.12.9", Some("0.12.9")),
            ("0.12.32-rc1", Some("0.12.32-rc1")),
            ("0.12.30", None),
            ("tofu", Some("3.0.0")),
            ("aws@2.30.0", Some("2.30.0")),
        ] {
            assert_eq!(chosen(&text.parse().unwrap()).as_deref(), version, "{text}");
        }
        for text in ["", "latest", "12", "aws@2", "tofu@0.12"] {
            assert!(text.parse::<Request>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_provider_falls_back_to_the_nearest_acceptable_version() {
        for (preferred, acceptable, version) in [
            ("2.70.0", ">= 2.7", Some("2.62.0")),
            ("2.10.0", ">= 2.7", Some("2.30.0")),
            ("2.70.0", "~> 2.65", None),
        ] {
            let request =
                Request::provider("aws", preferred.parse().ok(), acceptable.parse().unwrap());
            assert_eq!(
                chosen(&request).as_deref(),
                version,
                "{preferred} within {acceptable}"
            );
        }
    }
}
