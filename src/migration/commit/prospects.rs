//! What the journal says of an undo or a recovery before it is tried. No backend is asked.

use std::collections::BTreeMap;
use std::path::Path;

use crate::migration::journal::JournalEntry;
use crate::migration::results::Site;
use crate::migration::{Analysis, DeploymentId, Error};

impl Analysis {
    /// One of the states that were read whose later changes an undo would refuse to discard.
    pub fn changed_since_commit(&self) -> Result<Option<DeploymentId>, Error> {
        let root = fs_err::canonicalize(self.options.subject())?;
        let entry = JournalEntry::last_standing(&root)?;
        let Some(entry) = entry.filter(|_| self.deployments().next().is_some()) else {
            return Ok(None);
        };
        for write in entry.writes()?.states {
            let Some(state) = self.deployment(&write.id).map(|one| one.state()) else {
                continue;
            };
            // Undo has its own answers for another lineage and for an emptied state.
            if state.lineage() == write.before.state.lineage()
                && state.addresses().next().is_some()
                && !write.has_on_either_side(state)
            {
                return Ok(Some(write.id));
            }
        }
        Ok(None)
    }
}

impl Site {
    /// Those of the commit that was interrupted in this folder, as far as its record says. None has a serial.
    pub fn of_interrupted_commit(root: &Path) -> Result<BTreeMap<DeploymentId, Self>, Error> {
        let report = match JournalEntry::unfinished(root)? {
            Some(entry) => entry.report()?,
            None => None,
        };
        let mut sites = BTreeMap::new();
        for mut one in report.into_iter().flat_map(|report| report.deployments) {
            one.site.serial = None;
            sites.insert(one.id, one.site);
        }
        Ok(sites)
    }
}
