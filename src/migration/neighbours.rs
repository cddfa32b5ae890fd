//! Other stacks in the repository that use a file which the proposal changes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::Survey;
use crate::stack::{self, LoadOptions, Stack};

/// Folders below these are illustrations, unless they have a state, a backend or an `init` behind them.
const ILLUSTRATIONS: [&str; 6] = ["example", "examples", "test", "tests", "fixtures", "test-fixtures"];

const CHECKOUTS: [&str; 3] = [".git", ".hg", ".jj"];
const TOOLS_FOLDERS: [&str; 5] =
    [".terraform", super::store::FOLDER, ".terragrunt-cache", ".cache", "node_modules"];
/// The folder above a stack may be a home folder, which is not searched to its ends.
const DEPTH_OUTSIDE_CHECKOUT: usize = 4;

pub struct Neighbour {
    pub stack: PathBuf,
    /// One of the changed files that it uses.
    pub file: PathBuf,
}

pub fn sharing(survey: &Survey) -> Vec<Neighbour> {
    let changed: HashSet<&Path> = survey.proposal.files.iter().map(|file| &*file.path).collect();
    if changed.is_empty() {
        return Vec::new();
    }
    let roots = survey.roots();
    let tops: BTreeSet<(&Path, Option<usize>)> =
        roots.iter().map(|root| repository(root, &changed)).collect();
    let folders: BTreeMap<PathBuf, Vec<PathBuf>> =
        tops.iter().flat_map(|(top, depth)| terraform_folders(top, *depth)).collect();
    let calls: Vec<(&PathBuf, Vec<PathBuf>)> = (folders.par_iter().map(|(folder, _)| folder))
        .filter(|folder| !roots.contains(folder))
        .map(|folder| (folder, stack::local_module_dirs(folder)))
        .collect();
    let mut callers: HashMap<&Path, Vec<&Path>> = HashMap::new();
    for (caller, called) in &calls {
        called.iter().for_each(|module| callers.entry(module).or_default().push(caller));
    }

    let linked =
        folders.iter().flat_map(|(folder, links)| links.iter().map(move |target| (&**folder, &**target)));
    let direct = survey.proposal.files.iter().filter_map(|file| Some((file.path.parent()?, &*file.path)));
    let mut pending: Vec<(&Path, &Path)> =
        direct.chain(linked.filter(|(_, file)| changed.contains(file))).collect();
    let mut users: BTreeMap<&Path, &Path> = BTreeMap::new();
    while let Some((folder, file)) = pending.pop() {
        if !users.contains_key(folder) {
            users.insert(folder, file);
            pending.extend(callers.get(folder).into_iter().flatten().map(|caller| (*caller, file)));
        }
    }

    let ours: HashSet<&Path> = survey.stack.modules.iter().map(|module| &*module.dir).collect();
    let is_stack = |folder: &Path| {
        let inside = tops.iter().find_map(|(top, _)| folder.strip_prefix(top).ok()).unwrap_or(folder);
        let is_illustration = inside.iter().any(|name| ILLUSTRATIONS.iter().any(|word| name == *word));
        let is_module = ours.contains(folder)
            || callers.contains_key(folder)
            || inside.iter().any(|name| name == "modules");
        is_deployed(folder) || !(is_illustration || is_module || calls_nothing(folder, &calls, &folders))
    };
    let others = users
        .into_iter()
        .filter(|(folder, _)| folders.contains_key(*folder) && !roots.iter().any(|root| root == folder));
    others
        .filter(|(folder, _)| is_stack(folder))
        .map(|(stack, file)| Neighbour { stack: stack.into(), file: file.into() })
        .collect()
}

/// Whether the folder merely holds a shared file, as opposed to using one.
fn calls_nothing(
    folder: &Path,
    calls: &[(&PathBuf, Vec<PathBuf>)],
    links: &BTreeMap<PathBuf, Vec<PathBuf>>,
) -> bool {
    links.get(folder).is_none_or(Vec::is_empty)
        && calls.iter().all(|(caller, called)| *caller != folder || called.is_empty())
}

fn is_deployed(folder: &Path) -> bool {
    let has_backend = || {
        let stack = Stack::load(&[folder.to_owned()], &LoadOptions::default());
        stack.is_ok_and(|stack| stack.roots.iter().any(|root| stack[root.module].outline.backend.is_some()))
    };
    ["terraform.tfstate", "terraform.tfstate.d", ".terraform/terraform.tfstate"]
        .iter()
        .any(|name| folder.join(name).exists())
        || has_backend()
}

/// The checkout that holds `root`. Without one, the folder above it, or further up if a changed file is.
fn repository<'a>(root: &'a Path, changed: &HashSet<&Path>) -> (&'a Path, Option<usize>) {
    let is_checkout = |folder: &&Path| CHECKOUTS.iter().any(|name| folder.join(name).exists());
    let holds_all = |folder: &&Path| changed.iter().all(|file| file.starts_with(folder));
    match root.ancestors().find(is_checkout) {
        Some(checkout) => (checkout, None),
        None => (
            root.ancestors().skip(1).find(holds_all).filter(|top| top.parent().is_some()).unwrap_or(root),
            Some(DEPTH_OUTSIDE_CHECKOUT),
        ),
    }
}

fn is_configuration(name: &str) -> bool {
    name.ends_with(".tf") || name.ends_with(".tf.json")
}

pub fn has_configuration(folder: &Path) -> bool {
    std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .any(|entry| is_configuration(&entry.file_name().to_string_lossy()))
}

/// The folders below `top` that hold Terraform files, each with the targets of those that are links.
pub fn terraform_folders(top: &Path, depth: Option<usize>) -> BTreeMap<PathBuf, Vec<PathBuf>> {
    let mut folders: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    let mut walk = ignore::WalkBuilder::new(top);
    // A stack that is hidden, or that git ignores, is a stack all the same.
    let is_of_a_tool =
        |name: &std::ffi::OsStr| CHECKOUTS.iter().chain(&TOOLS_FOLDERS).any(|own| name == *own);
    walk.standard_filters(false).max_depth(depth).filter_entry(move |entry| !is_of_a_tool(entry.file_name()));
    for entry in walk.build().flatten() {
        let name = entry.file_name().to_string_lossy();

        let is_shared_variables = entry.path_is_symlink() && name.contains(".tfvars");
        if let Some(folder) = entry.path().parent().filter(|_| is_configuration(&name) || is_shared_variables)
        {
            let links = folders.entry(folder.to_owned()).or_default();
            links.extend(entry.path_is_symlink().then(|| entry.path().canonicalize().ok()).flatten());
        }
    }
    folders
}
