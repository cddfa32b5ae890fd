//! Changes that today's plan has and the migrated plan has lost, because a new provider would not make them.

use std::collections::HashMap;

use super::values::{canonical, top};
use super::{
    Action, AssessmentInput, AttributeChange, Change, ChangeCause, Plan, Row, RowSubject, Verdict,
    catalogue, diff,
};
use crate::state::Address;

pub fn rows(plan: &Plan, input: &AssessmentInput) -> Vec<Row> {
    let Some(today) = input.today else {
        let why = "It was imported, and there is no plan of today to show that no change of it was pending.";
        return input
            .imported
            .iter()
            .map(|address| row(address.clone(), Vec::new(), why, input))
            .collect();
    };
    let mut rows = Vec::new();
    let migrated: HashMap<Address, &Change> = plan
        .changes
        .iter()
        .map(|change| (canonical(&change.address), change))
        .collect();
    for pending in today.changes.iter().filter(|_| input.changes_providers) {
        let address = (input.migrated_address)(&pending.address);
        let change = migrated.get(&canonical(&address));
        let mut lost = pending.attributes.clone();
        match (pending.action, change.map(|change| change.action)) {
            // An update in place may store the new value without acting on it, as for a certificate or a boot script.
            (Action::Replace, Some(Action::Update)) => {
                lost.retain(|attribute| attribute.forces_replacement)
            }
            (Action::Update, _) => lost.retain(|attribute| {
                let name = top(&attribute.path);
                let mut kept = change.iter().flat_map(|change| &change.attributes);
                (input.is_given_up)(&pending.address.type_name, name)
                    && kept.all(|kept| top(&kept.path) != name)
            }),
            _ => continue,
        }
        if !lost.is_empty() {
            let why = "Today's plan makes this change, and the new provider may never make it. Apply today's plan first.";
            rows.push(row(address, lost, why, input));
        }
    }
    rows
}

fn row(
    address: Address,
    mut attributes: Vec<AttributeChange>,
    why: &str,
    input: &AssessmentInput,
) -> Row {
    diff::mask(&mut attributes, input.secrets);
    Row {
        accept_as: address.to_string(),
        new_address: None,
        action: Action::Update,
        risk: Verdict::NeedsReview,
        cause: ChangeCause::Migration,
        holds: catalogue::holds(&address.type_name, input.protected).map(str::to_owned),
        deposed: false,
        id: None,
        size: None,
        forcing: Vec::new(),
        attributes,
        why: why.to_owned(),
        subject: RowSubject::Instance(address),
    }
}
