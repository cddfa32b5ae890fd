//! What a plan says, whichever version of Terraform made it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::catalogue;
use super::shown::{AttributeChange, Shown};
use super::values::{Flat, Objects, Raw, Tree, Value, stored, top};
use crate::config::Schemas;
use crate::secrets::{MASK, Secrets, pattern};
use crate::state::{Address, State};

/// What reading a plan needs beside Terraform's output.
#[derive(Clone, Copy)]
pub struct PlanContext<'a> {
    /// The state that the plan was made against.
    pub state: &'a State,
    pub schemas: &'a Schemas,
    /// Masks the plan's values, and learns the secrets that the plan reveals.
    pub secrets: &'a Secrets,
}

/// The default is the plan that changes nothing.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// Everything but the no-ops, in Terraform's order.
    pub changes: Vec<Change>,
    /// Root outputs by name. 0.11 plans none.
    pub(super) outputs: BTreeMap<String, PlannedOutput>,
    /// By type, an object of the state that the plan does not even list as a no-op: the configuration lacks
    /// it and the refresh did not find it. Filled in only if something is created.
    pub(super) unlisted: BTreeMap<String, Address>,
}

#[derive(Clone, Debug)]
pub(super) struct PlannedOutput {
    pub sensitive: bool,
    pub value: Tree,
    /// The same tree, with the name of its type in place of each scalar.
    pub types: Tree,
}

/// What happens to one object. Every public field is masked.
#[derive(Clone, Debug)]
pub struct Change {
    pub address: Address,
    pub action: Action,
    /// Where the state has the object, if Terraform itself moves it.
    pub previous_address: Option<Address>,
    /// The object is a leftover of an unfinished `create_before_destroy`.
    pub deposed: bool,
    pub tainted: bool,
    /// Terraform's `action_reason`, from 0.15.2 on.
    pub reason: Option<String>,
    pub id: Option<String>,
    /// With its unit: `20 GiB`.
    pub size: Option<String>,
    /// The attributes that change.
    pub attributes: Vec<AttributeChange>,
    /// An update of nothing but the state's sensitivity marks, which 0.14 and later plan once.
    pub(super) only_marks: bool,
    pub(super) raw: Raw,
}

/// Ordered from the most to the least alarming.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    /// A destroy and a create of the same object under two names. Only a [`Row`](super::Row) has it.
    Recreate,
    Destroy,
    Replace,
    /// An action of a later Terraform. It is judged like a destroy.
    Unknown,
    /// Dropped from the state but left running.
    Forget,
    Create,
    Update,
    Move,
    Read,
}

#[derive(Debug, thiserror::Error)]
pub enum PlanError {
    #[error("Terraform's output holds no complete plan; plan again")]
    Incomplete,
    #[error(
        "line {0} of Terraform's plan cannot be read; check that plan by running Terraform yourself"
    )]
    UnreadableLine(usize),
    #[error(
        "Terraform's summary says \"{summary}\", but {read} were read; check that plan by running Terraform yourself"
    )]
    Miscounted { summary: String, read: String },
    /// Holds a position only, because serde's message may quote a secret.
    #[error("the output of `show -json` is not a plan (line {line}, column {column}); plan again")]
    NotJson { line: usize, column: usize },
    #[error(
        "the plan has format {0:?}, which this tfuplift cannot read; use a newer tfuplift or an older target"
    )]
    UnknownFormat(String),
    #[error(
        "Terraform marked the plan as failed or partial; correct the error that it reported and plan again"
    )]
    Errored,
}

/// The numbers of a `Plan:` line, against which what was read is checked.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Summary {
    add: usize,
    change: usize,
    destroy: usize,
}

impl Summary {
    pub fn find(text: &str) -> Option<Self> {
        static LINE: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?m)^Plan: (?:[0-9]+ to import, )?([0-9]+) to add, ([0-9]+) to change, ([0-9]+) to destroy[.,]",
            )
        });
        let [add, change, destroy] = LINE
            .captures(text)?
            .extract()
            .1
            .map(|n| n.parse().unwrap_or(usize::MAX));
        Some(Self {
            add,
            change,
            destroy,
        })
    }

    /// An unknown action may have been counted as anything.
    pub fn of(actions: impl Iterator<Item = Action>) -> Self {
        let mut summary = Self::default();
        for action in actions {
            summary.add += usize::from(matches!(
                action,
                Action::Create | Action::Replace | Action::Unknown
            ));
            summary.change += usize::from(matches!(action, Action::Update | Action::Unknown));
            summary.destroy += usize::from(action.destroys());
        }
        summary
    }

    pub fn covers(&self, other: &Self) -> bool {
        self.add >= other.add && self.change >= other.change && self.destroy >= other.destroy
    }

    pub fn against(self, read: Self) -> PlanError {
        let [summary, read] = [self, read].map(|s| {
            format!(
                "{} to add, {} to change, {} to destroy",
                s.add, s.change, s.destroy
            )
        });
        PlanError::Miscounted { summary, read }
    }
}

impl Plan {
    /// The root outputs of which any part is unknown until apply.
    pub fn unknown_outputs(&self) -> impl Iterator<Item = &String> {
        let is_unknown = |output: &PlannedOutput| {
            output
                .value
                .flatten("")
                .values()
                .any(|value| *value == Value::Unknown)
        };
        self.outputs
            .iter()
            .filter(move |(_, output)| is_unknown(output))
            .map(|(name, _)| name)
    }

    /// Whether applying would leave the infrastructure alone: moves and reads do not count.
    pub fn is_empty(&self) -> bool {
        self.changes
            .iter()
            .all(|change| matches!(change.action, Action::Move | Action::Read))
    }
}

impl Change {
    pub(super) fn new(address: Address, action: Action, raw: Raw) -> Self {
        Self {
            address,
            action,
            previous_address: None,
            deposed: false,
            tainted: false,
            only_marks: false,
            reason: None,
            id: None,
            size: None,
            attributes: Vec::new(),
            raw,
        }
    }

    /// Sets the id and the size: from the plan's old values, or else the state's, or else the new ones.
    pub(super) fn identify(&mut self, objects: &Objects) {
        let (address, raw) = (&self.address, &self.raw);
        let object = objects.get(
            self.previous_address.as_ref().unwrap_or(address),
            self.deposed,
        );
        let id = raw
            .before
            .get("id")
            .and_then(Value::text)
            .map(str::to_owned)
            .or_else(|| object?.id());
        let size = |values: &Flat| catalogue::size(&address.type_name, values);
        let has_size = catalogue::holds(&address.type_name, &[]).is_some();
        let stored_size = || {
            if has_size {
                size(&stored(object?))
            } else {
                None
            }
        };
        self.size = size(&raw.before)
            .or_else(stored_size)
            .or_else(|| size(&raw.after));
        self.id = id.map(|id| match raw.show("id", Some(&Value::Known(id))) {
            Shown::Text(id) => id,
            _ => MASK.to_owned(),
        });
    }

    /// Whether a current object is destroyed with nothing taking its address.
    pub(super) fn is_plain_destroy(&self) -> bool {
        self.action == Action::Destroy && !self.deposed
    }

    /// Each planned scalar by its dotted path, or `None` if it is unknown. They are not masked.
    pub fn planned_values(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.raw
            .after
            .iter()
            .map(|(path, value)| (path.as_str(), value.text()))
    }

    /// The attributes and blocks of which the plan leaves any part open. For such a part, 0.11 may print the expression.
    pub fn unknown_attributes(&self) -> BTreeSet<String> {
        let open = self
            .planned_values()
            .filter(|(_, text)| text.is_none_or(|text| text.contains("${")));
        open.map(|(path, _)| top(path).to_owned()).collect()
    }

    /// The paths of the attributes that force the replacement.
    pub fn forcing(&self) -> impl Iterator<Item = &str> {
        self.attributes
            .iter()
            .filter(|a| a.forces_replacement)
            .map(|a| a.path.as_str())
    }
}

impl Action {
    /// Whether an existing object is, or may be, lost.
    pub fn destroys(self) -> bool {
        matches!(
            self,
            Self::Recreate | Self::Destroy | Self::Replace | Self::Unknown
        )
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Recreate => "recreate",
            Self::Destroy => "destroy",
            Self::Replace => "replace",
            Self::Unknown => "unknown",
            Self::Forget => "forget",
            Self::Create => "create",
            Self::Update => "update",
            Self::Move => "move",
            Self::Read => "read",
        })
    }
}
