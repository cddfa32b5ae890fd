//! Why an install fails.

use std::io;

use super::package::Package;
use crate::terraform::runner::RunError;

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
    #[error("micromamba failed:\n{0}")]
    Micromamba(String),
    #[error(
        "HashiCorp does not publish OpenTofu; put micromamba on PATH, or install tofu yourself"
    )]
    TofuNeedsConda,
    #[error("{request} is not to be had from {place} for this platform{hint}")]
    Unavailable {
        request: String,
        place: String,
        hint: String,
    },
    #[error("cannot download {url}: {reason}")]
    Download { url: String, reason: String },
    #[error("{url} cannot be trusted, so nothing was installed: {reason}")]
    Untrusted { url: String, reason: String },
    #[error("the download of {0} has no executable in it")]
    NoExecutable(Package),
    #[error(transparent)]
    Run(RunError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<RunError> for InstallError {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Interrupted => Self::Interrupted,
            other => Self::Run(other),
        }
    }
}
