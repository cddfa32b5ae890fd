//! What can be asked of an open stack, and how each request changes it.

use std::path::{Path, PathBuf};

use super::inputs::Input;
use super::model::OpenStack;
use super::news::News;
use super::overview::Overview;
use super::refusal::Refusal;
use super::scope::Scope;
use crate::migration::{Acceptance, Accepted, DeploymentId, ObstacleName, PlanKind, Refresh};
use crate::plan::{Row, counted};
use crate::propose::providers::{FIRST_FOR_UPGRADES, Upgrades};
use crate::propose::{Finding, RenameFrom, RenameTo};
use crate::terraform::{self, Binary};
use crate::tui::jobs::Reading;
use crate::tui::work::{Job, JobKind, RunbookFile, Save, Work};
use crate::version::Release;

#[derive(Clone)]
pub enum StackRequest {
    Rename(RenameFrom, RenameTo),
    /// Takes back a name that the operator chose.
    RestoreName(RenameFrom),
    /// The renames that a common prefix makes.
    Prefix(Vec<(RenameFrom, RenameTo)>),
    SetProviderSource {
        provider: String,
        source: String,
    },
    ToggleFix(Box<Finding>),
    ToggleTidy,
    UseBinary(Binary),
    SetUpgrades(Upgrades),
    Give(Input),
    ToggleRefresh,
    Accept(Vec<Acceptance>),
    /// Takes back the acceptance of a change.
    Withdraw(DeploymentId, Box<Row>),

    Reload,
    /// Makes this plan as soon as the stack has been read.
    Plan(PlanKind),
    /// Rehearses these for the dashboard, as soon as the estate has been read.
    PlanDeployments(Vec<DeploymentId>),
    /// The next rehearsal plans these anew, although nothing has changed but perhaps the infrastructure.
    ForgetPlans(Vec<DeploymentId>),
    /// The same for the deployments that were opened from the dashboard.
    ForgetOwnPlans,
    /// Writes the estate file that was discovered.
    WriteEstate,
    /// Compares the file at this position in the proposal with its original.
    Diff(usize),
    CheckFiles,
    CheckRunbookName(String),
    WriteRunbook(String),
    Install(terraform::Request),
    Commit,
    /// Verifies these for the dashboard, or else all that is open.
    Verify(Vec<DeploymentId>),
    /// Accepts these obstacles, for this one attempt.
    Undo(Vec<ObstacleName>),
    Recover,
    Cancel,
}

impl StackRequest {
    /// A request for a job is checked here once more, since time has passed while the operator typed.
    pub fn apply_to(self, stack: &mut OpenStack) -> Result<(), Refusal> {
        let options = &mut stack.options;
        match self {
            Self::Rename(from, to) => {
                options.decisions.renames.insert(from, to);
                decided(stack);
            }
            Self::RestoreName(from) => {
                if options.decisions.renames.remove(&from).is_some() {
                    decided(stack);
                }
                stack.tell("It has the proposed name.");
            }
            Self::Prefix(renames) => {
                let names = counted(renames.len(), "name");
                options.decisions.renames.extend(renames);
                decided(stack);
                stack.announce(News::Prefixed);
                stack.tell(format!("Changed {names}."));
            }
            Self::SetProviderSource { provider, source } => {
                options.decisions.provider_sources.insert(provider, source);
                decided(stack);
            }
            Self::ToggleFix(finding) => {
                options.decisions.toggle(&finding);
                decided(stack);
            }
            Self::ToggleTidy => toggle_tidy(stack),
            Self::UseBinary(binary) => use_binary(stack, &binary)?,
            Self::SetUpgrades(upgrades) => {
                options.upgrades = upgrades;
                decided(stack);
                stack.reload();
            }
            Self::Give(input) => input.apply_to(stack),
            Self::ToggleRefresh => toggle_refresh(stack),
            Self::Accept(acceptances) => {
                stack.accepted.items.extend(acceptances);
                acceptances_changed(stack);
            }
            Self::Withdraw(deployment, row) => {
                stack.accepted.withdraw(&deployment, &row);
                acceptances_changed(stack);
            }
            Self::Reload => stack.reload(),
            Self::Plan(kind) => stack.jobs.want(kind),
            Self::PlanDeployments(ids) => {
                stack.change_overview(|overview| overview.queue(&ids));
                stack.jobs.want_deployments(ids);
                if stack.jobs.reading() == Reading::Failed {
                    stack.reload();
                } else {
                    stack.problem = None;
                    stack.check_files();
                }
            }
            Self::WriteEstate => {
                let discovery = stack.discovery().ok_or(Refusal::Silent)?.clone();
                start(stack, Job::WriteEstate(discovery.into()))?;
            }
            Self::ForgetPlans(ids) => stack.jobs.queue(Work::ForgetPlans(ids)),
            Self::ForgetOwnPlans => {
                if let Scope::Part(ids) = &stack.scope {
                    stack.jobs.queue(Work::ForgetPlans(ids.clone()));
                }
            }
            Self::Diff(file) => {
                if let Some(analysis) = &stack.analysis {
                    stack.jobs.queue(Work::Diff(analysis.clone(), file));
                }
            }
            Self::CheckFiles => stack.check_files(),
            Self::CheckRunbookName(name) => {
                let file = runbook_file(stack, name);
                stack.jobs.queue(Work::CheckRunbookFile(file));
            }
            Self::WriteRunbook(name) => {
                let file = runbook_file(stack, name);
                let planned = stack.current_plans().filter(|_| !stack.is_migrated());
                let report = planned
                    .map(|plans| &plans.report)
                    .or(stack.standing_commit());
                if let Some(report) = report.cloned() {
                    stack.jobs.save(Save::Runbook(file, report));
                }
            }
            Self::Install(request) => start(stack, Job::Install(stack.options.source, request))?,
            Self::Commit => commit(stack)?,
            Self::Verify(ids) => {
                stack.problem = None;
                stack.jobs.wanted_verification = Some(ids);
            }
            Self::Undo(names) => undo(stack, names)?,
            Self::Recover => start(stack, Job::Recover(stack.options.clone()))?,
            Self::Cancel => {
                stack.change_overview(Overview::forget_pending);
                let verifies = stack.jobs.wanted_verification.is_some();
                if stack.jobs.cancel() {
                    stack.tell(if verifies {
                        "Cancelled."
                    } else {
                        "Cancelled. Press p to plan."
                    });
                }
            }
        }
        Ok(())
    }
}

fn decided(stack: &mut OpenStack) {
    // A plan that is under way would be stale on arrival.
    stack.jobs.stop_if(JobKind::plans);
    stack.save_decisions();
}

fn acceptances_changed(stack: &mut OpenStack) {
    if let Some(plans) = &mut stack.plans {
        plans.set_accepted(&stack.accepted);
        for obstacle in &plans.report.obstacles {
            if stack.accepted.covers_obstacle(obstacle) {
                stack.accepted_obstacles.insert(obstacle.message.clone());
            }
        }
    }
    stack.save_decisions();
    stack.announce(News::AcceptancesChanged);
}

fn start(stack: &mut OpenStack, job: Job) -> Result<(), Refusal> {
    stack.check_idle()?;
    stack.jobs.start(job);
    Ok(())
}

fn commit(stack: &mut OpenStack) -> Result<(), Refusal> {
    let plans = stack.check_can_commit()?;
    let mut rehearsal = (*plans.rehearsal).clone();
    rehearsal.report = plans.report.clone();
    start(stack, Job::Commit(rehearsal.into()))
}

fn undo(stack: &mut OpenStack, names: Vec<ObstacleName>) -> Result<(), Refusal> {
    // What was accepted for a commit says nothing about an undo, even under the same name.
    let mut accepted = Accepted::from_patterns(stack.accepted.patterns());
    accepted
        .items
        .extend(names.iter().cloned().map(Acceptance::Obstacle));
    stack.accepted_for_undo = names;
    start(stack, Job::Undo(stack.options.clone().into(), accepted))
}

fn toggle_tidy(stack: &mut OpenStack) {
    stack.options.decisions.tidy = !stack.options.decisions.tidy;
    decided(stack);
    stack.tell(if stack.options.decisions.tidy {
        "The idioms of 0.11 are replaced too, where their values stay."
    } else {
        "The idioms of 0.11 stay as they are."
    });
}

fn toggle_refresh(stack: &mut OpenStack) {
    let (refresh, how) = match stack.options.refresh {
        Refresh::Live => (Refresh::Skipped, "without"),
        Refresh::Skipped => (Refresh::Live, "by"),
    };
    stack.options.refresh = refresh;
    stack.tell(format!(
        "Plans now run {how} contacting the infrastructure. Press p to plan."
    ));
}

/// A 0.11 binary plans today's stack. Any later one becomes the target.
fn use_binary(stack: &mut OpenStack, binary: &Binary) -> Result<(), Refusal> {
    if binary.release < Release::V0_11 {
        return Err(Refusal::because(format!(
            "{binary} is too old: upgrade the stack to 0.11 first."
        )));
    }
    let (target, role) = if binary.release == Release::V0_11 {
        (stack.target(), "plans today's stack")
    } else {
        (binary.release, "is the target")
    };
    if stack.binary(binary.release) != Some(binary) || stack.target() != target {
        let rivals = binary_paths(stack, binary.release);
        let is_rival =
            |path: &Path| std::path::absolute(path).is_ok_and(|path| rivals.contains(&path));
        stack.options.terraform.retain(|path| !is_rival(path));
        stack.options.terraform.insert(0, binary.path.clone());
        stack.options.target = Some(target);
        if target < FIRST_FOR_UPGRADES {
            stack.options.upgrades = Upgrades::default();
        }
        decided(stack);
        stack.reload();
    }
    stack.tell(format!("{binary} {role}. Press p to plan."));
    Ok(())
}

fn binary_paths(stack: &OpenStack, release: Release) -> Vec<PathBuf> {
    let Some(binaries) = &stack.binaries else {
        return Vec::new();
    };
    let all = binaries.all().into_iter();
    all.filter(|binary| binary.release == release)
        .map(|binary| binary.path)
        .collect()
}

fn runbook_file(stack: &OpenStack, name: String) -> RunbookFile {
    RunbookFile {
        folder: stack.options.home().to_owned(),
        name,
    }
}
