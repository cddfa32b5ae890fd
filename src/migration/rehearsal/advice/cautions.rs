//! Chooses what the operator should know before the commit.

use std::collections::BTreeMap;

use super::remaining::Remaining;
use super::{kops, snapshots};
use crate::migration::analysis::{Analysis, Upstream};
use crate::migration::results::{Caution, DeploymentReport, Outcome, Protection};
use crate::migration::{DeploymentId, Refresh};
use crate::plan::{ChangeCause, Verdict};
use crate::propose::{Finding, Resolution, Subject, rules};
use crate::secrets::Secrets;
use crate::version::Release;

pub fn cautions(
    analysis: &Analysis,
    deployments: &[DeploymentReport],
    remaining: &Remaining,
    secrets: &Secrets,
) -> Vec<Caution> {
    let mut cautions = Vec::from_iter(kops::caution(analysis));
    cautions.extend(snapshots::caution(analysis, deployments, secrets));
    if analysis.options.refresh == Refresh::Skipped {
        cautions.push(Caution::NoRefresh);
    }
    for (provider, why) in &analysis.providers.not_newest {
        cautions.push(Caution::NotNewest(provider.clone(), why.clone()));
    }
    cautions.extend(of_init(analysis));
    cautions.extend(of_typed_inputs(analysis, deployments));
    cautions.extend(of_baselines(analysis, deployments));
    for stack in analysis
        .stacks
        .iter()
        .filter(|stack| stack.is_state_known() && stack.holds_nothing())
    {
        cautions.push(Caution::NoState(analysis.shown(&stack.dir)));
    }
    if deployments.iter().any(|deployment| deployment.is_pushed) {
        cautions.push(Caution::StateIsPushed {
            target: analysis.target,
            fences: analysis
                .deployments()
                .any(|one| one.is_in_use() && one.state().release() <= Release::V0_13),
            can_be_undone: deployments.iter().all(|one| !one.is_irreversible),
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

/// The providers that the operator's own `init` may fail to install.
fn of_init(analysis: &Analysis) -> Vec<Caution> {
    let given = &analysis.options.decisions.provider_sources;
    let gaps = analysis
        .providers
        .gaps(&analysis.stacks, analysis.target, given);
    let mut cautions = Vec::from_iter(gaps.unanswered.map(Caution::RegistryUnanswered));
    if !gaps.without_build.is_empty() {
        cautions.push(Caution::NoBuild(gaps.platform, gaps.without_build));
    }
    if !gaps.intel_builds.is_empty() {
        cautions.push(Caution::IntelBuilds(gaps.intel_builds));
    }
    cautions
}

/// No option gives an input to one entry, so the command that repeats the migration lacks these.
fn of_typed_inputs(analysis: &Analysis, deployments: &[DeploymentReport]) -> Vec<Caution> {
    let mut cautions = Vec::new();
    for (label, typed) in &analysis.options.typed.entries {
        let mut inputs = Vec::from_iter(
            typed
                .vars
                .keys()
                .map(|name| format!("the variable `{name}`")),
        );
        inputs.extend(
            typed
                .backend
                .keys()
                .map(|name| format!("the backend setting `{name}`")),
        );
        for file in &typed.var_files {
            inputs.push(format!("the variable file `{}`", analysis.shown(file)));
        }
        for file in &typed.dropped_var_files {
            inputs.push(format!("the removal of `{}`", analysis.shown(file)));
        }
        if !inputs.is_empty() && deployments.iter().any(|one| one.id.entry == *label) {
            cautions.push(Caution::TypedInputs(label.clone(), inputs));
        }
    }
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
    // Where today's plan was made or tried, the old files are not what is missing.
    let unplanned = deployments.iter().filter(|report| report.today.is_none());
    let mut rows = unplanned.flat_map(|report| report.migrated.rows());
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
