//! Finds the destroys and creates of a plan that are one object under two names. It never guesses.

mod evidence;
pub(super) mod model;
mod pool;
mod wanted;

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Action, Change, Plan};
use crate::state::Address;
pub use model::{Pair, Pairing};
use pool::{Paired, Pool};

/// Each round follows references one step further. What is left shows in the next plan.
const MAX_ROUNDS: usize = 12;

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
