//! What the parsers share: their error, and their limit on nesting.

/// How deep blocks, lists and expressions may nest. Real configurations stay below 20.
pub const MAX_NESTING: usize = 64;

/// A syntax error before it is tied to a file.
#[derive(Clone, Debug)]
pub struct Fault {
    pub offset: usize,
    pub message: String,
}

impl Fault {
    pub(super) fn at<T>(offset: usize, message: impl Into<String>) -> Result<T, Self> {
        Err(Self {
            offset,
            message: message.into(),
        })
    }

    pub(super) fn too_deep<T>(offset: usize) -> Result<T, Self> {
        Self::at(
            offset,
            format!("this is nested more than {MAX_NESTING} levels deep"),
        )
    }
}
