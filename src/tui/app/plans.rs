//! A rehearsal as the Plan and Commit steps show it.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::App;
use crate::migration::record::{PairingHint, PlanFailure};
use crate::migration::{Outcome, PlanKind, Rehearsal, RehearsalReport};
use crate::plan::{Row, Verdict};
use crate::tui::items::{self, PlanItem};
use crate::tui::rows::Rows;
use crate::tui::saved::Acceptance;

pub struct Plans {
    pub rehearsal: Arc<Rehearsal>,
    /// The rehearsal's record with all that was added since.
    pub record: RehearsalReport,
    /// By [`PlanKind`].
    pub rows: [Rows<PlanItem>; 3],
    /// The addresses whose change has yet to be accepted.
    pub open: HashSet<String>,
    pub(super) outdated_by: Option<Outdated>,
}

pub(super) enum Outdated {
    File(PathBuf),
    /// The commit was refused or undone.
    Commit,
}

impl Plans {
    pub(super) fn new(rehearsal: Rehearsal) -> Self {
        let record = rehearsal.record.clone();
        let mut plans = Self {
            rehearsal: rehearsal.into(),
            record,
            rows: Default::default(),
            open: HashSet::new(),
            outdated_by: None,
        };
        plans.list_rows();
        plans
    }

    pub(super) fn list_rows(&mut self) {
        for kind in PlanKind::ALL {
            self.rows[kind as usize].replace(items::plan_rows(&self.record, kind));
        }
    }

    /// Turns the acceptances into the `--allow` patterns that the commit checks.
    pub(super) fn allow(&mut self, given: &[String], accepted: &BTreeSet<Acceptance>) {
        let rows = self
            .record
            .workspaces
            .iter()
            .filter_map(|w| w.deciding().assessment())
            .flat_map(|a| &a.rows);
        let (taken, left): (Vec<&Row>, Vec<&Row>) = rows
            .filter(|row| row.risk != Verdict::Safe)
            .partition(|row| accepted.contains(&Acceptance::of(row)));
        // One pattern covers an address in every workspace, so it is given only once all of them are accepted.
        let left: HashSet<&String> = left.iter().map(|row| &row.accept_as).collect();
        let addresses = taken
            .iter()
            .map(|row| &row.accept_as)
            .filter(|address| !left.contains(address));
        let obstacles = self
            .record
            .obstacles
            .iter()
            .filter_map(|obstacle| obstacle.allow.as_ref());
        let waived =
            obstacles.filter(|name| accepted.contains(&Acceptance::Obstacle((*name).clone())));
        let patterns: BTreeSet<&String> = self
            .rehearsal
            .record
            .allow
            .iter()
            .chain(given)
            .chain(addresses)
            .chain(waived)
            .collect();
        self.record.allow = patterns.into_iter().cloned().collect();
        self.open = self
            .record
            .blockers()
            .iter()
            .map(|row| row.accept_as.clone())
            .collect();
    }

    pub fn selected(&self, kind: PlanKind) -> Option<(PlanItem, &Row)> {
        let item = *self.rows[kind as usize].selected()?;
        Some((item, item.row(&self.record)?))
    }

    pub fn hint(&self, item: PlanItem, row: &Row) -> Option<&PairingHint> {
        self.record.workspaces[item.workspace]
            .hints
            .iter()
            .find(|hint| hint.address == row.accept_as)
    }

    /// The worst outcome of this kind, with the workspace that has it.
    pub fn worst(&self, kind: PlanKind) -> Option<(usize, &Outcome)> {
        let outcomes = self
            .record
            .workspaces
            .iter()
            .enumerate()
            .filter_map(|(index, w)| Some((index, w.outcome(kind)?)));
        outcomes.rev().max_by_key(|(_, outcome)| {
            outcome
                .assessment()
                .map_or((true, None), |a| (false, Some((a.verdict, a.rows.len()))))
        })
    }

    pub fn trouble(&self, kind: PlanKind) -> Option<(usize, &PlanFailure)> {
        match self.worst(kind)? {
            (workspace, Outcome::Failed(trouble)) => Some((workspace, trouble)),
            _ => None,
        }
    }
}

impl App {
    /// Why the plans no longer say what a commit would do.
    pub fn staleness(&self) -> Option<String> {
        let plans = self.plans.as_ref().filter(|_| self.committed.is_none())?;
        match &plans.outdated_by {
            Some(Outdated::File(path)) => Some(format!(
                "{} has changed since this plan",
                self.cleaner.path(path)
            )),
            Some(Outdated::Commit) => Some("the stack may have changed since this plan".into()),
            None => (plans.rehearsal.analysis.options != self.options)
                .then(|| "you have changed a decision since this plan".into()),
        }
    }

    /// What keeps the operator from committing, and what to do about it.
    pub fn hindrance(&self) -> Option<String> {
        let Some(plans) = &self.plans else {
            return Some("Nothing is committed without a rehearsal. Press p to plan.".into());
        };
        let record = &plans.record;
        Some(match self.staleness() {
            _ if self.is_read_only => "The commit is disabled by --read-only.".into(),
            Some(why) => format!("Stale: {why}. Press p to plan again."),
            None if record.verdict().is_none() => {
                "A plan failed, and that is never safe. Step 4 says why.".into()
            }
            None if !plans.open.is_empty() => {
                format!(
                    "Blocked by {}. Review them in step 4.",
                    crate::report::words::count(plans.open.len(), "planned change")
                )
            }
            None if record.open_obstacles().next().is_some() => {
                "Blocked by what step 5 lists.".into()
            }
            None if record.status == crate::migration::Status::NothingToDo => {
                format!(
                    "Nothing to write: the stack is ready for {}.",
                    record.target
                )
            }
            None => return None,
        })
    }
}
