//! What the repository tells of a root module: how it is used, and which variable files may be its own.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::Path;

use rayon::prelude::*;

use super::repository::{Nearness, Repository};
use super::{ModuleGraph, Outline, VariableFile, load, variables};

impl ModuleGraph {
    /// Adds to each root what only the rest of its repository shows.
    pub fn learn_from(&mut self, repository: &Repository) {
        let candidates: Vec<&Path> = repository
            .files()
            .filter(|path| variables::is_variable_file(path))
            .collect();
        let candidates: Vec<VariableFile> = candidates
            .into_par_iter()
            .filter_map(variables::unnamed)
            .collect();
        let callers = repository.callers();
        let folder_names = repository.folder_names();
        let modules = &self.modules;
        self.roots.par_iter_mut().for_each(|root| {
            let module = &modules[root.module.0];
            for file in &candidates {
                let is_new = || {
                    root.variable_files
                        .iter()
                        .all(|known| known.real_path != file.real_path)
                };
                let is_in_reach =
                    repository.is_in_reach(&root.dir, &file.source.path, &folder_names);
                if is_in_reach && sets_one_of(file, &module.outline) && is_new() {
                    root.variable_files.push(file.clone());
                }
            }
            let is_called = callers.contains_key(root.dir.as_path());
            root.usage = repository.usage_of(root, is_called);
        });
    }
}

impl Repository {
    /// The folders whose variables the file at `path` may be meant to set.
    pub fn users_of_variables(&self, path: &Path) -> Vec<&Path> {
        let Some(file) = variables::unnamed(path) else {
            return Vec::new();
        };
        let names = self.folder_names();
        let is_user = |dir: &&Path| {
            self.is_in_reach(dir, path, &names)
                && sets_one_of(&file, &load::files_with(dir, "variable").outline)
        };
        self.folders
            .par_iter()
            .map(|(dir, _)| dir.as_path())
            .filter(is_user)
            .collect()
    }

    fn folder_names(&self) -> HashSet<&OsStr> {
        self.folders
            .keys()
            .filter_map(|dir| dir.file_name())
            .collect()
    }

    /// Whether a variable file lies where the root in `dir` would keep its own.
    fn is_in_reach(&self, dir: &Path, file: &Path, folder_names: &HashSet<&OsStr>) -> bool {
        match self.nearness(dir, file) {
            Nearness::Within => true,
            // Terraform loads these by itself, for the stack in whose folder they lie.
            Nearness::Above
                if self.is_beside_configuration(file) && variables::is_automatic(file) =>
            {
                false
            }
            Nearness::Above | Nearness::Aside => !is_named_after_another(dir, file, folder_names),
            Nearness::Unrelated => false,
        }
    }
}

fn sets_one_of(file: &VariableFile, outline: &Outline) -> bool {
    let Some(body) = &file.body else { return false };
    // Terragrunt's settings are in a language of their own.
    body.get("terragrunt").is_none()
        && outline
            .variables
            .iter()
            .any(|variable| body.get(&variable.name).is_some())
}

/// `vars/west.tfvars` and `vars/west/prod.tfvars` are for the stack in `west`, and not for the one in `east`.
fn is_named_after_another(root: &Path, file: &Path, stack_names: &HashSet<&OsStr>) -> bool {
    let steps = file.ancestors().take_while(|step| !root.starts_with(step));
    let mut names = steps.filter_map(|step| {
        if step == file {
            step.file_prefix()
        } else {
            step.file_name()
        }
    });
    !names.clone().any(|name| root.file_name() == Some(name))
        && names.any(|name| stack_names.contains(name))
}
