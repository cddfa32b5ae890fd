//! Values and their changes, with secrets masked.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::secrets::MASK;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AttributeChange {
    /// Dotted, as in `tags.Name` or `ingress.0.from_port`.
    pub path: String,
    pub before: Shown,
    pub after: Shown,
    pub forces_replacement: bool,
}

/// A value that may be shown to anyone.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shown {
    Absent,
    Unknown,
    Sensitive,
    Text(String),
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Absent => f.pad("(none)"),
            Self::Unknown => f.pad("(known after apply)"),
            Self::Sensitive => f.pad(MASK),
            Self::Text(text) => f.pad(&format!("{text:?}")),
        }
    }
}
