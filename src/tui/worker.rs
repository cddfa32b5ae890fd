//! Carries out the app's work on threads of its own, with the calls that the command line makes too.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::Sender;

use super::items;
use super::message::{Answer, Job, Message, Progress, Work};
use crate::migration::{self, Access, Analysis, Binaries, Context, Error, Options};
use crate::report::{Cleaner, diff};

pub fn start(work: Work, context: &Context, cleaner: &Cleaner, sender: Sender<Message>) {
    let (context, cleaner) = (reporting(context, &sender), cleaner.clone());
    std::thread::spawn(move || {
        let answer = catch_unwind(AssertUnwindSafe(|| match work {
            Work::Job(job, cancel) => Some(Message::Finished(
                run(*job, &context.with_cancel(cancel), &cleaner, &sender).into(),
            )),
            Work::Diff(analysis, index) => {
                let lines = diff::lines(analysis.proposal.files.get(index)?, &cleaner);
                Some(Message::Diff(analysis, index, lines))
            }
            Work::CheckFiles(rehearsal) => {
                let changed = rehearsal
                    .changed_file()
                    .unwrap_or_else(|_| Some(rehearsal.analysis.home.clone()));
                changed.map(|path| Message::FileChanged(rehearsal, path))
            }
        }));
        answer
            .unwrap_or(Some(Message::Crashed))
            .map(|message| sender.send(message).ok())
    });
}

fn reporting(context: &Context, sender: &Sender<Message>) -> Context {
    let tell = |sender: Sender<Message>| {
        move |progress| drop(sender.send(Message::Progress(std::thread::current().id(), progress)))
    };
    let (steps, events) = (tell(sender.clone()), tell(sender.clone()));
    let mut context = context
        .clone()
        .on_step(move |step| steps(Progress::Step(step)));
    context.runner = context
        .runner
        .with_events(move |event| events(Progress::Run(event)));
    context
}

fn run(
    job: Job,
    context: &Context,
    cleaner: &Cleaner,
    sender: &Sender<Message>,
) -> Result<Answer, Error> {
    let toolbox = |options: &Options| Binaries::new(&options.terraform, context);
    let undoable = |options: &Options| migration::undoable(options.home()).ok();
    let analysed = |analysis: Analysis| {
        let (items, undoable) = (items::list(&analysis, cleaner), undoable(&analysis.options));
        Answer::Analysed {
            analysis: Arc::new(analysis),
            items,
            undoable,
        }
    };
    Ok(match job {
        Job::Scan(options) => analysed(migration::analyse(&options, Access::Files, context)?),
        Job::Connect(options) => {
            let toolbox = toolbox(&options)?;
            let _ = sender.send(Message::Binaries(toolbox.clone(), toolbox.all()));
            analysed(migration::analyse(
                &options,
                Access::Everything(&toolbox),
                context,
            )?)
        }
        Job::Decide(analysis, decisions) => analysed(analysis.decide(decisions)?),
        Job::Rehearse(analysis, toolbox) => {
            Answer::Rehearsed(migration::rehearse(analysis, &toolbox, context)?)
        }
        Job::PlanWithoutMoves(rehearsal) => {
            Answer::PlannedWithoutMoves(rehearsal.plan_without_moves(context)?)
        }
        Job::Commit(rehearsal) => Answer::Committed(
            migration::commit(&rehearsal, context)?,
            undoable(&rehearsal.analysis.options),
        ),
        Job::Undo { options, accepted } => {
            migration::undo(&options, &accepted, &toolbox(&options)?, context)?;
            Answer::Undone
        }
        Job::Recover(options) => {
            Answer::Recovered(migration::recover(&options, &toolbox(&options)?, context)?)
        }
        Job::Install(options, request) => {
            let installed = migration::installer(options.source, context).install(&request)?;
            Answer::Installed(format!("{} {}", installed.package, installed.version))
        }
    })
}
