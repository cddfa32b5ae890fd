//! What loading is given, and why it can fail.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use super::checkout::Checkouts;
use crate::version::Release;

#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    pub var_files: Vec<VarFile>,
    /// The `--var` pairs.
    pub vars: Vec<(String, String)>,
    /// The `TF_VAR_` variables, without that prefix.
    pub environment_vars: Vec<(String, String)>,
    /// By root folder, what only that root is given. It comes before the values above.
    pub by_root: BTreeMap<PathBuf, RootValues>,
    /// The operator asks to plan the roots, so they are stacks whatever their folders show.
    pub roots_are_run: bool,
    /// A root that has Terragrunt's settings needs no Terraform file.
    pub roots_may_be_units: bool,
    pub checkouts: Checkouts,
    /// The folder of `tfuplift.toml`.
    pub estate_root: Option<PathBuf>,
    /// By root folder, where its `init` keeps its data. The default is `.terraform` in that folder.
    pub data_folders: BTreeMap<PathBuf, PathBuf>,
    /// By root folder, the release that wrote its state.
    pub written_by: BTreeMap<PathBuf, Release>,
    /// The variable files whose settings for Terragrunt are converted, and so are not read as variables.
    pub terragrunt_files: std::collections::BTreeSet<PathBuf>,
}

/// The values that the deployments of one root give it.
#[derive(Clone, Debug, Default)]
pub struct RootValues {
    /// An estate lists it, so it is a stack whatever its folder shows.
    pub is_listed: bool,
    /// The label and the folder of each Terragrunt unit whose files are laid over the root's.
    pub units: Vec<(String, PathBuf)>,
    /// For each of its deployments, the git source by which it is reached in a checkout, if it is.
    pub pins: Vec<Option<String>>,
    pub var_files: Vec<VarFile>,
    pub vars: Vec<(String, String)>,
    pub environment_vars: Vec<(String, String)>,
}

/// A `--var-file`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VarFile {
    /// Absolute, or relative to each root.
    pub path: PathBuf,
    pub only: Only,
}

/// Which deployments of a root are given a variable file. The default is all of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Only {
    /// The label of an entry of the estate.
    pub entry: Option<String>,
    pub workspace: Option<String>,
}

impl Only {
    pub fn workspace(name: &str) -> Self {
        Self {
            entry: None,
            workspace: Some(name.to_owned()),
        }
    }

    /// Whether every deployment of `other` is one of these.
    pub fn covers(&self, other: &Self) -> bool {
        (self.entry.is_none() || self.entry == other.entry)
            && (self.workspace.is_none() || self.workspace == other.workspace)
    }

    /// Whether a deployment can be one of both.
    pub fn overlaps(&self, other: &Self) -> bool {
        let agree = |a: &Option<String>, b: &Option<String>| a.is_none() || b.is_none() || a == b;
        agree(&self.entry, &other.entry) && agree(&self.workspace, &other.workspace)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("cannot read the folder {}: {source}", dir.display())]
    Unreadable { dir: PathBuf, source: io::Error },
    #[error("{} holds no .tf or .tf.json file; name the folder in which you run Terraform", .0.display())]
    Empty(PathBuf),
}
