//! Other stacks in the repository that use a file which the proposal changes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::config;
use crate::estate::terragrunt::{Unit, World, may_be_settings};
use crate::migration::analysis::{Analysis, with_callers};
use crate::propose::FileChange;

pub struct Neighbour {
    pub stack: PathBuf,
    /// One of the changed files that it uses.
    pub file: PathBuf,
}

/// The stacks that call a changed module, or link to a changed file.
pub fn sharing_modules(analysis: &Analysis) -> Vec<Neighbour> {
    let repository = &*analysis.repository;
    let modules: HashSet<&Path> = analysis
        .graph
        .modules
        .iter()
        .map(|module| &*module.dir)
        .collect();
    let units = analysis
        .options
        .listed()
        .filter(|entry| analysis.is_asked_for(&entry.stack));
    let units: Vec<_> = units.filter_map(|entry| entry.unit.as_deref()).collect();
    let old_settings: HashSet<&Path> = units
        .iter()
        .flat_map(|unit| &unit.read_files)
        .map(|file| &*file.path)
        .collect();
    let mut changed = Vec::new();
    let mut direct = Vec::new();
    for file in &analysis.proposal.files {
        changed.push(&*file.path);
        // No Terraform reads Terragrunt's files.
        let is_of_terragrunt = file.path.extension().is_some_and(|ending| ending == "hcl")
            || old_settings.contains(&*file.path);
        if !is_of_terragrunt
            && !is_variable_file(analysis, file)
            && let Some(dir) = file.path.parent()
        {
            direct.push((dir, &*file.path));
        }
    }
    direct.extend(linking_to(repository, &changed));
    // The other root modules of such a checkout are deployed through refs too.
    let is_of_pinned_units = |dir: &Path| {
        let pinned = units.iter().filter(|unit| unit.pin.is_some());
        let holder = |path: &Path| {
            analysis
                .graph
                .checkouts
                .holding(path)
                .map(|checkout| &checkout.dir)
        };
        pinned
            .filter_map(|unit| unit.module())
            .any(|module| holder(module) == holder(dir))
    };
    let of_units = std::cell::LazyCell::new(|| modules_of_units(repository));
    let mut neighbours = Vec::new();
    for (dir, file) in with_callers(repository, direct) {
        if analysis.is_asked_for(dir)
            || units.iter().any(|unit| unit.dir == dir)
            || analysis.graph.is_behind_refs(dir) && is_of_pinned_units(dir)
        {
            continue;
        }
        let Some(folder) = repository.folders.get(dir) else {
            continue;
        };
        let is_our_module = modules.contains(dir) && analysis.graph.root(dir).is_none();
        let merely_holds_the_file = folder.links.is_empty() && folder.calls.is_empty();
        let is_stack = if is_our_module || merely_holds_the_file {
            config::is_deployed(dir)
        } else {
            repository.is_stack(dir)
        };
        if is_stack || of_units.contains(dir) {
            neighbours.push(Neighbour {
                stack: dir.into(),
                file: file.into(),
            });
        }
    }
    neighbours
}

/// The folders that link to one of `files`, each with that file.
pub(super) fn linking_to<'a>(
    repository: &'a config::Repository,
    files: &[&Path],
) -> Vec<(&'a Path, &'a Path)> {
    let files: HashSet<&Path> = files.iter().copied().collect();
    let mut found = Vec::new();
    for (dir, folder) in &repository.folders {
        let links = folder
            .links
            .iter()
            .filter(|file| files.contains(file.as_path()));
        found.extend(links.map(|file| (&**dir, &**file)));
    }
    found
}

/// The modules that Terragrunt deploys. It can generate their backend, so nothing in them need show that.
fn modules_of_units(repository: &config::Repository) -> HashSet<PathBuf> {
    units_in(repository)
        .filter_map(|unit| unit.module().map(Path::to_owned))
        .collect()
}

pub(super) fn units_in(repository: &config::Repository) -> impl Iterator<Item = Unit> {
    let world = World::real();
    let folders = repository
        .files()
        .filter(|path| may_be_settings(path))
        .filter_map(Path::parent);
    folders.filter_map(move |dir| Unit::read(dir, &world))
}

/// The stacks that may be given a variable file whose values would change for 0.11.
pub fn sharing_variables(analysis: &Analysis) -> Vec<Neighbour> {
    let repository = &*analysis.repository;
    let mut neighbours = Vec::new();
    for file in analysis
        .proposal
        .files
        .iter()
        .filter(|file| is_variable_file(analysis, file))
    {
        let (Some(before), Some(after)) = (&file.before, &file.after) else {
            continue;
        };
        if config::have_same_values(before, after) {
            continue;
        }
        for dir in repository.users_of_variables(&file.path) {
            if !analysis.is_asked_for(dir) && repository.is_stack(dir) {
                neighbours.push(Neighbour {
                    stack: dir.into(),
                    file: file.path.clone(),
                });
            }
        }
    }
    neighbours
}

fn is_variable_file(analysis: &Analysis, file: &FileChange) -> bool {
    analysis
        .graph
        .roots
        .iter()
        .flat_map(|root| &root.variable_files)
        .any(|known| known.real_path == file.path)
}
