//! The files and the environment in which settings are read.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use serde_json::{Map, Value};

use crate::config::read_source;
use crate::syntax::{Location, SourceFile, SyntaxError};

/// The outputs in the state of each unit, by its folder.
pub type Outputs = BTreeMap<PathBuf, Map<String, Value>>;

/// All that a unit's settings can depend on.
#[derive(Clone, Default)]
pub struct World {
    /// Files that are read in place of those on disk. `None` is a file that does not exist.
    pub overlay: BTreeMap<PathBuf, Option<Vec<u8>>>,
    pub env: Arc<BTreeMap<String, String>>,
    /// By a unit's folder, the clone that stands in for the repository of its `source`.
    pub checkouts: Arc<BTreeMap<PathBuf, PathBuf>>,
    /// Makes `get_env` and `get_aws_account_id` give a mark, to find out what depends on them.
    pub varies_env: bool,
    /// `None` until the states have been read.
    pub outputs: Option<Arc<Outputs>>,
}

impl World {
    /// The files on disk and this process's environment.
    pub fn real() -> Self {
        let pairs = std::env::vars_os();
        let pairs =
            pairs.filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self {
            env: Arc::new(pairs.collect()),
            ..Self::default()
        }
    }

    pub fn exists(&self, path: &Path) -> bool {
        match self.overlaid(path) {
            Some(bytes) => bytes.is_some(),
            None => path.exists(),
        }
    }

    pub fn read(&self, path: &Path) -> Result<Arc<SourceFile>, SyntaxError> {
        let problem = |message| SyntaxError::new(Location::whole(path), message);
        match self.overlaid(path) {
            None => read_source(path),
            Some(None) => Err(problem("this file does not exist")),
            Some(Some(bytes)) => match std::str::from_utf8(bytes) {
                Ok(text) => Ok(SourceFile::new(path, text)),
                Err(_) => Err(problem("this file is not UTF-8; save it as UTF-8")),
            },
        }
    }

    /// `None` for a file that is as it is on disk.
    pub fn overlaid(&self, path: &Path) -> Option<&Option<Vec<u8>>> {
        if self.overlay.is_empty() {
            return None;
        }
        let through_links = || self.overlay.get(&path.canonicalize().ok()?);
        self.overlay.get(path).or_else(through_links)
    }
}

/// `path` as seen from `dir`, without `.` and `..`. Like Terragrunt, it does not look at links.
pub fn join(dir: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut joined = PathBuf::new();
    for step in dir.join(path).components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir => {
                joined.pop();
            }
            step => joined.push(step),
        }
    }
    joined
}

/// The way from the folder `from` to `to`, or `.` if they are the same.
pub fn relative(from: &Path, to: &Path) -> String {
    match pathdiff::diff_paths(to, from) {
        Some(path) if !path.is_empty() => text(&path),
        _ => ".".to_owned(),
    }
}

pub fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// The path with links resolved, as far as it exists.
pub fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

pub fn name(path: &Path) -> String {
    text(path.file_name().unwrap_or_default().as_ref())
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// The deepest folder that holds both paths.
pub fn common_folder<'a>(one: &'a Path, other: &Path) -> &'a Path {
    let mut folders = one.ancestors();
    folders.find(|dir| other.starts_with(dir)).unwrap_or(one)
}
