//! What Terraform is doing and has done: the running job's output, and the log of commands.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::thread::ThreadId;
use std::time::Duration;

use super::work::Progress;
use crate::migration;
use crate::terraform::{Event, RunId, RunOutcome};

const LINES_KEPT: usize = 200;

#[derive(Default)]
pub struct Activity {
    pub commands: Vec<LoggedCommand>,
    /// The running job's threads that have something to show.
    pub lanes: Vec<Lane>,
    pub step: Option<migration::Step>,
}

pub struct LoggedCommand {
    id: RunId,
    pub line: String,
    pub folder: PathBuf,
    pub end: Option<(RunOutcome, Duration)>,
}

/// One thread of the running job, such as one of the plans that run side by side.
pub struct Lane {
    thread: ThreadId,
    pub step: migration::Step,
    pub refreshed: usize,
    pub lines: VecDeque<String>,
    pub is_running: bool,
}

impl Activity {
    pub fn start_job(&mut self) {
        self.lanes.clear();
        self.step = None;
    }

    pub fn note(&mut self, thread: ThreadId, progress: Progress) {
        match progress {
            Progress::Step(step) => self.note_step(thread, step),
            Progress::Run(event) => {
                self.log(&event);
                if let Some(lane) = self.lane(thread) {
                    lane.note(event);
                }
            }
        }
    }

    fn lane(&mut self, thread: ThreadId) -> Option<&mut Lane> {
        self.lanes.iter_mut().find(|lane| lane.thread == thread)
    }

    fn note_step(&mut self, thread: ThreadId, step: migration::Step) {
        self.step = Some(step.clone());
        if let Some(lane) = self.lane(thread) {
            lane.step = step;
            lane.refreshed = 0;
        } else {
            self.lanes.push(Lane {
                thread,
                step,
                refreshed: 0,
                lines: VecDeque::new(),
                is_running: true,
            });
        }
    }

    fn log(&mut self, event: &Event) {
        match event {
            Event::Started { id, command, dir } => self.commands.push(LoggedCommand {
                id: *id,
                line: command.clone(),
                folder: dir.clone(),
                end: None,
            }),
            Event::Finished {
                id,
                duration,
                outcome,
            } => {
                if let Some(command) = self.commands.iter_mut().rfind(|command| command.id == *id) {
                    command.end = Some((*outcome, *duration));
                }
            }
            Event::Line { .. } => {}
        }
    }
}

impl Lane {
    fn note(&mut self, event: Event) {
        match event {
            Event::Started { .. } => self.is_running = true,
            Event::Finished { .. } => self.is_running = false,
            Event::Line { text, .. } if text.trim().is_empty() => {}
            Event::Line { text, .. } => {
                if announces_refresh(&text) {
                    self.refreshed += 1;
                }
                if self.lines.len() == LINES_KEPT {
                    self.lines.pop_front();
                }
                self.lines.push_back(text);
            }
        }
    }
}

/// Terraform tells of its progress only in the text that it prints.
fn announces_refresh(line: &str) -> bool {
    line.contains(": Refreshing state...") || line.contains(": Read complete")
}
