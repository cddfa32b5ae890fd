//! Which folders are stacks, in which Terraform runs, and which are only modules or illustrations.

use std::path::Path;

use super::files::has_run_in;
use super::{LoadOptions, ModuleGraph, Repository, Root, Usage};

/// Folders below these are illustrations, unless they are deployed.
const ILLUSTRATIONS: [&str; 6] = [
    "example",
    "examples",
    "test",
    "tests",
    "fixtures",
    "test-fixtures",
];

/// Whether the folder has a state or a backend, which makes it a stack wherever it lies.
pub fn is_deployed(dir: &Path) -> bool {
    let has_backend = |graph: ModuleGraph| {
        graph
            .roots
            .iter()
            .any(|root| graph[root.module].outline.backend.is_some())
    };
    has_run_in(dir)
        || ModuleGraph::load(&[dir.to_owned()], &LoadOptions::default()).is_ok_and(has_backend)
}

impl Repository {
    /// Whether the folder is deployed, or else nothing suggests that it is a module or an illustration.
    pub fn is_stack(&self, dir: &Path) -> bool {
        is_deployed(dir) || !(self.is_set_apart(dir) || self.callers().contains_key(dir))
    }

    /// Whether the folder's place says that it is a module or an illustration.
    pub fn is_set_apart(&self, dir: &Path) -> bool {
        let is_illustration = |name| ILLUSTRATIONS.iter().any(|word| name == *word);
        self.is_among_modules(dir) || self.inside(dir).iter().any(is_illustration)
    }

    fn is_among_modules(&self, dir: &Path) -> bool {
        self.inside(dir).iter().any(|name| name == "modules")
    }

    /// How a root is used, given what the rest of the repository shows too.
    pub(super) fn usage_of(&self, root: &Root, is_called: bool) -> Usage {
        let has_own_values = root
            .variable_files
            .iter()
            .any(|file| file.source.path.starts_with(&root.dir));
        match root.usage {
            Usage::Stack if is_called => Usage::Either,
            Usage::Either if (is_called || self.is_among_modules(&root.dir)) && !has_own_values => {
                Usage::Module
            }
            usage => usage,
        }
    }
}
