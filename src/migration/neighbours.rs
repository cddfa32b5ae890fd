//! Other stacks in the repository that use a file which the proposal changes.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::Analysis;
use crate::config::{self, LoadOptions, ModuleGraph, Repository};
use crate::propose::FileChange;

/// Folders below these are illustrations, unless they have a state, a backend or an `init` behind them.
const ILLUSTRATIONS: [&str; 6] = [
    "example",
    "examples",
    "test",
    "tests",
    "fixtures",
    "test-fixtures",
];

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
        .stack
        .modules
        .iter()
        .map(|module| &*module.dir)
        .collect();
    let mut direct: Vec<(&Path, &Path)> = Vec::new();
    for file in &analysis.proposal.files {
        direct.extend(
            file.path
                .parent()
                .filter(|_| !is_variable_file(analysis, file))
                .map(|dir| (dir, &*file.path)),
        );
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
    for (dir, file) in with_callers(direct, &callers) {
        let Some(folder) = repository
            .folders
            .get(dir)
            .filter(|_| !analysis.is_asked_for(dir))
        else {
            continue;
        };
        let is_module = callers.contains_key(dir)
            || modules.contains(dir) && analysis.stack.root(dir).is_none();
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

/// The folders that call the roots, directly or through others.
pub fn callers(repository: &Repository, roots: &[PathBuf]) -> Vec<PathBuf> {
    let start = roots.iter().map(|root| (root.as_path(), ())).collect();
    let found = with_callers(start, &repository.callers())
        .into_keys()
        .map(Path::to_owned);
    found.filter(|dir| !roots.contains(dir)).collect()
}

/// The folders in `pending` and all that call them, each with the value of one that it leads to.
fn with_callers<'a, T: Copy>(
    mut pending: Vec<(&'a Path, T)>,
    callers: &BTreeMap<&'a Path, Vec<&'a Path>>,
) -> BTreeMap<&'a Path, T> {
    let mut found = BTreeMap::new();
    while let Some((dir, value)) = pending.pop() {
        if !found.contains_key(dir) {
            found.insert(dir, value);
            pending.extend(
                callers
                    .get(dir)
                    .into_iter()
                    .flatten()
                    .map(|caller| (*caller, value)),
            );
        }
    }
    found
}

fn is_variable_file(analysis: &Analysis, file: &FileChange) -> bool {
    analysis
        .stack
        .roots
        .iter()
        .flat_map(|root| &root.variable_files)
        .any(|known| known.real_path == file.path)
}

/// Whether its place says that it is a module or an illustration.
fn is_set_apart(repository: &Repository, dir: &Path) -> bool {
    repository
        .inside(dir)
        .iter()
        .any(|name| name == "modules" || ILLUSTRATIONS.iter().any(|word| name == *word))
}

fn is_deployed(dir: &Path) -> bool {
    let has_backend = || {
        let stack = ModuleGraph::load(&[dir.to_owned()], &LoadOptions::default());
        stack.is_ok_and(|stack| {
            stack
                .roots
                .iter()
                .any(|root| stack[root.module].outline.backend.is_some())
        })
    };
    config::has_run_in(dir) || has_backend()
}
