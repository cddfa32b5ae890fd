//! What the operator of a kOps cluster has to know about the next `kops update`, or about the last one.

use crate::migration::analysis::Analysis;
use crate::migration::results::{Caution, DeploymentReport, NextStep};
use crate::propose::kops;
use crate::propose::moves::Moved;
use crate::state::Address;
use crate::terraform::Binary;
use crate::version::Release;

/// Notices a file in 0.12's syntax that has brought old names back. One in 0.11's syntax is an obstacle.
pub fn caution(analysis: &Analysis) -> Option<Caution> {
    for (stack, root) in analysis.stacks_with_roots() {
        let module = &analysis.graph[root.module];
        if stack.files_release == Release::V0_11 || !kops::has_rejected_names(module) {
            continue;
        }
        for state in stack.deployments.iter().map(|one| one.state()) {
            if state.release() > Release::V0_11
                && !state.holds_nothing()
                && !state.has_invalid_names()
            {
                let names = state.addresses().map(|(address, _)| address);
                return Some(Caution::OlderKops(kops::oldest_to_generate(module, names)));
            }
        }
    }
    None
}

pub fn steps(
    analysis: &Analysis,
    target: &Binary,
    deployments: &[DeploymentReport],
) -> Vec<NextStep> {
    let (mut oldest, mut renames_volumes) = (None, false);
    for report in deployments {
        let (Some(root), Some(deployment)) = (
            analysis.graph.root(&report.id.stack),
            analysis.deployment(&report.id),
        ) else {
            continue;
        };
        if !analysis.is_from_kops(root) {
            continue;
        }
        let moved = report
            .moves
            .iter()
            .filter_map(|listed| match &listed.moved {
                Moved::Resource { to, .. } => Some(to),
                _ => None,
            });
        let moved: Vec<&Address> = moved.collect();
        renames_volumes |= moved.iter().any(|to| kops::is_prefixed_volume(to));
        // The state may have names from an earlier migration.
        let stored = deployment.state().addresses().map(|(address, _)| address);
        let module = &analysis.graph[root.module];
        oldest = oldest.max(Some(kops::oldest_to_generate(module, stored.chain(moved))));
    }
    let mut steps = Vec::from_iter(oldest.map(NextStep::UseKops));
    if renames_volumes {
        steps.push(NextStep::SetKopsVariable);
        if target.release == Release::V0_12 {
            steps.push(NextStep::ApplyKopsWith0_12(target.clone()));
        }
    }
    steps
}
