//! The name of one deployment: one state of one stack.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::config::{Loading, Only, VariableFile};
use crate::estate::EstateEntry;

pub const DEFAULT_WORKSPACE: &str = "default";

/// Joins a deployment's plans, acceptances, connection and journal entry.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DeploymentId {
    /// Absolute, with links resolved.
    pub stack: PathBuf,
    /// The label of its entry in the estate. Empty where the options describe the deployment.
    pub entry: String,
    pub workspace: String,
}

/// The `--only` that chooses this deployment and no other.
pub fn exactly(id: &DeploymentId) -> String {
    id.with_workspace()
}

impl DeploymentId {
    pub fn new(stack: &Path, entry: &str, workspace: &str) -> Self {
        Self {
            stack: stack.to_owned(),
            entry: entry.to_owned(),
            workspace: workspace.to_owned(),
        }
    }

    pub fn of(entry: &EstateEntry, workspace: &str) -> Self {
        Self::new(&entry.stack, &entry.label, workspace)
    }

    /// Whether Terraform is given this file for it, with `-var-file` or by its Terragrunt unit.
    pub(super) fn is_given(&self, file: &VariableFile) -> bool {
        let own = Only {
            entry: Some(self.entry.clone()),
            workspace: Some(self.workspace.clone()),
        };
        matches!(&file.loading, Loading::Named(only) if only.covers(&own))
            || matches!(&file.loading, Loading::LaidOver(label) if *label == self.entry)
    }

    /// Whether an estate lists it.
    pub fn is_listed(&self) -> bool {
        !self.entry.is_empty()
    }

    /// The name for `--allow` of an address in this deployment alone: `random_id.a@stacks/app:prod`, or without an
    /// estate `random_id.a@east/prod`.
    pub fn qualify(&self, address: &impl fmt::Display) -> String {
        if self.is_listed() {
            format!("{address}@{self}")
        } else {
            format!("{address}@{}/{}", self.label(), self.workspace)
        }
    }

    /// Its entry's label, or else the last name of the stack's folder.
    pub(super) fn label(&self) -> String {
        if self.is_listed() {
            return self.entry.clone();
        }
        let name = self.stack.file_name().unwrap_or(self.stack.as_os_str());
        name.to_string_lossy().into_owned()
    }

    /// `dns:prod`, or `app:eu/prod` for an entry that has a name.
    pub(super) fn with_workspace(&self) -> String {
        let separator = if self.entry.contains(':') { '/' } else { ':' };
        format!("{}{separator}{}", self.label(), self.workspace)
    }
}

/// `stacks/app:prod`. Without an estate, `east` or `east (staging)`.
impl fmt::Display for DeploymentId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = self.entry.rsplit_once(':').map(|(_, name)| name);
        if self.workspace == DEFAULT_WORKSPACE || name == Some(&self.workspace) {
            f.write_str(&self.label())
        } else if self.is_listed() {
            f.write_str(&self.with_workspace())
        } else {
            write!(f, "{} ({})", self.label(), self.workspace)
        }
    }
}
