//! What the app does when a worker, a signal or the editor reports.

use std::sync::Arc;

use super::plans::Outdated;
use super::{App, Ending, Freshness, Overlay, Plans, Problem, Question, WayOn};
use crate::migration::{Error, ErrorKind, PlanKind};
use crate::plan::FailureKind;
use crate::propose::moves::PairingError;
use crate::terraform::Binary;
use crate::tui::items::Tool;
use crate::tui::keymap::Page;
use crate::tui::message::{Answer, JobKind, Message};
use crate::tui::rows::{Entry, Scroll};

impl App {
    pub fn receive(&mut self, message: Message) {
        match message {
            Message::Progress(thread, progress) => return self.activity.note(thread, progress),
            Message::Input(events) => events.iter().for_each(|event| self.input(event)),
            Message::Signal => self.quit(),
            Message::Crashed => {
                self.running
                    .take()
                    .inspect(|running| running.cancel.cancel());
                self.ending = Some(Ending::Crashed);
            }
            Message::Binaries(toolbox, binaries) => {
                self.toolbox = Some(toolbox);
                self.list_tools(binaries);
            }
            Message::Finished(result) => {
                let Some(running) = self.running.take() else {
                    return;
                };
                match *result {
                    _ if running.cancel.is_cancelled() && !running.kind.writes() => {}
                    Ok(answer) => self.take(running.kind, answer),
                    Err(error) => self.fail(running.kind, error),
                }
            }
            Message::Diff(analysis, index, lines) => {
                if self
                    .analysis
                    .as_ref()
                    .is_some_and(|own| Arc::ptr_eq(own, &analysis))
                    && index == self.changes.index
                {
                    self.changes.diff = Some(lines);
                }
            }
            Message::FileChanged(rehearsal, path) => {
                let is_writing = self
                    .running
                    .as_ref()
                    .is_some_and(|running| running.kind.writes());
                let plans = self
                    .plans
                    .as_mut()
                    .filter(|plans| Arc::ptr_eq(&plans.rehearsal, &rehearsal) && !is_writing);
                for plans in plans.into_iter() {
                    plans.outdated_by = Some(Outdated::File(path.clone()));
                }
            }
            Message::Edited(Ok(())) => self.reload(),
            Message::Edited(Err(error)) => self.tell(error.to_string()),
        }
        self.catch_up();
    }

    fn take(&mut self, job: JobKind, answer: Answer) {
        match answer {
            Answer::Analysed {
                analysis,
                items,
                undoable,
            } => {
                self.freshness = match (job, self.freshness) {
                    (JobKind::Scan, _) => Freshness::Scanned,
                    (JobKind::Connect, _) => Freshness::Connected,
                    (_, unchanged) => unchanged,
                };
                let (index, scroll) = (
                    self.changes.index.min(analysis.proposal.files.len()),
                    self.changes.scroll,
                );
                (self.analysis, self.undoable) = (Some(analysis), undoable);
                self.findings.replace(items);
                self.show_change(index);
                self.changes.scroll = scroll;
                self.toolbox
                    .as_ref()
                    .map(|toolbox| toolbox.all())
                    .into_iter()
                    .for_each(|all| self.list_tools(all));
            }
            Answer::Rehearsed(rehearsal) => {
                self.plans = Some(Plans::new(rehearsal));
                self.commit_scroll = Scroll::default();
                self.apply_acceptances();
                self.notice = self.save_record().err().map(|error| error.to_string());
                self.wanted
                    .extend((self.plan_tab == PlanKind::WithoutMoves).then_some(self.plan_tab));
                self.ask_for_missing_variables();
            }
            Answer::PlannedWithoutMoves(outcomes) => {
                let Some(plans) = &mut self.plans else { return };
                plans.record.set_without_moves(outcomes);
                plans.list_rows();
                self.apply_acceptances();
            }
            Answer::Committed(record, undoable) => {
                if let Some(plans) = &mut self.plans {
                    plans.record = record.clone();
                    plans.outdated_by = Some(Outdated::Commit);
                    plans.list_rows();
                }
                (self.committed, self.undoable, self.commit_scroll) =
                    (Some(record), undoable, Scroll::default());
                self.notice = crate::migration::forget_decisions(&self.options)
                    .err()
                    .map(|error| error.to_string());
            }
            Answer::Undone => {
                self.start_over("Undone: the files and addresses are as they were.".into())
            }
            Answer::Recovered(recoveries) => {
                self.start_over(recoveries.iter().map(ToString::to_string).collect())
            }
            Answer::Installed(what) => {
                self.reload();
                self.tell(format!("Installed {what}."));
            }
        }
    }

    fn start_over(&mut self, notice: String) {
        (self.plans, self.page) = (None, Page::Findings);
        self.reload();
        self.tell(notice);
    }

    fn fail(&mut self, job: JobKind, error: Error) {
        match error {
            // A saved or typed pairing that no longer fits must not lock the operator out.
            Error::Pairing(
                PairingError::NoSource(ref from) | PairingError::NoDestination { ref from, .. },
            ) if self.options.decisions.renames.remove(from).is_some() => {
                self.save();
                return self.tell(format!("Dropped {error}."));
            }
            _ => {}
        }
        self.wanted.clear();
        match job {
            // The binaries are still worth finding, and may be what is missing.
            JobKind::Scan if !matches!(error, Error::Unfinished(_)) => {
                return self.freshness = Freshness::Scanned;
            }
            JobKind::Scan | JobKind::Connect => self.freshness = Freshness::Failed,
            JobKind::Commit => self
                .plans
                .iter_mut()
                .for_each(|plans| plans.outdated_by = Some(Outdated::Commit)),
            _ => {}
        }
        let location = match &error {
            Error::Unreadable(problem) => {
                Some((problem.location.path().to_owned(), problem.location.line()))
            }
            _ => None,
        };
        let way_on = match error.kind() {
            ErrorKind::Unfinished if !self.is_read_only => WayOn::FinishCommit,
            ErrorKind::Binary => WayOn::ChooseBinary,
            ErrorKind::Backend | ErrorKind::Terraform if job == JobKind::Connect => {
                WayOn::SetBackend
            }
            _ => WayOn::Retry,
        };
        self.problem = Some(Problem {
            message: error.with_hints(),
            location,
            way_on,
        });
        self.open(Overlay::Problem);
    }

    fn list_tools(&mut self, binaries: Vec<Binary>) {
        let needed = self
            .analysis
            .as_ref()
            .map(|analysis| analysis.needed_releases())
            .unwrap_or_default();
        let is_missing = |release: &_| {
            self.toolbox
                .as_ref()
                .is_none_or(|toolbox| toolbox.pusher(*release).is_err())
        };
        let missing = needed.into_iter().filter(is_missing).map(Tool::Missing);
        let tools = missing
            .chain(binaries.into_iter().map(Tool::Found))
            .map(|tool| Entry::new(tool, ""))
            .collect();
        self.tools.replace(tools);
    }

    fn ask_for_missing_variables(&mut self) {
        let troubles = self.plans.iter().flat_map(|plans| plans.record.failures());
        let missing = troubles
            .filter_map(|trouble| trouble.failure.as_ref())
            .find_map(|failure| match &failure.kind {
                FailureKind::MissingVariables(names) => Some(names.clone()),
                _ => None,
            });
        if let Some(names) = missing
            .filter(|names| !names.is_empty() && self.prompt.is_none() && self.page == Page::Plan)
        {
            self.ask(Question::Variables(names), "");
        }
    }
}
