//! What loading is given, and why it can fail.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use crate::version::Release;

#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    pub var_files: Vec<VarFile>,
    /// The `--var` pairs.
    pub vars: Vec<(String, String)>,
    /// The `TF_VAR_` variables, without that prefix.
    pub environment_vars: Vec<(String, String)>,
    /// The operator asks to plan the roots, so they are stacks whatever their folders show.
    pub roots_are_run: bool,
    /// By root folder, the release that wrote its state.
    pub written_by: BTreeMap<PathBuf, Release>,
}

/// A `--var-file`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VarFile {
    /// Absolute, or relative to each root.
    pub path: PathBuf,
    /// The only workspace that it is for.
    pub workspace: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("cannot read the folder {}: {source}", dir.display())]
    Unreadable { dir: PathBuf, source: io::Error },
    #[error("{} holds no .tf or .tf.json file; name the folder in which you run Terraform", .0.display())]
    Empty(PathBuf),
    #[error(
        "{} is a Terragrunt folder, and its Terraform files live elsewhere. Run `tfuplift rewrite` on the \
         module that its `source` names; Terragrunt 0.19 then wants these settings in terragrunt.hcl",
        .0.display()
    )]
    Terragrunt(PathBuf),
}
