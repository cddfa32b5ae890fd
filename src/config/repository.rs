//! The repository around some stacks: its other Terraform folders, and the files that lie between them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rayon::prelude::*;

use super::{Manifest, ModuleGraph, ModuleOrigin, files, load};

const CHECKOUTS: [&str; 3] = [".git", ".hg", ".jj"];
const TOOLS_FOLDERS: [&str; 5] = [
    ".terraform",
    ".tfuplift",
    ".terragrunt-cache",
    ".cache",
    "node_modules",
];
/// Outside a checkout, the folder above a stack may be a home folder, which is not searched to its ends.
const DEPTH_OUTSIDE_CHECKOUT: usize = 4;

#[derive(Debug, Default)]
pub struct Repository {
    tops: BTreeSet<Top>,
    /// Every folder that holds Terraform files.
    pub folders: BTreeMap<PathBuf, Folder>,
    /// The same folders by their last name.
    by_name: HashMap<OsString, Vec<PathBuf>>,
    /// Every other file.
    files: BTreeSet<PathBuf>,
    /// The same files by the nearest of `folders` that holds them. Those that none holds are under the empty path.
    by_folder: OnceLock<HashMap<PathBuf, Vec<PathBuf>>>,
    /// The folders that another one calls as a module.
    pub(super) called: HashSet<PathBuf>,
    /// See `environment_patterns` in `stacks.rs`.
    pub(super) environment_patterns: OnceLock<HashSet<PathBuf>>,
}

/// A folder from which the repository was searched.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Top {
    dir: PathBuf,
    is_checkout: bool,
}

#[derive(Debug, Default)]
pub struct Folder {
    /// The targets of its configuration and variable files that are links.
    pub links: Vec<PathBuf>,
    /// The local modules that it calls directly.
    pub calls: Vec<PathBuf>,
    /// The names of its variables, read when they are first needed.
    variables: OnceLock<Vec<String>>,
}

impl Repository {
    /// Searches the checkout of each root. Without one, it searches the folder that holds the root and its modules.
    pub fn around(graph: &ModuleGraph) -> Self {
        let mut repository = Self::default();
        for root in &graph.roots {
            let is_covered = |top: &Top| top.is_checkout && root.dir.starts_with(&top.dir);
            if !repository.tops.iter().any(is_covered) {
                repository.tops.insert(Top::of(graph, root));
            }
        }
        let mut searches: Vec<(PathBuf, Option<usize>)> = Vec::new();
        for top in &repository.tops {
            searches.push((
                top.dir.clone(),
                (!top.is_checkout).then_some(DEPTH_OUTSIDE_CHECKOUT),
            ));
        }
        for root in graph
            .roots
            .iter()
            .filter(|root| !repository.is_in_checkout(&root.dir))
        {
            searches.push((root.dir.clone(), None));
        }
        repository.search(&searches, graph);
        repository
    }

    /// Searches one folder to its ends. `dir` is absolute and free of links.
    pub fn below(dir: &Path) -> Self {
        let mut repository = Self::default();
        repository.tops.insert(Top {
            dir: dir.to_owned(),
            is_checkout: true,
        });
        repository.search(&[(dir.to_owned(), None)], &ModuleGraph::default());
        repository
    }

    /// Each search is a folder and the depth at which it ends.
    fn search(&mut self, searches: &[(PathBuf, Option<usize>)], graph: &ModuleGraph) {
        let found: Vec<_> = searches
            .par_iter()
            .map(|(dir, depth)| files_below(dir, *depth))
            .collect();
        for entry in found.into_iter().flatten() {
            self.add(entry);
        }
        for dir in self.folders.keys() {
            let name = dir.file_name().unwrap_or_default().to_owned();
            self.by_name.entry(name).or_default().push(dir.clone());
        }
        self.read_calls(graph);
        let calls = self.folders.values().flat_map(|folder| &folder.calls);
        self.called = calls.cloned().collect();
    }

    fn add(&mut self, entry: ignore::DirEntry) {
        let name = entry.file_name().to_string_lossy();
        let (is_config, is_link) = (files::is_config(&name), entry.path_is_symlink());
        if let Some(dir) = entry.path().parent()
            && (is_config || is_link && name.contains(".tfvars"))
        {
            let folder = self.folders.entry(dir.to_owned()).or_default();
            if is_link && let Ok(target) = entry.path().canonicalize() {
                folder.links.push(target);
            }
        }
        if !is_config {
            self.files.insert(entry.into_path());
        }
    }

    fn read_calls(&mut self, graph: &ModuleGraph) {
        let loaded: BTreeMap<&Path, _> = graph
            .modules
            .iter()
            .map(|module| (&*module.dir, module))
            .collect();
        self.folders.par_iter_mut().for_each(|(dir, folder)| {
            folder.calls = match loaded.get(dir.as_path()) {
                Some(module) => module
                    .children_by_path()
                    .map(|id| graph[id].dir.clone())
                    .collect(),
                None => load::local_module_dirs(dir),
            };
        });
    }

    pub fn is_in_checkout(&self, path: &Path) -> bool {
        self.tops
            .iter()
            .any(|top| top.is_checkout && path.starts_with(&top.dir))
    }

    pub fn is_beside_configuration(&self, file: &Path) -> bool {
        file.parent()
            .is_some_and(|dir| self.folders.contains_key(dir))
    }

    /// A path from the top of the repository.
    pub fn inside<'p>(&self, path: &'p Path) -> &'p Path {
        self.tops
            .iter()
            .find_map(|top| path.strip_prefix(&top.dir).ok())
            .unwrap_or(path)
    }

    /// For each module that is called, the folders that call it directly.
    pub fn callers(&self) -> BTreeMap<&Path, Vec<&Path>> {
        let mut callers: BTreeMap<&Path, Vec<&Path>> = BTreeMap::new();
        for (caller, folder) in &self.folders {
            for module in &folder.calls {
                callers.entry(module).or_default().push(caller);
            }
        }
        callers
    }

    pub(super) fn variables_of(&self, dir: &Path) -> &[String] {
        let Some(folder) = self.folders.get(dir) else {
            return &[];
        };
        if let Some(names) = folder.variables.get() {
            return names;
        }
        // Reading uses the thread pool, so it must not hold the lock of the cell.
        let declared = load::files_with(dir, &["variable"]).outline.variables;
        folder
            .variables
            .get_or_init(|| declared.into_iter().map(|variable| variable.name).collect())
    }

    /// The other folders that a file is named after: `vars/west.tfvars` and `vars/west/prod.tfvars` are for the stack
    /// in `west`. There are none if it is named after `root` too.
    pub fn namesakes(&self, root: &Path, file: &Path) -> Vec<&Path> {
        let mut folders = Vec::new();
        for step in file.ancestors().take_while(|step| !root.starts_with(step)) {
            let name = if step == file {
                step.file_prefix()
            } else {
                step.file_name()
            };
            if name == root.file_name() {
                return Vec::new();
            }
            if let Some(same_name) = name.and_then(|name| self.by_name.get(name)) {
                folders.extend(same_name.iter().map(PathBuf::as_path));
            }
        }
        folders
    }

    /// The files that are no configuration, in order.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(PathBuf::as_path)
    }

    /// The nearest folder above the file that holds Terraform files.
    pub fn folder_of<'p>(&self, file: &'p Path) -> Option<&'p Path> {
        file.ancestors()
            .skip(1)
            .find(|above| self.folders.contains_key(*above))
    }

    /// The files that do not lie with another stack or module than `root` and those above it, in order.
    pub fn files_near(&self, root: &Path) -> Vec<&Path> {
        let by_folder = self.by_folder.get_or_init(|| {
            let mut by_folder: HashMap<PathBuf, Vec<PathBuf>> = HashMap::new();
            for file in &self.files {
                let folder = self.folder_of(file).unwrap_or(Path::new(""));
                by_folder
                    .entry(folder.to_owned())
                    .or_default()
                    .push(file.clone());
            }
            by_folder
        });
        let folders = root.ancestors().chain([Path::new("")]);
        let mut files: Vec<&Path> = folders
            .filter_map(|folder| by_folder.get(folder))
            .flatten()
            .map(PathBuf::as_path)
            .collect();
        files.sort();
        files
    }

    /// Where a file lies, seen from the root module in `root`.
    pub fn nearness(&self, root: &Path, file: &Path) -> Nearness {
        let Some(dir) = file.parent() else {
            return Nearness::Unrelated;
        };
        let Some(shared) = dir.ancestors().find(|folder| root.starts_with(folder)) else {
            return Nearness::Unrelated;
        };
        let mut own_folders = dir.ancestors().take_while(|folder| *folder != shared);
        if own_folders.any(|folder| self.folders.contains_key(folder)) {
            Nearness::Unrelated
        } else if shared == root {
            Nearness::Within
        } else if shared == dir {
            Nearness::Above
        } else if self.is_in_checkout(shared) || !holds_unrelated_things(shared) {
            Nearness::Aside
        } else {
            Nearness::Unrelated
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nearness {
    /// In the root's folder, at any depth.
    Within,
    /// Directly in a folder above the root's.
    Above,
    /// In another folder of the repository, which belongs to no stack or module.
    Aside,
    /// In the folder of another stack or module, or of another project.
    Unrelated,
}

impl Top {
    fn of(graph: &ModuleGraph, root: &super::Root) -> Self {
        if let Some(checkout) = root.dir.ancestors().find(|folder| is_checkout(folder)) {
            return Self {
                dir: checkout.to_owned(),
                is_checkout: true,
            };
        }
        let mut used: BTreeSet<&Path> = root
            .variable_files
            .iter()
            .map(|file| &*file.real_path)
            .collect();
        let ids: BTreeSet<_> = root.instances.iter().map(|(_, id)| *id).collect();
        for module in ids
            .into_iter()
            .map(|id| &graph[id])
            .filter(|module| module.origin == ModuleOrigin::Local)
        {
            used.extend(module.files.iter().map(|file| &*file.real_path));
        }
        let holds_all = |folder: &&Path| used.iter().all(|file| file.starts_with(folder));
        let mut above = root
            .dir
            .ancestors()
            .skip(1)
            .filter(|folder| folder.parent().is_some());
        let parent = above.clone().next();
        Self {
            dir: above
                .find(holds_all)
                .or(parent)
                .unwrap_or(&root.dir)
                .to_owned(),
            is_checkout: false,
        }
    }
}

/// Whether the folder is the top of a checkout.
pub fn is_checkout(folder: &Path) -> bool {
    CHECKOUTS.iter().any(|name| folder.join(name).exists())
}

/// Folders that lie side by side in the home or the temporary folder are not one project.
fn holds_unrelated_things(folder: &Path) -> bool {
    let shared = [std::env::home_dir(), Some(std::env::temp_dir())];
    shared
        .into_iter()
        .flatten()
        .any(|shared| shared.canonicalize().is_ok_and(|shared| shared == folder))
}

pub fn files_below(top: &Path, depth: Option<usize>) -> Vec<ignore::DirEntry> {
    let is_of_a_tool = |name: &OsStr| {
        CHECKOUTS
            .iter()
            .chain(&TOOLS_FOLDERS)
            .any(|own| name == *own)
    };
    let mut walk = ignore::WalkBuilder::new(top);
    // A stack that is hidden, or that git ignores, is a stack all the same.
    walk.standard_filters(false)
        .max_depth(depth)
        .filter_entry(move |entry| {
            // `TF_DATA_DIR` can put downloaded modules in a folder of any name.
            !is_of_a_tool(entry.file_name()) && !Manifest::is_in(entry.path())
        });
    walk.build()
        .flatten()
        .filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()))
        .collect()
}

/// The files in the folder that a link leads to, named through the link. A search does not follow links by itself.
pub fn files_through(link: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = files_below(link, Some(DEPTH_OUTSIDE_CHECKOUT));
    entries.into_iter().map(ignore::DirEntry::into_path)
}

/// The folder itself, or if it holds no Terraform file, every folder below it that does.
pub fn configuration_folders(dir: &Path) -> Vec<PathBuf> {
    let folders = |depth| {
        let mut folders = BTreeSet::new();
        for entry in files_below(dir, depth) {
            if files::is_config(&entry.file_name().to_string_lossy())
                && let Some(folder) = entry.path().parent()
            {
                folders.insert(folder.to_owned());
            }
        }
        folders
    };
    let below = if folders(Some(1)).is_empty() {
        folders(None)
    } else {
        BTreeSet::new()
    };
    if below.is_empty() {
        vec![dir.to_owned()]
    } else {
        below.into_iter().collect()
    }
}
