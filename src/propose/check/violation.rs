//! What a check returns.

use super::Fix;
use crate::propose::{Finding, Resolution, Rule, Subject};
use crate::syntax::Location;
use crate::version::Version;

/// A finding with its fix. The finding's resolution says when the driver applies the fix.
pub struct Violation {
    pub finding: Finding,
    pub fix: Fix,
    pub is_once_per_file: bool,
}

impl Violation {
    /// The fix is always applied, so it must keep the configuration's meaning.
    pub fn automatic(
        rule: &'static Rule,
        at: Location,
        message: impl Into<String>,
        fix: Fix,
    ) -> Self {
        Self::new(Finding::new(rule, Resolution::Automatic, at, message), fix)
    }

    /// The fix is applied once the operator accepts it.
    pub fn offered(
        rule: &'static Rule,
        at: Location,
        message: impl Into<String>,
        fix: Fix,
    ) -> Self {
        Self::new(Finding::new(rule, Resolution::Offered, at, message), fix)
    }

    /// Blocks the migration until the operator has fixed it.
    pub fn manual(rule: &'static Rule, at: Location, message: impl Into<String>) -> Self {
        Self::new(
            Finding::new(rule, Resolution::Manual, at, message),
            Fix::default(),
        )
    }

    /// Worth knowing, but no work to do.
    pub fn note(rule: &'static Rule, at: Location, message: impl Into<String>) -> Self {
        Self::new(
            Finding::new(rule, Resolution::Note, at, message),
            Fix::default(),
        )
    }

    fn new(finding: Finding, fix: Fix) -> Self {
        Self {
            finding,
            fix,
            is_once_per_file: false,
        }
    }

    /// Says what was done, or what to do.
    pub fn remedy(mut self, remedy: impl Into<String>) -> Self {
        self.finding.remedy = remedy.into();
        self
    }

    pub fn subject(mut self, subject: Subject) -> Self {
        self.finding.subject = Some(subject);
        self
    }

    /// Counts it towards the cost of a provider's upgrade to this release.
    pub fn of_upgrade(self, provider: &str, release: &Version) -> Self {
        self.subject(Subject::Upgrade {
            provider: provider.to_owned(),
            major: release.major,
        })
    }

    /// Puts `name` in the id in place of the location, for findings that share a location.
    pub fn about(mut self, name: impl std::fmt::Display) -> Self {
        self.finding = self.finding.about(name);
        self
    }

    /// Has the driver report only the first of these in a file, with a count of the others. All are fixed.
    pub fn once_per_file(mut self) -> Self {
        self.is_once_per_file = true;
        self
    }
}
