//! The judgement on one planned change. It goes into reports and the journal, so it holds no secret.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::values::top;
use super::{Action, AttributeChange};
use crate::state::Address;

/// The attributes that only label an object.
const TAGS: [&str; 6] = [
    "tags",
    "tags_all",
    "volume_tags",
    "labels",
    "resource_labels",
    "user_labels",
];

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
pub enum ChangeCause {
    AlreadyPlanned,
    Regenerated,
    Migration,
    /// The files changed outside tfuplift, and the old ones are missing.
    Unknown,
    RehearsalFolder,
    /// The refresh did not find it, nor most other objects of the state.
    NotFound,
    /// The change is in the plan without the moves, which is never committed.
    Comparison,
}

/// What a row is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RowSubject {
    /// For a recreate, its old address.
    Instance(Address),
    /// A root output, by name.
    Output(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub subject: RowSubject,
    /// What `--allow` takes. It is the address, unless several objects whose data is at risk have that.
    pub accept_as: String,
    /// For a recreate, the name in the configuration.
    pub new_address: Option<Address>,
    pub action: Action,
    pub risk: Verdict,
    pub cause: ChangeCause,
    /// The noun for an object that holds data, such as "volume".
    pub holds: Option<String>,
    pub deposed: bool,
    pub id: Option<String>,
    pub size: Option<String>,
    /// The paths of the attributes that force a replacement.
    pub forcing: Vec<String>,
    /// Those that change. A destroy has all of the object's.
    pub attributes: Vec<AttributeChange>,
    /// One or two sentences.
    pub why: String,
}

impl Row {
    /// `None` for an output.
    pub fn address(&self) -> Option<&Address> {
        match &self.subject {
            RowSubject::Instance(address) => Some(address),
            RowSubject::Output(_) => None,
        }
    }

    pub fn is_among_the_missing(&self) -> bool {
        self.cause == ChangeCause::NotFound
    }

    /// The values that tell this change from another of the same object. A destroy is the same whatever it finds.
    pub fn distinguishing_attributes(&self) -> &[AttributeChange] {
        match self.action {
            Action::Destroy => &[],
            _ => &self.attributes,
        }
    }

    /// The top-level attributes and blocks that change, each once.
    pub fn changed_attributes(&self) -> Vec<&str> {
        let names: BTreeSet<&str> = self
            .attributes
            .iter()
            .map(|change| top(&change.path))
            .collect();
        names.into_iter().collect()
    }

    /// Whether it updates something that holds data, in more than its tags.
    pub(super) fn may_erase_in_place(&self) -> bool {
        let changed = self.changed_attributes();
        let only_tags = !changed.is_empty() && changed.iter().all(|name| TAGS.contains(name));
        self.action == Action::Update && self.holds.is_some() && !only_tags
    }
}

impl fmt::Display for RowSubject {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Instance(address) => address.fmt(f),
            Self::Output(name) => write!(f, "output.{name}"),
        }
    }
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

impl fmt::Display for ChangeCause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::AlreadyPlanned => "already planned",
            Self::Regenerated => "regenerated",
            Self::Migration => "the migration",
            Self::Unknown => "cause unknown",
            Self::RehearsalFolder => "rehearsal folder",
            Self::NotFound => "not found by the refresh",
            Self::Comparison => "comparison only",
        })
    }
}
