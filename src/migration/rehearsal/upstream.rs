//! The states that a deployment reads, as they will be after the commit.

use super::scope::DeploymentScope;
use crate::migration::DeploymentId;
use crate::migration::analysis::{Deployment, Part, StateRead};
use crate::migration::results::shell_words;
use crate::propose::moves::Moved;

/// The reads that have to be led to a moved copy of their state, each with the deployment that it reads.
///
/// A reader sees only outputs, which no move changes. So it is the same to read the real state, unless that has a
/// module or provider whose name keeps the target from loading it. Reading the real one also proves the settings.
pub fn moved<'a>(scope: &DeploymentScope<'a>) -> Vec<(&'a StateRead, &'a Deployment)> {
    let mut moved = Vec::new();
    for read in scope.analysis.reads_of(&scope.deployment.id) {
        if let Some(upstream) = read
            .upstream_id()
            .and_then(|id| scope.analysis.deployment(id))
            && upstream.part == Part::Chosen
            && upstream
                .moves
                .listed
                .iter()
                .any(|listed| !matches!(listed.moved, Moved::Resource { .. }))
        {
            moved.push((read, upstream));
        }
    }
    moved
}

/// For a plan that failed: a sentence about the states that it read as they are now, which may be the cause.
pub fn hint(scope: &DeploymentScope) -> Option<String> {
    let is_chosen = |id: &DeploymentId| {
        let upstream = scope.analysis.deployment(id);
        upstream.is_some_and(|upstream| upstream.part == Part::Chosen)
    };
    let reads = scope.analysis.reads_of(&scope.deployment.id).iter();
    let id = reads
        .filter_map(StateRead::upstream_id)
        .find(|id| !is_chosen(id))?;
    let option = shell_words(["--only", &id.to_string()]);
    Some(format!(
        "It reads the state of {id}, which this commit does not move. If that is the cause, migrate that first, or add {option}."
    ))
}
