//! The provider versions on offer, and the ones that are picked.

use crate::version::{Constraint, Version};

/// A provider binary that is on this machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProviderOffer {
    pub name: String,
    pub version: Version,
    /// The stack's own `init` installed or selected it.
    pub in_use: bool,
}

/// What can be had besides the offers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Availability {
    /// Nothing: the operator gave a plugin folder.
    OnlyThese,
    /// Any published release.
    CanInstall,
    /// Nothing will be run, so a provider that is not installed is only reported.
    #[default]
    Unknown,
}

/// The version of a provider for one Terraform binary.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pick {
    /// One of the offers.
    Installed(Version),
    /// No offer will do. Under [`Availability::CanInstall`], install it and choose again.
    Wanted(Wanted),
}

/// The releases that would do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wanted {
    pub range: Constraint,
    /// The best release in `range`, where the catalogue or a pin names one. Otherwise take the newest in it.
    pub best: Option<Version>,
}

impl Pick {
    pub fn installed(&self) -> Option<&Version> {
        match self {
            Self::Installed(version) => Some(version),
            Self::Wanted(_) => None,
        }
    }

    /// The installed version, or else the best one to get.
    pub fn version(&self) -> Option<&Version> {
        match self {
            Self::Installed(version) => Some(version),
            Self::Wanted(wanted) => wanted.best.as_ref(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProviderChoice {
    /// For 0.11's plan of the untouched configuration: the pins as they stand allow it.
    pub today: Pick,
    /// For the target. Pins that exclude it are rewritten.
    pub target: Pick,
    /// The address that the configuration declares or the state holds, such as `hashicorp/aws`.
    pub declared_source: Option<String>,
    pub course: Course,
}

/// What the migration does with a provider.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Course {
    /// It stays as near to today's version as the target allows.
    Kept,
    /// The operator has asked for an upgrade. `from` is the version that it would have had, and may be the same.
    Upgraded { from: Pick },
    /// The stack no longer uses it afterwards.
    Replaced,
    /// The stack uses it only afterwards.
    Added,
}

impl ProviderChoice {
    /// Its version for 0.12 and later, before any upgrade.
    pub fn before(&self) -> Option<&Pick> {
        match &self.course {
            Course::Kept | Course::Replaced => Some(&self.target),
            Course::Upgraded { from } => Some(from),
            Course::Added => None,
        }
    }

    /// Its version after the migration.
    pub fn after(&self) -> Option<&Pick> {
        (self.course != Course::Replaced).then_some(&self.target)
    }

    pub fn changes_version(&self) -> bool {
        self.before() != self.after()
    }
}
