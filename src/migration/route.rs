//! The hops from the release that a stack is on to the target, and what each changes.

use std::collections::BTreeMap;

use super::Analysis;
use super::record::Hop;
use crate::propose::Resolution;
use crate::state::Format;
use crate::version::Release;

pub fn route(analysis: &Analysis) -> Vec<Hop> {
    let states = || {
        analysis
            .workspaces()
            .map(|(_, workspace)| workspace.state())
            .filter(|state| !state.holds_nothing())
    };
    let start = states()
        .map(|state| state.release())
        .fold(analysis.origin(), Release::min);
    let mut stops: Vec<Release> = [Release::V0_12, Release::V0_13, analysis.target].into();
    stops.retain(|stop| start < *stop && *stop <= analysis.target);
    stops.dedup();
    let starts = std::iter::once(start).chain(stops.iter().copied());
    let mut hops: Vec<Hop> = starts
        .zip(&stops)
        .map(|(from, &to)| Hop {
            from,
            to,
            changes: Vec::new(),
        })
        .collect();

    let hop_of = |since: Release| {
        stops
            .iter()
            .position(|stop| *stop >= since)
            .unwrap_or(stops.len().saturating_sub(1))
    };
    let mut fixes: BTreeMap<usize, BTreeMap<&str, usize>> = BTreeMap::new();
    for finding in analysis
        .proposal
        .findings
        .iter()
        .filter(|finding| finding.fix == Resolution::Automatic)
    {
        *fixes
            .entry(hop_of(finding.rule.since))
            .or_default()
            .entry(finding.rule.name)
            .or_default() += 1;
    }
    let moves: usize = analysis
        .workspaces()
        .map(|(_, workspace)| workspace.moves.listed.len())
        .sum();
    let (has_format_3, goes_on) = (
        states().any(|state| state.format() == Format::V3),
        analysis.target > Release::V0_12,
    );
    let in_state = [
        (Release::V0_12, moves > 0, format!("moves ({moves})")),
        (
            Release::V0_12,
            has_format_3,
            if goes_on {
                "format 4"
            } else {
                "a mark that makes 0.11 refuse to plan"
            }
            .into(),
        ),
        (
            Release::V0_13,
            goes_on && states().any(|state| state.release() < Release::V0_13),
            "full provider addresses".into(),
        ),
        (
            Release::Tofu,
            analysis.target == Release::Tofu && states().next().is_some(),
            "providers from OpenTofu's registry".into(),
        ),
    ];
    for (position, hop) in hops.iter_mut().enumerate() {
        let files = fixes
            .get(&position)
            .into_iter()
            .flatten()
            .map(|(rule, count)| format!("{rule} ({count})"));
        let state = in_state
            .iter()
            .filter(|(since, applies, _)| *applies && hop_of(*since) == position)
            .map(|(.., change)| change.clone());
        let lists: [(&str, Vec<String>); 2] =
            [("files", files.collect()), ("state", state.collect())];
        hop.changes.extend(
            lists
                .iter()
                .filter(|(_, list)| !list.is_empty())
                .map(|(what, list)| format!("{what}: {}", list.join(", "))),
        );
    }
    hops
}
