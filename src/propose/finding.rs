//! What the operator is told about a stack.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Rule;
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The same on every run over the same files.
    pub id: String,
    pub rule: &'static Rule,
    pub fix: Resolution,
    pub location: Location,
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
            // `--fix` takes it in any checkout. The line's digest tells files of one name apart.
            Resolution::Offered => {
                let digest = Sha256::digest(location.excerpt());
                let (file, line, column) =
                    (location.file.name(), location.line(), location.column());
                format!(
                    "{}:{file}:{line}:{column}:{:02x}{:02x}",
                    rule.name, digest[0], digest[1]
                )
            }
            _ => format!("{}:{location}", rule.name),
        };
        Self {
            id,
            rule,
            fix,
            location,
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

    /// Replaces the id with one that names `subject` in place of the location.
    pub fn about(self, subject: impl std::fmt::Display) -> Self {
        Self {
            id: format!("{}:{subject}", self.rule.name),
            ..self
        }
    }
}
