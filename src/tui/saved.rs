//! The decisions that survive quitting. Variables and backend settings may be secret, and are not kept.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::migration::{Error, Options, Store};
use crate::plan::{Action, Row, Verdict};
use crate::propose::{Decisions, rules};
use crate::report::words;
use crate::version::Release;

const FILE: &str = "decisions.json";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Saved {
    decisions: Decisions,
    target: Option<Release>,
    terraform: Vec<PathBuf>,
    accepted: BTreeSet<Acceptance>,
}

/// Holds for this change alone: accepting an update does not accept a later plan's replacement.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Acceptance {
    Change {
        address: String,
        action: Action,
        risk: Verdict,
        /// For an update of something that holds data, the old and new values, since others may erase more.
        #[serde(default)]
        values: Vec<String>,
    },
    Obstacle(String),
}

impl Acceptance {
    pub fn of(row: &Row) -> Self {
        let is_of_data = row.action == Action::Update && row.holds.is_some();
        let values = if is_of_data {
            row.attributes.iter().map(words::change).collect()
        } else {
            Vec::new()
        };
        Self::Change {
            address: row.accept_as.clone(),
            action: row.action,
            risk: row.risk,
            values,
        }
    }
}

impl Saved {
    /// Fills in what the command line leaves open, and returns what was accepted.
    pub fn restore(options: &mut Options) -> Result<BTreeSet<Acceptance>, Error> {
        let Some(mut saved) = Store::of(&options.roots[0]).load::<Self>(FILE)? else {
            return Ok(BTreeSet::new());
        };
        let given = std::mem::take(&mut options.decisions);
        saved.decisions.renames.extend(given.renames);
        saved
            .decisions
            .provider_sources
            .extend(given.provider_sources);
        saved.decisions.accepted_fixes.extend(given.accepted_fixes);
        saved.decisions.vendor |= given.vendor;
        options.decisions = saved.decisions;
        options.target = options.target.or(saved.target);
        if options.terraform.is_empty() {
            options
                .terraform
                .extend(saved.terraform.into_iter().filter(|path| path.is_file()));
        }
        Ok(saved.accepted)
    }

    /// Giving up data is not kept: it has to be typed anew in each sitting.
    pub fn keep(options: &Options, accepted: &BTreeSet<Acceptance>) -> Result<(), Error> {
        let is_kept = |acceptance: &&Acceptance| match acceptance {
            Acceptance::Change { risk, .. } => *risk != Verdict::DataAtRisk,
            // Any other obstacle is about states and checkouts, which may be different next time.
            Acceptance::Obstacle(name) => rules::all().any(|rule| rule.name == name),
        };
        let saved = Self {
            decisions: options.decisions.clone(),
            target: options.target,
            terraform: options
                .terraform
                .iter()
                .filter_map(|path| std::path::absolute(path).ok())
                .collect(),
            accepted: accepted.iter().filter(is_kept).cloned().collect(),
        };
        Store::of(&options.roots[0]).save(FILE, &saved)
    }

    pub fn forget(options: &Options) -> Result<(), Error> {
        Store::of(&options.roots[0]).save(FILE, &Self::default())
    }
}
