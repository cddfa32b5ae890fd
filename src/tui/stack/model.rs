//! What is known about an open stack, and what may be done with it now.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::news::News;
use super::overview::Overview;
use super::plans::{Outdated, Plans};
use super::problem::{INTERRUPTED, Problem, SuggestedAction};
use super::refusal::Refusal;
use super::scope::Scope;
use crate::estate::Discovery;
use crate::migration::{
    self, Acceptance, Accepted, Analysis, Binaries, Context, DeploymentId, Obstacle, ObstacleName,
    Options, Part, RehearsalReport, Status,
};
use crate::plan::{CHECK_THE_ACCOUNT, counted};
use crate::propose::Rename;
use crate::report::{Cleaner, words};
use crate::secrets::Secrets;
use crate::terraform::{Binary, Environment};
use crate::tui::jobs::{Jobs, Known, Reading};
use crate::tui::keymap::PageId;
use crate::tui::work::{Job, Records, Save, Sites, Work};
use crate::version::Release;

pub struct OpenStack {
    /// The names of its folders.
    pub name: String,
    pub(super) scope: Scope,
    /// What the operator wants. Jobs bring the analysis and the plans up to date with it.
    pub options: Options,
    pub accepted: Accepted,
    /// The messages of the obstacles that were accepted in any part of the estate.
    pub(super) accepted_obstacles: HashSet<String>,
    /// The obstacles that the last attempt to undo accepted.
    pub accepted_for_undo: Vec<ObstacleName>,
    pub is_read_only: bool,
    /// Whether plans run on the dashboard from which it was opened.
    pub has_planning_estate: bool,
    /// All outside text passes through this before it is drawn.
    pub cleaner: Cleaner,
    /// Those that the cleaner masks.
    pub secrets: Secrets,
    /// The environment with which tfuplift was started.
    pub(super) inherited: Environment,

    pub analysis: Option<Arc<Analysis>>,
    pub binaries: Option<Binaries>,
    pub plans: Option<Plans>,
    pub committed: Option<RehearsalReport>,
    /// Whether a commit was made or finished in this sitting, and stands.
    pub(super) has_committed: bool,
    pub records: Records,
    /// The stack is being read again because of a verification, which is no older for that.
    pub(super) keeps_verification_age: bool,
    /// Of the chosen deployments whose states were read.
    pub sites: Sites,
    pub problem: Option<Problem>,

    pub jobs: Jobs,
    news: Vec<News>,
}

impl OpenStack {
    /// Restores the decisions that were saved for it. The rest is read by jobs.
    pub fn open(
        mut options: Options,
        mut accepted: Accepted,
        is_read_only: bool,
        cleaner: &Cleaner,
        context: &Context,
    ) -> Self {
        let mut news = Vec::new();
        match migration::restore_decisions(&mut options) {
            Ok(items) => accepted.items = items,
            Err(error) => news.push(News::Notice(error.with_hints())),
        }
        let home = options.home().canonicalize().unwrap_or_default();
        let names: Vec<String> = options.roots.iter().map(|root| folder_name(root)).collect();
        let scope = Scope::of(&options);
        let cleaner = cleaner.clone().seen_from(home);
        let mut stack = Self {
            accepted,
            is_read_only,
            secrets: context.secrets.clone(),
            inherited: context.runner.environment().clone(),
            news,
            ..Self::new(names.join(" + "), scope, options, cleaner)
        };
        if let Scope::Repository(_) = stack.scope {
            stack.jobs.set_reading(Reading::Unlisted);
        }
        stack
    }

    pub(super) fn new(name: String, scope: Scope, options: Options, cleaner: Cleaner) -> Self {
        Self {
            name,
            jobs: Jobs::new(scope.origin()),
            scope,
            options,
            accepted: Accepted::default(),
            accepted_obstacles: HashSet::new(),
            accepted_for_undo: Vec::new(),
            is_read_only: false,
            has_planning_estate: false,
            cleaner,
            secrets: Secrets::default(),
            inherited: Environment::default(),
            analysis: None,
            binaries: None,
            plans: None,
            committed: None,
            has_committed: false,
            records: Records::default(),
            keeps_verification_age: false,
            sites: Sites::new(),
            problem: None,
            news: Vec::new(),
        }
    }

    pub fn first_page(&self) -> PageId {
        self.scope.first_page()
    }

    /// Whether it was opened from the dashboard.
    pub fn is_part(&self) -> bool {
        matches!(self.scope, Scope::Part(_))
    }

    pub fn overview(&self) -> Option<&Overview> {
        match &self.scope {
            Scope::Estate(overview) => Some(overview),
            _ => None,
        }
    }

    pub fn discovery(&self) -> Option<&Discovery> {
        match &self.scope {
            Scope::Repository(discovery) => discovery.as_ref(),
            _ => None,
        }
    }

    /// Those whose states were read.
    pub fn workspaces(&self) -> Vec<String> {
        let all = self
            .analysis
            .iter()
            .flat_map(|analysis| analysis.deployments());
        Vec::from_iter(BTreeSet::from_iter(all.map(|one| one.id.workspace.clone())))
    }

    pub fn has_accepted(&self, obstacle: &Obstacle) -> bool {
        self.accepted.covers_obstacle(obstacle)
            || self.accepted_obstacles.contains(&obstacle.message)
    }

    pub fn target(&self) -> Release {
        let analysed = self.analysis.as_ref().map(|analysis| analysis.target);
        self.options.target.or(analysed).unwrap_or(Release::V0_12)
    }

    /// The options for some of the estate's deployments. By themselves they might have an earlier target.
    pub(super) fn options_for(&self, ids: &[DeploymentId]) -> Options {
        let is_later = |target: &Release| *target > Release::V0_12;
        Options {
            only: self.overview().map_or_else(Vec::new, |overview| {
                overview.globs_for(ids, &self.options.only)
            }),
            target: self.options.target.or(Some(self.target()).filter(is_later)),
            ..self.options.clone()
        }
    }

    /// The release that is planned as today's, if that is not the target itself.
    pub fn today(&self) -> Option<Release> {
        let analysis = self.analysis.as_ref()?;
        let needed = analysis.needed_releases().into_iter();
        let oldest = needed.fold(analysis.files_release(), Release::min);
        (oldest < self.target()).then_some(oldest)
    }

    /// The binary that is used for a release, once the binaries are known.
    pub fn binary(&self, release: Release) -> Option<&Binary> {
        self.binaries.as_ref()?.find(release)
    }

    /// The name that a rename will have once the proposal is up to date with the decisions.
    pub fn new_name(&self, rename: &Rename) -> String {
        let chosen = self.options.decisions.new_name(&rename.key);
        chosen.unwrap_or_else(|| rename.new.clone())
    }

    /// Whether the next `kops update` would give the resource another name than this.
    pub fn kops_undoes(&self, rename: &Rename, name: &str) -> bool {
        let analysis = self.analysis.as_ref();
        let generated = analysis.and_then(|analysis| analysis.kops_name(rename));
        generated.is_some_and(|generated| generated != name)
    }

    /// The same for the name that the operator has chosen.
    pub fn kops_undoes_choice(&self, rename: &Rename) -> bool {
        let chosen = self.options.decisions.new_name(&rename.key);
        chosen.is_some_and(|name| self.kops_undoes(rename, &name))
    }

    /// Whether a commit has to be finished before anything else.
    pub fn is_interrupted(&self) -> bool {
        let problem = self.problem.as_ref();
        problem.is_some_and(|problem| problem.suggested == SuggestedAction::FinishCommit)
    }

    /// Whether the plan may have looked in the wrong account or region.
    pub fn is_in_doubt(&self) -> bool {
        let plans = self.plans.as_ref();
        plans.is_some_and(|plans| words::misses_most_objects(&plans.report).is_some())
    }

    pub fn uncommitted_plans(&self) -> Option<&Plans> {
        if self.committed.is_some() {
            return None;
        }
        self.plans.as_ref()
    }

    /// The plans, unless they are stale.
    pub fn current_plans(&self) -> Option<&Plans> {
        if self.is_stale() {
            return None;
        }
        self.plans.as_ref()
    }

    /// Whether the plans no longer say what a commit would do.
    pub fn is_stale(&self) -> bool {
        self.stale_warning().is_some()
    }

    pub fn stale_warning(&self) -> Option<String> {
        let plans = self.uncommitted_plans()?;
        let cause = match &plans.outdated_by {
            Some(Outdated::File(path)) => format!("{} has changed", self.cleaner.path(path)),
            Some(Outdated::Commit) => "the stack may have changed".into(),
            None if plans.rehearsal.analysis.options.decisions != self.options.decisions => {
                "you have changed a decision".into()
            }
            None if plans.rehearsal.analysis.options != self.options => {
                "you have changed an input".into()
            }
            None => return None,
        };
        Some(format!(
            "Stale: {cause} since this plan. Press p to plan again."
        ))
    }

    /// What keeps the operator from committing, and what to do about it.
    pub fn commit_blocker(&self) -> Option<String> {
        if self.is_interrupted() {
            return Some(INTERRUPTED.into());
        }
        let Some(plans) = &self.plans else {
            return Some("Nothing is committed without a rehearsal. Press p to plan.".into());
        };
        let report = &plans.report;
        if self.is_read_only {
            Some("The commit is disabled by --read-only.".into())
        } else if let Some(warning) = self.stale_warning() {
            Some(warning)
        } else if report.verdict().is_none() {
            Some("A plan failed, and that is never safe. Step 4 says why.".into())
        } else if plans.open_changes > 0 && self.is_in_doubt() {
            Some(format!("{CHECK_THE_ACCOUNT}, then press p to plan again."))
        } else if plans.open_changes > 0 && report.status == Status::NothingToDo {
            let changes = counted(plans.open_changes, "planned change");
            Some(format!("Nothing to write. Review {changes} in step 4."))
        } else if plans.open_changes > 0 {
            let changes = counted(plans.open_changes, "planned change");
            Some(format!("Blocked by {changes}. Review them in step 4."))
        } else if report.open_obstacles().next().is_some() && self.leaves_some_behind() {
            Some("Blocked by what step 5 lists. To select more deployments, press esc.".into())
        } else if report.open_obstacles().next().is_some() {
            Some("Blocked by what step 5 lists.".into())
        } else if report.status == Status::NothingToDo {
            Some(format!(
                "Nothing to write: the stack is ready for {}.",
                report.target
            ))
        } else {
            None
        }
    }

    fn leaves_some_behind(&self) -> bool {
        let mut stacks = self.analysis.iter().flat_map(|analysis| &analysis.stacks);
        self.is_part() && stacks.any(|stack| stack.ids(Part::LeftBehind).next().is_some())
    }

    /// Decisions can change until a commit begins.
    pub fn check_can_decide(&self) -> Result<(), Refusal> {
        if self.committed.is_some() {
            return Err(Refusal::because(
                "This is committed. Press z to undo it, or r to read the stack again.",
            ));
        }
        Refusal::unless(!self.jobs.is_writing())
    }

    pub fn check_idle(&self) -> Result<(), Refusal> {
        if self.jobs.is_idle() {
            Ok(())
        } else {
            Err(Refusal::because("Wait for the running work to end."))
        }
    }

    /// Refuses stale plans, with what stands between them and a commit.
    pub fn check_not_stale(&self) -> Result<(), Refusal> {
        if self.is_stale() {
            return Err(self
                .commit_blocker()
                .map_or(Refusal::Silent, Refusal::Because));
        }
        Ok(())
    }

    /// The plans, if they may be committed now.
    pub fn check_can_commit(&self) -> Result<&Plans, Refusal> {
        self.check_idle()?;
        self.check_can_decide()?;
        if let Some(blocker) = self.commit_blocker() {
            return Err(Refusal::Because(blocker));
        }
        self.plans.as_ref().ok_or(Refusal::Silent)
    }

    pub fn start_next_job(&mut self) {
        if self.committed.is_none() {
            self.start_reading_or_planning();
        }
        self.start_verification();
    }

    fn start_reading_or_planning(&mut self) {
        let known = Known {
            analysis: self.analysis.as_ref(),
            binaries: self.binaries.as_ref(),
            rehearsal: self.plans.as_ref().map(|plans| &plans.rehearsal),
        };
        self.jobs.start_next_job(&self.options, &known);
        let wanted = self.jobs.wanted_deployments();
        if let Some(binaries) = &self.binaries
            && !wanted.is_empty()
            && self.jobs.is_idle()
            && self.jobs.reading() == Reading::Connected
        {
            let job = Job::RehearsePart(self.options_for(wanted), binaries.clone());
            self.change_overview(Overview::queue_again);
            self.jobs.start(job);
        }
    }

    pub fn take_news(&mut self) -> Vec<News> {
        std::mem::take(&mut self.news)
    }

    pub(super) fn announce(&mut self, news: News) {
        self.news.push(news);
    }

    pub(super) fn tell(&mut self, notice: impl Into<String>) {
        self.announce(News::Notice(notice.into()));
    }

    /// Reads the files and the state anew, once the running job has ended.
    pub(super) fn reload(&mut self) {
        self.problem = None;
        self.committed = None;
        self.jobs.set_reading(match self.scope {
            Scope::Stacks | Scope::Part(_) => Reading::Unread,
            Scope::Repository(_) | Scope::Estate(_) => Reading::Unlisted,
        });
        self.jobs.stop_if(|job| job.plans() || job.reads());
        self.check_files();
    }

    /// Has a worker find out whether the files are still those that were rehearsed.
    pub(super) fn check_files(&mut self) {
        if let Some(plans) = self.uncommitted_plans() {
            let rehearsal = plans.rehearsal.clone();
            self.jobs.queue(Work::CheckFiles(rehearsal));
        }
        if let (Scope::Estate(_), Some(analysis)) = (&self.scope, &self.analysis)
            && self.jobs.reading() == Reading::Connected
        {
            self.jobs.queue(Work::CheckEstate(analysis.clone()));
        }
    }

    /// Applies a change to the overview, if this is an estate.
    pub(super) fn change_overview(&mut self, change: impl FnOnce(&mut Overview)) {
        if let Scope::Estate(overview) = &mut self.scope {
            change(overview);
            self.announce(News::OverviewChanged);
        }
    }

    pub(super) fn save_decisions(&mut self) {
        // Saved by its name, an obstacle would be accepted in the whole estate.
        let is_saved =
            |item: &&Acceptance| !self.is_part() || matches!(item, Acceptance::Change(_));
        let items: BTreeSet<_> = self
            .accepted
            .items
            .iter()
            .filter(is_saved)
            .cloned()
            .collect();
        self.jobs.save(Save::Decisions(self.options.clone(), items));
    }
}

fn folder_name(path: &Path) -> String {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let name = path.file_name().unwrap_or(path.as_os_str());
    name.to_string_lossy().into_owned()
}
