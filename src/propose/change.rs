//! The changes that a proposal is made of.

use std::path::PathBuf;
use std::sync::Arc;

use crate::state::Mode;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    /// Absolute, with links resolved.
    pub path: PathBuf,
    /// `None` for a new file.
    pub before: Option<String>,
    /// `None` for a file that is deleted.
    pub after: Option<String>,
}

/// A new file that is copied as it is, and need not be text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileCopy {
    pub path: PathBuf,
    pub bytes: Arc<[u8]>,
    /// Its permissions, before the umask.
    pub mode: u32,
}

/// A resource that becomes a data source, or the reverse.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KindChange {
    pub module_dir: PathBuf,
    pub type_name: String,
    /// The name before any rename.
    pub name: String,
    pub from: Mode,
    pub to: Mode,
}

/// A download, and the vendored copy that takes its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CopiedPackage {
    pub download: PathBuf,
    pub copy: PathBuf,
}
