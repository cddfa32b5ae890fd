//! The changes that a proposal is made of.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use crate::config::ModuleId;
use crate::state::{Address, Mode};
use crate::syntax::Location;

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

/// The entries of a `null_resource`'s `triggers` that exist only for its destroy-time provisioner to read.
/// A state from before them has to get their values, or its next plan replaces the resource.
#[derive(Clone, Debug)]
pub struct DestroyTriggers {
    /// The module of the stack.
    pub root: ModuleId,
    /// After any rename, and without keys.
    pub resource: Address,
    pub keys: BTreeSet<String>,
    /// Those of the keys that the proposal adds. An earlier run has written the others.
    pub new_keys: BTreeSet<String>,
    pub location: Location,
}

impl DestroyTriggers {
    /// The name of the rule that adds them.
    pub const RULE: &str = "destroy-provisioner";
    /// Starts each key. It tells them from the operator's own in files that an earlier run has written.
    pub const PREFIX: &str = "at_destroy_";
}
