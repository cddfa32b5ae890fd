//! One way in which a stack is deployed.

use std::fmt;
use std::path::{Path, PathBuf};

/// The settings with which Terraform is run for one state of a stack, or for each of its workspaces.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct EstateEntry {
    /// `FOLDER:NAME` or `FOLDER`, from the estate's root. Empty where the options describe the deployment.
    pub label: String,
    /// The root module. Absolute, with links resolved.
    pub stack: PathBuf,
    /// Each is `NAME=VALUE` or the absolute path of a file.
    pub backend_config: Vec<String>,
    /// Absolute.
    pub var_files: Vec<PathBuf>,
    pub vars: Vec<(String, String)>,
    /// Environment variables for every command that is run for it.
    pub env: Vec<(String, String)>,
    /// `None` stands for every workspace that no other entry names.
    pub workspace: Option<String>,
    /// As Terraform's `-state`. Absolute.
    pub state: Option<PathBuf>,
}

impl EstateEntry {
    /// For a stack that no estate lists. The options give its settings.
    pub fn unlisted(stack: &Path) -> Self {
        Self {
            stack: stack.to_owned(),
            ..Self::default()
        }
    }
}

/// Without the values, which may be secret.
impl fmt::Debug for EstateEntry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "EstateEntry({:?})", self.label)
    }
}
