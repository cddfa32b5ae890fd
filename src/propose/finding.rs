//! What the operator is told about a stack.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Rule, Tag};
use crate::syntax::Location;

/// Who deals with a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Resolution {
    /// The proposal's files have the fix.
    Automatic,
    /// They have it once the operator accepts it.
    Offered,
    /// Only the operator can fix it, and it blocks the migration.
    Manual,
    /// Worth knowing, but no work to do.
    Note,
}

/// What a finding is about, where a front end has to act on that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The name of a provider whose address in the registry the operator has to give.
    ProviderWithoutSource(String),
    /// What a provider's upgrade takes, with the major release that makes it necessary.
    Upgrade { provider: String, major: u64 },
    /// A call of a downloaded module that has to be vendored.
    ModuleToVendor,
    /// A call of a module in a checkout, which has to be released under this tag.
    CallOfCheckout(Tag),
    /// The Terragrunt unit in this folder cannot be given the settings that it needs, and so cannot be migrated.
    FailedUnit(PathBuf),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The same on every run over the same files.
    pub id: String,
    pub rule: &'static Rule,
    pub fix: Resolution,
    pub location: Location,
    pub subject: Option<Subject>,
    pub message: String,
    /// What was done, or what to do. May be empty.
    pub remedy: String,
}

impl Finding {
    pub fn new(
        rule: &'static Rule,
        fix: Resolution,
        location: Location,
        message: impl Into<String>,
    ) -> Self {
        let id = match fix {
            Resolution::Offered => offer_id(rule, &location),
            _ => format!("{}:{location}", rule.name),
        };
        Self {
            id,
            rule,
            fix,
            location,
            subject: None,
            message: message.into(),
            remedy: String::new(),
        }
    }

    pub fn remedy(self, remedy: impl Into<String>) -> Self {
        Self {
            remedy: remedy.into(),
            ..self
        }
    }

    /// Replaces the id with one that has `name` in place of the location.
    pub fn about(self, name: impl std::fmt::Display) -> Self {
        Self {
            id: format!("{}:{name}", self.rule.name),
            ..self
        }
    }
}

/// The id that `--fix` takes. It has no folder in it, so it holds in any checkout; a digest of the line tells
/// files of one name apart.
pub(super) fn offer_id(rule: &Rule, location: &Location) -> String {
    let digest = Sha256::digest(location.excerpt());
    let (file, line, column) = (location.file.name(), location.line(), location.column());
    format!(
        "{rule}:{file}:{line}:{column}:{:02x}{:02x}",
        digest[0], digest[1]
    )
}
