//! The plans and moves of one deployment.

use std::fmt;

use super::site::Site;
use super::state_edit::StateEdit;
use crate::migration::backend::BackendKind;
use crate::migration::{DeploymentId, Error, PlanKind};
use crate::plan::{Assessment, AttributeChange, Failure, Row};
use crate::propose::moves::Move;
use crate::secrets::Secrets;
use crate::state::Address;
use crate::version::Release;

#[derive(Clone, Debug)]
pub struct DeploymentReport {
    pub id: DeploymentId,
    pub backend: BackendKind,
    /// As it was rehearsed.
    pub site: Site,
    /// Tells its state from every other. A record of format 1 lacks it.
    pub lineage: Option<String>,
    /// Whether the commit pushes its state.
    pub is_pushed: bool,
    /// Undo cannot push the old state back, because 0.11 cannot open this backend.
    pub is_irreversible: bool,
    pub moves: Vec<Move>,
    pub edits: Vec<StateEdit>,
    /// Those of the moves that `terraform state mv` would also get right.
    pub state_mv: Vec<(Address, Address)>,
    pub data: Vec<DataResource>,
    pub today: Option<Outcome>,
    pub without_moves: Option<Outcome>,
    pub migrated: Outcome,
    /// The plan in the real folder after the commit, where the rehearsal's folder caused changes.
    pub in_place: Option<Outcome>,
    pub hints: Vec<PairingHint>,
    /// Outputs that the migrated plan changes for other reasons than the migration. Only a verification needs them.
    pub pending_outputs: Vec<Row>,
}

/// An object that holds data, before and after the moves.
#[derive(Clone, Debug)]
pub struct DataResource {
    /// A noun, such as "volume".
    pub holds: String,
    pub address: Address,
    pub id: Option<String>,
    pub new_address: Address,
    pub new_id: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Planned(Assessment),
    Failed(Box<PlanFailure>),
}

#[derive(Clone, Debug)]
pub struct PlanFailure {
    /// The hop of the route at which it failed.
    pub hop: Option<(Release, Release)>,
    pub message: String,
    /// Present if it was Terraform that failed.
    pub failure: Option<Failure>,
}

/// A planned destroy that may be one of the planned creates. Only the operator can tell.
#[derive(Clone, Debug)]
pub struct PairingHint {
    pub address: Address,
    /// What `--rename` takes as OLD.
    pub stored_as: Address,
    pub candidates: Vec<Address>,
    pub agree: Vec<String>,
    pub differ: Vec<AttributeChange>,
}

impl DeploymentReport {
    /// One that has no other plan, and writes nothing.
    pub(in crate::migration) fn new(
        id: &DeploymentId,
        backend: &BackendKind,
        migrated: Outcome,
    ) -> Self {
        Self {
            id: id.clone(),
            backend: backend.clone(),
            site: Site::default(),
            lineage: None,
            is_pushed: false,
            is_irreversible: false,
            moves: Vec::new(),
            edits: Vec::new(),
            state_mv: Vec::new(),
            data: Vec::new(),
            today: None,
            without_moves: None,
            migrated,
            in_place: None,
            hints: Vec::new(),
            pending_outputs: Vec::new(),
        }
    }

    pub fn outcome(&self, kind: PlanKind) -> Option<&Outcome> {
        match kind {
            PlanKind::Today => self.today.as_ref(),
            PlanKind::WithoutMoves => self.without_moves.as_ref(),
            PlanKind::Migrated => Some(self.deciding()),
        }
    }

    /// An edit without which the new files would plan a change.
    pub fn needed_edit(&self) -> Option<&StateEdit> {
        self.edits
            .iter()
            .find(|edit| edit.kind.is_needed_by_files())
    }

    /// The plan that the verdict rests on.
    pub fn deciding(&self) -> &Outcome {
        self.in_place.as_ref().unwrap_or(&self.migrated)
    }
}

impl Outcome {
    pub fn assessment(&self) -> Option<&Assessment> {
        match self {
            Self::Planned(assessment) => Some(assessment),
            Self::Failed(_) => None,
        }
    }

    /// None for a plan that failed.
    pub fn rows(&self) -> &[Row] {
        self.assessment().map_or(&[], |assessment| &assessment.rows)
    }

    pub fn failure(&self) -> Option<&PlanFailure> {
        match self {
            Self::Planned(_) => None,
            Self::Failed(failure) => Some(failure),
        }
    }

    /// An error as an outcome. An interruption stays an error: it must never count as a plan.
    pub(in crate::migration) fn of(
        result: Result<Assessment, Error>,
        secrets: &Secrets,
    ) -> Result<Self, Error> {
        match result {
            Ok(assessment) => Ok(Self::Planned(assessment)),
            Err(Error::Interrupted) => Err(Error::Interrupted),
            Err(error) => Ok(Self::failed(&error, secrets)),
        }
    }

    pub(in crate::migration) fn failed(error: &Error, secrets: &Secrets) -> Self {
        let failure = match error {
            Error::Terraform { failure, .. } => Some(Failure::clone(failure)),
            _ => None,
        };
        Self::Failed(Box::new(PlanFailure {
            hop: None,
            message: secrets.mask(&error.with_hints()).into_owned(),
            failure,
        }))
    }
}

impl fmt::Display for PlanFailure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some((from, to)) = self.hop {
            write!(f, "On the way from {from} to {to}: ")?;
        }
        f.write_str(&self.message)
    }
}
