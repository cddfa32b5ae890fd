//! Why an install fails.

use std::io;
use std::time::Duration;

use super::package::Package;
use crate::terraform::runner::RunError;

pub const TIMEOUT_VARIABLE: &str = "TFUPLIFT_DOWNLOAD_TIMEOUT";

#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    #[error("interrupted")]
    Interrupted,
    #[error("{0:?} is nothing that can be installed; write 0.12.31, 0.12, tofu or aws@2.70.0")]
    Request(String),
    #[error("there is no cache folder to install into; set HOME or TFUPLIFT_CACHE_DIR")]
    NoCache,
    #[error("installing {0} from conda-forge needs micromamba on PATH")]
    NoMicromamba(Package),
    #[error("{0} is installed from conda-forge only; use --source conda")]
    OnlyOnConda(Package),
    #[error("micromamba failed:\n{0}")]
    Micromamba(String),
    #[error("{TIMEOUT_VARIABLE} must be a number of seconds from 1 to 65535, not {0:?}")]
    BadTimeout(String),
    #[error("{place} does not have {request} for this platform{hint}")]
    Unavailable {
        request: String,
        place: String,
        hint: String,
    },
    #[error("cannot download {url}: {reason}")]
    Download { url: String, reason: String },
    #[error(
        "cannot download {url}: access was refused (HTTP status 403). Check the rules of your proxy and the \
         credentials for your mirror. Some mirrors also give this answer for a file that they lack"
    )]
    Forbidden { url: String },
    #[error(
        "gave up after waiting {} for {awaited}. Check your network and proxy, try another --source, \
         or raise {TIMEOUT_VARIABLE}",
        seconds(*after)
    )]
    Stalled { awaited: String, after: Duration },
    #[error(
        "cannot get the key that signs the releases, so nothing was installed. Set {variable} to a place that has it.\n{}",
        reasons.join("\n")
    )]
    NoKey {
        variable: &'static str,
        reasons: Vec<String>,
    },
    #[error("{url} cannot be trusted, so nothing was installed: {reason}")]
    Untrusted { url: String, reason: String },
    #[error("the download of {0} has no executable in it")]
    NoExecutable(Package),
    #[error(transparent)]
    Run(RunError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl InstallError {
    /// Whether the source gave no usable answer, so that it is unknown what it has.
    pub(super) fn is_unanswered(&self) -> bool {
        matches!(
            self,
            Self::Download { .. }
                | Self::Forbidden { .. }
                | Self::Stalled { .. }
                | Self::NoKey { .. }
                | Self::Micromamba(_)
        )
    }

    /// For a request that is not the download itself, to which the usual advice does not apply.
    pub(super) fn without_remedy(&self) -> String {
        match self {
            Self::Forbidden { url } => format!("{url} refused access (HTTP status 403)"),
            Self::Stalled { awaited, after } => {
                format!("{awaited} gave no answer in {}", seconds(*after))
            }
            other => other.to_string(),
        }
    }
}

fn seconds(time: Duration) -> String {
    match time.as_secs() {
        1 => "1 second".to_owned(),
        count => format!("{count} seconds"),
    }
}

impl From<RunError> for InstallError {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Interrupted => Self::Interrupted,
            other => Self::Run(other),
        }
    }
}
