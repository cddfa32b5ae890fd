//! One way in which a stack is deployed.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::terragrunt::Unit;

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
    /// Where the estate file lists it, if it does.
    pub line: Option<usize>,
    /// The Terragrunt unit that the settings above come from.
    pub unit: Option<Arc<Unit>>,
}

impl EstateEntry {
    /// The folder in which the team runs Terraform or Terragrunt for it.
    pub fn folder(&self) -> &Path {
        self.unit.as_ref().map_or(&self.stack, |unit| &unit.dir)
    }

    /// Whether Terraform reads this file of its stack for it. A unit lacks those of the stack's other units, and those
    /// that its own replace.
    pub fn has_file(&self, path: &Path) -> bool {
        let own = self.folder().join(path.file_name().unwrap_or_default());
        self.unit.is_none() || path == own || path.parent() == Some(&self.stack) && !own.exists()
    }

    /// Whether it is a unit that takes its module from git, at a ref.
    pub fn is_pinned(&self) -> bool {
        self.unit.as_ref().is_some_and(|unit| unit.pin.is_some())
    }

    /// Where a guard file reaches its next plan. One in a checkout would not, as the unit pins a ref.
    pub fn guard_folder(&self) -> &Path {
        if self.is_pinned() {
            self.folder()
        } else {
            &self.stack
        }
    }

    /// The values of its `TF_VAR_` variables, by the name without that prefix. Later ones win.
    pub fn environment_vars(&self) -> impl Iterator<Item = (&str, &str)> {
        let settings = self.unit.iter().flat_map(|unit| &unit.settings);
        let inputs = settings.flat_map(|settings| &settings.inputs);
        let set = self
            .env
            .iter()
            .filter_map(|(name, value)| Some((name.strip_prefix("TF_VAR_")?, &**value)));
        inputs.map(|(name, value)| (&**name, &**value)).chain(set)
    }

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
