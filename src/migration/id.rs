//! The name of one deployment: one state of one stack.

use std::fmt;
use std::path::{Path, PathBuf};

pub const DEFAULT_WORKSPACE: &str = "default";

/// Joins a deployment's plans, acceptances, connection and journal entry.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DeploymentId {
    /// Absolute, with links resolved.
    pub stack: PathBuf,
    pub workspace: String,
}

impl DeploymentId {
    pub fn new(stack: &Path, workspace: &str) -> Self {
        Self {
            stack: stack.to_owned(),
            workspace: workspace.to_owned(),
        }
    }

    /// The name for `--allow` of an address in this deployment alone: `random_id.a@east/prod`.
    pub fn qualify(&self, address: &impl fmt::Display) -> String {
        format!("{address}@{}/{}", self.stack_name(), self.workspace)
    }

    /// The last name of the stack's folder.
    fn stack_name(&self) -> String {
        let name = self.stack.file_name().unwrap_or(self.stack.as_os_str());
        name.to_string_lossy().into_owned()
    }
}

/// `east`, or `east (staging)`.
impl fmt::Display for DeploymentId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.stack_name())?;
        if self.workspace != DEFAULT_WORKSPACE {
            write!(f, " ({})", self.workspace)?;
        }
        Ok(())
    }
}
