//! The judgement on a plan. It goes into reports and the journal, so it holds no secret.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Action, AttributeChange};

/// Of one row or of a whole plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Safe,
    NeedsReview,
    DataAtRisk,
}

/// Where a planned change comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    AlreadyPlanned,
    Regenerated,
    Migration,
    RehearsalFolder,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Assessment {
    pub verdict: Verdict,
    /// Such as "6 volumes would be destroyed and recreated empty".
    pub headline: String,
    /// Data at risk first, then what needs review, then the rest.
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// An instance's address (the old one for a recreate), or `output.NAME`.
    pub address: String,
    /// What `--allow` takes. It is the address, unless several objects whose data is at risk have that.
    pub accept_as: String,
    /// For a recreate, the name in the configuration.
    pub new_address: Option<String>,
    pub action: Action,
    pub risk: Verdict,
    pub origin: Origin,
    /// The noun for an object that holds data, such as "volume".
    pub holds: Option<String>,
    pub deposed: bool,
    pub id: Option<String>,
    pub size: Option<String>,
    /// The paths of the attributes that force a replacement.
    pub forcing: Vec<String>,
    pub attributes: Vec<AttributeChange>,
    /// One or two sentences.
    pub why: String,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Safe => "Safe",
            Self::NeedsReview => "Needs review",
            Self::DataAtRisk => "Data at risk",
        })
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::AlreadyPlanned => "already planned",
            Self::Regenerated => "regenerated",
            Self::Migration => "the migration",
            Self::RehearsalFolder => "rehearsal folder",
        })
    }
}
