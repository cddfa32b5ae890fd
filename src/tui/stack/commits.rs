//! The commit that stands, whether it was made in this sitting or before, and where the states are now.

use super::model::OpenStack;
use crate::migration::{DeploymentId, RehearsalReport, Site};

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
        self.committed.is_some()
            || self.standing_commit().is_some_and(is_at_target)
                && self
                    .analysis
                    .as_ref()
                    .is_some_and(|found| !found.has_work())
                && self
                    .plans
                    .as_ref()
                    .is_none_or(|plans| plans.have_nothing_to_do())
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

    /// A write has raised them, and none is shown until the states have been read again.
    pub(super) fn forget_serials(&mut self) {
        for site in self.sites.values_mut() {
            site.serial = None;
        }
    }
}
