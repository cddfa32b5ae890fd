//! Which folders are stacks, in which Terraform runs, and which are only modules or illustrations.

use std::path::{Path, PathBuf};

use super::files::{has_run_in, names_in};
use super::repository::Folder;
use super::{Repository, Root, Usage, load};

/// Folders below these are modules or illustrations, unless they are deployed.
const NOT_STACKS: [&str; 5] = [
    "modules",
    "example",
    "examples",
    "fixtures",
    "test-fixtures",
];
/// So are folders below these, unless they stand beside other environments.
const TESTS: [&str; 2] = ["test", "tests"];

/// Whether the folder has a state, a backend or Terragrunt's settings, which makes it a stack wherever it lies.
pub fn is_deployed(dir: &Path) -> bool {
    let names = names_in(dir).unwrap_or_default();
    has_run_in(dir)
        || names.iter().any(|name| name.contains("tfstate"))
        || load::has_terragrunt_settings(dir, &names)
        || load::files_with(dir, &["backend"])
            .outline
            .backend
            .is_some()
}

impl Repository {
    /// Whether the folder is deployed, or else nothing suggests that it is a module or an illustration.
    pub fn is_stack(&self, dir: &Path) -> bool {
        let is_called = self
            .folders
            .values()
            .any(|folder| folder.calls.iter().any(|module| module == dir));
        !(is_called || self.is_set_apart(dir)) || is_deployed(dir)
    }

    /// Whether the folder's place says that it is a module or an illustration.
    fn is_set_apart(&self, dir: &Path) -> bool {
        // `envs/test/app` has the same place as `envs/prod/app`, but for one step.
        let is_other_environment = |(other, folder): (&PathBuf, &Folder)| {
            let differences = dir.iter().zip(other).filter(|(a, b)| a != b).count();
            dir.iter().count() == other.iter().count()
                && differences == 1
                && !(folder.calls.is_empty() && folder.links.is_empty())
                && !self.is_below(other, &NOT_STACKS)
                && !self.is_below(other, &TESTS)
        };
        self.is_below(dir, &NOT_STACKS)
            || self.is_below(dir, &TESTS) && !self.folders.iter().any(is_other_environment)
    }

    fn is_below(&self, dir: &Path, names: &[&str]) -> bool {
        self.inside(dir)
            .iter()
            .any(|step| names.iter().any(|name| step == *name))
    }
}

impl Root {
    /// How it is used, given whether the repository calls it. A folder that nothing calls may be run as a stack
    /// even below `modules/`, as Terragrunt does.
    pub(super) fn usage_in_repository(&self, is_called: bool) -> Usage {
        let has_own_values = self
            .variable_files
            .iter()
            .any(|file| file.source.path.starts_with(&self.dir));
        match self.usage {
            Usage::Stack if is_called => Usage::Either,
            Usage::Either if is_called && !has_own_values => Usage::Module,
            usage => usage,
        }
    }
}
