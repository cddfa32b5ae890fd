//! A row of the Plan page.

use std::cmp::Reverse;

use crate::migration::{Acceptance, DeploymentId, PairingHint, PlanKind, RehearsalReport};
use crate::plan::Row;
use crate::tui::stack::Plans;

/// One planned change in one deployment.
pub struct PlanRow {
    pub deployment: DeploymentId,
    pub change: Row,
}

impl PlanRow {
    /// The rows of all deployments' plans of one kind, the most alarming first.
    pub fn list(report: &RehearsalReport, kind: PlanKind) -> Vec<Self> {
        let mut changes = Vec::new();
        for deployment in &report.deployments {
            if let Some(outcome) = deployment.outcome(kind) {
                changes.extend(outcome.rows().iter().map(|change| (&deployment.id, change)));
            }
        }
        changes.sort_by_key(|(_, change)| Reverse(change.risk));
        let row = |(deployment, change): (&DeploymentId, &Row)| Self {
            deployment: deployment.clone(),
            change: change.clone(),
        };
        changes.into_iter().map(row).collect()
    }

    pub fn acceptance(&self) -> Acceptance {
        Acceptance::of(&self.deployment, &self.change)
    }

    pub fn blocks_commit(&self, plans: &Plans) -> bool {
        !plans
            .report
            .accepted
            .covers_row(&self.deployment, &self.change)
    }

    pub fn pairing_hint<'a>(&self, plans: &'a Plans) -> Option<&'a PairingHint> {
        let address = self.change.address()?;
        let hints = &plans.deployment(&self.deployment)?.hints;
        hints.iter().find(|hint| hint.address == *address)
    }
}
