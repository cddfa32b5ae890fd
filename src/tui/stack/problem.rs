//! Why the last job failed, and what may help.

use std::path::PathBuf;

use crate::migration::{Error, ErrorKind, PlanFailure};
use crate::plan::{Failure, FailureKind};
use crate::syntax::Location;
use crate::tui::work::{JobKind, Role};

const FINISH: &str = "Press f to finish it.";
pub const INTERRUPTED: &str = "A commit was interrupted. Press f to finish it.";
pub const NO_CREDENTIALS: &str =
    "No credentials work. Press E to paste new ones, or to set a profile.";

pub struct Problem {
    pub message: String,
    pub hints: Vec<String>,
    /// Where a file cannot be read.
    pub place: Option<SourceLine>,
    pub suggested: SuggestedAction,
    /// Whether the operator had asked for a plan, which was not made.
    pub holds_up_plan: bool,
}

/// What is most likely to help.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SuggestedAction {
    Retry,
    FinishCommit,
    SetBackend,
    SetCredentials,
    ChooseBinary,
}

/// A place at which an editor can be opened.
#[derive(Clone)]
pub struct SourceLine {
    pub file: PathBuf,
    pub line: usize,
}

impl Problem {
    pub fn new(error: &Error, job: JobKind, is_read_only: bool, role: Role) -> Self {
        let place = match error {
            Error::Unreadable(cause) => Some(SourceLine::from(&cause.location)),
            _ => None,
        };
        let suggested = match error.kind() {
            ErrorKind::Unfinished if !is_read_only => SuggestedAction::FinishCommit,
            _ if credentials_failure(error).is_some() => SuggestedAction::SetCredentials,
            ErrorKind::Binary => SuggestedAction::ChooseBinary,
            ErrorKind::Backend | ErrorKind::Terraform
                if job == JobKind::Connect && role != Role::Estate =>
            {
                SuggestedAction::SetBackend
            }
            _ => SuggestedAction::Retry,
        };
        // The error's own hints are for the command line.
        let hints = match (suggested, error) {
            (SuggestedAction::FinishCommit, Error::Stuck { then, backups, .. }) => {
                let originals = format!("The originals are in {}.", backups.display());
                [then.hints(), vec![originals, FINISH.into()]].concat()
            }
            (SuggestedAction::FinishCommit, _) => vec![FINISH.into()],
            (SuggestedAction::SetCredentials, _) => vec![NO_CREDENTIALS.into()],
            _ => error.hints(),
        };
        let mut message = error.to_string();
        if let Some(failure) = credentials_failure(error) {
            // The hint takes the place of these, which advise starting again.
            for advice in failure.cause.iter().chain(&failure.remedy) {
                message = message.replace(&format!("\n{advice}"), "");
            }
        }
        Self {
            message,
            hints,
            place,
            suggested,
            holds_up_plan: false,
        }
    }
}

pub(super) fn credentials_failure(error: &Error) -> Option<&Failure> {
    match error {
        Error::Terraform { failure, .. } if failure.kind == FailureKind::Credentials => {
            Some(failure)
        }
        Error::RolledBack(cause) | Error::UndoFailed(cause) => credentials_failure(cause),
        _ => None,
    }
}

pub fn is_about_credentials(failed: &PlanFailure) -> bool {
    (failed.failure.as_ref()).is_some_and(|failure| failure.kind == FailureKind::Credentials)
}

impl From<&Location> for SourceLine {
    fn from(location: &Location) -> Self {
        Self {
            file: location.path().to_owned(),
            line: location.line(),
        }
    }
}
