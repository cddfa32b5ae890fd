//! What the repository tells of a root module: how it is used, and which variable files may be its own.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use rayon::prelude::*;

use super::repository::{Nearness, Repository};
use super::{Loading, ModuleGraph, VariableFile, variables};

impl ModuleGraph {
    /// Adds to each root what only the rest of its repository shows.
    pub fn learn_from(&mut self, repository: &Repository) {
        let known = self.roots.iter().flat_map(|root| &root.variable_files);
        let of_units = known.filter(|file| matches!(file.loading, Loading::LaidOver(_)));
        let of_units: HashSet<&Path> = of_units.map(|file| &*file.source.path).collect();
        let paths: Vec<&Path> = repository
            .files()
            .filter(|path| variables::is_variable_file(path) && !of_units.contains(path))
            .collect();
        let candidates: Vec<VariableFile> = paths
            .into_par_iter()
            .filter_map(variables::unnamed)
            .collect();
        // A file that sets a variable of the folder it lies with can only be for a root in or below that folder.
        let mut by_owner: HashMap<&Path, Vec<&VariableFile>> = HashMap::new();
        for file in &candidates {
            let owner = repository.folder_of(&file.source.path);
            let owner = owner.filter(|folder| sets_one_of(file, repository.variables_of(folder)));
            by_owner
                .entry(owner.unwrap_or(Path::new("/")))
                .or_default()
                .push(file);
        }
        let callers = repository.callers();
        let modules = &self.modules;
        self.roots.par_iter_mut().for_each(|root| {
            let declared = &modules[root.module.0].outline.variables;
            let owners = root
                .dir
                .ancestors()
                .filter_map(|folder| by_owner.get(folder));
            let mut near: Vec<&VariableFile> = owners.flatten().copied().collect();
            near.sort_by_key(|file| &file.source.path);
            for file in near {
                if sets_one_of(file, declared.iter().map(|variable| &variable.name))
                    && repository.is_in_reach(&root.dir, file)
                    && root
                        .variable_files
                        .iter()
                        .all(|known| known.real_path != file.real_path)
                {
                    root.variable_files.push(file.clone());
                }
            }
            root.usage = root.usage_in_repository(callers.contains_key(root.dir.as_path()));
        });
    }
}

impl Repository {
    /// The folders whose variables the file at `path` may be meant to set.
    pub fn users_of_variables(&self, path: &Path) -> Vec<&Path> {
        let Some(file) = variables::unnamed(path) else {
            return Vec::new();
        };
        let dirs = self.folders.par_iter().map(|(dir, _)| dir.as_path());
        dirs.filter(|dir| {
            self.is_in_reach(dir, &file) && sets_one_of(&file, self.variables_of(dir))
        })
        .collect()
    }

    /// Whether a variable file lies where the root in `dir` could keep its own. A file that lies with another stack
    /// or is named after one is left to that stack, if it sets one of that stack's variables.
    fn is_in_reach(&self, dir: &Path, file: &VariableFile) -> bool {
        let path = &*file.source.path;
        // Terraform loads these by itself, for the stack in whose folder they lie.
        let is_automatic = variables::is_automatic(path) && self.is_beside_configuration(path);
        let mut owners = Vec::new();
        match self.nearness(dir, path) {
            Nearness::Within => return true,
            _ if is_automatic => return false,
            Nearness::Above | Nearness::Aside => {}
            Nearness::Unrelated if self.is_in_checkout(path) => owners.extend(self.folder_of(path)),
            Nearness::Unrelated => return false,
        }
        owners.extend(self.namesakes(dir, path));
        !owners
            .iter()
            .any(|owner| sets_one_of(file, self.variables_of(owner)))
    }
}

fn sets_one_of<'a>(file: &VariableFile, variables: impl IntoIterator<Item = &'a String>) -> bool {
    let Some(body) = &file.body else { return false };
    // Terragrunt's settings are in a language of their own.
    body.get("terragrunt").is_none() && variables.into_iter().any(|name| body.get(name).is_some())
}
