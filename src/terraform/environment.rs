//! The environment variables as a value, and the folders that they name.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};

/// What children inherit, and where binaries and caches are looked for. The default is empty.
#[derive(Clone, Default)]
pub struct Environment(BTreeMap<OsString, OsString>);

impl Environment {
    pub fn from_process() -> Self {
        Self(std::env::vars_os().collect())
    }

    pub fn with(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.0.insert(name.into(), value.into());
        self
    }

    pub(super) fn without(mut self, name: &str) -> Self {
        self.0.remove(OsStr::new(name));
        self
    }

    /// A variable that is set and not empty.
    pub fn get(&self, name: &str) -> Option<&OsStr> {
        self.0
            .get(OsStr::new(name))
            .map(OsString::as_os_str)
            .filter(|value| !value.is_empty())
    }

    pub fn vars(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.0.iter()
    }

    /// Where installed binaries and schemas are kept. `None` when no variable names a place.
    pub fn cache_dir(&self) -> Option<PathBuf> {
        let usual = if cfg!(target_os = "macos") {
            "Library/Caches"
        } else {
            ".cache"
        };
        self.path("TFUPLIFT_CACHE_DIR")
            .or_else(|| Some(self.path_or_home("XDG_CACHE_HOME", usual)?.join("tfuplift")))
    }

    /// Where the providers that we install are kept.
    pub(super) fn provider_cache_dir(&self) -> Option<PathBuf> {
        Some(self.cache_dir()?.join("providers"))
    }

    /// The folder in which the operator's own `init` keeps a stack's working data.
    pub fn data_dir(&self, stack: &Path) -> PathBuf {
        stack.join(self.get("TF_DATA_DIR").unwrap_or(".terraform".as_ref()))
    }

    pub(super) fn path(&self, name: &str) -> Option<PathBuf> {
        std::path::absolute(self.get(name)?).ok()
    }

    pub(super) fn in_home(&self, relative: &str) -> Option<PathBuf> {
        Some(self.path("HOME")?.join(relative))
    }

    pub(super) fn path_or_home(&self, name: &str, relative: &str) -> Option<PathBuf> {
        self.path(name).or_else(|| self.in_home(relative))
    }

    /// The folders of `PATH`. Relative ones are left out: they would run whatever a stack's folder holds.
    pub(super) fn search_path(&self) -> impl Iterator<Item = PathBuf> {
        let path = self.get("PATH").unwrap_or_default();
        std::env::split_paths(path).filter(|dir| dir.is_absolute())
    }

    pub(super) fn which(&self, program: impl AsRef<OsStr>) -> Option<PathBuf> {
        which::which_in(program, std::env::join_paths(self.search_path()).ok(), "/").ok()
    }
}

/// Names only, since values may be credentials.
impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
