//! What a plan of the real files and states shows after a commit, beside what was rehearsed.

use std::collections::{BTreeSet, HashSet};

use jiff::Timestamp;

use super::deployment::{DataResource, Outcome};
use super::report::ProviderUse;
use super::site::Site;
use crate::migration::{DeploymentId, Refresh};
use crate::plan::{CHECK_THE_ACCOUNT, counted};
use crate::terraform::Binary;

#[derive(Clone, Debug)]
pub struct Verification {
    /// When the last of its plans was made.
    pub at: Timestamp,
    pub target: Binary,
    pub refresh: Refresh,
    /// Those of all its deployments.
    pub providers: Vec<ProviderUse>,
    pub deployments: Vec<VerifiedDeployment>,
    /// Of a run, the deployments that have yet to be migrated. Of a commit, those that no run has verified.
    pub left_out: Vec<DeploymentId>,
}

#[derive(Clone, Debug)]
pub struct VerifiedDeployment {
    pub id: DeploymentId,
    pub at: Timestamp,
    /// The time of the commit that it was compared with. `None` where the journal has none, as in a fresh clone.
    pub committed: Option<Timestamp>,
    pub site: Site,
    /// `today` is the rehearsed version, and `target` the one that `init` chooses now.
    pub providers: Vec<ProviderUse>,
    pub outcome: Outcome,
    /// A sentence for each way in which the plan or the state differs from the rehearsal.
    pub differences: Vec<String>,
    /// The same for those that `--allow` has accepted, which do not count.
    pub excused: Vec<String>,
    /// A sentence for each condition that was not the rehearsal's, such as a provider's version. None is a fault.
    pub notes: Vec<String>,
    /// Each object's address and id before the commit, and now. One that the commit did not know has no id from
    /// before, and one that is gone has none now.
    pub data: Vec<DataResource>,
}

impl Verification {
    pub(in crate::migration) fn of(
        target: &Binary,
        refresh: Refresh,
        deployments: Vec<VerifiedDeployment>,
    ) -> Self {
        let providers: BTreeSet<_> = deployments.iter().flat_map(|one| &one.providers).collect();
        Self {
            at: deployments
                .iter()
                .map(|one| one.at)
                .max()
                .unwrap_or_default(),
            target: target.clone(),
            refresh,
            providers: providers.into_iter().cloned().collect(),
            deployments,
            left_out: Vec::new(),
        }
    }

    /// Whether every plan succeeded and is as rehearsed.
    pub fn holds(&self) -> bool {
        self.deployments.iter().all(VerifiedDeployment::holds)
    }

    pub fn has_failed(&self) -> bool {
        let mut outcomes = self.deployments.iter().map(|one| &one.outcome);
        outcomes.any(|outcome| outcome.failure().is_some())
    }

    /// The notes of all its deployments, each once.
    pub fn notes(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        let all = self.deployments.iter().flat_map(|one| &one.notes);
        all.map(String::as_str)
            .filter(|note| seen.insert(*note))
            .collect()
    }

    /// Such as "Verified: as rehearsed" or "Not verified: 2 differences".
    pub fn headline(&self) -> String {
        let limit = match self.refresh {
            Refresh::Live => "",
            Refresh::Skipped => " (without refresh)",
        };
        let all = || self.deployments.iter();
        let excused: usize = all().map(|one| one.excused.len()).sum();
        match all().map(|one| one.differences.len()).sum() {
            _ if self.has_failed() => "Not verified: a plan failed".to_owned(),
            _ if all().any(VerifiedDeployment::may_be_in_another_account) => format!(
                "Not verified: {}. The refresh did not find most objects",
                CHECK_THE_ACCOUNT.to_lowercase()
            ),
            0 if excused > 0 => {
                format!(
                    "Verified{limit}: with {}",
                    counted(excused, "accepted difference")
                )
            }
            0 if all().all(|one| one.committed.is_some()) => {
                format!("Verified{limit}: as rehearsed")
            }
            0 => format!("Verified{limit}: no change to review"),
            count => format!("Not verified: {}", counted(count, "difference")),
        }
    }
}

impl VerifiedDeployment {
    /// One of which nothing but the outcome is known.
    pub(in crate::migration) fn new(id: &DeploymentId, outcome: Outcome) -> Self {
        Self {
            id: id.clone(),
            at: Timestamp::now(),
            committed: None,
            site: Site::default(),
            providers: Vec::new(),
            outcome,
            differences: Vec::new(),
            excused: Vec::new(),
            notes: Vec::new(),
            data: Vec::new(),
        }
    }

    pub fn holds(&self) -> bool {
        self.outcome.failure().is_none() && self.differences.is_empty()
    }

    /// Whether it differs, and the refresh found most of its objects gone.
    pub fn may_be_in_another_account(&self) -> bool {
        let assessment = self.outcome.assessment();
        !self.holds() && assessment.is_some_and(|plan| plan.misses_most_objects())
    }
}
