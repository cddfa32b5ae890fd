//! The jobs of one open stack: the one that runs, and which is due next.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use super::activity::Activity;
use super::work::{Job, JobKind, Origin, Save, Work};
use crate::migration::{Analysis, Binaries, DeploymentId, Options, PlanKind, Rehearsal};
use crate::terraform::Cancel;

const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
const MILLISECONDS_PER_TURN: u128 = 80;

pub struct Jobs {
    origin: Origin,
    pub activity: Activity,
    running: Option<RunningJob>,
    reading: Reading,
    /// The plans that were asked for and have not started.
    wanted: BTreeSet<PlanKind>,
    /// What the dashboard has asked to plan. It stays wanted until all is planned, so that work which was stopped
    /// for a new decision goes on.
    wanted_deployments: Vec<DeploymentId>,
    /// The deployments to verify, or none for all that is open. It stays wanted until it is done.
    pub wanted_verification: Option<Vec<DeploymentId>>,
    has_written: bool,
    /// What has yet to be handed to the workers.
    outbox: Vec<Work>,
}

pub struct RunningJob {
    pub kind: JobKind,
    pub since: Instant,
    cancel: Cancel,
}

/// How far reading the stack has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// Not even the list of deployments is known to be current.
    Unlisted,
    Unread,
    Scanned,
    Connected,
    /// It is tried again only when the operator says so.
    Failed,
}

/// What earlier jobs have found out.
pub struct Known<'a> {
    pub analysis: Option<&'a Arc<Analysis>>,
    pub binaries: Option<&'a Binaries>,
    pub rehearsal: Option<&'a Arc<Rehearsal>>,
}

impl RunningJob {
    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }

    /// The sign for this moment.
    pub fn spinner(&self) -> &'static str {
        let turns = self.since.elapsed().as_millis() / MILLISECONDS_PER_TURN;
        SPINNER[turns as usize % SPINNER.len()]
    }
}

impl Jobs {
    pub fn new(origin: Origin) -> Self {
        Self {
            origin,
            activity: Activity::default(),
            running: None,
            reading: Reading::Unread,
            wanted: BTreeSet::new(),
            wanted_deployments: Vec::new(),
            wanted_verification: None,
            has_written: false,
            outbox: Vec::new(),
        }
    }

    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// Whether a job that writes has ever been started.
    pub fn has_written(&self) -> bool {
        self.has_written
    }

    pub fn running(&self) -> Option<&RunningJob> {
        self.running.as_ref()
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_none()
    }

    /// Whether a job runs whose kind passes the test, such as [`JobKind::plans`].
    pub fn runs(&self, test: fn(JobKind) -> bool) -> bool {
        self.running().is_some_and(|job| test(job.kind))
    }

    pub fn is_writing(&self) -> bool {
        self.runs(JobKind::writes)
    }

    /// Whether a plan of this kind is running or about to.
    pub fn is_planning(&self, kind: PlanKind) -> bool {
        match self.running().map(|job| job.kind) {
            Some(JobKind::Rehearse) => true,
            Some(JobKind::PlanWithoutMoves) => kind == PlanKind::WithoutMoves,
            Some(_) => self.wanted.contains(&PlanKind::Migrated),
            None => false,
        }
    }

    pub fn reading(&self) -> Reading {
        self.reading
    }

    pub fn set_reading(&mut self, reading: Reading) {
        self.reading = reading;
    }

    pub fn want(&mut self, kind: PlanKind) {
        self.wanted.insert(kind);
    }

    pub fn wants(&self, kind: PlanKind) -> bool {
        self.wanted.contains(&kind)
    }

    pub fn want_deployments(&mut self, ids: Vec<DeploymentId>) {
        self.wanted_deployments = ids;
    }

    pub fn wanted_deployments(&self) -> &[DeploymentId] {
        &self.wanted_deployments
    }

    pub fn forget_wanted(&mut self) {
        self.wanted.clear();
        self.wanted_deployments.clear();
        self.wanted_verification = None;
    }

    /// Starts the job that brings what is known nearer to the options, if none is running.
    pub fn start_next_job(&mut self, options: &Options, known: &Known) {
        if self.is_idle()
            && let Some(job) = self.next_job(options, known)
        {
            self.start(job);
        }
    }

    fn next_job(&mut self, options: &Options, known: &Known) -> Option<Job> {
        match self.reading {
            Reading::Unlisted => return Some(Job::FindEstate(options.clone())),
            Reading::Unread => return Some(Job::Scan(options.clone())),
            Reading::Scanned => return Some(Job::Connect(options.clone())),
            Reading::Connected | Reading::Failed => {}
        }
        let analysis = known.analysis?;
        if analysis.options.decisions != options.decisions {
            return Some(Job::Decide(analysis.clone(), options.decisions.clone()));
        }
        if self.reading == Reading::Connected {
            if analysis.options != *options {
                return Some(Job::Connect(options.clone()));
            }
            if let Some(binaries) = known.binaries
                && self.wanted.remove(&PlanKind::Migrated)
            {
                return Some(Job::Rehearse(analysis.clone(), binaries.clone()));
            }
        }
        let rehearsal = known.rehearsal?;
        let is_wanted = self.wanted.remove(&PlanKind::WithoutMoves);
        is_wanted.then(|| Job::PlanWithoutMoves(rehearsal.clone()))
    }

    /// No other job may be running.
    pub fn start(&mut self, job: Job) {
        let cancel = Cancel::new();
        self.has_written |= JobKind::from(&job).writes();
        self.running = Some(RunningJob {
            kind: JobKind::from(&job),
            since: Instant::now(),
            cancel: cancel.clone(),
        });
        self.activity.start_job();
        self.queue(Work::Job(job.into(), cancel));
    }

    /// Notes that the running job has ended. Returns its kind, unless it was cancelled and its result is void.
    pub fn finish(&mut self) -> Option<JobKind> {
        let job = self.running.take()?;
        (job.kind.writes() || !job.is_cancelled()).then_some(job.kind)
    }

    /// Stops the running job if its kind passes the test. What is wanted stays wanted.
    pub fn stop_if(&self, test: fn(JobKind) -> bool) {
        if let Some(job) = &self.running
            && test(job.kind)
        {
            job.cancel.cancel();
        }
    }

    /// Has the plans that are under way made again from the start.
    pub fn restart_plans(&mut self) {
        match self
            .running()
            .filter(|job| !job.is_cancelled())
            .map(|job| job.kind)
        {
            Some(JobKind::Rehearse) => self.want(PlanKind::Migrated),
            Some(JobKind::PlanWithoutMoves) => self.want(PlanKind::WithoutMoves),
            _ => {}
        }
        self.stop_if(JobKind::plans);
    }

    /// Stops the running job, or kills it if it was told to stop before. Returns whether there was one to stop:
    /// a job that writes runs to its end.
    pub fn cancel(&mut self) -> bool {
        self.forget_wanted();
        let Some(job) = self.running().filter(|job| !job.kind.writes()) else {
            return false;
        };
        if job.is_cancelled() {
            job.cancel.force();
        } else {
            job.cancel.cancel();
        }
        if self.reading != Reading::Connected {
            self.reading = Reading::Failed;
        }
        true
    }

    /// Stops waiting for the running job, whose worker may have crashed.
    pub fn abandon(&mut self) {
        if let Some(job) = self.running.take() {
            job.cancel.cancel();
        }
    }

    pub fn save(&mut self, save: Save) {
        self.queue(Work::Save(save.into()));
    }

    pub fn queue(&mut self, work: Work) {
        self.outbox.push(work);
    }

    pub fn take_work(&mut self) -> Vec<(Origin, Work)> {
        self.outbox
            .drain(..)
            .map(|work| (self.origin, work))
            .collect()
    }
}
