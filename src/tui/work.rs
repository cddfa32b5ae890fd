//! What workers are asked to do, and what they reply.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::ThreadId;

use super::finding_list::FindingList;
use crate::migration::{
    self, Acceptance, Accepted, Analysis, Binaries, DeploymentId, Error, Options, Outcome,
    Recovery, Rehearsal, RehearsalReport, Undo,
};
use crate::propose::Decisions;
use crate::report::diff::DiffLine;
use crate::terraform::{self, Cancel, Event};

pub enum Work {
    /// One of these runs at a time.
    Job(Box<Job>, Cancel),
    /// These are done one after another, and all of them before the program ends.
    Save(Box<Save>),
    /// The diff of the file at this position in the proposal.
    Diff(Arc<Analysis>, usize),
    /// Looks for a file that has changed since the rehearsal.
    CheckFiles(Arc<Rehearsal>),
    CheckRunbookFile(RunbookFile),
}

/// A [`JobKind`] displays as what the status line says while it runs.
#[derive(strum::EnumDiscriminants)]
#[strum_discriminants(name(JobKind), derive(strum::Display))]
pub enum Job {
    /// Reads the files alone, for a first screen that waits for nothing.
    #[strum_discriminants(strum(to_string = "Reading the stack"))]
    Scan(Options),
    /// Reads the files, the states and the providers' schemas.
    #[strum_discriminants(strum(to_string = "Reading the stack"))]
    Connect(Options),
    #[strum_discriminants(strum(to_string = "Rewriting"))]
    Decide(Arc<Analysis>, Decisions),
    #[strum_discriminants(strum(to_string = "Planning on a copy"))]
    Rehearse(Arc<Analysis>, Binaries),
    #[strum_discriminants(strum(to_string = "Planning on a copy"))]
    PlanWithoutMoves(Arc<Rehearsal>),
    #[strum_discriminants(strum(to_string = "Committing"))]
    Commit(Box<Rehearsal>),
    #[strum_discriminants(strum(to_string = "Undoing"))]
    Undo(Options, Accepted),
    #[strum_discriminants(strum(to_string = "Settling the interrupted commit"))]
    Recover(Options),
    #[strum_discriminants(strum(to_string = "Installing"))]
    Install(terraform::Source, terraform::Request),
}

pub enum Save {
    Decisions(Options, BTreeSet<Acceptance>),
    ForgetDecisions(Options),
    /// For `tfuplift runbook`.
    Rehearsal(RehearsalReport),
    Runbook(RunbookFile, RehearsalReport),
}

pub struct RunbookFile {
    pub folder: PathBuf,
    /// As the operator typed it.
    pub name: String,
}

pub enum Reply {
    /// From the thread on which it happens, which tells plans that run side by side apart.
    Progress(ThreadId, Progress),
    /// Comes before the stack is read, since reading may fail for want of a binary.
    Binaries(Binaries),
    Finished(Box<Result<Answer, Error>>),
    Diff(Arc<Analysis>, FileDiff),
    FileChanged(Arc<Rehearsal>, PathBuf),
    DecisionsNotSaved(Error),
    NotSaved(Error),
    RunbookWritten(PathBuf),
    /// Nothing was written, because a file of this name exists and is no runbook.
    RunbookRefused(String),
    /// The check found that a file of this name exists and is no runbook.
    RunbookNameTaken(String),
    /// A worker has panicked.
    Crashed,
}

pub enum Progress {
    Step(migration::Step),
    Run(Event),
}

pub struct FileDiff {
    /// A position in the proposal's files.
    pub file: usize,
    pub lines: Arc<[DiffLine]>,
}

/// The result of a [`Job`].
pub enum Answer {
    Analysed {
        analysis: Arc<Analysis>,
        findings: FindingList,
        undoable: Option<Undo>,
    },
    Rehearsed(Rehearsal),
    PlannedWithoutMoves(BTreeMap<DeploymentId, Outcome>),
    Committed(RehearsalReport, Option<Undo>),
    Undone,
    Recovered(Vec<Recovery>),
    /// With the name and version of the package.
    Installed(String),
}

impl JobKind {
    /// Whether it writes to the stack, and so runs to its end.
    pub fn writes(self) -> bool {
        matches!(self, Self::Commit | Self::Undo | Self::Recover)
    }

    pub fn plans(self) -> bool {
        matches!(self, Self::Rehearse | Self::PlanWithoutMoves)
    }

    pub fn reads(self) -> bool {
        matches!(self, Self::Scan | Self::Connect)
    }
}

impl RunbookFile {
    pub fn path(&self) -> PathBuf {
        self.folder.join(&self.name)
    }
}
