//! Chooses what the operator should do after the commit.

use super::kops;
use super::remaining::Remaining;
use crate::migration::analysis::{Analysis, Stack};
use crate::migration::rehearsal::{backend_steps, remote_modules};
use crate::migration::results::{DeploymentReport, NextStep};
use crate::propose::RenameKind;
use crate::propose::moves::Move;
use crate::terraform::Binary;
use crate::version::Release;

/// What the operator accepts is not known yet, so the commit adds that step.
pub fn next_steps(
    analysis: &Analysis,
    target: &Binary,
    deployments: &[DeploymentReport],
    remaining: &Remaining,
    verify: NextStep,
) -> Vec<NextStep> {
    let changes_files =
        !analysis.proposal.files.is_empty() || analysis.stacks.iter().any(|stack| stack.has_guard);
    if let Some(command) = &remaining.for_chosen {
        let mut steps = remote_modules::tag_steps(analysis);
        steps.extend([NextStep::Review, NextStep::MoveStates(command.clone())]);
        steps.extend(backend_steps::of(analysis));
        steps.push(NextStep::UndoIsPossible);
        return steps;
    }
    if !changes_files && !deployments.iter().any(|deployment| deployment.is_pushed) {
        return Vec::new();
    }
    let moves: Vec<&Move> = deployments
        .iter()
        .flat_map(|deployment| &deployment.moves)
        .collect();
    let mut steps = remote_modules::tag_steps(analysis);
    let has_edits = deployments
        .iter()
        .any(|deployment| deployment.needed_edit().is_some());
    let old_files_differ =
        !moves.is_empty() || has_edits || analysis.files_release() == Release::V0_11;
    if old_files_differ && !moves.iter().any(|listed| listed.fails_in_old_files()) {
        steps.push(NextStep::StopOldCheckouts(target.clone()));
    }
    let backends = analysis.stacks.iter().flat_map(|stack| &stack.backends);
    let mut settings = backends.map(|backend| &backend.settings);
    if changes_files && settings.any(|settings| settings.is_blank || !settings.open.is_empty()) {
        steps.push(NextStep::MigrateOtherStates);
    }
    steps.push(verify);
    let is_ours = |stack: &Stack| stack.earlier.last_target.is_some();
    let has_new_names = !moves.is_empty();
    if changes_files {
        steps.push(NextStep::Merge);
    } else if analysis.options.from.is_none()
        && (has_new_names || !analysis.stacks.iter().all(is_ours))
    {
        steps.push(NextStep::ShareFiles);
    }
    steps.extend(backend_steps::of(analysis));
    let entries = || analysis.deployments().map(|one| one.entry());
    if entries().any(|entry| entry.unit.is_some()) {
        steps.push(NextStep::PlanWithTerragrunt(target.clone()));
    }
    if entries().next().is_none() || entries().any(|entry| entry.unit.is_none()) {
        steps.push(NextStep::InitAndPlan {
            target: target.clone(),
            switches_backends: analysis.stacks.iter().any(|stack| stack.backends.len() > 1),
        });
    }
    if !remaining.protected.is_empty() {
        steps.push(NextStep::MigrateTheRest(remaining.command.clone()));
    }
    steps.extend(kops::steps(analysis, target, deployments));
    let outside_uses = renamed_for_outside(analysis);
    if !outside_uses.is_empty() {
        steps.push(NextStep::UpdateOutsideUses(outside_uses));
    }
    if target.release > Release::V0_12 && !analysis.options.upgrades.any() {
        steps.push(NextStep::UpgradeProvidersLater);
    }
    if target.release > Release::V0_13 && !analysis.providers.has_all_checksums() {
        steps.push(NextStep::WriteLockFile {
            release: target.release,
            has_current_providers: analysis.options.upgrades.all,
        });
    }
    // Format 4 is stored by a later target's push, or else by the first apply.
    let pushes_shared_state = deployments
        .iter()
        .any(|deployment| deployment.is_pushed && !deployment.backend.is_local());
    let leaves_0_11 = analysis
        .deployments()
        .any(|deployment| deployment.state().release() == Release::V0_11);
    if pushes_shared_state && leaves_0_11 {
        steps.push(NextStep::Retire0_11);
    }
    if deployments.iter().all(|one| !one.is_irreversible) {
        steps.push(if changes_files {
            NextStep::UndoIsPossible
        } else {
            NextStep::UndoOfStatesIsPossible
        });
    }
    steps
}

/// The variables and outputs of the roots that get a new name, which scripts and other stacks may use.
fn renamed_for_outside(analysis: &Analysis) -> Vec<(String, String)> {
    let mut names = Vec::new();
    for rename in &analysis.proposal.renames {
        let is_interface = matches!(rename.kind, RenameKind::Variable | RenameKind::Output);
        if is_interface && analysis.graph.root_of(rename.module).is_some() {
            names.push((rename.key.clone(), rename.new.clone()));
        }
    }
    names
}
