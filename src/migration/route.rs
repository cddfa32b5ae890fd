//! The hops from the release that a stack is on to the target, and what each changes.

use std::collections::BTreeMap;

use super::Survey;
use super::record::Hop;
use crate::propose::Fix;
use crate::state::Format;
use crate::version::Release;

pub fn route(survey: &Survey) -> Vec<Hop> {
    let states =
        || survey.workspaces().map(|(_, workspace)| workspace.state()).filter(|state| !state.holds_nothing());
    let start = states().map(|state| state.release()).fold(survey.origin(), Release::min);
    let mut stops: Vec<Release> = [Release::V0_12, Release::V0_13, survey.target].into();
    stops.retain(|stop| start < *stop && *stop <= survey.target);
    stops.dedup();
    let starts = std::iter::once(start).chain(stops.iter().copied());
    let mut hops: Vec<Hop> =
        starts.zip(&stops).map(|(from, &to)| Hop { from, to, changes: Vec::new() }).collect();

    let mut add = |since: Release, change: String| {
        let position = hops.iter().position(|hop| hop.to >= since).unwrap_or(hops.len().saturating_sub(1));
        hops.get_mut(position).into_iter().for_each(|hop| hop.changes.push(change.clone()));
    };
    let mut fixes: BTreeMap<(Release, &str), usize> = BTreeMap::new();
    for finding in survey.proposal.findings.iter().filter(|finding| finding.fix == Fix::Automatic) {
        *fixes.entry((Release::V0_12, finding.rule.name)).or_default() += 1;
    }
    fixes.into_iter().for_each(|((since, rule), count)| add(since, format!("files: {rule} ({count})")));
    let moves: usize = survey.workspaces().map(|(_, workspace)| workspace.moves.listed.len()).sum();
    if moves > 0 {
        add(Release::V0_12, format!("state: moves ({moves})"));
    }
    if states().any(|state| state.format() == Format::V3) {
        let change =
            if survey.target == Release::V0_12 { "marked so that 0.11 refuses it" } else { "format 4" };
        add(Release::V0_12, format!("state: {change}"));
    }
    if survey.target > Release::V0_12 && states().any(|state| state.release() < Release::V0_13) {
        add(Release::V0_13, "state: full provider addresses".into());
    }
    if survey.target == Release::Tofu && states().next().is_some() {
        add(Release::Tofu, format!("state: providers from {}", Release::Tofu.registry()));
    }
    hops
}
