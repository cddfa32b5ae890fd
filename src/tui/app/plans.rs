//! A rehearsal as the Plan and Commit steps show it.

use std::path::PathBuf;
use std::sync::Arc;

use super::App;
use crate::migration::{Accepted, DeploymentId, Outcome, PlanKind, Rehearsal, RehearsalReport};
use crate::migration::{PairingHint, PlanFailure};
use crate::plan::Row;
use crate::tui::items::{self, PlanItem};
use crate::tui::rows::Rows;

pub struct Plans {
    pub rehearsal: Arc<Rehearsal>,
    /// The rehearsal's record with all that was added since.
    pub record: RehearsalReport,
    /// By [`PlanKind`].
    pub rows: [Rows<PlanItem>; 3],
    /// How many changes have yet to be accepted.
    pub open: usize,
    pub(super) outdated_by: Option<Outdated>,
}

pub(super) enum Outdated {
    File(PathBuf),
    /// The commit was refused or undone.
    Commit,
}

impl Plans {
    pub(super) fn new(rehearsal: Rehearsal) -> Self {
        let record = rehearsal.report.clone();
        let mut plans = Self {
            rehearsal: rehearsal.into(),
            record,
            rows: Default::default(),
            open: 0,
            outdated_by: None,
        };
        plans.list_rows();
        plans
    }

    pub(super) fn list_rows(&mut self) {
        for kind in <PlanKind as strum::IntoEnumIterator>::iter() {
            self.rows[kind as usize].replace(items::plan_rows(&self.record, kind));
        }
    }

    /// Adds what the operator has accepted to what the rehearsal itself has.
    pub(super) fn accept(&mut self, accepted: &Accepted) {
        self.record.accepted = self.rehearsal.report.accepted.clone();
        self.record.accepted.extend(accepted);
        self.open = self.record.blockers().len();
    }

    pub fn is_open(&self, item: PlanItem, row: &Row) -> bool {
        !self.record.accepted.covers_row(self.deployment(item), row)
    }

    pub fn deployment(&self, item: PlanItem) -> &DeploymentId {
        &self.record.deployments[item.workspace].id
    }

    pub fn selected(&self, kind: PlanKind) -> Option<(PlanItem, &Row)> {
        let item = *self.rows[kind as usize].selected()?;
        Some((item, item.row(&self.record)?))
    }

    pub fn hint(&self, item: PlanItem, row: &Row) -> Option<&PairingHint> {
        self.record.deployments[item.workspace]
            .hints
            .iter()
            .find(|hint| Some(&hint.address) == row.address())
    }

    /// The worst outcome of this kind, with the workspace that has it.
    pub fn worst(&self, kind: PlanKind) -> Option<(usize, &Outcome)> {
        let outcomes = self
            .record
            .deployments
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
            None if plans.open > 0 => {
                format!(
                    "Blocked by {}. Review them in step 4.",
                    crate::plan::counted(plans.open, "planned change")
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
