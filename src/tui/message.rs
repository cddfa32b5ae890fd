//! What the app asks for, and what it is told.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::ThreadId;

use super::items::Item;
use super::rows::Entry;
use crate::migration::{
    Accepted, Analysis, Binaries, DeploymentId, Error, Options, Outcome, Recovery, Rehearsal,
    RehearsalReport, Step, Undo,
};
use crate::propose::Decisions;
use crate::report::diff::DiffLine;
use crate::terraform::{Binary, Cancel, Event, Request};

pub enum Effect {
    Work(Work),
    /// Opens a file at a line.
    Edit(PathBuf, usize),
}

pub enum Work {
    /// One of these runs at a time.
    Job(Box<Job>, Cancel),
    Diff(Arc<Analysis>, usize),
    CheckFiles(Arc<Rehearsal>),
}

pub enum Job {
    /// Reads the files alone, for a first screen that waits for nothing.
    Scan(Options),
    Connect(Options),
    Decide(Arc<Analysis>, Decisions),
    Rehearse(Arc<Analysis>, Binaries),
    PlanWithoutMoves(Arc<Rehearsal>),
    Commit(Box<Rehearsal>),
    Undo {
        options: Options,
        accepted: Accepted,
    },
    Recover(Options),
    Install(Options, Request),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobKind {
    Scan,
    Connect,
    Decide,
    Rehearse,
    PlanWithoutMoves,
    Commit,
    Undo,
    Recover,
    Install,
}

pub enum Message {
    Input(Vec<crossterm::event::Event>),
    Signal,
    Crashed,
    /// From the thread on which it happens, which tells plans that run side by side apart.
    Progress(ThreadId, Progress),
    Binaries(Binaries, Vec<Binary>),
    Finished(Box<Result<Answer, Error>>),
    Diff(Arc<Analysis>, usize, Vec<DiffLine>),
    FileChanged(Arc<Rehearsal>, PathBuf),
    Edited(io::Result<()>),
}

pub enum Progress {
    Step(Step),
    Run(Event),
}

pub enum Answer {
    Analysed {
        analysis: Arc<Analysis>,
        items: Vec<Entry<Item>>,
        undoable: Option<Undo>,
    },
    Rehearsed(Rehearsal),
    PlannedWithoutMoves(std::collections::BTreeMap<DeploymentId, Outcome>),
    Committed(RehearsalReport, Option<Undo>),
    Undone,
    Recovered(Vec<Recovery>),
    Installed(String),
}

impl Job {
    pub fn kind(&self) -> JobKind {
        match self {
            Self::Scan(_) => JobKind::Scan,
            Self::Connect(_) => JobKind::Connect,
            Self::Decide(..) => JobKind::Decide,
            Self::Rehearse(..) => JobKind::Rehearse,
            Self::PlanWithoutMoves(_) => JobKind::PlanWithoutMoves,
            Self::Commit(_) => JobKind::Commit,
            Self::Undo { .. } => JobKind::Undo,
            Self::Recover(_) => JobKind::Recover,
            Self::Install(..) => JobKind::Install,
        }
    }
}

impl JobKind {
    /// Whether it writes to the stack, and so runs to its end.
    pub fn writes(self) -> bool {
        matches!(self, Self::Commit | Self::Undo | Self::Recover)
    }

    pub fn plans(self) -> bool {
        matches!(self, Self::Rehearse | Self::PlanWithoutMoves)
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Scan | Self::Connect => "Reading the stack",
            Self::Decide => "Rewriting",
            Self::Rehearse | Self::PlanWithoutMoves => "Planning on a copy",
            Self::Commit => "Committing",
            Self::Undo => "Undoing",
            Self::Recover => "Settling the interrupted commit",
            Self::Install => "Installing",
        }
    }
}
