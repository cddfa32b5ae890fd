//! What Terraform is doing and has done: the running job's output, and the log of commands.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::thread::ThreadId;
use std::time::Duration;

use super::message::Progress;
use crate::migration::Step;
use crate::terraform::{Event, Outcome, RunId};

const LINES_KEPT: usize = 200;

#[derive(Default)]
pub struct Activity {
    pub commands: Vec<Command>,
    /// The running job's threads that have something to show.
    pub lanes: Vec<Lane>,
    pub step: Option<Step>,
}

pub struct Command {
    id: RunId,
    pub line: String,
    pub folder: PathBuf,
    pub end: Option<(Outcome, Duration)>,
}

pub struct Lane {
    thread: ThreadId,
    pub step: Step,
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
        let lane = self.lanes.iter_mut().find(|lane| lane.thread == thread);
        match progress {
            Progress::Step(step) => {
                self.step = Some(step.clone());
                match lane {
                    Some(lane) => (lane.step, lane.refreshed) = (step, 0),
                    None => self.lanes.push(Lane {
                        thread,
                        step,
                        refreshed: 0,
                        lines: VecDeque::new(),
                        is_running: true,
                    }),
                }
            }
            Progress::Run(Event::Started { id, command, dir }) => {
                self.commands.push(Command {
                    id,
                    line: command,
                    folder: dir,
                    end: None,
                });
                for lane in lane.into_iter() {
                    lane.is_running = true;
                }
            }
            Progress::Run(Event::Finished {
                id,
                duration,
                outcome,
            }) => {
                let command = self.commands.iter_mut().rfind(|command| command.id == id);
                for command in command.into_iter() {
                    command.end = Some((outcome, duration));
                }
                for lane in lane.into_iter() {
                    lane.is_running = false;
                }
            }
            Progress::Run(Event::Line { text, .. }) => {
                let Some(lane) = lane.filter(|_| !text.trim().is_empty()) else {
                    return;
                };
                lane.refreshed += usize::from(
                    text.contains(": Refreshing state...") || text.contains(": Read complete"),
                );
                if lane.lines.len() == LINES_KEPT {
                    lane.lines.pop_front();
                }
                lane.lines.push_back(text);
            }
        }
    }
}
