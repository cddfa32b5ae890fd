//! Other stacks in the repository that use a file which the proposal changes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::config::{self, LoadOptions, ModuleGraph, Repository, Usage};
use crate::migration::analysis::{Analysis, with_callers};
use crate::propose::FileChange;

/// Folders below these are modules or illustrations, unless they have a state, a backend or an `init` behind them.
const NOT_STACKS: [&str; 5] = [
    "modules",
    "example",
    "examples",
    "fixtures",
    "test-fixtures",
];
/// So are folders below these, unless they stand beside other environments.
const TESTS: [&str; 2] = ["test", "tests"];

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
    let mut direct: Vec<(&Path, &Path)> = Vec::new();
    for file in &analysis.proposal.files {
        if !is_variable_file(analysis, file)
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
    let callers = repository.callers();
    let mut neighbours = Vec::new();
    for (dir, file) in with_callers(repository, direct) {
        if analysis.is_asked_for(dir) {
            continue;
        }
        let Some(folder) = repository.folders.get(dir) else {
            continue;
        };
        let is_module = callers.contains_key(dir)
            || modules.contains(dir) && analysis.graph.root(dir).is_none();
        let merely_holds_the_file = folder.links.is_empty() && folder.calls.is_empty();
        if is_deployed(dir)
            || !(is_module || merely_holds_the_file || is_set_apart(repository, dir))
        {
            neighbours.push(Neighbour {
                stack: dir.into(),
                file: file.into(),
            });
        }
    }
    neighbours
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
            let is_stack = is_deployed(dir)
                || !(is_set_apart(repository, dir) || repository.callers().contains_key(dir));
            if is_stack && !analysis.is_asked_for(dir) {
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

/// Whether its place says that it is a module or an illustration.
fn is_set_apart(repository: &Repository, dir: &Path) -> bool {
    let is_below = |dir: &Path, names: &[&str]| {
        repository
            .inside(dir)
            .iter()
            .any(|step| names.iter().any(|name| step == *name))
    };
    // `envs/test/app` has the same place as `envs/prod/app`, but for one step.
    let is_other_environment = |(other, folder): (&PathBuf, &config::Folder)| {
        let differences = dir.iter().zip(other.iter()).filter(|(a, b)| a != b).count();
        dir.iter().count() == other.iter().count()
            && differences == 1
            && !(folder.calls.is_empty() && folder.links.is_empty())
            && !is_below(other, &NOT_STACKS)
            && !is_below(other, &TESTS)
    };
    is_below(dir, &NOT_STACKS)
        || is_below(dir, &TESTS) && !repository.folders.iter().any(is_other_environment)
}

/// Whether the folder has a state, a backend or Terragrunt's settings.
fn is_deployed(dir: &Path) -> bool {
    let mut entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
    if config::has_run_in(dir)
        || entries.any(|entry| entry.file_name().to_string_lossy().contains("tfstate"))
    {
        return true;
    }
    let Ok(graph) = ModuleGraph::load(&[dir.to_owned()], &LoadOptions::default()) else {
        return false;
    };
    graph.roots.iter().any(|root| root.usage == Usage::Stack)
}
