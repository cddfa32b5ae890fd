//! What workers are asked to do, and what they reply.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::ThreadId;

use super::assignments::Assignment;
use super::deployment_list::DeploymentList;
use super::finding_list::FindingList;
use crate::estate::Discovery;
use crate::migration::{
    self, Acceptance, Accepted, Analysis, Binaries, DeploymentId, DeploymentReport, Digest, Error,
    Options, Outcome, Recovery, Rehearsal, RehearsalReport, Site, Undo, Verification,
    VerifiedDeployment,
};
use crate::plan::{Row, Verdict};
use crate::propose::Decisions;
use crate::report::diff::DiffLine;
use crate::terraform::{self, Cancel, Event};
use crate::version::Release;

/// The open stack that asks for work, and gets the replies. Each new one differs from all others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Origin {
    number: usize,
    pub role: Role,
}

/// What the dashboard has to hear of an open stack's work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// There is no dashboard.
    Alone,
    Estate,
    Part,
}

pub enum Work {
    /// One of these runs at a time.
    Job(Box<Job>, Cancel),
    /// These are done one after another, and all of them before the program ends.
    Save(Box<Save>),
    /// The diff of the file at this position in the proposal.
    Diff(Arc<Analysis>, usize),
    /// Looks for a file that has changed since the rehearsal.
    CheckFiles(Arc<Rehearsal>),
    /// Looks for a file that has changed since the estate was read.
    CheckEstate(Arc<Analysis>),
    /// The next rehearsal does not take over their plans.
    ForgetPlans(Vec<DeploymentId>),
    CheckRunbookFile(RunbookFile),
    /// Looks for the file from this folder, and then from the current one.
    FindVarFile(PathBuf, WantedVarFile),
    /// For all later work, of every open stack.
    SetEnvironment {
        assignments: Vec<Assignment>,
        keeps_plans: bool,
    },
}

/// A [`JobKind`] displays as what the status line says while it runs.
#[derive(strum::EnumDiscriminants)]
#[strum_discriminants(name(JobKind), derive(strum::Display))]
pub enum Job {
    /// Reads the estate file again, or searches for deployments if there is none.
    #[strum_discriminants(strum(to_string = "Looking for deployments"))]
    FindEstate(Options),
    #[strum_discriminants(strum(to_string = "Writing tfuplift.toml"))]
    WriteEstate(Box<Discovery>),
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
    /// Reads the deployments that the options choose once more, and rehearses them for the dashboard.
    #[strum_discriminants(strum(to_string = "Planning on copies"))]
    RehearsePart(Options, Binaries),
    #[strum_discriminants(strum(to_string = "Committing"))]
    Commit(Box<Rehearsal>),
    #[strum_discriminants(strum(to_string = "Planning the real files and state"))]
    Verify(Options),
    #[strum_discriminants(strum(to_string = "Undoing"))]
    Undo(Box<Options>, Accepted),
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

#[derive(Clone)]
pub struct WantedVarFile {
    /// The labels of the entries that it is for. Without any, it is for all that is open.
    pub entries: Vec<String>,
    pub workspace: Option<String>,
    pub path: PathBuf,
}

pub enum Reply {
    /// From the thread on which it happens, which tells plans that run side by side apart.
    Progress(ThreadId, Progress),
    /// Comes before the stack is read, since reading may fail for want of a binary.
    Binaries(Binaries),
    /// Comes before the error that tells of an interrupted commit, with that commit's states.
    Interrupted(Sites),
    Finished(Box<Result<Answer, Error>>),
    Diff(Arc<Analysis>, FileDiff),
    FileChanged(Arc<Rehearsal>, PathBuf),
    EstateChanged(Arc<Analysis>),
    /// For the estate, whichever of its parts has asked.
    Overview(OverviewUpdate),
    DecisionsNotSaved(Error),
    NotSaved(Error),
    RunbookWritten(PathBuf),
    /// Nothing was written, because a file of this name exists and is no runbook.
    RunbookRefused(String),
    /// The check found that a file of this name exists and is no runbook.
    RunbookNameTaken(String),
    /// With its real path.
    VarFileFound(WantedVarFile),
    VarFileRefused {
        wanted: WantedVarFile,
        reason: String,
    },
    /// A worker has panicked.
    Crashed,
}

pub enum Progress {
    Step(migration::Step),
    Run(Event),
}

pub enum OverviewUpdate {
    Listed(DeploymentList),
    /// With the release that wrote it unless it is empty, or why it could not be read.
    StateRead(DeploymentId, Result<Option<Release>, String>),
    /// Their plans have read a file that has changed, such as a template.
    DataFilesChanged(Vec<DeploymentId>),
    Planning(DeploymentId),
    Planned(Box<Planned>),
    Committed(Box<RehearsalReport>),
    Undone,
}

/// One deployment's plans, and what they rest on.
pub struct Planned {
    pub report: DeploymentReport,
    pub digest: Digest,
}

pub struct FileDiff {
    /// A position in the proposal's files.
    pub file: usize,
    pub lines: Arc<[DiffLine]>,
}

pub type Sites = BTreeMap<DeploymentId, Site>;

/// What the journal says of the open deployments.
#[derive(Default)]
pub struct Records {
    pub undoable: Option<Undo>,
    /// A state that has changed since the last commit, so that an undo would be refused.
    pub changed_since_commit: Option<DeploymentId>,
    /// The states of a commit that was interrupted.
    pub interrupted: Sites,
    /// For each that was committed, what its next apply destroys, until a verification no longer plans that.
    pub losses: BTreeMap<DeploymentId, Vec<Row>>,
    /// The last commit, if that is a migration of one of them.
    pub migration: Option<Box<RehearsalReport>>,
    /// The last one that covers any of them.
    pub verification: Option<Arc<Verification>>,
    pub verification_age: ResultAge,
    /// The last result of each.
    pub verified: BTreeMap<DeploymentId, Arc<VerifiedDeployment>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum ResultAge {
    /// It comes from the journal, so files and states may have changed since.
    #[default]
    Earlier,
    JustMade,
}

/// The result of a [`Job`].
pub enum Answer {
    /// The options that the job was given, with the estate as it is now.
    Estate {
        asked: Box<Options>,
        found: Box<Options>,
    },
    EstateWritten,
    /// There is no estate file.
    Discovered(Discovery),
    RehearsedPart(Box<RehearsalReport>),
    Analysed {
        analysis: Arc<Analysis>,
        findings: FindingList,
        records: Records,
        sites: Sites,
    },
    Rehearsed(Box<Rehearsal>),
    PlannedWithoutMoves(BTreeMap<DeploymentId, Outcome>),
    Committed {
        report: Box<RehearsalReport>,
        records: Records,
        /// As they are after the commit, where they were read again.
        sites: Sites,
    },
    Verified(Verification),
    Undone,
    Recovered(Vec<Recovery>),
    /// With the name and version of the package.
    Installed(String),
}

/// Whether a change that needs acceptance destroys an object or its data.
pub fn is_loss(row: &Row) -> bool {
    row.risk == Verdict::DataAtRisk || row.risk != Verdict::Safe && row.action.destroys()
}

impl Records {
    pub fn add_losses_of(&mut self, commit: &RehearsalReport) {
        for one in &commit.deployments {
            let rows = one.deciding().rows().iter();
            let losses =
                rows.filter(|row| is_loss(row) && commit.accepted.covers_row(&one.id, row));
            self.losses
                .insert(one.id.clone(), losses.cloned().collect());
        }
    }

    /// A plan that failed or differs may have looked in the wrong place, so it takes no loss away.
    pub fn renew_losses(&mut self, verification: &Verification) {
        for one in verification.deployments.iter().filter(|one| one.holds()) {
            let losses = one.outcome.rows().iter().filter(|row| is_loss(row));
            self.losses
                .insert(one.id.clone(), losses.cloned().collect());
        }
    }

    pub fn losses_of(&self, id: &DeploymentId) -> impl Iterator<Item = &Row> {
        self.losses.get(id).into_iter().flatten()
    }

    pub fn add_verification(&mut self, verification: Verification) {
        self.renew_losses(&verification);
        for one in &verification.deployments {
            self.verified.insert(one.id.clone(), one.clone().into());
        }
        self.verification = Some(verification.into());
    }
}

impl Origin {
    pub fn new(role: Role) -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        let number = NEXT.fetch_add(1, Ordering::Relaxed);
        Self { number, role }
    }
}

impl JobKind {
    /// Whether it writes to the stack, and so runs to its end.
    pub fn writes(self) -> bool {
        matches!(
            self,
            Self::Commit | Self::Undo | Self::Recover | Self::WriteEstate
        )
    }

    pub fn plans(self) -> bool {
        matches!(
            self,
            Self::Rehearse | Self::RehearsePart | Self::PlanWithoutMoves | Self::Verify
        )
    }

    pub fn reads(self) -> bool {
        matches!(self, Self::FindEstate | Self::Scan | Self::Connect)
    }
}

impl RunbookFile {
    pub fn path(&self) -> PathBuf {
        self.folder.join(&self.name)
    }
}
