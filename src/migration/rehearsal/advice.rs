//! Chooses what the operator should know before the commit and do after it.

use std::collections::BTreeMap;

use super::{backend_steps, remote_modules};
use crate::migration::analysis::{Analysis, Stack, Upstream};
use crate::migration::results::{
    Caution, DeploymentReport, LaterCommand, NextStep, Outcome, Protection,
};
use crate::migration::{DeploymentId, Extent, Refresh};
use crate::plan::{ChangeCause, Verdict};
use crate::propose::moves::{Move, Moved};
use crate::propose::{Finding, RenameKind, Resolution, Subject, conventional_name, rules};
use crate::terraform::Binary;
use crate::version::Release;

const VOLUME: &str = "aws_ebs_volume";

/// The states that the commit does not move.
pub struct Remaining<'a> {
    /// Those that were not chosen, each with what keeps the new files from harming it.
    pub protected: Vec<(&'a DeploymentId, Protection)>,
    /// Moves them later.
    pub command: LaterCommand,
}

pub fn cautions(
    analysis: &Analysis,
    deployments: &[DeploymentReport],
    remaining: &Remaining,
) -> Vec<Caution> {
    let mut cautions = Vec::new();
    if analysis.options.refresh == Refresh::Skipped {
        cautions.push(Caution::NoRefresh);
    }
    for (provider, why) in &analysis.providers.not_newest {
        cautions.push(Caution::NotNewest(provider.clone(), why.clone()));
    }
    cautions.extend(of_baselines(analysis, deployments));
    for stack in analysis
        .stacks
        .iter()
        .filter(|stack| stack.is_state_known() && stack.holds_nothing())
    {
        cautions.push(Caution::NoState(stack.dir.clone()));
    }
    if deployments.iter().any(|deployment| deployment.is_pushed) {
        cautions.push(Caution::StateIsPushed {
            target: analysis.target,
            fences: analysis
                .deployments()
                .any(|one| one.is_in_use() && one.state().release() <= Release::V0_13),
            can_be_undone: can_be_undone(deployments),
        });
    }
    let mut by_protection: BTreeMap<Protection, Vec<DeploymentId>> = BTreeMap::new();
    for (id, protection) in &remaining.protected {
        by_protection
            .entry(*protection)
            .or_default()
            .push((*id).clone());
    }
    for (protection, ids) in by_protection {
        cautions.push(Caution::LeftBehind(ids, protection));
    }
    cautions.extend(of_findings(analysis, deployments));
    cautions.extend(of_reads(analysis, deployments));
    cautions.extend(beside_units(analysis));
    cautions
}

/// The findings that block nothing and that a plan does not show, one for each remedy. An offer to vendor a remote
/// module is among them if a plan has failed.
fn of_findings(analysis: &Analysis, deployments: &[DeploymentReport]) -> Vec<Caution> {
    let has_failure = deployments
        .iter()
        .any(|deployment| deployment.migrated.failure().is_some());
    let mut by_remedy: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
    for finding in &analysis.proposal.findings {
        let is_open =
            finding.fix == Resolution::Note || has_failure && finding.fix == Resolution::Offered;
        let is_of_upgrade = analysis.options.upgrades.any()
            && matches!(finding.subject, Some(Subject::Upgrade { .. }));
        if is_open && (finding.rule == &rules::REMOTE_MODULE || is_of_upgrade) {
            by_remedy.entry(&finding.remedy).or_default().push(finding);
        }
    }
    let caution = |findings: Vec<&Finding>| Caution::Finding {
        place: analysis.shown_line(&findings[0].location),
        message: findings[0].message.clone(),
        others: findings.len() - 1,
        remedy: findings[0].remedy.clone(),
    };
    by_remedy.into_values().map(caution).collect()
}

fn of_baselines(analysis: &Analysis, deployments: &[DeploymentReport]) -> Option<Caution> {
    if let Some(revision) = &analysis.options.from {
        let fails = |report: &DeploymentReport| matches!(report.today, Some(Outcome::Failed(_)));
        return deployments
            .iter()
            .any(fails)
            .then(|| Caution::RevisionFails(revision.clone()));
    }
    let mut rows = deployments.iter().flat_map(|report| report.migrated.rows());
    rows.any(|row| row.cause == ChangeCause::Unknown && row.risk != Verdict::Safe)
        .then_some(Caution::NoBaseline)
}

fn beside_units(analysis: &Analysis) -> Option<Caution> {
    let estate = analysis
        .options
        .estate
        .as_ref()
        .filter(|estate| !estate.has_file())?;
    let named: Vec<_> = analysis
        .options
        .roots
        .iter()
        .filter_map(|dir| dir.canonicalize().ok())
        .collect();
    let is_left_out = |dir: &&std::path::PathBuf| {
        named.iter().any(|named| dir.starts_with(named))
            && !estate.lists(dir)
            && analysis.repository.is_stack(dir)
    };
    let stacks = analysis.repository.folders.keys().filter(is_left_out);
    let stacks: Vec<String> = stacks.map(|dir| analysis.shown(dir)).collect();
    (!stacks.is_empty()).then_some(Caution::BesideUnits(stacks))
}

fn of_reads(analysis: &Analysis, deployments: &[DeploymentReport]) -> Vec<Caution> {
    let mut cautions = Vec::new();
    // A stack that stands alone is expected to read states that tfuplift does not know.
    if analysis.options.estate.is_none() {
        return cautions;
    }
    for cycle in analysis.reads().cycles() {
        cautions.push(Caution::Cycle(cycle.into_iter().cloned().collect()));
    }
    let mut readers: BTreeMap<(bool, &str), Vec<DeploymentId>> = BTreeMap::new();
    for id in deployments.iter().map(|report| &report.id) {
        for read in analysis
            .reads_of(id)
            .iter()
            .filter(|read| read.upstream_id().is_none())
        {
            let is_outside = read.upstream == Upstream::Outside;
            readers
                .entry((is_outside, &read.name))
                .or_default()
                .push(id.clone());
        }
    }
    for ((is_outside, name), ids) in readers {
        let caution = if is_outside {
            Caution::ReadsOutside
        } else {
            Caution::UnresolvedRead
        };
        cautions.push(caution(ids, name.to_owned()));
    }
    cautions
}

pub fn next_steps(
    analysis: &Analysis,
    target: &Binary,
    deployments: &[DeploymentReport],
    remaining: &Remaining,
) -> Vec<NextStep> {
    let changes_files =
        !analysis.proposal.files.is_empty() || analysis.stacks.iter().any(|stack| stack.has_guard);
    if analysis.options.extent == Extent::FilesOnly {
        let mut steps = remote_modules::tag_steps(analysis);
        steps.extend([
            NextStep::Review,
            NextStep::MoveStates(remaining.command.clone()),
        ]);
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
    // Files that were changed by hand or by kOps may still wait for their merge.
    let is_ours = |stack: &Stack| stack.earlier.last_target.is_some();
    if changes_files || analysis.options.from.is_none() && !analysis.stacks.iter().all(is_ours) {
        steps.push(NextStep::Merge);
    }
    steps.extend(backend_steps::of(analysis));
    let entries = || analysis.deployments().map(|one| one.entry());
    if entries().any(|entry| entry.unit.is_some()) {
        steps.push(NextStep::PlanWithTerragrunt(target.clone()));
    }
    if entries().next().is_none() || entries().any(|entry| entry.unit.is_none()) {
        steps.push(NextStep::InitAndPlan(target.clone()));
    }
    if !remaining.protected.is_empty() {
        steps.push(NextStep::MigrateTheRest(remaining.command.clone()));
    }
    let is_from_kops = analysis
        .stacks_with_roots()
        .any(|(_, root)| analysis.is_from_kops(root));
    if is_from_kops && moves.iter().any(|listed| gives_kops_volume_name(listed)) {
        steps.push(NextStep::SetKopsVariable);
        if target.release == Release::V0_12 {
            steps.push(NextStep::ApplyKopsWith0_12(target.clone()));
        }
    }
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
    if can_be_undone(deployments) {
        steps.push(NextStep::UndoIsPossible);
    }
    steps
}

fn can_be_undone(deployments: &[DeploymentReport]) -> bool {
    deployments
        .iter()
        .all(|deployment| !deployment.is_irreversible)
}

fn gives_kops_volume_name(listed: &Move) -> bool {
    let Moved::Resource { to, .. } = &listed.moved else {
        return false;
    };
    to.module.is_root()
        && to.type_name == VOLUME
        && to.name.starts_with(&conventional_name(VOLUME, ""))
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
