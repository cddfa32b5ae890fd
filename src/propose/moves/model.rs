//! A move in a state, and the reason for it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::propose::decisions::{RenameFrom, RenameTo};
use crate::state::{Address, ModulePath, Moves};
use crate::syntax::is_identifier;

#[derive(Clone, Debug, Default)]
pub struct MovePlan {
    pub moves: Moves,
    /// The same moves in order, with their reasons.
    pub listed: Vec<Move>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    pub moved: Moved,
    pub cause: Cause,
    /// For a pair found in the plan, the attributes that agree.
    pub evidence: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Moved {
    Resource {
        from: Address,
        to: Address,
    },
    Module {
        from: ModulePath,
        to: ModulePath,
    },
    /// The `provider` string of some entries, as the state spells it.
    Provider {
        from: String,
        to: String,
    },
    /// An empty module that is dropped.
    Leftover(ModulePath),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Renamed,
    Followed,
    /// Only the names suggest it, so any change to the object needs review.
    Resembles,
    Chosen,
    Paired,
    KindChanged,
    Unloadable,
}

#[derive(Debug, thiserror::Error)]
pub enum PairingError {
    #[error("--rename {from}={to}: the configuration declares no {to}")]
    NoDestination {
        from: Box<RenameFrom>,
        to: Box<RenameTo>,
    },
    #[error("--rename {0}: neither the configuration nor the state has anything of that name")]
    NoSource(Box<RenameFrom>),
}

impl Cause {
    /// Whether the files had the new name before the commit, so that its undo does not take the name out of them.
    pub fn follows_the_files(self, commit_writes_files: bool) -> bool {
        match self {
            Self::Renamed | Self::KindChanged => !commit_writes_files,
            Self::Followed | Self::Resembles | Self::Chosen | Self::Paired => true,
            Self::Unloadable => false,
        }
    }
}

impl MovePlan {
    pub fn add(&mut self, moved: Moved, cause: Cause) {
        self.add_with_evidence(moved, cause, Vec::new());
    }

    pub fn add_with_evidence(&mut self, moved: Moved, cause: Cause, evidence: Vec<String>) {
        let is_new = match moved.clone() {
            Moved::Resource { from, to } => self.moves.resources.insert(from, to).is_none(),
            Moved::Module { from, to } => self.moves.modules.insert(from, to).is_none(),
            Moved::Provider { from, to } => self.moves.providers.insert(from, to).is_none(),
            Moved::Leftover(path) => self.moves.leftovers.insert(path),
        };
        // A pair that a plan has found replaces the name that only made the state loadable.
        if !is_new {
            let old = moved.old_text();
            self.listed.retain(|listed| listed.moved.old_text() != old);
        }
        self.listed.push(Move {
            moved,
            cause,
            evidence,
        });
    }
}

impl Move {
    /// Whether 0.12 and later reject files that still have the old name.
    pub fn fails_in_old_files(&self) -> bool {
        match (self.cause, &self.moved) {
            (Cause::Unloadable, _) | (_, Moved::Leftover(_)) => false,
            (Cause::KindChanged, _) => true,
            (_, Moved::Resource { from, .. }) => !is_identifier(&from.name),
            (_, Moved::Module { from, .. }) => !from.names().all(is_identifier),
            (_, Moved::Provider { from, .. }) => !from.split('.').all(is_identifier),
        }
    }
}

impl Moved {
    pub fn old_text(&self) -> String {
        match self {
            Self::Resource { from, .. } => from.to_string(),
            Self::Module { from, .. } | Self::Leftover(from) => from.to_string(),
            Self::Provider { from, .. } => from.clone(),
        }
    }

    /// `None` for what is dropped.
    pub fn new_text(&self) -> Option<String> {
        match self {
            Self::Resource { to, .. } => Some(to.to_string()),
            Self::Module { to, .. } => Some(to.to_string()),
            Self::Provider { to, .. } => Some(to.clone()),
            Self::Leftover(_) => None,
        }
    }

    /// Whether the instance at `address` is, or lies in, what was moved.
    pub fn leads_to(&self, address: &Address) -> bool {
        match self {
            Self::Resource { to, .. } => *to == address.resource(),
            Self::Module { to, .. } => address.module.without_keys().0.starts_with(&to.0),
            Self::Provider { .. } | Self::Leftover(_) => false,
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Renamed => "it is renamed in the configuration",
            Self::Followed => "the configuration already has the new name",
            Self::Resembles => "a name in the configuration ends in the old one",
            Self::Chosen => "you paired them",
            Self::Paired => "the plan shows one object under two names",
            Self::KindChanged => "its type changed between resource and data source",
            Self::Unloadable => "0.12 and later cannot load a state with this name",
        })
    }
}
