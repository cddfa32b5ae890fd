//! Finds the destroys and creates of a plan that are one object under two names. It never guesses.

mod evidence;
mod pool;

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{Action, AttributeChange, Change, Plan, Shown};
use crate::state::Address;
use pool::{Paired, Pool};

/// Each round follows references one step further. What is left shows in the next plan.
const MAX_ROUNDS: usize = 12;

/// Every list is sorted by address.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pairing {
    /// One-to-one, equal in everything configured, and with something that identifies the object.
    pub matches: Vec<Pair>,
    /// One-to-one and equal, but in nothing that identifies the object. The operator decides.
    pub suggestions: Vec<Pair>,
    pub near_misses: Vec<Pair>,
    pub ambiguous: Vec<Ambiguity>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pair {
    /// The instance that would be destroyed.
    pub from: Address,
    /// The instance that would be created.
    pub to: Address,
    /// The identifying ones first.
    pub agree: Vec<Agreement>,
    pub differ: Vec<AttributeChange>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Agreement {
    pub path: String,
    pub value: Shown,
    /// A name, tag or reference, as opposed to a size or zone that many objects share.
    pub identifying: bool,
}

/// Objects that fit each other in more than one way.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ambiguity {
    pub from: Vec<Address>,
    pub to: Vec<Address>,
}

/// After moving the matches, plan and pair again: values that were unknown may then agree.
pub fn pair(plan: &Plan) -> Pairing {
    let mut by_type: BTreeMap<&str, (Vec<&Change>, Vec<&Change>)> = BTreeMap::new();
    for change in &plan.changes {
        if change.is_plain_destroy() {
            by_type
                .entry(&change.address.type_name)
                .or_default()
                .0
                .push(change);
        } else if change.action == Action::Create && change.id.is_none() {
            // With an id, the address is taken by an object that the refresh did not find.
            by_type
                .entry(&change.address.type_name)
                .or_default()
                .1
                .push(change);
        }
    }
    let both = by_type
        .into_values()
        .filter(|(destroys, creates)| !destroys.is_empty() && !creates.is_empty());
    let mut pools: Vec<Pool> = both
        .map(|(destroys, creates)| Pool::new(destroys, creates))
        .collect();
    let awaited: HashSet<&Address> = plan
        .changes
        .iter()
        .flat_map(|c| c.raw.awaited.values().flatten())
        .collect();
    let (mut pairing, mut paired): (Pairing, Paired) = (Pairing::default(), HashMap::new());
    for _ in 0..MAX_ROUNDS {
        let before = pairing.matches.len();
        for pool in &mut pools {
            pairing.matches.extend(pool.take_matches(&mut paired));
        }
        if !pairing.matches[before..]
            .iter()
            .any(|found| awaited.contains(&found.to))
        {
            break;
        }
    }
    for pool in pools.iter() {
        pool.report_rest(&paired, &mut pairing);
    }
    for pairs in [
        &mut pairing.matches,
        &mut pairing.suggestions,
        &mut pairing.near_misses,
    ] {
        pairs.sort_by(|a, b| a.from.cmp(&b.from));
    }
    pairing.ambiguous.sort_by(|a, b| a.from.cmp(&b.from));
    pairing
}
