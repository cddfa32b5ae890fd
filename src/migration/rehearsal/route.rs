//! The hops from the release that a stack is on to the target, and what each changes.

use std::collections::BTreeMap;

use crate::migration::analysis::{Analysis, Deployment, Part};
use crate::migration::results::{Hop, HopChanges, StateChange};
use crate::propose::Resolution;
use crate::state::{Format, State};
use crate::version::Release;

pub fn route(analysis: &Analysis) -> Vec<Hop> {
    let states = chosen(analysis).map(Deployment::state);
    let states: Vec<&State> = states.filter(|state| !state.holds_nothing()).collect();
    let start = states
        .iter()
        .map(|state| state.release())
        .fold(analysis.files_release(), Release::min);
    let mut stops = vec![Release::V0_12, Release::V0_13, analysis.target];
    stops.retain(|stop| start < *stop && *stop <= analysis.target);
    stops.dedup();
    // A change is made at the first stop that needs it.
    let stop_for = |since: Release| {
        stops
            .iter()
            .find(|stop| **stop >= since)
            .or(stops.last())
            .copied()
    };

    let state_changes = state_changes(analysis, &states);
    let (mut hops, mut from) = (Vec::new(), start);
    for &to in &stops {
        let mut files = BTreeMap::new();
        for finding in &analysis.proposal.findings {
            if finding.fix == Resolution::Automatic && stop_for(finding.rule.since) == Some(to) {
                *files.entry(finding.rule.name).or_default() += 1;
            }
        }
        let here = state_changes
            .iter()
            .filter(|(since, _)| stop_for(*since) == Some(to));
        let state = here.map(|(_, change)| *change).collect();
        hops.push(Hop {
            from,
            to,
            changes: HopChanges::Planned { files, state },
        });
        from = to;
    }
    hops
}

fn chosen(analysis: &Analysis) -> impl Iterator<Item = &Deployment> {
    analysis
        .deployments()
        .filter(|deployment| deployment.part == Part::Chosen)
}

/// Each with the first release that needs it.
fn state_changes(analysis: &Analysis, states: &[&State]) -> Vec<(Release, StateChange)> {
    let mut changes = Vec::new();
    let count = chosen(analysis)
        .map(|deployment| deployment.moves.listed.len())
        .sum();
    if count > 0 {
        changes.push((Release::V0_12, StateChange::Moves { count }));
    }
    let goes_past_0_12 = analysis.target > Release::V0_12;
    if states.iter().any(|state| state.format() == Format::V3) {
        let change = if goes_past_0_12 {
            StateChange::Format4
        } else {
            StateChange::MarkForTarget
        };
        changes.push((Release::V0_12, change));
    }
    if goes_past_0_12 && states.iter().any(|state| state.release() < Release::V0_13) {
        changes.push((Release::V0_13, StateChange::ProviderAddresses));
    }
    if analysis.target == Release::Tofu && !states.is_empty() {
        changes.push((Release::Tofu, StateChange::TofuRegistry));
    }
    changes
}
