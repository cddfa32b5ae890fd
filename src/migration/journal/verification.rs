//! The last verification of a commit, as `verification.json` in its entry stores it.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::entry::JournalEntry;
use super::record::{StoredData, StoredOutcome, StoredProvider, each};
use crate::migration::results::{Site, Verification, VerifiedDeployment};
use crate::migration::{DeploymentId, Error, Refresh, disk, store};
use crate::terraform::Binary;

const VERIFICATION: &str = "verification.json";

#[derive(Serialize, Deserialize)]
struct StoredVerification {
    target: Binary,
    refresh: Refresh,
    deployments: Vec<StoredDeployment>,
    left_out: Vec<StoredId>,
}

#[derive(Serialize, Deserialize)]
struct StoredDeployment {
    id: StoredId,
    at: Timestamp,
    committed: Option<Timestamp>,
    site: Site,
    providers: Vec<StoredProvider>,
    outcome: StoredOutcome,
    differences: Vec<String>,
    excused: Vec<String>,
    notes: Vec<String>,
    data: Vec<StoredData>,
}

#[derive(Serialize, Deserialize)]
struct StoredId {
    /// Relative to the journal's home.
    stack: PathBuf,
    entry: String,
    workspace: String,
}

/// The verification of the last commit to a stack or estate, if that commit stands and has been verified.
pub fn latest_verification(root: &Path) -> Result<Option<Verification>, Error> {
    match JournalEntry::last_standing(&fs_err::canonicalize(root)?)? {
        Some(entry) => entry.verification(),
        None => Ok(None),
    }
}

impl JournalEntry {
    pub fn verification(&self) -> Result<Option<Verification>, Error> {
        let path = self.folder().join(VERIFICATION);
        let Some(stored) = store::load::<StoredVerification>(&path)? else {
            return Ok(None);
        };
        let id = |id: StoredId| {
            DeploymentId::new(
                &disk::resolve(self.home(), &id.stack),
                &id.entry,
                &id.workspace,
            )
        };
        let deployments = each(stored.deployments, |one| VerifiedDeployment {
            id: id(one.id),
            at: one.at,
            committed: one.committed,
            site: one.site,
            providers: each(one.providers, Into::into),
            outcome: one.outcome.into(),
            differences: one.differences,
            excused: one.excused,
            notes: one.notes,
            data: each(one.data, Into::into),
        });
        Ok(Some(Verification {
            left_out: each(stored.left_out, id),
            ..Verification::of(&stored.target, stored.refresh, deployments)
        }))
    }

    pub(in crate::migration) fn save_verification(
        &self,
        verification: &Verification,
    ) -> Result<(), Error> {
        let id = |id: DeploymentId| StoredId {
            stack: disk::relative(self.home(), &id.stack),
            entry: id.entry,
            workspace: id.workspace,
        };
        let verification = verification.clone();
        let stored = StoredVerification {
            target: verification.target,
            refresh: verification.refresh,
            deployments: each(verification.deployments, |one| StoredDeployment {
                id: id(one.id),
                at: one.at,
                committed: one.committed,
                site: one.site,
                providers: each(one.providers, Into::into),
                outcome: one.outcome.into(),
                differences: one.differences,
                excused: one.excused,
                notes: one.notes,
                data: each(one.data, Into::into),
            }),
            left_out: each(verification.left_out, id),
        };
        Ok(store::save(&self.folder().join(VERIFICATION), &stored)?)
    }
}
