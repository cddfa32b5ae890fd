//! Why the last job failed, and what may help.

use std::path::PathBuf;

use crate::migration::{Error, ErrorKind};
use crate::syntax::Location;
use crate::tui::work::{JobKind, Role};

pub struct Problem {
    pub message: String,
    pub hints: Vec<String>,
    /// Where a file cannot be read.
    pub place: Option<SourceLine>,
    pub suggested: SuggestedAction,
}

/// What is most likely to help.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SuggestedAction {
    Retry,
    FinishCommit,
    SetBackend,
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
            ErrorKind::Binary => SuggestedAction::ChooseBinary,
            ErrorKind::Backend | ErrorKind::Terraform
                if job == JobKind::Connect && role != Role::Estate =>
            {
                SuggestedAction::SetBackend
            }
            _ => SuggestedAction::Retry,
        };
        Self {
            message: error.to_string(),
            hints: error.hints(),
            place,
            suggested,
        }
    }
}

impl From<&Location> for SourceLine {
    fn from(location: &Location) -> Self {
        Self {
            file: location.path().to_owned(),
            line: location.line(),
        }
    }
}
