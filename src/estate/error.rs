//! Why the list of deployments cannot be read.

use std::io;

use crate::syntax::SyntaxError;

#[derive(Debug, thiserror::Error)]
pub enum EstateError {
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Names the file and the line.
    #[error(transparent)]
    Invalid(Box<SyntaxError>),
}

impl From<SyntaxError> for EstateError {
    fn from(error: SyntaxError) -> Self {
        Self::Invalid(error.into())
    }
}
