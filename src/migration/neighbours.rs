//! Other stacks in the repository that use a file which the proposal changes.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::Survey;
use crate::propose::FileChange;
use crate::stack::{self, LoadOptions, Repository, Stack};

/// Folders below these are illustrations, unless they have a state, a backend or an `init` behind them.
const ILLUSTRATIONS: [&str; 6] = ["example", "examples", "test", "tests", "fixtures", "test-fixtures"];

pub struct Neighbour {
    pub stack: PathBuf,
    /// One of the changed files that it uses.
    pub file: PathBuf,
}

/// The stacks that call a changed module, or link to a changed file.
pub fn sharing_modules(survey: &Survey) -> Vec<Neighbour> {
    let repository = &*survey.repository;
    let changed: HashSet<&Path> = survey.proposal.files.iter().map(|file| &*file.path).collect();
    let modules: HashSet<&Path> = survey.stack.modules.iter().map(|module| &*module.dir).collect();
    let mut direct: Vec<(&Path, &Path)> = Vec::new();
    for file in &survey.proposal.files {
        direct.extend(
            file.path.parent().filter(|_| !is_variable_file(survey, file)).map(|dir| (dir, &*file.path)),
        );
    }
    for (dir, folder) in &repository.folders {
        direct.extend(
            folder.links.iter().filter(|file| changed.contains(file.as_path())).map(|file| (&**dir, &**file)),
        );
    }
    let callers = repository.callers();
    let mut neighbours = Vec::new();
    for (dir, file) in with_callers(direct, &callers) {
        let Some(folder) = repository.folders.get(dir).filter(|_| !survey.is_asked_for(dir)) else {
            continue;
        };
        let is_module =
            callers.contains_key(dir) || modules.contains(dir) && survey.stack.root(dir).is_none();
        let merely_holds_the_file = folder.links.is_empty() && folder.calls.is_empty();
        if is_deployed(dir) || !(is_module || merely_holds_the_file || is_set_apart(repository, dir)) {
            neighbours.push(Neighbour { stack: dir.into(), file: file.into() });
        }
    }
    neighbours
}

/// The stacks that may be given a variable file whose values would change for 0.11.
pub fn sharing_variables(survey: &Survey) -> Vec<Neighbour> {
    let repository = &*survey.repository;
    let mut neighbours = Vec::new();
    for file in survey.proposal.files.iter().filter(|file| is_variable_file(survey, file)) {
        let (Some(before), Some(after)) = (&file.before, &file.after) else { continue };
        if stack::have_same_values(before, after) {
            continue;
        }
        for dir in repository.users_of_variables(&file.path) {
            let is_stack = is_deployed(dir)
                || !(is_set_apart(repository, dir) || repository.callers().contains_key(dir));
            if is_stack && !survey.is_asked_for(dir) {
                neighbours.push(Neighbour { stack: dir.into(), file: file.path.clone() });
            }
        }
    }
    neighbours
}

/// The folders that call the roots, directly or through others.
pub fn callers(repository: &Repository, roots: &[PathBuf]) -> Vec<PathBuf> {
    let start = roots.iter().map(|root| (root.as_path(), ())).collect();
    let found = with_callers(start, &repository.callers()).into_keys().map(Path::to_owned);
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
            pending.extend(callers.get(dir).into_iter().flatten().map(|caller| (*caller, value)));
        }
    }
    found
}

fn is_variable_file(survey: &Survey, file: &FileChange) -> bool {
    survey.stack.roots.iter().flat_map(|root| &root.variable_files).any(|known| known.real_path == file.path)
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
        let stack = Stack::load(&[dir.to_owned()], &LoadOptions::default());
        stack.is_ok_and(|stack| stack.roots.iter().any(|root| stack[root.module].outline.backend.is_some()))
    };
    stack::has_run_in(dir) || has_backend()
}
