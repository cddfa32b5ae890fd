//! Where each deployment of an estate stands: what was read of it, and what its last plans said.

use std::collections::{HashMap, HashSet};

use crate::migration::{
    self, Accepted, DeploymentId, DeploymentReport, Digest, NextAction, Obstacle, RehearsalReport,
};
use crate::plan::Verdict;
use crate::tui::deployment_list::{Coverage, DeploymentList, DeploymentRow};
use crate::tui::work::{OverviewUpdate, Planned};

#[derive(Default)]
pub struct Overview {
    /// Upstream first.
    pub rows: Vec<DeploymentRow>,
    results: HashMap<DeploymentId, Planned>,
    /// Asked for, and not yet planned.
    pending: HashMap<DeploymentId, Pending>,
    /// What the last rehearsal from the dashboard found besides its plans.
    obstacles: Vec<Obstacle>,
    /// What the deployments of that rehearsal rested on.
    rehearsed: HashMap<DeploymentId, Digest>,
    /// The commits of this sitting that stand, oldest first.
    pub commits: Vec<RehearsalReport>,
}

#[derive(Clone, Copy)]
enum Pending {
    Queued,
    Planning,
}

/// What the verdict column says, the most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Standing {
    #[strum(to_string = "Data at risk")]
    DataAtRisk,
    Failed,
    /// It is migrated, and its last verification failed or found differences.
    #[strum(to_string = "Not verified")]
    NotVerified,
    Unreachable,
    #[strum(to_string = "Needs review")]
    NeedsReview,
    Stale,
    /// Not safe, but every change that would block it is accepted.
    Accepted,
    Safe,
    Migrated,
    Verified,
    #[strum(to_string = "planning")]
    Planning,
    #[strum(to_string = "queued")]
    Queued,
    #[strum(to_string = "not planned")]
    NotPlanned,
    #[strum(to_string = "not read")]
    NotRead,
}

impl Standing {
    pub fn is_migrated(self) -> bool {
        matches!(self, Self::Migrated | Self::Verified | Self::NotVerified)
    }

    /// Whether its plan lets a commit go on.
    pub fn is_ready(self) -> bool {
        matches!(self, Self::Safe | Self::Accepted)
    }

    /// Whether it rests on a plan that is current.
    pub fn is_verdict(self) -> bool {
        self.is_ready() || matches!(self, Self::DataAtRisk | Self::Failed | Self::NeedsReview)
    }
}

impl Overview {
    pub fn standing(&self, row: &DeploymentRow, accepted: &Accepted) -> Standing {
        match (self.pending.get(&row.id), self.results.get(&row.id)) {
            (Some(Pending::Queued), _) => Standing::Queued,
            (Some(Pending::Planning), _) => Standing::Planning,
            _ if row.error.is_some() => Standing::Unreachable,
            (_, Some(planned)) if !planned.digest.differs_from(&row.digest) => {
                match standing_of(&planned.report, accepted) {
                    Standing::Safe if row.is_done() => Standing::Migrated,
                    standing => standing,
                }
            }
            _ if row.is_done() => Standing::Migrated,
            (_, Some(_)) => Standing::Stale,
            _ if row.is_read => Standing::NotPlanned,
            _ => Standing::NotRead,
        }
    }

    /// Its last plans, which may be stale.
    pub fn result(&self, id: &DeploymentId) -> Option<&Planned> {
        self.results.get(id)
    }

    /// Whether a state could not be read for want of credentials.
    pub(super) fn lacks_credentials(&self) -> bool {
        self.rows.iter().any(DeploymentRow::lacks_credentials)
    }

    pub fn obstacles(&self) -> &[Obstacle] {
        &self.obstacles
    }

    /// Whether anything has changed that the obstacles were found in.
    pub fn has_stale_obstacles(&self) -> bool {
        self.rows.iter().any(|row| {
            let then = self.rehearsed.get(&row.id);
            then.is_some_and(|digest| digest.differs_from(&row.digest))
        })
    }

    /// The `--only` for these rows, where `given` chooses all rows. An entry whose rows are all among them is chosen
    /// whole, since it may have workspaces without a row: empty ones, or any before its backend is read.
    pub(super) fn globs_for(&self, ids: &[DeploymentId], given: &[String]) -> Vec<String> {
        let chosen: HashSet<_> = ids.iter().collect();
        let others = self.rows.iter().filter(|row| !chosen.contains(&row.id));
        let split_entries: HashSet<_> = others.map(|row| &row.id.entry).collect();
        if split_entries.is_empty() {
            return given.to_vec();
        }
        let glob = |id: &DeploymentId| {
            if given.is_empty() && !split_entries.contains(&id.entry) {
                id.entry.clone()
            } else {
                migration::exactly(id)
            }
        };
        let mut globs: Vec<String> = ids.iter().map(glob).collect();
        globs.dedup();
        globs
    }

    pub fn pending_count(&self) -> usize {
        self.pending.len()
    }

    pub(super) fn queue(&mut self, ids: &[DeploymentId]) {
        let queued = ids.iter().map(|id| (id.clone(), Pending::Queued));
        self.pending = queued.collect();
    }

    /// For work that was stopped, and starts again.
    pub(super) fn queue_again(&mut self) {
        for pending in self.pending.values_mut() {
            *pending = Pending::Queued;
        }
    }

    pub(super) fn forget_pending(&mut self) {
        self.pending.clear();
    }

    /// Notes the end of a rehearsal of these deployments.
    pub(super) fn set_obstacles(&mut self, ids: &[DeploymentId], obstacles: Vec<Obstacle>) {
        let digest = |id: &DeploymentId| Some((id.clone(), self.results.get(id)?.digest));
        self.rehearsed = ids.iter().filter_map(digest).collect();
        self.obstacles = obstacles;
    }

    pub(super) fn update(&mut self, update: OverviewUpdate) {
        match update {
            OverviewUpdate::Listed(list) => self.take_list(list),
            OverviewUpdate::StateRead(id, result) => {
                if let Some(row) = self.rows.iter_mut().find(|row| row.id == id) {
                    row.is_read = result.is_ok();
                    (row.release, row.error) = match result {
                        Ok(release) => (release, None),
                        Err(error) => (None, Some(error)),
                    };
                }
            }
            OverviewUpdate::DataFilesChanged(ids) => {
                for id in &ids {
                    if let Some(planned) = self.results.get_mut(id) {
                        planned.digest.files = 0;
                    }
                }
            }
            OverviewUpdate::Planning(id) => {
                if let Some(pending) = self.pending.get_mut(&id) {
                    *pending = Pending::Planning;
                }
            }
            OverviewUpdate::Planned(planned) => {
                let id = planned.report.id.clone();
                self.pending.remove(&id);
                // A state that could not be read has a report, but no plan.
                let is_unread = |row: &DeploymentRow| row.id == id && row.error.is_some();
                if !self.rows.iter().any(is_unread) {
                    self.results.insert(id, *planned);
                }
            }
            OverviewUpdate::Committed(report) => {
                self.forget_plans_of(&report, &NextAction::Nothing);
                self.commits.push(*report);
            }
            OverviewUpdate::Undone => {
                if let Some(report) = self.commits.pop() {
                    self.forget_plans_of(&report, &NextAction::Migrate);
                }
            }
        }
    }

    /// The rows are right at once, although reading the states anew takes a while.
    fn forget_plans_of(&mut self, report: &RehearsalReport, next: &NextAction) {
        let ids: HashSet<_> = report.deployments.iter().map(|done| &done.id).collect();
        self.results.retain(|id, _| !ids.contains(id));
        for row in self.rows.iter_mut().filter(|row| ids.contains(&row.id)) {
            row.next = next.clone();
            if let Some(site) = &mut row.site {
                site.serial = None;
            }
        }
        self.set_obstacles(&[], Vec::new());
    }

    fn take_list(&mut self, list: DeploymentList) {
        match list.coverage {
            // The rows that are there know more, except for whether their files have changed.
            Coverage::Files if !self.rows.is_empty() => {
                let scanned = list.rows.iter().map(|row| (&row.id, row.digest.files));
                let scanned: HashMap<_, _> = scanned.collect();
                for row in &mut self.rows {
                    row.digest.files = scanned.get(&row.id).copied().unwrap_or(row.digest.files);
                }
            }
            Coverage::Files | Coverage::Estate => self.rows = list.rows,
            Coverage::Part => self.merge(list.rows),
        }
    }

    fn merge(&mut self, rows: Vec<DeploymentRow>) {
        let mut by_entry: HashMap<String, Vec<DeploymentRow>> = HashMap::new();
        for row in rows {
            by_entry.entry(row.id.entry.clone()).or_default().push(row);
        }
        for old in std::mem::take(&mut self.rows) {
            let newer = by_entry.get(&old.id.entry).map_or(&[][..], Vec::as_slice);
            if matches!(old.next, NextAction::Unknown(_)) && !newer.is_empty() {
                // It stood for all the workspaces of its entry.
                self.rows.extend_from_slice(newer);
            } else {
                let new = newer.iter().find(|new| new.id == old.id);
                self.rows.push(new.cloned().unwrap_or(old));
            }
        }
    }
}

fn standing_of(report: &DeploymentReport, accepted: &Accepted) -> Standing {
    let Some(plan) = report.deciding().assessment() else {
        return Standing::Failed;
    };
    let open = (plan.rows.iter()).filter(|row| !accepted.covers_row(&report.id, row));
    match (plan.verdict, open.map(|row| row.risk).max()) {
        (Verdict::Safe, _) => Standing::Safe,
        (_, None) => Standing::Accepted,
        (_, Some(Verdict::DataAtRisk)) => Standing::DataAtRisk,
        (_, Some(_)) => Standing::NeedsReview,
    }
}
