//! What the operator has agreed to, although it is not Safe.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::obstacle::{Obstacle, ObstacleName};
use crate::migration::DeploymentId;
use crate::plan::{Action, AttributeChange, Globs, Row, Verdict};
use crate::secrets::{pattern, printable};
use crate::state::Address;

/// The key of an instance with `for_each`, such as `["*.example.com"]`.
static QUOTED_KEY: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\["(?:[^"\\]|\\.)*"\]"#));

#[derive(Clone, Debug, Default)]
pub struct Accepted {
    /// The values of `--allow`. They hold in every deployment, unless they name one.
    patterns: Globs,
    /// The same, less those that are the exact address of an instance with a `*` or `?` in its key.
    globs: Globs,
    /// What was accepted one by one.
    pub items: BTreeSet<Acceptance>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Acceptance {
    Change(AcceptedChange),
    Obstacle(ObstacleName),
}

/// Holds for this change alone: accepting an update does not accept a later plan's replacement.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AcceptedChange {
    pub accept_as: String,
    pub action: Action,
    pub risk: Verdict,
    /// Saved decisions may lack them.
    pub particulars: Option<Particulars>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Particulars {
    pub deployment: DeploymentId,
    pub object_id: Option<String>,
    pub attributes: Vec<AttributeChange>,
}

impl Acceptance {
    pub fn of(deployment: &DeploymentId, row: &Row) -> Self {
        let particulars = Particulars {
            deployment: deployment.clone(),
            object_id: row.id.clone(),
            attributes: row.distinguishing_attributes().to_vec(),
        };
        Self::change(row, Some(particulars))
    }

    /// `None` for an update of something that holds data, since other values may erase more.
    fn without_particulars(row: &Row) -> Option<Self> {
        let updates_data = row.action == Action::Update && row.holds.is_some();
        (!updates_data).then(|| Self::change(row, None))
    }

    fn change(row: &Row, particulars: Option<Particulars>) -> Self {
        // The name of data at risk depends on what is rehearsed with it, and one object needs none.
        let is_one_object = row.risk == Verdict::DataAtRisk
            && !row.deposed
            && particulars
                .as_ref()
                .is_some_and(|of| of.object_id.is_some());
        let accept_as = if is_one_object {
            row.subject.to_string()
        } else {
            row.accept_as.clone()
        };
        Self::Change(AcceptedChange {
            accept_as,
            action: row.action,
            risk: row.risk,
            particulars,
        })
    }
}

impl Accepted {
    pub fn from_patterns(patterns: &[String]) -> Self {
        let mut globs = patterns.to_vec();
        globs.retain(|given| !has_wildcards_in_keys_only(given));
        Self {
            patterns: Globs::new(patterns),
            globs: Globs::new(&globs),
            items: BTreeSet::new(),
        }
    }

    pub fn patterns(&self) -> &[String] {
        self.patterns.given()
    }

    /// Adds all that `other` accepts.
    pub fn extend(&mut self, other: &Self) {
        *self = Self {
            items: self.items.union(&other.items).cloned().collect(),
            ..Self::from_patterns(&[self.patterns(), other.patterns()].concat())
        };
    }

    /// Whether the row lets a commit go on.
    pub fn covers_row(&self, deployment: &DeploymentId, row: &Row) -> bool {
        row.risk == Verdict::Safe
            || self.has_pattern_for(deployment, row)
            || self.has_item(deployment, row)
    }

    /// Whether `--allow` accepts the row.
    pub fn has_pattern_for(&self, deployment: &DeploymentId, row: &Row) -> bool {
        // Data at risk has its `accept_as`. With `--only` that can be the plain address, where the report of the whole
        // estate gave the long name. Only in an estate is that name the same in every run.
        let takes_long_name = || {
            row.risk == Verdict::NeedsReview
                || deployment.is_listed()
                    && !row.deposed
                    && row.accept_as == row.subject.to_string()
        };
        let is_named_here = || takes_long_name() && self.names(&deployment.qualify(&row.subject));
        self.names(&row.accept_as) || self.globs.accept(row) || is_named_here()
    }

    /// Whether `--allow` gives the exact address of an object, with or without its deployment.
    pub fn names_object(&self, deployment: &DeploymentId, address: &Address) -> bool {
        self.names(&address.to_string()) || self.names(&deployment.qualify(address))
    }

    /// Whether a value of `--allow` is this name, or what we print for it if it has a control character.
    fn names(&self, name: &str) -> bool {
        self.patterns.has_exactly(name) || self.patterns.has_exactly(&printable(name))
    }

    pub fn covers_obstacle(&self, obstacle: &Obstacle) -> bool {
        obstacle.name.as_ref().is_some_and(|name| {
            self.patterns().contains(&name.to_string())
                || self.items.contains(&Acceptance::Obstacle(name.clone()))
        })
    }

    /// Whether this very change was accepted, and not only matches a pattern.
    pub fn has_item(&self, deployment: &DeploymentId, row: &Row) -> bool {
        !self.items.is_empty()
            && (self.items.contains(&Acceptance::of(deployment, row))
                || Acceptance::without_particulars(row)
                    .is_some_and(|item| self.items.contains(&item)))
    }

    /// Takes back the acceptance of this very change.
    pub fn withdraw(&mut self, deployment: &DeploymentId, row: &Row) {
        self.items.remove(&Acceptance::of(deployment, row));
        self.items.remove(&Acceptance::change(row, None));
    }
}

/// As a glob, the printed `record["*.example.com"]` would also accept `record["www.example.com"]`.
fn has_wildcards_in_keys_only(given: &str) -> bool {
    let has_wildcard = |text: &str| text.contains(['*', '?']);
    has_wildcard(given) && !has_wildcard(&QUOTED_KEY.replace_all(given, ""))
}
