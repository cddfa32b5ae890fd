//! Rehearses every deployment of every stack side by side.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::advice::Remaining;
use super::assess::Migrated;
use super::baseline::Baseline;
use super::deployment::{DeploymentResult, rehearse_deployment, rehearse_without_moves};
use super::kept::{KeptPlans, PlanInputs};
use super::left_behind::LeftBehind;
use super::mirror::Stamp;
use super::moved_state::StoredAddresses;
use super::repeat::{later_command, pin_revision};
use super::revision::Revision;
use super::scope::DeploymentScope;
use super::summary::Summary;
use super::{earlier, guard};
use crate::migration::analysis::{Analysis, Deployment, Part, Stack};
use crate::migration::journal::{FileWrite, standing_report};
use crate::migration::obstacles::StateChecks;
use crate::migration::results::{
    DeploymentReport, LaterCommand, Outcome, Protection, RehearsalReport, Status,
};
use crate::migration::threads::{joined, side_by_side};
use crate::migration::{
    Binaries, Context, DeploymentId, Error, Extent, Refresh, UsageError, obstacles,
};
use crate::propose::providers::Course;
use crate::state::{Address, Mode, ProviderRef};
use crate::terraform::Binary;
use crate::version::Release;

#[derive(Clone)]
pub struct Rehearsal {
    pub report: RehearsalReport,
    pub analysis: Arc<Analysis>,
    pub(in crate::migration) binaries: Binaries,
    /// The deployments whose migrated plan could be made.
    pub(in crate::migration) migrated: BTreeMap<DeploymentId, Migrated>,
    /// The guard files that the commit writes or removes.
    pub(in crate::migration) guards: Vec<FileWrite>,
    stamps: Vec<Stamp>,
}

/// For a front that shows the deployments one by one, and rehearses them more than once.
#[derive(Clone, Copy)]
pub struct Watcher<'a> {
    pub kept: &'a KeptPlans,
    /// Called as the plans of each chosen deployment finish.
    pub on_report: &'a (dyn Fn(&DeploymentReport) + Sync),
}

/// Plans today's stacks and the migrated ones.
pub fn rehearse(
    analysis: Arc<Analysis>,
    binaries: &Binaries,
    context: &Context,
) -> Result<Rehearsal, Error> {
    rehearse_watched(analysis, binaries, None, context)
}

pub fn rehearse_watched(
    analysis: Arc<Analysis>,
    binaries: &Binaries,
    watcher: Option<Watcher>,
    context: &Context,
) -> Result<Rehearsal, Error> {
    let target = usable_target(&analysis, binaries, context)?;
    refuse_upgrade_without_refresh(&analysis)?;
    let revision = Revision::of(&analysis, context)?;
    let mut left = LeftBehind::of(&analysis);
    let scopes = scopes(&analysis, &left, revision.as_ref(), binaries, context);
    let mut deployments = unread(&analysis, watcher, context);
    let (planned, (state_checks, of_files)) = std::thread::scope(|threads| {
        let checks = threads.spawn(|| {
            (
                StateChecks::prepare(&analysis, context),
                obstacles::of_files(&analysis, context),
            )
        });
        let planned = side_by_side(analysis.options.jobs, &scopes, |scope| {
            rehearse_one(scope, target, watcher)
        });
        (planned, joined(checks))
    });
    let (mut results, mut stamps) = (Vec::new(), Vec::new());
    for (scope, result) in scopes.iter().zip(planned) {
        let result = result?;
        stamps.extend(result.stamps.iter().cloned());
        match scope.deployment.part {
            Part::LeftBehind => left.add_planned(&scope.deployment.id, &result.report),
            Part::Chosen => {
                deployments.push(result.report.clone());
                results.push(result);
            }
        }
    }
    let places = places(&analysis);
    deployments.sort_by_key(|report| places.get(&report.id));

    let remaining = remaining(&analysis, left.protected, revision.as_ref(), context);
    let guards = guard::writes(&analysis, &deployments, &remaining)?;
    let summary = Summary {
        analysis: &analysis,
        target,
        results: &results,
        obstacles: [
            state_checks.obstacles(&deployments)?,
            left.obstacles,
            guard::blocked_callers(&analysis, &guards),
            guard::missing_upgrades(&analysis)?,
            of_files,
        ]
        .concat(),
        deployments,
        guards: &guards,
        remaining,
    };
    let mut report = summary.report(context);
    if let Some(revision) = &revision {
        pin_revision(&mut report.command, revision);
    }
    if analysis.proposal.files.is_empty()
        && let Ok(Some(done)) = standing_report(&analysis.home)
    {
        earlier::inherit(&mut report, &done);
        // The steps after a commit of files alone ask for the moves, which another clone has made by now.
        if report.status == Status::NothingToDo && !done.command.is_for_files_only() {
            report.next_steps = done.next_steps.clone();
            report.renew_losses_step();
        }
    }
    let migrated = results
        .into_iter()
        .filter_map(|result| Some((result.report.id, result.migrated?)));
    Ok(Rehearsal {
        report,
        migrated: migrated.collect(),
        analysis: analysis.clone(),
        binaries: binaries.clone(),
        guards,
        stamps,
    })
}

fn remaining<'a>(
    analysis: &'a Analysis,
    protected: Vec<(&'a DeploymentId, Protection)>,
    revision: Option<&Revision>,
    context: &Context,
) -> Remaining<'a> {
    let ids: Vec<_> = protected.iter().map(|(id, _)| *id).collect();
    let command = if ids.is_empty() {
        LaterCommand::default()
    } else {
        later_command(analysis, &ids, Part::LeftBehind, revision, context)
    };
    let for_chosen = (analysis.options.extent == Extent::FilesOnly)
        .then(|| later_command(analysis, &analysis.order(), Part::Chosen, revision, context));
    Remaining {
        protected,
        command,
        for_chosen,
    }
}

fn usable_target<'a>(
    analysis: &Analysis,
    binaries: &'a Binaries,
    context: &Context,
) -> Result<&'a Binary, Error> {
    for release in analysis.needed_releases() {
        binaries.pusher(release)?;
    }
    let encrypts = context.runner.environment().get("TF_ENCRYPTION").is_some()
        || analysis.deployments().any(|one| {
            one.entry()
                .env
                .iter()
                .any(|(name, _)| name == "TF_ENCRYPTION")
        });
    if analysis.target == Release::Tofu && encrypts {
        return Err(Error::Encrypts);
    }
    binaries.need(analysis.target)
}

fn refuse_upgrade_without_refresh(analysis: &Analysis) -> Result<(), UsageError> {
    let is_upgraded = |deployment: &Deployment| {
        let providers = analysis.providers.choices.of_stack(&deployment.id.stack);
        deployment.state().addresses().any(|(address, provider)| {
            let name = ProviderRef::parse(provider, &address.type_name);
            let choice = providers.and_then(|providers| providers.by_name.get(name.short_name()));
            address.mode == Mode::Managed
                && choice.is_some_and(|choice| matches!(choice.course, Course::Upgraded { .. }))
        })
    };
    let options = &analysis.options;
    if options.refresh == Refresh::Skipped
        && options.upgrades.any()
        && analysis.deployments().any(is_upgraded)
    {
        return Err(UsageError::UpgradeNeedsRefresh);
    }
    Ok(())
}

/// Each chosen deployment's place in the order.
fn places(analysis: &Analysis) -> HashMap<&DeploymentId, usize> {
    analysis.order().into_iter().zip(0..).collect()
}

/// The chosen deployments in their order, then those that are left behind and need a plan.
fn scopes<'a>(
    analysis: &'a Analysis,
    left: &LeftBehind<'a>,
    revision: Option<&'a Revision>,
    binaries: &'a Binaries,
    context: &'a Context,
) -> Vec<DeploymentScope<'a>> {
    let to_plan: HashSet<&DeploymentId> = left.to_plan.iter().map(|one| &one.id).collect();
    let mut scopes = DeploymentScope::each(analysis, binaries, context, |stack: &Stack| {
        let others = stack
            .deployments
            .iter()
            .filter(|one| to_plan.contains(&one.id));
        stack
            .deployments_to_plan()
            .into_iter()
            .chain(others)
            .collect()
    });
    let places = places(analysis);
    scopes.sort_by_key(|scope| {
        places
            .get(&scope.deployment.id)
            .copied()
            .unwrap_or(usize::MAX)
    });
    for scope in &mut scopes {
        scope.revision = revision;
    }
    scopes
}

/// A report for each chosen entry whose states could not be read.
fn unread(
    analysis: &Analysis,
    watcher: Option<Watcher>,
    context: &Context,
) -> Vec<DeploymentReport> {
    let mut reports = Vec::new();
    for stack in &analysis.stacks {
        for unread in stack.unread.iter().filter(|one| one.part == Part::Chosen) {
            let error = unread.error.as_deref().unwrap_or(&Error::NotRead);
            let outcome = Outcome::failed(error, &context.secrets);
            let report = DeploymentReport::new(&unread.id, &stack.backend_kind, outcome);
            if let Some(watcher) = watcher {
                (watcher.on_report)(&report);
            }
            reports.push(report);
        }
    }
    reports
}

fn rehearse_one(
    scope: &DeploymentScope,
    target: &Binary,
    watcher: Option<Watcher>,
) -> Result<DeploymentResult, Error> {
    let target = scope.analysis.providers.toolchain(&scope.root.dir, target);
    let baseline = Baseline::of(scope)?;
    let Some(watcher) = watcher else {
        return rehearse_deployment(scope, &baseline, &target);
    };
    let inputs = PlanInputs::of(scope, &baseline, &target);
    let result = match watcher.kept.find(&scope.deployment.id, &inputs) {
        Some(kept) => kept,
        None => rehearse_deployment(scope, &baseline, &target)?,
    };
    watcher.kept.keep(inputs, &result);
    if scope.deployment.part == Part::Chosen {
        (watcher.on_report)(&result.report);
    }
    Ok(result)
}

impl Rehearsal {
    /// For each deployment, what the target would plan if only the files changed.
    pub fn plan_without_moves(
        &self,
        context: &Context,
    ) -> Result<BTreeMap<DeploymentId, Outcome>, Error> {
        let plan = |scope: &DeploymentScope| {
            let id = &scope.deployment.id;
            let target = self
                .analysis
                .providers
                .toolchain(&id.stack, &self.report.target);
            Ok((
                id.clone(),
                rehearse_without_moves(scope, &target, self.migrated.get(id))?,
            ))
        };
        let scopes = DeploymentScope::all(&self.analysis, &self.binaries, context);
        side_by_side(self.analysis.options.jobs, &scopes, plan)
            .into_iter()
            .collect()
    }

    /// The address that an instance of a deployment's migrated plan has in the stored state.
    pub fn stored_address(&self, id: &DeploymentId, planned: &Address) -> Address {
        match (self.analysis.deployment(id), self.migrated.get(id)) {
            (Some(deployment), Some(migrated)) => {
                StoredAddresses::new(deployment.state(), &migrated.moved.moves.moves).of(planned)
            }
            _ => planned.clone(),
        }
    }

    /// A file that is no longer as it was rehearsed.
    pub fn changed_file(&self) -> Result<Option<PathBuf>, Error> {
        if let Some(path) = self.analysis.changed_file()? {
            return Ok(Some(path));
        }
        let stale = self.stamps.iter().find(|stamp| !stamp.is_current());
        Ok(stale.map(|stamp| stamp.path.clone()))
    }
}
