//! A rehearsal, with what has been accepted and planned since.

use std::path::PathBuf;
use std::sync::Arc;

use super::problem::is_about_credentials;
use crate::migration::{
    Accepted, DeploymentId, DeploymentReport, Outcome, PlanFailure, PlanKind, Rehearsal,
    RehearsalReport, Status,
};

pub struct Plans {
    pub rehearsal: Arc<Rehearsal>,
    /// The rehearsal's report with all that was added since.
    pub report: RehearsalReport,
    /// How many changes have yet to be accepted. It is kept here so that no frame has to count them.
    pub open_changes: usize,
    pub(super) outdated_by: Option<Outdated>,
}

pub(super) enum Outdated {
    File(PathBuf),
    /// A commit was made or tried.
    Commit,
}

impl Plans {
    pub(super) fn new(rehearsal: Rehearsal, accepted: &Accepted) -> Self {
        let mut plans = Self {
            report: rehearsal.report.clone(),
            rehearsal: rehearsal.into(),
            open_changes: 0,
            outdated_by: None,
        };
        plans.set_accepted(accepted);
        plans
    }

    /// Adds what the operator has accepted to what the rehearsal itself has.
    pub(super) fn set_accepted(&mut self, accepted: &Accepted) {
        self.report.accepted = self.rehearsal.report.accepted.clone();
        self.report.accepted.extend(accepted);
        self.open_changes = self.report.blockers().len();
    }

    pub fn deployment(&self, id: &DeploymentId) -> Option<&DeploymentReport> {
        self.report
            .deployments
            .iter()
            .find(|deployment| deployment.id == *id)
    }

    /// The worst outcome of this kind, with the first deployment that has it. `None` if no such plan was made.
    pub fn worst(&self, kind: PlanKind) -> Option<(&DeploymentId, &Outcome)> {
        let deployments = self.report.deployments.iter();
        let outcomes =
            deployments.filter_map(|deployment| Some((&deployment.id, deployment.outcome(kind)?)));
        outcomes.rev().max_by_key(|(_, outcome)| {
            let verdict = outcome.assessment().map(|assessment| assessment.verdict);
            (outcome.failure().is_some(), verdict, outcome.rows().len())
        })
    }

    pub(super) fn have_nothing_to_do(&self) -> bool {
        self.report.status == Status::NothingToDo && !self.report.is_blocked()
    }

    pub fn lack_credentials(&self) -> bool {
        self.report.failures().any(is_about_credentials)
    }

    /// The first plan of this kind that failed.
    pub fn failure(&self, kind: PlanKind) -> Option<(&DeploymentId, &PlanFailure)> {
        let (id, outcome) = self.worst(kind)?;
        Some((id, outcome.failure()?))
    }
}
