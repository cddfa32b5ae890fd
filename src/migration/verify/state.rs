//! Checks that a state is still the one that was committed, whatever has been applied to it since.

use std::collections::HashSet;

use super::commits::Rehearsed;
use crate::migration::analysis::Deployment;
use crate::plan::{canonical, some_of};
use crate::propose::moves::{Move, Moved};
use crate::state::{Address, State};
use crate::version::Release;

const MOST_NAMED: usize = 3;

/// A sentence for each way in which it is not.
pub fn differences(deployment: &Deployment, rehearsed: Option<Rehearsed>) -> Vec<String> {
    let (state, place) = (deployment.state(), &deployment.site().place);
    let mut differences = Vec::new();
    if deployment.is_in_use() && state.release() == Release::V0_11 {
        differences.push(match rehearsed {
            Some(one) if one.deployment.is_pushed => {
                "The state is one of Terraform 0.11 again.".to_owned()
            }
            _ => {
                "The state is still one of Terraform 0.11. `tfuplift migrate` moves it.".to_owned()
            }
        });
    }
    let Some(committed) = rehearsed.map(|one| one.deployment) else {
        return differences;
    };
    if let Some(lineage) = committed
        .lineage
        .as_ref()
        .filter(|old| *old != state.lineage())
    {
        let mut sentence = match deployment.site().serial {
            Some(_) => format!(
                "The state at {place} is not the one that was committed: its lineage is {}, not {lineage}.",
                state.lineage()
            ),
            None => format!("There is no state at {place}."),
        };
        if !["", place].contains(&&*committed.site.place) {
            sentence += &format!(" The commit was for {}.", committed.site.place);
        }
        differences.push(sentence);
    }
    let old = old_addresses(state, &committed.moves);
    if !old.is_empty() {
        differences.push(format!(
            "The state has addresses from before the commit: {}.",
            some_of(old.into_iter(), MOST_NAMED)
        ));
    }
    differences
}

/// What the moves took away and the state has, unless another move has put something there.
fn old_addresses(state: &State, moves: &[Move]) -> Vec<String> {
    let mut present = HashSet::new();
    for (address, _) in state.addresses() {
        present.extend([address.resource(), canonical(address)]);
    }
    let taken: HashSet<String> = moves
        .iter()
        .filter_map(|one| one.moved.new_text())
        .collect();
    let is_present = |moved: &&Moved| match moved {
        Moved::Resource { from, to } if canonical(from) == canonical(to) => false,
        // A move to a key leaves the resource itself in the state.
        Moved::Resource { from, to } if from.resource() == to.resource() => state
            .addresses()
            .any(|(address, _)| canonical(address) == canonical(from)),
        Moved::Resource { from, .. } => present.contains(&canonical(from)),
        Moved::Module { from, .. } => present.iter().any(|one: &Address| one.module == *from),
        Moved::Provider { .. } | Moved::Leftover(_) => false,
    };
    let old = moves.iter().map(|one| &one.moved).filter(is_present);
    old.map(Moved::old_text)
        .filter(|text| !taken.contains(text))
        .collect()
}
