//! The variable, backend and state files of a repository, and the stacks that each may be for.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::folders::{Folder, Values};
use super::names::{Environment, Words};
use crate::config::{self, BackendFile, backend_settings};
use crate::secrets::is_environment;
use crate::state::{Mode, State};

/// No file of backend settings is larger.
const MOST_BACKEND_BYTES: u64 = 1 << 16;
const BACKEND_ENDINGS: [&str; 6] = ["backend", "tfbackend", "conf", "config", "cfg", "hcl"];

pub struct File {
    pub path: PathBuf,
    pub real_path: PathBuf,
    pub contents: Contents,
    pub is_variable_file: bool,
    pub words: Words,
    /// The nearest folder above it that is a stack or has stacks below it.
    home: PathBuf,
}

pub enum Contents {
    Values(Values),
    /// 0.11's parser does not read it. It may be in a later syntax.
    Unreadable,
    Encrypted,
    /// A `terraform` block that is copied into place.
    BackendBlock,
    State {
        lineage: String,
        /// The types of the root module's resources, and the names of the modules that it calls.
        declared: BTreeSet<String>,
    },
}

impl File {
    pub fn values(&self) -> Option<&Values> {
        match &self.contents {
            Contents::Values(values) => Some(values),
            _ => None,
        }
    }

    /// Its values, if they are settings for this stack's backend.
    pub fn backend_settings(&self, stack: &Folder) -> Option<Values> {
        // A stack may have a variable `bucket`, to read the states of others.
        let is_variable =
            |name: &str| !self.words.says_backend && stack.variables.contains_key(name);
        backend_settings::among(self.values()?, is_variable)
    }
}

/// A file as one stack sees it.
pub struct Candidate<'a> {
    pub file: &'a File,
    pub environment: Environment,
    /// Whether its place or name gives it to this stack alone.
    pub is_own: bool,
}

impl Candidate<'_> {
    /// Files are layered in this order: the common before the environment's, and the shared before the stack's own.
    pub fn rank(&self) -> impl Ord + use<> {
        (
            self.environment.is_named(),
            self.is_own,
            self.file.home.iter().count(),
            self.environment.words.len(),
            self.file.words.is_late,
            self.file.words.folders.len(),
        )
    }
}

/// A folder that is a stack or has stacks below it.
#[derive(Default)]
struct Home {
    is_stack: bool,
    /// How many stacks lie in or below it.
    stacks: usize,
    /// For each name of a folder below it, how many stacks lie in or below a folder of that name.
    folders: HashMap<String, usize>,
    /// The positions of its files, by the rarest folder that they are named after.
    files: HashMap<Option<String>, Vec<usize>>,
}

pub struct Files {
    pub all: Vec<File>,
    homes: HashMap<PathBuf, Home>,
}

impl Files {
    /// Reads those of `paths` that may describe a deployment of one of the stacks.
    pub fn read(paths: &[PathBuf], stacks: &[&Folder]) -> Self {
        let mut homes: HashMap<PathBuf, Home> = HashMap::new();
        for stack in stacks {
            for (dir, steps) in ways_to(stack) {
                let home = homes.entry(dir.to_owned()).or_default();
                home.is_stack |= steps.is_empty();
                home.stacks += 1;
                for step in steps {
                    *home.folders.entry(step.clone()).or_default() += 1;
                }
            }
        }
        let all: Vec<File> = paths
            .par_iter()
            .filter_map(|path| read(path, &homes))
            .collect();
        for (position, file) in all.iter().enumerate() {
            if let Some(home) = homes.get_mut(&file.home) {
                let rarest = home.rarest_folder(file).cloned();
                home.files.entry(rarest).or_default().push(position);
            }
        }
        Self { all, homes }
    }

    /// The files that may be for this stack, in the order in which they would be layered.
    pub fn candidates(&self, stack: &Folder) -> Vec<Candidate<'_>> {
        let mut candidates = Vec::new();
        for (dir, steps) in ways_to(stack) {
            let home = &self.homes[dir];
            // Beside `prod/dev.tfvars`, `prod/prod.tfvars` is no common file.
            let is_implied = |word: &String| {
                stack.steps.contains(word) && !(steps.is_empty() && is_environment(word))
            };
            let mut keys: BTreeSet<Option<String>> = steps.iter().cloned().map(Some).collect();
            // What lies with a stack is that stack's, unless it is named after one further down.
            if steps.is_empty() || !home.is_stack {
                keys.insert(None);
            }
            for &position in keys.iter().filter_map(|key| home.files.get(key)).flatten() {
                let file = &self.all[position];
                let mut folders = file.words.folders.iter();
                if folders.any(|name| home.folders.contains_key(name) && !steps.contains(name)) {
                    continue;
                }
                let sharers = home
                    .rarest_folder(file)
                    .map_or(home.stacks, |name| home.folders[name]);
                candidates.push(Candidate {
                    file,
                    environment: file.words.environment(is_implied),
                    is_own: sharers == 1
                        || steps
                            .last()
                            .is_none_or(|name| file.words.folders.contains(name)),
                });
            }
        }
        candidates.sort_by_key(|candidate| (candidate.rank(), &candidate.file.path));
        candidates
    }
}

impl Home {
    fn rarest_folder<'a>(&self, file: &'a File) -> Option<&'a String> {
        let known = file
            .words
            .folders
            .iter()
            .filter(|name| self.folders.contains_key(*name));
        known.min_by_key(|name| self.folders[*name])
    }
}

/// Each folder from the stack's own up to the root, with the steps from there to the stack.
fn ways_to(stack: &Folder) -> impl Iterator<Item = (&Path, &[String])> {
    let ways = (0..=stack.steps.len())
        .rev()
        .map(|start| &stack.steps[start..]);
    stack.dir.ancestors().zip(ways)
}

fn read(path: &Path, homes: &HashMap<PathBuf, Home>) -> Option<File> {
    let ending = path.extension().unwrap_or_default();
    let is_variable_file = config::loading_by_name(path).is_some();
    let mentions_backend = |step: &std::ffi::OsStr| step.to_string_lossy().contains("backend");
    if !is_variable_file
        && ending != "tfstate"
        && !BACKEND_ENDINGS.iter().any(|known| ending == *known)
        && !path.iter().rev().take(2).any(mentions_backend)
    {
        return None;
    }
    let (dir, home) = path.ancestors().find_map(|dir| homes.get_key_value(dir))?;
    let is_folder = |name: &str| {
        home.folders.contains_key(name)
            || home.is_stack && dir.ends_with(name) && !is_environment(name)
    };
    let words = Words::of(path.strip_prefix(dir).ok()?, &is_folder);
    if words.is_sample() {
        return None;
    }
    // A pipe would never answer.
    let size = path.metadata().ok().filter(|file| file.is_file())?.len();
    let contents = if ending == "tfstate" {
        read_state(path)
    } else if is_variable_file {
        match config::read_settings(path) {
            Ok(values) if values.contains_key("terragrunt") => return None,
            Ok(values) if values.contains_key("sops") => Contents::Encrypted,
            Ok(values) => Contents::Values(values),
            Err(_) => Contents::Unreadable,
        }
    } else if size > MOST_BACKEND_BYTES {
        return None;
    } else {
        match config::read_backend_file(path) {
            Ok(BackendFile::Block(_)) => Contents::BackendBlock,
            Ok(BackendFile::Settings(values)) => {
                Contents::Values(backend_settings::among(&values, |_| false)?)
            }
            Err(_)
                if words.says_backend && BACKEND_ENDINGS.iter().any(|known| ending == *known) =>
            {
                Contents::Unreadable
            }
            Err(_) => return None,
        }
    };
    Some(File {
        path: path.to_owned(),
        real_path: path.canonicalize().ok()?,
        contents,
        is_variable_file,
        words,
        home: dir.clone(),
    })
}

/// Whether a local state exists and is not known to be empty.
pub fn holds_something(path: &Path) -> bool {
    let is_empty = |bytes: Vec<u8>| {
        bytes.is_empty() || State::parse(&bytes).is_ok_and(|state| state.holds_nothing())
    };
    path.is_file() && !std::fs::read(path).is_ok_and(is_empty)
}

fn read_state(path: &Path) -> Contents {
    let bytes = std::fs::read(path).unwrap_or_default();
    let Ok(state) = State::parse(&bytes) else {
        return Contents::Unreadable;
    };
    let mut declared = BTreeSet::new();
    for (address, _) in state
        .addresses()
        .filter(|(address, _)| address.mode == Mode::Managed)
    {
        declared.insert(
            address
                .module
                .names()
                .next()
                .unwrap_or(&address.type_name)
                .to_owned(),
        );
    }
    Contents::State {
        lineage: state.lineage().to_owned(),
        declared,
    }
}
