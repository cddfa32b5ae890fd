//! The state of the UI, and which job it calls for next.

mod answers;
mod decisions;
mod intents;
mod plans;
mod prompt;

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use self::plans::Plans;
pub use self::prompt::{Prompt, Question};
use super::Settings;
use super::activity::Activity;
use super::items::{Item, Tool};
use super::keymap::Page;
use super::message::{Effect, Job, JobKind, Work};
use super::rows::{Rows, Scroll};
use crate::migration::{
    Accepted, Analysis, Binaries, Error, Options, PlanKind, RehearsalReport, Undo,
};
use crate::propose::Rename;
use crate::report::Cleaner;
use crate::report::diff::DiffLine;
use crate::terraform::{Binary, Cancel};
use crate::version::Release;

const KEYS_LINGER: Duration = Duration::from_millis(1500);

pub struct App {
    /// What the operator wants. The survey and the plans catch up with it.
    pub options: Options,
    accepted: Accepted,
    pub is_read_only: bool,
    pub has_colour: bool,
    /// The terminal is too small to show anything, so keys must not act unseen.
    pub is_hidden: bool,
    pub cleaner: Cleaner,

    pub page: Page,
    pub overlay: Option<(Overlay, Scroll)>,
    pub prompt: Option<Prompt>,
    /// Stands in for the guidance until the next key.
    pub notice: Option<String>,
    /// Why the last job failed.
    pub problem: Option<Problem>,
    /// `None` unless keys are shown.
    pub keys: Option<(VecDeque<String>, Instant)>,

    pub analysis: Option<Arc<Analysis>>,
    freshness: Freshness,
    toolbox: Option<Binaries>,
    pub findings: Rows<Item>,
    /// The keys of the selected renames.
    pub selection: HashSet<String>,
    pub changes: Changes,
    pub tools: Rows<Tool>,
    pub plans: Option<Plans>,
    pub plan_tab: PlanKind,
    pub commit_scroll: Scroll,
    pub committed: Option<RehearsalReport>,
    pub undoable: Option<Undo>,

    pub running: Option<Running>,
    pub activity: Activity,
    /// The plans that were asked for and have not started.
    wanted: BTreeSet<PlanKind>,
    effects: Vec<Effect>,
    ending: Option<Ending>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlay {
    Help,
    Commands,
    Details,
    Problem,
}

pub struct Problem {
    pub message: String,
    pub location: Option<(PathBuf, usize)>,
    pub way_on: WayOn,
}

/// What is most likely to help.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WayOn {
    Retry,
    FinishCommit,
    SetBackend,
    ChooseBinary,
}

/// How far the survey has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Freshness {
    Unread,
    Scanned,
    Connected,
    /// Reading failed, and is tried again only when the operator says so.
    Failed,
}

#[derive(Default)]
pub struct Changes {
    /// A position in the proposal's files; one past the last is the state's moves.
    pub index: usize,
    pub diff: Option<Vec<DiffLine>>,
    pub scroll: Scroll,
}

pub struct Running {
    pub kind: JobKind,
    pub since: Instant,
    pub cancel: Cancel,
}

enum Ending {
    Quit,
    Crashed,
}

impl App {
    pub fn new(settings: Settings, cleaner: &Cleaner, has_colour: bool) -> Self {
        let Settings {
            mut options,
            allow,
            is_read_only,
            shows_keys,
            ..
        } = settings;
        let restored = crate::migration::restore_decisions(&mut options);
        let mut accepted = Accepted::from_patterns(&allow);
        let notice = restored.as_ref().err().map(Error::with_hints);
        accepted.items = restored.unwrap_or_default();
        let home = options.home().canonicalize().unwrap_or_default();
        let mut app = Self {
            options,
            notice,
            accepted,
            is_read_only,
            has_colour,
            is_hidden: false,
            cleaner: cleaner.clone().seen_from(home),
            page: Page::Findings,
            overlay: None,
            prompt: None,
            problem: None,
            keys: shows_keys.then(|| (VecDeque::new(), Instant::now())),
            analysis: None,
            freshness: Freshness::Unread,
            toolbox: None,
            findings: Rows::default(),
            selection: HashSet::new(),
            changes: Changes::default(),
            tools: Rows::default(),
            plans: None,
            plan_tab: PlanKind::Migrated,
            commit_scroll: Scroll::default(),
            committed: None,
            undoable: None,
            running: None,
            activity: Activity::default(),
            wanted: BTreeSet::new(),
            effects: Vec::new(),
            ending: None,
        };
        app.catch_up();
        app
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub fn is_finished(&self) -> bool {
        self.ending.is_some() && self.running.is_none()
    }

    pub fn into_result(self) -> Result<Option<RehearsalReport>, Error> {
        match self.ending {
            Some(Ending::Crashed) => Err(std::io::Error::other(
                "tfuplift crashed; `tfuplift migrate` finishes any commit that was under way",
            )
            .into()),
            _ => self.save_record().map(|()| self.committed),
        }
    }

    /// Whether the screen changes without any message.
    pub fn is_animated(&mut self) -> bool {
        let keys = self.keys.as_mut().filter(|(keys, _)| !keys.is_empty());
        let shows_keys = keys.is_some();
        keys.filter(|(_, last)| last.elapsed() > KEYS_LINGER)
            .into_iter()
            .for_each(|(keys, _)| keys.clear());
        self.running.is_some() || shows_keys
    }

    pub fn wants_mouse(&self) -> bool {
        !matches!(self.overlay, Some((Overlay::Commands, _)))
    }

    pub fn target(&self) -> Release {
        self.options
            .target
            .or(self.analysis.as_ref().map(|analysis| analysis.target))
            .unwrap_or(Release::V0_12)
    }

    /// The binary that has a release's role, once the binaries are known.
    pub fn binary(&self, release: Release) -> Option<&Binary> {
        self.toolbox.as_ref()?.find(release)
    }

    pub fn knows_binaries(&self) -> bool {
        self.toolbox.is_some()
    }

    /// The release that is planned as today's, if that is not the target itself.
    pub fn today(&self) -> Option<Release> {
        let analysis = self.analysis.as_ref()?;
        let needed = analysis
            .needed_releases()
            .into_iter()
            .chain([analysis.files_release()])
            .min()?;
        Some(needed).filter(|release| *release < self.target())
    }

    pub fn selected_rename(&self) -> Option<&Rename> {
        let Item::Rename(index) = self.findings.selected()? else {
            return None;
        };
        self.analysis.as_ref()?.proposal.renames.get(*index)
    }

    /// Whether a plan of this kind is running or about to.
    pub fn is_planning(&self, kind: PlanKind) -> bool {
        match self.running.as_ref().map(|running| running.kind) {
            Some(JobKind::Rehearse) => true,
            Some(JobKind::PlanWithoutMoves) => kind == PlanKind::WithoutMoves,
            Some(_) => self.wanted.contains(&PlanKind::Migrated),
            None => false,
        }
    }

    /// Starts the job that brings what is known nearer to what is wanted, if none is running.
    fn catch_up(&mut self) {
        if self.running.is_some() || self.ending.is_some() || self.committed.is_some() {
            return;
        }
        let options = self.options.clone();
        let job = match (self.freshness, self.analysis.clone(), self.toolbox.clone()) {
            (Freshness::Unread, ..) => Job::Scan(options),
            (Freshness::Scanned, ..) => Job::Connect(options),
            (_, Some(analysis), _) if analysis.options.decisions != options.decisions => {
                Job::Decide(analysis, options.decisions)
            }
            (Freshness::Connected, Some(analysis), _) if analysis.options != options => {
                Job::Connect(options)
            }
            (Freshness::Connected, Some(analysis), Some(toolbox))
                if self.wanted.remove(&PlanKind::Migrated) =>
            {
                Job::Rehearse(analysis, toolbox)
            }
            _ => match self
                .plans
                .as_ref()
                .filter(|_| self.wanted.remove(&PlanKind::WithoutMoves))
            {
                Some(plans) => Job::PlanWithoutMoves(plans.rehearsal.clone()),
                None => return,
            },
        };
        self.start(job);
    }

    fn start(&mut self, job: Job) {
        let cancel = Cancel::new();
        self.running = Some(Running {
            kind: job.kind(),
            since: Instant::now(),
            cancel: cancel.clone(),
        });
        self.activity.start_job();
        self.work(Work::Job(job.into(), cancel));
    }

    fn work(&mut self, work: Work) {
        self.effects.push(Effect::Work(work));
    }

    fn tell(&mut self, notice: impl Into<String>) {
        self.notice = Some(notice.into());
    }

    fn open(&mut self, overlay: Overlay) {
        self.overlay = Some((
            overlay,
            if overlay == Overlay::Commands {
                Scroll::END
            } else {
                Scroll::default()
            },
        ));
    }

    /// Reads the files and the state anew, once the running job has ended.
    fn reload(&mut self) {
        self.freshness = Freshness::Unread;
        (self.problem, self.committed) = (None, None);
        self.stop_reading_or_planning();
        self.check_files();
    }

    fn stop_reading_or_planning(&self) {
        let running = self.running.iter().filter(|running| {
            running.kind.plans() || matches!(running.kind, JobKind::Scan | JobKind::Connect)
        });
        running.for_each(|running| running.cancel.cancel());
    }

    fn check_files(&mut self) {
        if let Some(plans) = self.plans.as_ref().filter(|_| self.committed.is_none()) {
            self.work(Work::CheckFiles(plans.rehearsal.clone()));
        }
    }

    fn show_change(&mut self, index: usize) {
        self.changes = Changes {
            index,
            ..Changes::default()
        };
        if let Some(analysis) = self.analysis.clone().filter(|_| self.page == Page::Changes) {
            self.work(Work::Diff(analysis, index));
        }
    }
}
