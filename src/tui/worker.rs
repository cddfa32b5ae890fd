//! Carries out work on other threads, with the calls that the command line makes too.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use super::finding_list;
use super::work::{Answer, FileDiff, Job, Progress, Reply, RunbookFile, Save, Work};
use crate::migration::{
    self, Access, Analysis, Binaries, Context, Error, Options, RehearsalReport,
};
use crate::report::{Cleaner, diff, runbook};

/// Takes work in order. Each save is finished before later work starts, so that an old save never overwrites a
/// newer one or runs into a commit. All other work gets a thread of its own.
pub struct Workers {
    queue: Sender<Work>,
    dispatcher: JoinHandle<()>,
}

#[derive(Clone)]
struct Worker {
    context: Context,
    cleaner: Cleaner,
    send: Arc<dyn Fn(Reply) + Send + Sync>,
}

impl Workers {
    pub fn start(
        context: &Context,
        cleaner: &Cleaner,
        send: impl Fn(Reply) + Clone + Send + Sync + 'static,
    ) -> Self {
        let worker = Worker {
            context: reporting_progress(context, send.clone()),
            cleaner: cleaner.clone(),
            send: Arc::new(send),
        };
        let (queue, queued) = mpsc::channel();
        let dispatcher = thread::spawn(move || {
            for work in queued {
                if matches!(work, Work::Save(_)) {
                    worker.reply_to(work);
                } else {
                    let worker = worker.clone();
                    thread::spawn(move || worker.reply_to(work));
                }
            }
        });
        Self { queue, dispatcher }
    }

    pub fn give(&self, work: Work) {
        let _ = self.queue.send(work);
    }

    /// Waits for the saves that are still in the queue.
    pub fn finish_saving(self) {
        drop(self.queue);
        let _ = self.dispatcher.join();
    }
}

fn reporting_progress(
    context: &Context,
    send: impl Fn(Reply) + Clone + Send + Sync + 'static,
) -> Context {
    let report_step = move |progress| send(Reply::Progress(thread::current().id(), progress));
    let report_event = report_step.clone();
    let mut context = context
        .clone()
        .on_step(move |step| report_step(Progress::Step(step)));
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
            Work::CheckRunbookFile(file) => {
                is_taken(&file).then_some(Reply::RunbookNameTaken(file.name))
            }
        }
    }

    fn run(&self, job: Job, context: &Context) -> Result<Answer, Error> {
        let binaries = |options: &Options| Binaries::new(&options.terraform, context);
        Ok(match job {
            Job::Scan(options) => {
                self.analysed(migration::analyse(&options, Access::Files, context)?)
            }
            Job::Connect(options) => {
                let binaries = binaries(&options)?;
                // The first call searches the machine, which must not happen on the UI's thread.
                binaries.all();
                (self.send)(Reply::Binaries(binaries.clone()));
                self.analysed(migration::analyse(
                    &options,
                    Access::Everything(&binaries),
                    context,
                )?)
            }
            Job::Decide(analysis, decisions) => self.analysed(analysis.decide(decisions)?),
            Job::Rehearse(analysis, binaries) => {
                Answer::Rehearsed(migration::rehearse(analysis, &binaries, context)?)
            }
            Job::PlanWithoutMoves(rehearsal) => {
                Answer::PlannedWithoutMoves(rehearsal.plan_without_moves(context)?)
            }
            Job::Commit(rehearsal) => {
                let report = migration::commit(&rehearsal, context)?;
                let undoable = migration::undoable(rehearsal.analysis.options.subject()).ok();
                Answer::Committed(report, undoable)
            }
            Job::Undo(options, accepted) => {
                migration::undo(&options, &accepted, &binaries(&options)?, context)?;
                Answer::Undone
            }
            Job::Recover(options) => {
                Answer::Recovered(migration::recover(&options, &binaries(&options)?, context)?)
            }
            Job::Install(source, request) => {
                let installed = migration::installer(source, context).install(&request)?;
                Answer::Installed(format!("{} {}", installed.package, installed.version))
            }
        })
    }

    fn analysed(&self, analysis: Analysis) -> Answer {
        Answer::Analysed {
            findings: finding_list::list(&analysis, &self.cleaner),
            undoable: migration::undoable(analysis.options.subject()).ok(),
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

/// Only an earlier runbook may be overwritten.
fn is_taken(file: &RunbookFile) -> bool {
    fs_err::read(file.path()).is_ok_and(|bytes| !bytes.starts_with(runbook::TITLE.as_bytes()))
}
