//! What holds data and outlives a plan.

use std::collections::HashSet;

use crate::migration::{DataResource, DeploymentId, DeploymentReport, PlanKind};
use crate::plan::{Action, Row, Verdict, canonical};
use crate::state::Address;

pub struct Kept {
    pub deployment: DeploymentId,
    /// As the plan has it.
    pub address: Address,
    pub resource: DataResource,
}

/// An object is left out if any row may concern it that destroys it, drops it or does not find it.
pub fn kept(deployment: &DeploymentReport, kind: PlanKind) -> Vec<Kept> {
    let assessment = deployment.outcome(kind).and_then(|plan| plan.assessment());
    let Some(plan) = assessment.filter(|plan| !plan.misses_most_objects()) else {
        return Vec::new();
    };
    let planned_as = |resource: &DataResource| match kind {
        PlanKind::Migrated => resource.new_address.clone(),
        PlanKind::Today | PlanKind::WithoutMoves => resource.address.clone(),
    };
    let stored: HashSet<Address> = HashSet::from_iter(
        deployment
            .data
            .iter()
            .map(|one| canonical(&planned_as(one))),
    );
    let (mut addresses, mut ids, mut types) = (HashSet::new(), HashSet::new(), HashSet::new());
    for row in plan.rows.iter().filter(|row| is_loss(row)) {
        let Some(address) = row.address() else {
            continue;
        };
        // A create under a new name does not say which object of its type is gone.
        if row.action == Action::Create && !stored.contains(&canonical(address)) {
            types.insert(&address.type_name);
        }
        addresses.insert(canonical(address));
        ids.extend(&row.id);
    }
    let mut kept = Vec::new();
    for resource in &deployment.data {
        let address = planned_as(resource);
        let mut own_ids = resource.id.iter().chain(&resource.new_id);
        if !addresses.contains(&canonical(&address))
            && !types.contains(&address.type_name)
            && !own_ids.any(|id| ids.contains(id))
        {
            kept.push(Kept {
                deployment: deployment.id.clone(),
                address,
                resource: resource.clone(),
            });
        }
    }
    kept
}

fn is_loss(row: &Row) -> bool {
    row.holds.is_some()
        && !row.deposed
        && (row.risk == Verdict::DataAtRisk || row.action == Action::Forget)
}
