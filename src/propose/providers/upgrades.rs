//! The provider upgrades that the operator asks for.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use crate::version::{Constraint, Release, Version};

/// Older releases do not keep the upgraded state in a saved plan.
pub const FIRST_FOR_UPGRADES: Release = Release::Terraform { major: 1, minor: 0 };

/// `--providers` and `--provider`. The default upgrades nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Upgrades {
    /// Every provider that is not named goes to its latest release.
    pub all: bool,
    pub named: BTreeMap<String, Upgrade>,
}

/// The VERSION of `--provider NAME=VERSION`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Upgrade {
    /// The version that the stack has today, where its files do not tell.
    pub from: Option<Version>,
    pub to: Goal,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Goal {
    Keep,
    Latest,
    /// The newest release that starts with these one or two numbers.
    Series(Vec<u64>),
    Exactly(Version),
}

#[derive(Debug, thiserror::Error)]
#[error(
    "{0:?} is not a provider version; write 6.46.0, 6, latest or keep, or 4.67.0..6 to name today's too"
)]
pub struct UpgradeError(String);

static LATEST: Upgrade = Upgrade {
    from: None,
    to: Goal::Latest,
};

impl Upgrades {
    /// `None` for a provider that keeps its version.
    pub fn of(&self, provider: &str) -> Option<&Upgrade> {
        let asked = self.named.get(provider).or(self.all.then_some(&LATEST));
        asked.filter(|upgrade| upgrade.to != Goal::Keep)
    }

    pub fn any(&self) -> bool {
        self.all || self.named.values().any(|upgrade| upgrade.to != Goal::Keep)
    }
}

impl Goal {
    /// The releases among which the newest is taken.
    pub fn range(&self) -> Constraint {
        let text = match self {
            Self::Keep | Self::Latest => String::new(),
            Self::Series(_) => format!("~> {self}.0"),
            Self::Exactly(version) => version.to_string(),
        };
        text.parse().unwrap_or_default()
    }
}

impl FromStr for Upgrade {
    type Err = UpgradeError;

    fn from_str(text: &str) -> Result<Self, UpgradeError> {
        let wrong = || UpgradeError(text.to_owned());
        let version = |text: &str| text.trim().trim_start_matches('v').parse::<Version>();
        let (from, to) = match text.split_once("..") {
            Some((from, to)) => (Some(version(from).map_err(|_| wrong())?), to.trim()),
            None => (None, text.trim()),
        };
        let numbers: Result<Vec<u64>, _> = to
            .trim_start_matches('v')
            .split('.')
            .map(str::parse)
            .collect();
        let to = match (to, version(to), numbers) {
            ("keep", ..) => Goal::Keep,
            ("latest", ..) => Goal::Latest,
            (_, Ok(version), _) => Goal::Exactly(version),
            (_, _, Ok(numbers)) if numbers.len() <= 2 => Goal::Series(numbers),
            _ => return Err(wrong()),
        };
        Ok(Self { from, to })
    }
}

impl fmt::Display for Upgrade {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(from) = &self.from {
            write!(f, "{from}..")?;
        }
        self.to.fmt(f)
    }
}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Keep => f.write_str("keep"),
            Self::Latest => f.write_str("latest"),
            Self::Series(numbers) => {
                let numbers: Vec<String> = numbers.iter().map(u64::to_string).collect();
                f.write_str(&numbers.join("."))
            }
            Self::Exactly(version) => version.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_read_and_written_again() {
        for (text, allowed, refused) in [
            ("5", "5.100.0", "6.0.0"),
            ("5.3", "5.3.9", "5.4.0"),
            ("4.67.0..5.3.1", "5.3.1", "5.3.2"),
        ] {
            let upgrade: Upgrade = text.parse().unwrap();
            assert_eq!(upgrade.to_string(), text);
            let allows = |version: &str| upgrade.to.range().allows(&version.parse().unwrap());
            assert!(allows(allowed) && !allows(refused), "{text}");
        }
        for text in ["", "~> 5.0", "newest", "4..5", "1.2.3.4"] {
            assert!(text.parse::<Upgrade>().is_err(), "{text}");
        }
    }
}
