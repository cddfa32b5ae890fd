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
    let changed: HashSet<&Path> = analysis
        .proposal
        .files
        .iter()
        .map(|file| &*file.path)
        .collect();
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
    let mut direct: Vec<(&Path, &Path)> = Vec::new();
    for file in &analysis.proposal.files {
        // No Terraform reads Terragrunt's files.
        let is_of_terragrunt = file.path.extension().is_some_and(|ending| ending == "hcl")
            || old_settings.contains(&*file.path);
        if !is_of_terragrunt
            && !is_variable_file(analysis, file)
            && let Some(dir) = file.path.parent()
        {
            direct.push((dir, &file.path));
        }
    }
    for (dir, folder) in &repository.folders {
        direct.extend(
            folder
                .links
                .iter()
                .filter(|file| changed.contains(file.as_path()))
                .map(|file| (&**dir, &**file)),
        );
    }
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

/// The modules that Terragrunt deploys. It can generate their backend, so nothing in them need show that.
fn modules_of_units(repository: &config::Repository) -> HashSet<PathBuf> {
    let world = World::real();
    let folders = repository
        .files()
        .filter(|path| may_be_settings(path))
        .filter_map(Path::parent);
    let units = folders.filter_map(|dir| Unit::read(dir, &world));
    units
        .filter_map(|unit| unit.module().map(Path::to_owned))
        .collect()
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
