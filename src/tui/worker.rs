//! Carries out work on other threads, with the calls that the command line makes too.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use super::assignments::Assignment;
use super::deployment_list::{Coverage, DeploymentList, digest_of};
use super::finding_list;
use super::records::{records, sites};
use super::site_text::MOST_SITES;
use super::work::{
    Answer, FileDiff, Job, Origin, OverviewUpdate, Planned, Progress, Reply, Role, RunbookFile,
    Save, Sites, WantedVarFile, Work,
};
use crate::estate;
use crate::migration::{
    self, Access, Analysis, Binaries, Context, DeploymentId, DeploymentReport, Error, KeptPlans,
    Options, Rehearsal, RehearsalReport, Site, Step, Watcher,
};
use crate::report::{Cleaner, diff, runbook};

/// Takes work in order. Each save is finished before later work starts, so that an old save never overwrites a
/// newer one or runs into a commit. All other work gets a thread of its own.
pub struct Workers {
    queue: Sender<(Origin, Work)>,
    dispatcher: JoinHandle<()>,
}

/// Does one piece of work for one open stack.
struct Worker {
    role: Role,
    context: Context,
    cleaner: Cleaner,
    /// Shared by the estate and all its parts.
    kept: KeptPlans,
    send: Arc<dyn Fn(Reply) + Send + Sync>,
}

impl Workers {
    pub fn start(
        context: &Context,
        cleaner: &Cleaner,
        send: impl Fn(Origin, Reply) + Clone + Send + Sync + 'static,
    ) -> Self {
        let (mut context, cleaner) = (context.clone(), cleaner.clone());
        let mut kept = KeptPlans::default();
        let (queue, queued) = mpsc::channel::<(Origin, Work)>();
        let dispatcher = thread::spawn(move || {
            for (origin, work) in queued {
                if let Work::SetEnvironment {
                    assignments,
                    keeps_plans,
                } = &work
                {
                    assign(&mut context, assignments);
                    if !keeps_plans {
                        kept = KeptPlans::default();
                    }
                    continue;
                }
                let send = send.clone();
                let send = move |reply| send(origin, reply);
                let worker = Worker {
                    role: origin.role,
                    context: reporting_progress(&context, origin.role, send.clone()),
                    cleaner: cleaner.clone(),
                    kept: kept.clone(),
                    send: Arc::new(send),
                };
                if matches!(work, Work::Save(_) | Work::ForgetPlans(_)) {
                    worker.reply_to(work);
                } else {
                    thread::spawn(move || worker.reply_to(work));
                }
            }
        });
        Self { queue, dispatcher }
    }

    pub fn give(&self, from: Origin, work: Work) {
        let _ = self.queue.send((from, work));
    }

    /// Waits for the saves that are still in the queue.
    pub fn finish_saving(self) {
        drop(self.queue);
        let _ = self.dispatcher.join();
    }
}

/// No connection outlives its job, so every later call gets these.
fn assign(context: &mut Context, assignments: &[Assignment]) {
    for Assignment { name, value } in assignments {
        let runner = &context.runner;
        context.runner = if value.is_empty() {
            runner.without_variable(name)
        } else {
            runner.with_variables(&[(name.clone(), value.clone())])
        };
    }
}

fn reporting_progress(
    context: &Context,
    role: Role,
    send: impl Fn(Reply) + Clone + Send + Sync + 'static,
) -> Context {
    let send_to_overview = send.clone();
    let tell_overview = move |update| {
        if role == Role::Estate {
            send_to_overview(Reply::Overview(update));
        }
    };
    let tell_of_state = tell_overview.clone();
    let report_step = move |progress| send(Reply::Progress(thread::current().id(), progress));
    let report_event = report_step.clone();
    let mut context = context
        .clone()
        .on_state(move |id, read| {
            let read = read.map_err(Error::with_hints);
            tell_of_state(OverviewUpdate::StateRead(id.clone(), read));
        })
        .on_step(move |step| {
            if let Step::Plan { id, .. } = &step {
                tell_overview(OverviewUpdate::Planning(id.clone()));
            }
            report_step(Progress::Step(step));
        });
    context.runner = context
        .runner
        .with_events(move |event| report_event(Progress::Run(event)));
    context
}

impl Worker {
    fn reply_to(&self, work: Work) {
        match catch_unwind(AssertUnwindSafe(|| self.carry_out(work))) {
            Ok(Some(reply)) => (self.send)(reply),
            Ok(None) => {}
            Err(_) => (self.send)(Reply::Crashed),
        }
    }

    /// `None` if there is nothing to tell.
    fn carry_out(&self, work: Work) -> Option<Reply> {
        match work {
            Work::Job(job, cancel) => {
                let result = self.run(*job, &self.context.clone().with_cancel(cancel));
                if let Err(Error::Unfinished(root)) = &result
                    && let Ok(sites) = Site::of_interrupted_commit(root)
                {
                    (self.send)(Reply::Interrupted(sites));
                }
                Some(Reply::Finished(result.into()))
            }
            Work::Save(save) => self.save(*save),
            Work::Diff(analysis, file) => {
                let lines = diff::lines(analysis.proposal.files.get(file)?, &self.cleaner).into();
                Some(Reply::Diff(analysis, FileDiff { file, lines }))
            }
            Work::CheckFiles(rehearsal) => {
                let changed = match rehearsal.changed_file() {
                    Ok(changed) => changed?,
                    // A stack that can no longer be read has certainly changed.
                    Err(_) => rehearsal.analysis.home.clone(),
                };
                Some(Reply::FileChanged(rehearsal, changed))
            }
            Work::CheckEstate(analysis) => {
                self.check_data_files(&analysis);
                // An estate that can no longer be read has certainly changed.
                let is_unchanged = matches!(analysis.changed_file(), Ok(None));
                (!is_unchanged).then_some(Reply::EstateChanged(analysis))
            }
            Work::ForgetPlans(ids) => {
                self.kept.forget(&ids);
                None
            }
            Work::CheckRunbookFile(file) => {
                is_taken(&file).then_some(Reply::RunbookNameTaken(file.name))
            }
            Work::FindVarFile(home, wanted) => Some(self.find_var_file(&home, wanted)),
            Work::SetEnvironment { .. } => None,
        }
    }

    fn run(&self, job: Job, context: &Context) -> Result<Answer, Error> {
        let binaries = |options: &Options| Binaries::new(&options.terraform, context);
        Ok(match job {
            Job::FindEstate(options) => find_estate(options)?,
            Job::WriteEstate(discovery) => {
                // A file that has appeared meanwhile is somebody's work.
                let mut file = fs_err::File::create_new(discovery.root.join(estate::FILE_NAME))?;
                file.write_all(discovery.to_toml().as_bytes())?;
                Answer::EstateWritten
            }
            Job::Scan(options) => {
                let analysis = migration::analyse(&options, Access::Files, context)?;
                if self.role == Role::Estate {
                    self.list(&analysis, Coverage::Files);
                }
                self.analysed(analysis)
            }
            Job::Connect(options) => {
                let binaries = binaries(&options)?;
                // The first call searches the machine, which must not happen on the UI's thread.
                binaries.all();
                (self.send)(Reply::Binaries(binaries.clone()));
                let access = Access::Everything(&binaries);
                self.connected(migration::analyse(&options, access, context)?)
            }
            Job::Decide(analysis, decisions) => self.connected(analysis.decide(decisions)?),
            Job::Rehearse(analysis, binaries) => {
                Answer::Rehearsed(self.rehearse(analysis, &binaries, context)?.into())
            }
            Job::RehearsePart(options, binaries) => {
                let access = Access::Everything(&binaries);
                let analysis = migration::analyse(&options, access, context)?;
                self.list(&analysis, Coverage::Part);
                let rehearsal = self.rehearse(analysis.into(), &binaries, context)?;
                Answer::RehearsedPart(rehearsal.report.into())
            }
            Job::PlanWithoutMoves(rehearsal) => {
                Answer::PlannedWithoutMoves(rehearsal.plan_without_moves(context)?)
            }
            Job::Commit(rehearsal) => {
                let report = migration::commit(&rehearsal, context)?;
                self.tell_overview(|| OverviewUpdate::Committed(report.clone().into()));
                Answer::Committed {
                    sites: sites_after(&rehearsal, context).unwrap_or_default(),
                    records: records(&rehearsal.analysis, self.role),
                    report: report.into(),
                }
            }
            Job::Verify(options) => {
                // The commit may have converted Terragrunt's files.
                let options = options.without_estate().in_estate()?;
                let binaries = binaries(&options)?;
                // What was accepted for the commit is in its record, and excuses no later change.
                let accepted = migration::Accepted::default();
                Answer::Verified(migration::verify(&options, &accepted, &binaries, context)?)
            }
            Job::Undo(options, accepted) => {
                migration::undo(&options, &accepted, &binaries(&options)?, context)?;
                self.tell_overview(|| OverviewUpdate::Undone);
                Answer::Undone
            }
            Job::Recover(options) => {
                let recoveries = migration::recover(&options, &binaries(&options)?, context)?;
                for report in recoveries.iter().flat_map(|one| &one.report) {
                    self.tell_overview(|| OverviewUpdate::Committed(report.clone().into()));
                }
                Answer::Recovered(recoveries)
            }
            Job::Install(source, request) => {
                let installed = migration::installer(source, context).install(&request)?;
                Answer::Installed(format!("{} {}", installed.package, installed.version))
            }
        })
    }

    fn find_var_file(&self, home: &Path, wanted: WantedVarFile) -> Reply {
        let user = self.context.runner.environment().get("HOME");
        let places = match (wanted.path.strip_prefix("~"), user) {
            (Ok(rest), Some(user)) => vec![Path::new(user).join(rest)],
            _ => vec![home.join(&wanted.path), wanted.path.clone()],
        };
        let found = places.iter().find_map(|path| path.canonicalize().ok());
        let reason = match found {
            Some(path) if !path.is_file() => "That is not a file.".to_owned(),
            Some(path) => match std::fs::File::open(&path) {
                Ok(_) => return Reply::VarFileFound(WantedVarFile { path, ..wanted }),
                Err(error) => format!("It cannot be read: {error}."),
            },
            None => "There is no such file.".to_owned(),
        };
        Reply::VarFileRefused { wanted, reason }
    }

    fn tell_overview(&self, update: impl FnOnce() -> OverviewUpdate) {
        if self.role != Role::Alone {
            (self.send)(Reply::Overview(update()));
        }
    }

    fn list(&self, analysis: &Analysis, coverage: Coverage) {
        self.tell_overview(|| OverviewUpdate::Listed(DeploymentList::of(analysis, coverage)));
    }

    fn check_data_files(&self, analysis: &Analysis) {
        let has_changed = |id: &&DeploymentId| self.kept.has_changed_data_file(id);
        self.tell_overview(|| {
            let changed = analysis.order().into_iter().filter(has_changed);
            OverviewUpdate::DataFilesChanged(changed.cloned().collect())
        });
    }

    fn rehearse(
        &self,
        analysis: Arc<Analysis>,
        binaries: &Binaries,
        context: &Context,
    ) -> Result<Rehearsal, Error> {
        if self.role == Role::Alone {
            return migration::rehearse(analysis, binaries, context);
        }
        let on_report = |report: &DeploymentReport| {
            let planned = Planned {
                report: report.clone(),
                digest: digest_of(&analysis, &report.id),
            };
            self.tell_overview(|| OverviewUpdate::Planned(planned.into()));
        };
        let watcher = Watcher {
            kept: &self.kept,
            on_report: &on_report,
        };
        migration::rehearse_watched(analysis.clone(), binaries, Some(watcher), context)
    }

    fn connected(&self, analysis: Analysis) -> Answer {
        let coverage = match self.role {
            Role::Estate => Coverage::Estate,
            Role::Alone | Role::Part => Coverage::Part,
        };
        self.list(&analysis, coverage);
        self.check_data_files(&analysis);
        self.analysed(analysis)
    }

    fn analysed(&self, analysis: Analysis) -> Answer {
        Answer::Analysed {
            findings: finding_list::list(&analysis, &self.cleaner),
            records: records(&analysis, self.role),
            sites: sites(&analysis),
            analysis: Arc::new(analysis),
        }
    }

    fn save(&self, save: Save) -> Option<Reply> {
        match save {
            Save::Decisions(options, accepted) => migration::save_decisions(&options, &accepted)
                .err()
                .map(Reply::DecisionsNotSaved),
            Save::ForgetDecisions(options) => migration::forget_decisions(&options)
                .err()
                .map(Reply::NotSaved),
            Save::Rehearsal(report) => migration::save_rehearsal(&report)
                .err()
                .map(Reply::NotSaved),
            Save::Runbook(file, report) => Some(self.write_runbook(file, &report)),
        }
    }

    fn write_runbook(&self, file: RunbookFile, report: &RehearsalReport) -> Reply {
        if is_taken(&file) {
            return Reply::RunbookRefused(file.name);
        }
        match fs_err::write(file.path(), runbook::runbook(report, &self.cleaner)) {
            Ok(()) => Reply::RunbookWritten(file.path()),
            Err(error) => Reply::NotSaved(error.into()),
        }
    }
}

/// Only the backend knows the serial that a push has left. Of many states, no screen shows it before the next read.
fn sites_after(commit: &Rehearsal, context: &Context) -> Option<Sites> {
    if commit.report.deployments.len() > MOST_SITES {
        return None;
    }
    let options = &commit
        .analysis
        .options
        .clone()
        .without_estate()
        .in_estate()
        .ok()?;
    let binaries = Binaries::new(&options.terraform, context).ok()?;
    let analysis = migration::analyse(options, Access::Everything(&binaries), context).ok()?;
    Some(sites(&analysis))
}

fn find_estate(asked: Options) -> Result<Answer, Error> {
    let found = asked.clone().without_estate().in_estate()?;
    if found.estate.is_none() {
        return Ok(Answer::Discovered(estate::discover(found.home())?));
    }
    Ok(Answer::Estate {
        asked: asked.into(),
        found: found.into(),
    })
}

/// Only an earlier runbook may be overwritten.
fn is_taken(file: &RunbookFile) -> bool {
    fs_err::read(file.path()).is_ok_and(|bytes| !bytes.starts_with(runbook::TITLE.as_bytes()))
}
