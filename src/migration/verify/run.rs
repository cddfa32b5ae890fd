//! Verifies the chosen deployments side by side, and records the result in the journal.

use std::collections::{BTreeMap, HashSet};

use super::commits::{Commits, Rehearsed, StandingCommit, is_same};
use super::differences::Differences;
use super::{data, notes, rows, state};
use crate::migration::analysis::{Analysis, Deployment, Part, Stack, analyse_as_init};
use crate::migration::rehearsal::{DeploymentScope, plan_on_disk};
use crate::migration::results::{Accepted, Outcome, Verification, VerifiedDeployment};
use crate::migration::threads::side_by_side;
use crate::migration::{Binaries, Context, DeploymentId, Error, Extent, Options, Step, exactly};
use crate::propose::Decisions;
use crate::terraform::Binary;
use crate::version::Release;

/// Plans the files on disk against the states in their backends. `accepted` excuses further changes, besides those
/// that were accepted at the commit. Only `.tfuplift/` is written.
pub fn verify(
    options: &Options,
    accepted: &Accepted,
    binaries: &Binaries,
    context: &Context,
) -> Result<Verification, Error> {
    let options = without_decisions(options);
    let latest = verify_at_target(&options, accepted, binaries, context)?;
    let (mut found, mut waiting) = (Vec::from_iter(latest.verification), latest.waiting);
    for (target, ids) in latest.earlier {
        let options = Options {
            target: Some(target),
            only: ids.iter().map(exactly).collect(),
            ..options.clone()
        };
        let pass = verify_at_target(&options, accepted, binaries, context)?;
        found.extend(pass.verification);
        waiting.extend(pass.waiting);
    }
    let Some(target) = found.first().map(|first| first.target.clone()) else {
        return Err(Error::NothingToVerify(latest.target));
    };
    let mut deployments = Vec::new();
    for pass in found {
        for mut one in pass.deployments {
            if pass.target.release != target.release {
                let (id, binary) = (&one.id, &pass.target);
                let note = format!("{id} was planned with {binary}, the target of its commit.");
                one.notes.push(note);
            }
            deployments.push(one);
        }
    }
    Ok(Verification {
        left_out: waiting,
        ..Verification::of(&target, options.refresh, deployments)
    })
}

/// What one target's binary has verified, and what it has left.
struct Pass {
    target: Release,
    /// `None` if it had nothing to plan.
    verification: Option<Verification>,
    waiting: Vec<DeploymentId>,
    /// The deployments whose last commit had an earlier target, by that target.
    earlier: BTreeMap<Release, Vec<DeploymentId>>,
}

fn verify_at_target(
    options: &Options,
    accepted: &Accepted,
    binaries: &Binaries,
    context: &Context,
) -> Result<Pass, Error> {
    let proposing = analyse_as_init(options, binaries, context)?;
    let commits = Commits::of(&proposing)?;
    let mut pass = sort_out(&proposing, &commits);
    let others: HashSet<_> = pass
        .earlier
        .values()
        .flatten()
        .chain(&pass.waiting)
        .collect();
    let analysis = proposing.without_proposal();
    let scopes = DeploymentScope::each(&analysis, binaries, context, |stack| {
        let mut wanted = candidates(stack, &commits);
        wanted.retain(|one| !others.contains(&one.id));
        wanted
    });
    let mut results = unreachable(&analysis, &commits, context);
    if scopes.is_empty() && results.is_empty() {
        return Ok(pass);
    }
    let target = binaries.need(analysis.target)?;
    let verified = side_by_side(options.jobs, &scopes, |scope| {
        let rehearsed = commits.last_of(scope.deployment);
        Ok::<_, Error>((verify_one(scope, target, rehearsed, accepted)?, rehearsed))
    });
    for result in verified {
        results.push(result?);
    }
    let order: BTreeMap<_, _> = analysis.order().into_iter().zip(0..).collect();
    results.sort_by_key(|(one, _)| order.get(&one.id));

    let mut by_commit: BTreeMap<_, (&StandingCommit, Vec<_>)> = BTreeMap::new();
    for (one, rehearsed) in &results {
        if let Some(Rehearsed { commit, .. }) = rehearsed {
            let of_commit = by_commit.entry(commit.entry.folder());
            of_commit
                .or_insert((commit, Vec::new()))
                .1
                .push(one.clone());
        }
    }
    let summary = |deployments| Verification::of(target, options.refresh, deployments);
    for (commit, deployments) in by_commit.into_values() {
        record(commit, summary(deployments))?;
    }
    pass.verification = Some(summary(results.into_iter().map(|(one, _)| one).collect()));
    Ok(pass)
}

/// What the migration decided is in the files and states by now. The estate's target may be one for a later day.
fn without_decisions(options: &Options) -> Options {
    let options = options.clone();
    let of_estate = options.estate.as_ref().and_then(|estate| estate.target);
    Options {
        target: options.target.filter(|target| Some(*target) != of_estate),
        upgrades: Default::default(),
        from: None,
        extent: Extent::FilesAndStates,
        decisions: Decisions {
            provider_sources: options.decisions.provider_sources,
            ..Decisions::default()
        },
        ..options
    }
}

/// Those that a rehearsal would plan, and those whose committed state has been emptied since.
fn candidates<'a>(stack: &'a Stack, commits: &Commits) -> Vec<&'a Deployment> {
    let mut candidates = stack.deployments_to_plan();
    for deployment in stack
        .deployments
        .iter()
        .filter(|one| one.part == Part::Chosen)
    {
        if candidates.iter().all(|one| one.id != deployment.id)
            && commits.last_of(deployment).is_some()
        {
            candidates.push(deployment);
        }
    }
    candidates
}

/// Finds the deployments that the target's binary is not to plan.
fn sort_out(analysis: &Analysis, commits: &Commits) -> Pass {
    let (mut waiting, mut earlier) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for stack in &analysis.stacks {
        for deployment in candidates(stack, commits) {
            if analysis.options.target.is_none()
                && let Some(own) = own_target(stack, deployment, commits)
                && own < analysis.target
            {
                earlier.entry(own).or_default().push(deployment.id.clone());
            } else if is_waiting(analysis.target, stack, deployment, commits) {
                waiting.push(deployment.id.clone());
            }
        }
    }
    Pass {
        target: analysis.target,
        verification: None,
        waiting,
        earlier,
    }
}

/// The target of its last commit, unless the files or a state of its stack have gone further since.
fn own_target(stack: &Stack, deployment: &Deployment, commits: &Commits) -> Option<Release> {
    let rehearsed = commits.last_of(deployment)?;
    let target = rehearsed.commit.report.target.release;
    let has_gone_further = stack.has_guard
        || commits.is_superseded(rehearsed)
        || stack.written_by().is_some_and(|release| release > target);
    (!has_gone_further).then_some(target)
}

/// Whether it has yet to be migrated, and no new file can reach its old state meanwhile. Any other old state is
/// planned, since that plan shows what the next apply would destroy.
fn is_waiting(target: Release, stack: &Stack, deployment: &Deployment, commits: &Commits) -> bool {
    let rehearsed = commits.last_of(deployment);
    let rehearsed = rehearsed.filter(|one| one.commit.report.target.release == target);
    match (rehearsed, deployment.state().release()) {
        (Some(one), _) => {
            stack.has_guard
                && (one.commit.report.command.is_for_files_only() || commits.is_superseded(one))
        }
        (None, _) if stack.has_guard => !deployment.has_moved(target),
        // Releases after 0.13 refuse such a state.
        (None, release) if release <= Release::V0_12 && target > Release::V0_13 => {
            deployment.state().addresses().next().is_some()
        }
        (None, Release::V0_11) => stack.has_files_for_0_11,
        (None, release) => {
            release < target && stack.changes_files() && deployment.moves.listed.is_empty()
        }
    }
}

/// A failure for each chosen entry whose states cannot be read, and for each committed workspace that is gone.
fn unreachable<'a>(
    analysis: &Analysis,
    commits: &'a Commits,
    context: &Context,
) -> Vec<(VerifiedDeployment, Option<Rehearsed<'a>>)> {
    let mut failed = Vec::new();
    let mut fail = |id: &DeploymentId, error: &Error| {
        let outcome = Outcome::failed(error, &context.secrets);
        failed.push((
            VerifiedDeployment::new(id, outcome),
            commits.all_of(id).next(),
        ));
    };
    for stack in &analysis.stacks {
        for unread in stack.unread.iter().filter(|one| one.part == Part::Chosen) {
            fail(
                &unread.id,
                unread.error.as_deref().unwrap_or(&Error::NotRead),
            );
        }
        // A glob is matched only against the workspaces that exist.
        for backend in stack
            .backends
            .iter()
            .filter(|_| analysis.options.only.is_empty())
        {
            for workspace in commits.workspaces_of(&backend.entry, &backend.settings) {
                if !backend.workspaces.contains(workspace) {
                    let id = DeploymentId::of(&backend.entry, workspace);
                    fail(&id, &Error::NoSuchWorkspace(workspace.clone()));
                }
            }
        }
    }
    failed
}

fn verify_one(
    scope: &DeploymentScope,
    target: &Binary,
    rehearsed: Option<Rehearsed>,
    accepted: &Accepted,
) -> Result<VerifiedDeployment, Error> {
    let DeploymentScope {
        analysis,
        deployment,
        context,
        ..
    } = *scope;
    context.step(Step::PlanOnDisk(deployment.id.clone()));
    let toolchain = analysis.providers.toolchain(&scope.root.dir, target);
    let planned = refuse_failing_init(scope).and_then(|()| plan_on_disk(scope, &toolchain));
    let mut outcome = Outcome::of(planned, &context.secrets)?;
    let mut differences = Differences {
        open: state::differences(deployment, rehearsed),
        excused: Vec::new(),
    };
    let data = data::follow(scope, outcome.rows(), rehearsed, accepted, &mut differences);
    if let Outcome::Planned(assessment) = &mut outcome {
        let id = &deployment.id;
        rows::compare(id, assessment, rehearsed, accepted, &mut differences);
    }
    Ok(VerifiedDeployment {
        site: deployment.site().clone(),
        committed: rehearsed.map(|one| one.commit.entry.started()),
        providers: notes::providers(&toolchain, rehearsed),
        notes: notes::notes(scope, &toolchain, rehearsed),
        differences: differences.open,
        excused: differences.excused,
        data,
        ..VerifiedDeployment::new(&deployment.id, outcome)
    })
}

/// The copy has neither the backend nor the lock file, on which the real `init` may fail.
fn refuse_failing_init(scope: &DeploymentScope) -> Result<(), Error> {
    let (analysis, backend) = (scope.analysis, &scope.deployment.backend);
    if let Some(said) = backend.refusals.get(&analysis.target) {
        return Err(scope.context.failure("Opening the backend", said));
    }
    analysis.providers.refuse_outdated_lock(&scope.root.dir)
}

/// A run for some of the commit's deployments keeps what an earlier, like run found of the others.
fn record(commit: &StandingCommit, new: Verification) -> Result<(), Error> {
    let mut deployments = new.deployments;
    // A damaged record is replaced.
    if let Ok(Some(old)) = commit.entry.verification()
        && (&old.target.version, old.refresh) == (&new.target.version, new.refresh)
    {
        let done: HashSet<_> = deployments.iter().map(|one| one.id.clone()).collect();
        deployments.extend(
            old.deployments
                .into_iter()
                .filter(|one| !done.contains(&one.id)),
        );
    }
    let (mut ordered, mut left_out) = (Vec::new(), Vec::new());
    for rehearsed in &commit.report.deployments {
        let own = deployments.extract_if(.., |one| is_same(&rehearsed.id, &one.id));
        match Vec::from_iter(own) {
            none if none.is_empty() => left_out.push(rehearsed.id.clone()),
            own => ordered.extend(own),
        }
    }
    let mut merged = Verification::of(&new.target, new.refresh, ordered);
    merged.left_out = left_out;
    commit.entry.save_verification(&merged)
}
