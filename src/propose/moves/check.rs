//! Refuses a `--rename` that names nothing, unless it has been carried out already.

use std::collections::HashSet;

use super::model::PairingError;
use crate::config::ModuleGraph;
use crate::propose::decisions::{Decisions, RenameTo};
use crate::state::{Address, State};

pub fn check_decisions(
    graph: &ModuleGraph,
    states: &[&State],
    decisions: &Decisions,
) -> Result<(), PairingError> {
    if decisions.renames.is_empty() {
        return Ok(());
    }
    let symbols = graph
        .modules
        .iter()
        .flat_map(|module| module.outline.symbols());
    let mut known: HashSet<String> = symbols.map(|(symbol, _)| symbol.to_string()).collect();
    for (address, _) in states.iter().flat_map(|state| state.addresses()) {
        known.extend([
            address.to_string(),
            address.resource().to_string(),
            address.module.to_string(),
        ]);
    }
    for (from, to) in &decisions.renames {
        let old = from.to_string();
        let is_carried_out = match to {
            RenameTo::Name(name) => old
                .rsplit_once('.')
                .is_some_and(|(place, _)| is_known(&known, &format!("{place}.{name}"))),
            RenameTo::Resource(to) => {
                addresses(states).any(|address| address.resource() == to.resource())
            }
            RenameTo::Module(to) => {
                addresses(states).any(|address| address.module.0.starts_with(&to.0))
            }
        };
        if !is_known(&known, &old) && !is_carried_out {
            return Err(PairingError::NoSource(from.clone().into()));
        }
    }
    Ok(())
}

fn addresses<'a>(states: &'a [&State]) -> impl Iterator<Item = &'a Address> {
    states
        .iter()
        .flat_map(|state| state.addresses())
        .map(|(address, _)| address)
}

/// A declaration is known without the modules that lead to it, and an instance without its index.
fn is_known(known: &HashSet<String>, key: &str) -> bool {
    let mut rest = key;
    while !known.contains(rest) {
        match rest
            .strip_prefix("module.")
            .and_then(|call| call.split_once('.'))
        {
            Some((_, inside)) => rest = inside,
            None => {
                return key
                    .split_once('[')
                    .is_some_and(|(resource, _)| known.contains(resource));
            }
        }
    }
    true
}
