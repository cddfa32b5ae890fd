//! How far an analysis may go to learn things.

use crate::migration::Binaries;

#[derive(Clone, Copy)]
pub enum Access<'a> {
    /// Files only: no network, nothing written, and no process but git in a `--checkout`.
    Files,
    /// Also asks a binary, if one is installed, for provider schemas, and reads the callers of the roots.
    Schemas(&'a Binaries),
    /// Also pulls remote states and gets missing providers and modules.
    Everything(&'a Binaries),
}

impl<'a> Access<'a> {
    /// The binaries with which remote states are pulled, if they are.
    pub(super) fn pulls_with(self) -> Option<&'a Binaries> {
        match self {
            Self::Everything(binaries) => Some(binaries),
            Self::Files | Self::Schemas(_) => None,
        }
    }
}
