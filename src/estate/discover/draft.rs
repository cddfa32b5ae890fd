//! A deployment while it is being put together.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::folders::{Folder, Values};
use super::model::{FoundEntry, way};
use super::names::Environment;

pub const DEFAULT_WORKSPACE: &str = "default";

/// For each file that was in doubt, why it was not paired.
pub type Doubts = BTreeMap<PathBuf, String>;

#[derive(Clone, Default)]
pub struct Draft {
    pub entry: FoundEntry,
    pub environment: Environment,
    /// The backend settings that it gives besides the block's.
    pub backend: Values,
    /// The real paths of the files that it uses.
    pub files: Vec<PathBuf>,
    /// One of its variable files cannot be read, so it may set more than `set_variables`.
    pub has_unknown_values: bool,
    pub set_variables: BTreeSet<String>,
    pub origin: Origin,
}

/// What says where its state is, from the least certain to the most.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// A backend file that other stacks may use too.
    SharedFile,
    /// The stack's own backend file, state file or workspace.
    OwnFile,
    #[default]
    Configuration,
    Atlantis,
}

/// Where a state is. Deployments with equal places would use one state, as far as the files show.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    kind: String,
    settings: Vec<(&'static str, String)>,
    workspace: String,
}

impl Draft {
    pub fn new(stack: &Folder) -> Self {
        let mut draft = Self::default();
        draft.entry.stack = match &stack.steps[..] {
            [] => ".".to_owned(),
            steps => steps.join("/"),
        };
        draft
    }

    pub fn named(stack: &Folder, environment: &Environment, origin: Origin) -> Self {
        let mut draft = Self::new(stack);
        draft.entry.name = environment.name();
        draft.environment = environment.clone();
        draft.origin = origin;
        draft
    }

    /// Notes that it uses a file, and gives the way to that from the stack.
    pub fn use_file(&mut self, stack: &Folder, path: &Path) -> String {
        self.files.extend(path.canonicalize());
        way(&stack.dir, path)
    }

    /// The local file of its default workspace.
    pub fn state_file(&self, stack: &Folder) -> PathBuf {
        let setting = self.backend.get("path").or(stack.backend.get("path"));
        let given = self
            .entry
            .state
            .as_deref()
            .or(setting.and_then(|path| path.as_str()));
        let path = stack.dir.join(given.unwrap_or("terraform.tfstate"));
        path.canonicalize().unwrap_or(path)
    }

    /// `None` while a setting is missing.
    pub fn place(&self, stack: &Folder) -> Option<Place> {
        let mut settings = Vec::new();
        if stack.is_local() {
            settings.push((
                "path",
                self.state_file(stack).to_string_lossy().into_owned(),
            ));
        } else {
            for name in stack.locating_settings().into_iter().chain(["workspaces"]) {
                let value = self.backend.get(name).or(stack.backend.get(name));
                settings.extend(value.map(|value| (name, value.to_string())));
            }
        }
        let workspace = self.entry.workspace.as_deref().unwrap_or(DEFAULT_WORKSPACE);
        let is_known = !settings.is_empty() && stack.missing_settings(&self.backend).is_empty();
        is_known.then(|| Place {
            kind: stack.backend_kind.clone().unwrap_or("local".into()),
            settings,
            workspace: workspace.to_owned(),
        })
    }
}
