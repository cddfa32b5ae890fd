//! The rows of the dashboard. A worker lists them, since there may be hundreds.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use crate::migration::{
    self, Analysis, DeploymentId, Digest, Error, NextAction, Site, StatusRow, Upstream,
};
use crate::plan::FailureKind;
use crate::propose::{Finding, Resolution};
use crate::version::Release;

pub struct DeploymentList {
    pub coverage: Coverage,
    /// Upstream first.
    pub rows: Vec<DeploymentRow>,
}

/// What the analysis behind a list has read.
#[derive(Clone, Copy)]
pub enum Coverage {
    /// The files of the whole estate, and no backend.
    Files,
    Estate,
    /// The files and states of some deployments.
    Part,
}

#[derive(Clone)]
pub struct DeploymentRow {
    pub id: DeploymentId,
    pub backend: String,
    pub is_read: bool,
    /// `None` until its state has been read.
    pub site: Option<Site>,
    /// The release that wrote the state. `None` if that is empty or unread.
    pub release: Option<Release>,
    /// Why its state could not be read.
    pub error: Option<String>,
    pub next: NextAction,
    pub findings: Arc<FindingCounts>,
    /// How many of the files that it uses would be written.
    pub files: usize,
    pub moves: usize,
    pub reads: Vec<Upstream>,
    pub digest: Digest,
}

#[derive(Default)]
pub struct FindingCounts {
    pub manual: Vec<Finding>,
    pub offered: usize,
    pub automatic: usize,
    pub notes: usize,
}

impl DeploymentList {
    pub fn of(analysis: &Analysis, coverage: Coverage) -> Self {
        let mut findings = HashMap::new();
        for (stack, found) in analysis.findings_by_stack() {
            findings.insert(stack, Arc::new(FindingCounts::of(&found)));
        }
        let row = |status: StatusRow| {
            let StatusRow { id, next, .. } = status;
            let stack = analysis.stack(&id.stack);
            let reads = analysis.reads_of(&id).iter();
            DeploymentRow {
                backend: status.backend.to_string(),
                is_read: !matches!(next, NextAction::Unknown(_)),
                site: analysis.deployment(&id).map(|one| one.site().clone()),
                release: status.state,
                error: match &next {
                    NextAction::Unknown(Some(error)) => Some(error.with_hints()),
                    _ => None,
                },
                next,
                findings: findings.get(&*id.stack).cloned().unwrap_or_default(),
                files: stack.map_or(0, |stack| analysis.changes_of(stack).count()),
                moves: (analysis.deployment(&id)).map_or(0, |one| one.moves.listed.len()),
                reads: reads.map(|read| read.upstream.clone()).collect(),
                digest: digest_of(analysis, &id),
                id,
            }
        };
        let rows = migration::status(analysis).into_iter().map(row).collect();
        Self { coverage, rows }
    }
}

/// With the inputs for the whole estate that the operator can change meanwhile.
pub fn digest_of(analysis: &Analysis, id: &DeploymentId) -> Digest {
    let mut digest = analysis.digest(id);
    let mut hasher = DefaultHasher::new();
    let options = &analysis.options;
    (digest.rest, &options.typed.environment).hash(&mut hasher);
    options
        .var_files
        .iter()
        .for_each(|file| file.path.hash(&mut hasher));
    digest.rest = hasher.finish();
    digest
}

impl DeploymentRow {
    pub fn lacks_credentials(&self) -> bool {
        let NextAction::Unknown(Some(error)) = &self.next else {
            return false;
        };
        matches!(&**error, Error::Terraform { failure, .. } if failure.kind == FailureKind::Credentials)
    }

    /// Whether its files and its state are at the target.
    pub fn is_done(&self) -> bool {
        matches!(self.next, NextAction::Nothing | NextAction::WaitForOthers)
    }
}

impl FindingCounts {
    fn of(findings: &[&Finding]) -> Self {
        let mut counts = Self::default();
        for finding in findings {
            match finding.fix {
                Resolution::Manual => counts.manual.push((*finding).clone()),
                Resolution::Offered => counts.offered += 1,
                Resolution::Automatic => counts.automatic += 1,
                Resolution::Note => counts.notes += 1,
            }
        }
        counts
    }

    /// Notes are no work, and do not count.
    pub fn total(&self) -> usize {
        self.manual.len() + self.offered + self.automatic
    }
}
