//! How a worker's reply changes an open stack.

use std::collections::HashSet;
use std::sync::Arc;

use super::inputs::use_var_file;
use super::model::OpenStack;
use super::news::News;
use super::overview::Overview;
use super::plans::{Outdated, Plans};
use super::problem::{Problem, credentials_failure};
use super::scope::Scope;
use crate::estate::Discovery;
use crate::migration::{
    Acceptance, Error, ErrorKind, Obstacle, Options, PlanKind, RehearsalReport, UsageError,
};
use crate::propose::RenameFrom;
use crate::propose::moves::PairingError;
use crate::tui::jobs::Reading;
use crate::tui::work::{Answer, JobKind, OverviewUpdate, Records, Reply, Role, Save};

pub fn take_reply(stack: &mut OpenStack, reply: Reply) {
    match reply {
        Reply::Progress(thread, progress) => stack.jobs.activity.note(thread, progress),
        Reply::Binaries(binaries) => {
            stack.binaries = Some(binaries);
            stack.announce(News::BinariesFound);
        }
        Reply::Interrupted(sites) => {
            if stack.sites.is_empty() {
                stack.sites.clone_from(&sites);
            }
            stack.records.interrupted = sites;
        }
        Reply::Finished(result) => {
            if let Some(job) = stack.jobs.finish() {
                match *result {
                    Ok(answer) => take_answer(stack, job, answer),
                    Err(error) => take_error(stack, job, &error),
                }
            }
            if stack.jobs.wanted_deployments().is_empty() {
                stack.change_overview(Overview::forget_pending);
            }
        }
        Reply::Overview(update) => {
            let is_commit = matches!(update, OverviewUpdate::Committed(_));
            if is_commit || matches!(update, OverviewUpdate::Undone) {
                stack.records = Records {
                    losses: std::mem::take(&mut stack.records.losses),
                    ..Records::default()
                };
                stack.forget_serials();
            }
            if let OverviewUpdate::Committed(report) = &update {
                stack.records.add_losses_of(report);
            }
            stack.change_overview(|overview| overview.update(update));
            if is_commit && stack.overview().is_some() {
                stack.announce(News::Committed);
            }
        }
        Reply::EstateChanged(analysis) => {
            if let Some(current) = &stack.analysis
                && Arc::ptr_eq(&current.graph, &analysis.graph)
                && !stack.jobs.is_writing()
                && stack.jobs.reading() == Reading::Connected
            {
                stack.reload();
            }
        }
        Reply::Diff(analysis, diff) => {
            if let Some(current) = &stack.analysis
                && Arc::ptr_eq(current, &analysis)
            {
                stack.announce(News::Diff(diff));
            }
        }
        Reply::FileChanged(rehearsal, path) => {
            // While a job writes, the change may be its own.
            if let Some(plans) = &mut stack.plans
                && Arc::ptr_eq(&plans.rehearsal, &rehearsal)
                && !stack.jobs.is_writing()
            {
                plans.outdated_by = Some(Outdated::File(path));
            }
        }
        Reply::DecisionsNotSaved(error) => {
            stack.tell(format!("Your decisions cannot be saved: {error}"))
        }
        Reply::NotSaved(error) => stack.tell(error.to_string()),
        Reply::RunbookWritten(path) => stack.tell(format!("Wrote {}.", stack.cleaner.path(&path))),
        Reply::RunbookRefused(name) => {
            stack.announce(News::RunbookRefused(name.clone()));
            stack.announce(News::RunbookNameTaken(name));
        }
        Reply::RunbookNameTaken(name) => stack.announce(News::RunbookNameTaken(name)),
        Reply::VarFileFound(found) if !stack.jobs.is_writing() => use_var_file(stack, found),
        Reply::VarFileFound(_) => {}
        Reply::VarFileRefused { wanted, reason } => {
            stack.announce(News::VarFileRefused { wanted, reason })
        }
        Reply::Crashed => stack.jobs.abandon(),
    }
}

fn take_answer(stack: &mut OpenStack, job: JobKind, answer: Answer) {
    match answer {
        // If the options have changed meanwhile, the job runs again.
        Answer::Estate { asked, .. } if *asked != stack.options => {}
        Answer::Estate { found, .. } => take_estate(stack, *found),
        Answer::Discovered(discovery) => take_discovery(stack, discovery),
        Answer::EstateWritten => {
            stack.reload();
            stack.tell("Wrote tfuplift.toml. Check it in with the rest of the repository.");
        }
        Answer::RehearsedPart(mut report) => {
            let ids = stack.jobs.wanted_deployments().to_vec();
            stack.jobs.forget_wanted();
            stack
                .change_overview(|overview| overview.set_obstacles(&ids, report.obstacles.clone()));
            report.accepted.extend(&stack.accepted);
            stack.jobs.save(Save::Rehearsal(*report));
            stack.announce(News::Rehearsed);
        }
        Answer::Analysed {
            analysis,
            findings,
            mut records,
            sites,
        } => {
            match job {
                JobKind::Scan => stack.jobs.set_reading(Reading::Scanned),
                JobKind::Connect => stack.jobs.set_reading(Reading::Connected),
                _ => {}
            }
            stack.analysis = Some(analysis);
            let time = |records: &Records| records.verification.as_ref().map(|last| last.at);
            // A verification that finds a newer state has it read again.
            if std::mem::take(&mut stack.keeps_verification_age)
                && time(&records) == time(&stack.records)
            {
                records.verification_age = stack.records.verification_age;
                stack.keeps_verification_age = job != JobKind::Connect;
            }
            stack.records = records;
            // A scan reads no backend.
            if job != JobKind::Scan {
                stack.sites = sites;
            }
            stack.announce(News::Analysed(findings));
            if job == JobKind::Connect && has_migrated_whole_estate(stack) {
                let forget = Save::ForgetDecisions(stack.options.clone());
                stack.jobs.save(forget);
            }
        }
        Answer::Rehearsed(rehearsal) => {
            accept_again(stack, &rehearsal.report.obstacles);
            let plans = Plans::new(*rehearsal, &stack.accepted);
            stack.jobs.save(Save::Rehearsal(plans.report.clone()));
            stack.plans = Some(plans);
            stack.announce(News::Rehearsed);
        }
        Answer::PlannedWithoutMoves(outcomes) => {
            if let Some(plans) = &mut stack.plans {
                plans.report.set_without_moves(outcomes);
                stack.announce(News::PlannedWithoutMoves);
            }
        }
        Answer::Committed {
            report,
            records,
            sites,
        } => {
            let report = *report;
            stack.forget_serials();
            stack.sites.extend(sites);
            stack.has_committed = true;
            stack.follow_renamed_variables();
            if let Some(plans) = &mut stack.plans {
                plans.report = report.clone();
                plans.outdated_by = Some(Outdated::Commit);
            }
            // The rest of an estate still needs its decisions.
            if stack.is_part() {
                use_up_acceptances(&report, stack);
            } else {
                let forget = Save::ForgetDecisions(stack.options.clone());
                stack.jobs.save(forget);
            }
            stack.records = records;
            stack.records.add_losses_of(&report);
            stack.committed = Some(report);
            stack.announce(News::Committed);
        }
        Answer::Verified(verification) => stack.take_verification(verification),
        Answer::Undone => {
            // The commit has used up the acceptances, and has forgotten the saved decisions that still show.
            stack.accepted.items.clear();
            stack.has_committed = false;
            stack.accepted_obstacles.clear();
            stack.save_decisions();
            start_over(
                stack,
                "Undone: the files and addresses are as they were.".into(),
            );
        }
        Answer::Recovered(recoveries) => {
            stack.has_committed = recoveries.iter().any(|one| one.report.is_some());
            start_over(stack, recoveries.iter().map(ToString::to_string).collect());
            if let Some(report) = recoveries
                .into_iter()
                .filter_map(|one| one.report)
                .next_back()
            {
                stack.records.add_losses_of(&report);
                stack.records.migration = Some(report.into());
                stack.announce(News::Recovered);
            }
        }
        Answer::Installed(package) => {
            stack.reload();
            stack.tell(format!("Installed {package}."));
        }
    }
}

/// What was accepted for one commit is not accepted for a later one.
fn use_up_acceptances(commit: &RehearsalReport, stack: &mut OpenStack) {
    let ids: HashSet<_> = commit.deployments.iter().map(|done| &done.id).collect();
    stack.accepted.items.retain(|item| match item {
        Acceptance::Change(change) => {
            (change.particulars.as_ref()).is_some_and(|of| !ids.contains(&of.deployment))
        }
        Acceptance::Obstacle(_) => false,
    });
    stack.accepted_obstacles.clear();
    stack.save_decisions();
}

fn has_migrated_whole_estate(stack: &OpenStack) -> bool {
    let (Some(overview), Some(estate)) = (stack.overview(), &stack.options.estate) else {
        return false;
    };
    let shown: HashSet<_> = overview.rows.iter().map(|row| &row.id.entry).collect();
    !overview.commits.is_empty()
        && shown.len() == estate.entries.len()
        && overview.rows.iter().all(|row| row.is_done())
}

fn take_estate(stack: &mut OpenStack, options: Options) {
    stack.options = options;
    stack.jobs.set_reading(Reading::Unread);
    if stack.overview().is_none() {
        stack.scope = Scope::Estate(Overview::default());
        stack.announce(News::StartedOver);
    }
}

fn take_discovery(stack: &mut OpenStack, discovery: Discovery) {
    stack.options.estate = None;
    stack.analysis = None;
    stack.scope = Scope::Repository(Some(discovery));
    stack.jobs.forget_wanted();
    stack.jobs.set_reading(Reading::Connected);
    stack.announce(News::StartedOver);
    stack.announce(News::Discovered);
}

/// Accepts each kind of obstacle of which every one here was accepted in another part of the estate.
fn accept_again(stack: &mut OpenStack, obstacles: &[Obstacle]) {
    let is_known = |obstacle: &&Obstacle| stack.accepted_obstacles.contains(&obstacle.message);
    let (known, new): (Vec<_>, Vec<_>) = obstacles.iter().partition(is_known);
    for name in known.iter().filter_map(|obstacle| obstacle.name.as_ref()) {
        if new.iter().all(|other| other.name.as_ref() != Some(name)) {
            let acceptance = Acceptance::Obstacle(name.clone());
            stack.accepted.items.insert(acceptance);
        }
    }
}

fn start_over(stack: &mut OpenStack, notice: String) {
    stack.plans = None;
    stack.records = Records::default();
    stack.forget_serials();
    stack.reload();
    stack.announce(News::StartedOver);
    stack.tell(notice);
}

fn take_error(stack: &mut OpenStack, job: JobKind, error: &Error) {
    // A saved or typed pairing that no longer fits must not lock the operator out.
    if let Some(from) = unfit_pairing(error)
        && stack.options.decisions.renames.remove(from).is_some()
    {
        stack.save_decisions();
        stack.tell(format!("Dropped {error}."));
        return;
    }
    // A commit of some deployments has applied the fix, while the others keep their decisions.
    if let Error::Usage(UsageError::UnknownFix(id)) = error
        && stack.jobs.origin().role != Role::Alone
        && stack.options.decisions.accepted_fixes.remove(id)
    {
        stack.save_decisions();
        stack.tell(format!("Dropped the fix {id}, since its finding is gone."));
        return;
    }
    // Connecting reports the same error, but first finds the binaries, which may be what is missing.
    if job == JobKind::Scan && error.kind() != ErrorKind::Unfinished {
        stack.jobs.set_reading(Reading::Scanned);
        return;
    }
    if let Error::UndoBlocked(obstacle) = error
        && let Some(name) = &obstacle.name
    {
        stack.announce(News::UndoBlocked(name.clone(), obstacle.clone()));
        return;
    }
    let holds_up_plan = job == JobKind::Rehearse || stack.jobs.wants(PlanKind::Migrated);
    stack.jobs.forget_wanted();
    match job {
        JobKind::Verify if matches!(error, Error::NothingToVerify(_)) => {
            stack.tell("There is nothing to verify before a commit.");
            return;
        }
        JobKind::FindEstate | JobKind::Scan | JobKind::Connect => {
            stack.jobs.set_reading(Reading::Failed)
        }
        // It could not open the backend, so it has written nothing, and it checks the states again next time.
        JobKind::Commit
            if matches!(error, Error::Terraform { .. }) && credentials_failure(error).is_some() => {
        }
        JobKind::Commit => {
            if let Some(plans) = &mut stack.plans {
                plans.outdated_by = Some(Outdated::Commit);
            }
        }
        _ => {}
    }
    let role = stack.jobs.origin().role;
    stack.problem = Some(Problem {
        holds_up_plan,
        ..Problem::new(error, job, stack.is_read_only, role)
    });
    stack.announce(News::Failed);
}

fn unfit_pairing(error: &Error) -> Option<&RenameFrom> {
    match error {
        Error::Pairing(PairingError::NoSource(from) | PairingError::NoDestination { from, .. }) => {
            Some(from)
        }
        _ => None,
    }
}
