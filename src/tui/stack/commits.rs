//! The commit that stands, whether it was made in this sitting or before, and where the states are now.

use std::sync::Arc;

use super::model::OpenStack;
use super::news::News;
use crate::migration::{Analysis, DeploymentId, RehearsalReport, Site, Verification};
use crate::propose::RenameKind;
use crate::tui::work::{Job, ResultAge};
use crate::version::Release;

impl OpenStack {
    /// The last migration that has not been undone.
    pub fn standing_commit(&self) -> Option<&RehearsalReport> {
        let of_estate = self.overview().and_then(|overview| overview.commits.last());
        (of_estate.or(self.committed.as_ref())).or(self.records.migration.as_deref())
    }

    /// The same, if it was made or finished in this sitting.
    pub fn last_commit(&self) -> Option<&RehearsalReport> {
        match self.overview() {
            Some(overview) => overview.commits.last(),
            None => self.standing_commit().filter(|_| self.has_committed),
        }
    }

    /// Whether a migration stands, and nothing has been found to do since.
    pub fn is_migrated(&self) -> bool {
        let is_at_target = |report: &RehearsalReport| report.target.release == self.target();
        // The same files may be opened with another state than the one that was committed.
        let is_done = |found: &Arc<Analysis>| {
            !found.has_work() && !found.needed_releases().contains(&Release::V0_11)
        };
        self.committed.is_some()
            || self.standing_commit().is_some_and(is_at_target)
                && self.analysis.as_ref().is_some_and(is_done)
                && self
                    .plans
                    .as_ref()
                    .is_none_or(|plans| plans.have_nothing_to_do())
    }

    /// Whether the last verification of any open deployment failed or found differences.
    pub fn is_not_verified(&self) -> bool {
        self.records.verified.values().any(|last| !last.holds())
    }

    /// The last verification, if it leaves out nothing that is open and no result is bad.
    pub fn full_verification(&self) -> Option<&Verification> {
        let last = self.records.verification.as_deref();
        last.filter(|last| last.left_out.is_empty() && !self.is_not_verified())
    }

    /// As it was last read. Of a deployment that is not open, only the place is known.
    pub fn site(&self, id: &DeploymentId) -> Option<Site> {
        self.sites.get(id).cloned().or_else(|| {
            let mut committed = self.standing_commit()?.deployments.iter();
            let site = committed.find(|one| one.id == *id)?.site.clone();
            Some(Site {
                serial: None,
                ..site
            })
        })
    }

    /// Starts the one that is wanted, if nothing else runs.
    pub(super) fn start_verification(&mut self) {
        if let Some(ids) = &self.jobs.wanted_verification
            && self.jobs.is_idle()
        {
            let options = match self.overview() {
                Some(_) => self.options_for(ids),
                None => self.options.clone(),
            };
            // If this one fails, an earlier result must not pass for its own.
            self.records.verification = None;
            let is_asked = |id: &DeploymentId| ids.is_empty() || ids.contains(id);
            self.records.verified.retain(|id, _| !is_asked(id));
            self.jobs.start(Job::Verify(options));
            self.announce(News::OverviewChanged);
        }
    }

    pub(super) fn take_verification(&mut self, verification: Verification) {
        let mut has_newer_state = false;
        for one in &verification.deployments {
            if let Some(site) = self.sites.get_mut(&one.id) {
                has_newer_state |= site.serial.is_some() && site.serial != one.site.serial;
                site.serial = one.site.serial;
            }
        }
        self.jobs.wanted_verification = None;
        self.records.add_verification(verification);
        self.records.verification_age = ResultAge::JustMade;
        // An apply voids the plans, and may rule out an undo.
        if has_newer_state {
            self.plans = None;
            self.keeps_verification_age = true;
            self.reload();
            self.announce(News::PlansVoid);
        }
        self.announce(News::OverviewChanged);
        self.announce(News::Verified);
    }

    /// After the commit, the files know a renamed variable only by its new name.
    pub(super) fn follow_renamed_variables(&mut self) {
        let renames = self
            .analysis
            .iter()
            .flat_map(|found| &found.proposal.renames);
        for rename in renames.filter(|rename| rename.kind == RenameKind::Variable) {
            let is_in_root = |found: &Arc<Analysis>| found.graph.root_of(rename.module).is_some();
            if !self.analysis.as_ref().is_some_and(is_in_root) {
                continue;
            }
            if let Some((name, _)) = self
                .options
                .vars
                .iter_mut()
                .rfind(|(name, _)| *name == rename.old)
            {
                name.clone_from(&rename.new);
            }
            for typed in self.options.typed.entries.values_mut() {
                if let Some(value) = typed.vars.get(&rename.old).cloned() {
                    typed.vars.insert(rename.new.clone(), value);
                }
            }
        }
    }

    /// A write has raised them, and none is shown until the states have been read again.
    pub(super) fn forget_serials(&mut self) {
        for site in self.sites.values_mut() {
            site.serial = None;
        }
    }
}
