//! What a plan of the real files and states shows after a commit, beside what was rehearsed.

use jiff::Timestamp;

use super::deployment::{DataResource, Outcome};
use super::report::ProviderUse;
use super::site::Site;
use crate::migration::{DeploymentId, Refresh};
use crate::terraform::Binary;

#[derive(Clone, Debug)]
pub struct Verification {
    pub at: Timestamp,
    pub target: Binary,
    pub refresh: Refresh,
    /// `today` is the rehearsed version, and `target` the one that `init` chooses now.
    pub providers: Vec<ProviderUse>,
    pub deployments: Vec<VerifiedDeployment>,
}

#[derive(Clone, Debug)]
pub struct VerifiedDeployment {
    pub id: DeploymentId,
    pub site: Site,
    pub outcome: Outcome,
    /// A sentence for each way in which the plan or the state differs from the rehearsal.
    pub differences: Vec<String>,
    /// Each object's address and id before the commit, and now.
    pub data: Vec<DataResource>,
}

impl Verification {
    /// Whether every plan succeeded and is as rehearsed.
    pub fn holds(&self) -> bool {
        self.deployments
            .iter()
            .all(|one| one.outcome.failure().is_none() && one.differences.is_empty())
    }
}
