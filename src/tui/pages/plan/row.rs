//! A row of the Plan page.

use std::cmp::Reverse;

use crate::migration::{Acceptance, DeploymentId, PairingHint, PlanKind, RehearsalReport};
use crate::plan::Row;
use crate::tui::stack::Plans;
use crate::tui::widgets::rows::ListEntry;

/// One planned change in one deployment.
pub struct PlanRow {
    pub deployment: DeploymentId,
    pub change: Row,
}

impl PlanRow {
    /// The rows of all deployments' plans of one kind, the most alarming first.
    pub fn list(report: &RehearsalReport, kind: PlanKind) -> Vec<ListEntry<Self>> {
        let mut changes = Vec::new();
        for deployment in &report.deployments {
            if let Some(outcome) = deployment.outcome(kind) {
                changes.extend(outcome.rows().iter().map(|change| (&deployment.id, change)));
            }
        }
        changes.sort_by_key(|(_, change)| Reverse(change.risk));
        changes
            .into_iter()
            .map(|(deployment, change)| Self::entry(deployment, change))
            .collect()
    }

    fn entry(deployment: &DeploymentId, change: &Row) -> ListEntry<Self> {
        let id = change.id.as_deref().unwrap_or_default();
        let text = format!("{} {} {id} {deployment}", change.action, change.subject);
        let row = Self {
            deployment: deployment.clone(),
            change: change.clone(),
        };
        ListEntry::new(row, &text)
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
