//! Which folders are stacks, in which Terraform runs, and which are only modules or illustrations.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::dialect::Contents;
use super::files::{has_run_in, names_in};
use super::{Loading, Repository, Root, Usage, load, variables};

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

/// When Terraform would read this file of a stack's folder, if its name is that of a variable file.
pub fn loading_by_name(path: &Path) -> Option<Loading> {
    if variables::is_automatic(path) {
        Some(Loading::Automatic)
    } else {
        variables::is_variable_file(path).then_some(Loading::Unnamed)
    }
}

/// The configuration in one folder, without the modules that it calls.
pub fn read_folder(dir: &Path) -> Contents {
    load::files_with(dir, &[])
}

/// Those files of one folder that may have a module block.
pub fn files_with_module_calls(dir: &Path) -> Contents {
    load::files_with(dir, &["module"])
}

impl Repository {
    /// Whether the folder is deployed, or else nothing suggests that it is a module or an illustration.
    pub fn is_stack(&self, dir: &Path) -> bool {
        !(self.is_called(dir) || self.is_set_apart(dir)) || is_deployed(dir)
    }

    pub fn is_called(&self, dir: &Path) -> bool {
        self.called.contains(dir)
    }

    /// Whether the folder's place says that it is a module or an illustration.
    pub fn is_set_apart(&self, dir: &Path) -> bool {
        let is_an_environment =
            || patterns_of(dir).any(|pattern| self.environment_patterns().contains(&pattern));
        self.is_among_modules(dir) || self.is_below(dir, &TESTS) && !is_an_environment()
    }

    /// Whether the path leads through a folder of modules or examples.
    pub fn is_among_modules(&self, path: &Path) -> bool {
        self.is_below(path, &NOT_STACKS)
    }

    /// The patterns of the folders that may be environments: `envs/test/app` shares `envs/*/app` with `envs/prod/app`.
    fn environment_patterns(&self) -> &HashSet<PathBuf> {
        self.environment_patterns.get_or_init(|| {
            let mut patterns = HashSet::new();
            for (dir, folder) in &self.folders {
                let uses_others = !(folder.calls.is_empty() && folder.links.is_empty());
                if uses_others && !self.is_among_modules(dir) && !self.is_below(dir, &TESTS) {
                    patterns.extend(patterns_of(dir));
                }
            }
            patterns
        })
    }

    fn is_below(&self, dir: &Path, names: &[&str]) -> bool {
        self.inside(dir)
            .iter()
            .any(|step| names.iter().any(|name| step == *name))
    }
}

/// The path with each of its steps in turn replaced by `*`.
fn patterns_of(dir: &Path) -> impl Iterator<Item = PathBuf> {
    (0..dir.iter().count()).map(|open| {
        let steps = dir.iter().enumerate();
        steps
            .map(|(position, step)| if position == open { "*".as_ref() } else { step })
            .collect()
    })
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
