//! The installed provider binaries, and the versions that a stack's last `init` selected.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::cache::CacheEntry;
use super::environment::Environment;
use super::files::{entries, file_name, sha256};
use super::platform;
use crate::version::{Version, parse_version};

/// Where 0.14 and later note the providers that `init` selected.
pub const LOCK_FILE: &str = ".terraform.lock.hcl";
/// Folders below a plugin folder in the registry's layout: host, namespace, type, version, platform.
const REGISTRY_DEPTH: usize = 5;
/// What 0.11 and 0.12 take for the version of a file whose name has none. Later releases never select it.
pub(super) const NO_VERSION: Version = Version::new(0, 0, 0);
/// The nearest version that every release selects. The pin `~> 0.0.0` allows it too.
pub(super) const FIRST_VERSION: Version = Version::new(0, 0, 1);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provider {
    pub name: String,
    /// 0.0.0 for a file whose name has none, as in Terraform.
    pub version: Version,
    /// Absolute.
    pub path: PathBuf,
    /// The stack's last `init` selected this version.
    pub in_use: bool,
}

impl Provider {
    /// Reads a file name such as `terraform-provider-aws_v2.70.0_x4`.
    pub fn at(path: &Path) -> Option<Self> {
        let rest = file_name(path)
            .strip_prefix("terraform-provider-")?
            .to_lowercase();
        let (name, version) = match rest.split_once("_v") {
            Some((name, version)) => (name, parse_version(version.split("_x").next()?)?),
            None => (rest.as_str(), version_of_folder(path).unwrap_or(NO_VERSION)),
        };
        if !is_provider_name(name) || !path.is_file() {
            return None;
        }
        Some(Self {
            name: name.to_owned(),
            version,
            path: std::path::absolute(path).ok()?,
            in_use: false,
        })
    }
}

pub(super) fn is_provider_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
}

/// The version in `…/VERSION/PLATFORM/FILE`.
fn version_of_folder(path: &Path) -> Option<Version> {
    file_name(path.parent()?.parent()?).parse().ok()
}

/// Finds the providers of stacks. The folders that all stacks share are listed once.
pub struct ProviderSearch<'a> {
    environment: &'a Environment,
    /// In the user's plugin folders and in our cache.
    shared: Vec<Provider>,
    in_plugin_dir: Option<Vec<Provider>>,
}

impl<'a> ProviderSearch<'a> {
    /// Fails if `plugin_dir` is unreadable.
    pub fn new(environment: &'a Environment, plugin_dir: Option<&Path>) -> io::Result<Self> {
        if let Some(dir) = plugin_dir {
            // `below` would take an unreadable folder for an empty one.
            fs_err::read_dir(dir)?;
        }
        let trees = [
            environment.in_home(".terraform.d/plugins"),
            environment.path("TF_PLUGIN_CACHE_DIR"),
            configured_plugin_cache(environment),
            environment.in_home(".terraform.d/plugin-cache"),
            environment.provider_cache_dir(),
        ];
        let trees = trees.iter().flatten();
        Ok(Self {
            environment,
            shared: trees.flat_map(|dir| below(dir, REGISTRY_DEPTH)).collect(),
            in_plugin_dir: plugin_dir.map(|dir| below(dir, 0)),
        })
    }

    /// The providers in the plugin folder if there is one; otherwise those of the stack, of the user and of our
    /// cache. Each version is listed once, in order of name and version.
    pub fn installed(&self, stack: &Path) -> Vec<Provider> {
        let mut providers = match &self.in_plugin_dir {
            Some(providers) => providers.clone(),
            None => self.everywhere(stack),
        };
        keep_each_version_once(&mut providers);
        let in_use = selected(self.environment, stack, &providers);
        for provider in &mut providers {
            provider.in_use = in_use.get(&provider.name) == Some(&provider.version);
        }
        providers
    }

    /// The version of each provider that the stack's last `init` selected, even if it is not installed.
    pub fn in_use(&self, stack: &Path) -> BTreeMap<String, Version> {
        selected(self.environment, stack, &self.everywhere(stack))
    }

    fn everywhere(&self, stack: &Path) -> Vec<Provider> {
        let data_dir = self.environment.data_dir(stack);
        let mut trees = recorded_plugin_dirs(self.environment, stack);
        trees.extend([
            data_dir.join("plugins"),
            data_dir.join("providers"),
            stack.join("terraform.d/plugins"),
        ]);
        let own = trees.iter().flat_map(|dir| below(dir, REGISTRY_DEPTH));
        own.chain(self.shared.iter().cloned())
            .chain(below(stack, 0))
            .collect()
    }
}

/// The folders in the registry's layout from which the stack's `init` installs, without asking a registry.
pub fn local_mirrors(environment: &Environment, stack: &Path) -> Vec<PathBuf> {
    let mut mirrors = recorded_plugin_dirs(environment, stack);
    mirrors.push(stack.join("terraform.d/plugins"));
    mirrors.extend(environment.in_home(".terraform.d/plugins"));
    mirrors
}

/// The folders that the last `init -plugin-dir` was given.
pub(super) fn recorded_plugin_dirs(environment: &Environment, stack: &Path) -> Vec<PathBuf> {
    let dirs: Vec<PathBuf> = read_json(&environment.data_dir(stack).join("plugin_path"));
    dirs.iter().map(|dir| stack.join(dir)).collect()
}

/// `plugin_cache_dir` in the CLI configuration.
fn configured_plugin_cache(environment: &Environment) -> Option<PathBuf> {
    let file = environment.path_or_home("TF_CLI_CONFIG_FILE", ".terraformrc")?;
    let text = std::fs::read_to_string(file).ok()?;
    let line = text
        .lines()
        .find(|line| line.trim_start().starts_with("plugin_cache_dir"))?;
    let dir = line.split('"').nth(1)?;
    match ["$HOME/", "${HOME}/"]
        .iter()
        .find_map(|home| dir.strip_prefix(home))
    {
        Some(relative) => environment.in_home(relative),
        None => Some(dir.into()),
    }
}

/// The providers for this platform in `dir` and up to `depth` folders below it.
pub(super) fn below(dir: &Path, depth: usize) -> Vec<Provider> {
    let mut found = Vec::new();
    for path in entries(dir) {
        match Provider::at(&path) {
            Some(provider) => found.push(provider),
            None if depth > 0 && is_searched(file_name(&path)) => {
                found.extend(below(&path, depth - 1))
            }
            None => {}
        }
    }
    found
}

fn is_searched(folder: &str) -> bool {
    !folder.starts_with('.') && !platform::is_foreign(folder)
}

fn keep_each_version_once(providers: &mut Vec<Provider>) {
    let mut seen = HashSet::new();
    providers.retain(|provider| seen.insert((provider.name.clone(), provider.version.clone())));
    providers.sort_by(|a, b| (&a.name, &a.version).cmp(&(&b.name, &b.version)));
}

/// Each generation of Terraform records its selection in its own way; a later one's record wins.
fn selected(
    environment: &Environment,
    stack: &Path,
    installed: &[Provider],
) -> BTreeMap<String, Version> {
    let plugins = environment.data_dir(stack).join("plugins");
    let mut versions = selected_by_hash(environment, stack, installed);
    let in_selections = read_json::<BTreeMap<String, Selection>>(&plugins.join("selections.json"));
    for (address, selection) in in_selections.into_iter().chain(in_lock_file(stack)) {
        if let Some(name) = address.rsplit('/').next()
            && let Some(version) = parse_version(&selection.version)
        {
            versions.insert(name.to_owned(), version);
        }
    }
    versions
}

#[derive(Deserialize)]
struct Selection {
    version: String,
}

/// From 0.14 on.
fn in_lock_file(stack: &Path) -> BTreeMap<String, Selection> {
    #[derive(Deserialize)]
    struct LockFile {
        provider: BTreeMap<String, Selection>,
    }
    let text = std::fs::read_to_string(stack.join(LOCK_FILE)).ok();
    text.and_then(|text| hcl::from_str::<LockFile>(&text).ok())
        .map(|file| file.provider)
        .unwrap_or_default()
}

/// Up to 0.12, `lock.json` has only the hash of each selected file. Hashing a provider is slow, and is
/// needless where `init` had just one version to choose from.
fn selected_by_hash(
    environment: &Environment,
    stack: &Path,
    installed: &[Provider],
) -> BTreeMap<String, Version> {
    let plugins = environment.data_dir(stack).join("plugins");
    let hashes: BTreeMap<String, String> = platform::runnable()
        .iter()
        .rev()
        .flat_map(|platform| read_json::<BTreeMap<_, _>>(&plugins.join(platform).join("lock.json")))
        .collect();
    if hashes.is_empty() {
        return BTreeMap::new();
    }
    let mut searched: Vec<Provider> = match recorded_plugin_dirs(environment, stack).as_slice() {
        [] => {
            let mut dirs = vec![plugins, stack.join("terraform.d/plugins")];
            if let Some(dir) = environment.in_home(".terraform.d/plugins") {
                dirs.push(dir);
            }
            let in_dirs = dirs.iter().flat_map(|dir| below(dir, 1));
            in_dirs.chain(below(stack, 0)).collect()
        }
        recorded => recorded.iter().flat_map(|dir| below(dir, 0)).collect(),
    };
    keep_each_version_once(&mut searched);
    let select = |(name, hash): (String, String)| {
        let candidates: Vec<_> = searched
            .iter()
            .filter(|provider| provider.name == name)
            .collect();
        let chosen = match candidates.as_slice() {
            [only] => *only,
            _ => candidates
                .into_iter()
                .rev()
                .chain(installed.iter().filter(|provider| provider.name == name))
                .find(|provider| hash_of(environment, &provider.path).as_ref() == Some(&hash))?,
        };
        Some((name, chosen.version.clone()))
    };
    hashes.into_iter().filter_map(select).collect()
}

fn hash_of(environment: &Environment, file: &Path) -> Option<String> {
    let entry = CacheEntry::about_file(environment, "hashes", file);
    if let Some(hash) = entry.read()
        && !hash.is_empty()
    {
        return Some(hash);
    }
    let hash = std::fs::File::open(file).and_then(sha256).ok()?;
    entry.write(&hash);
    Some(hash)
}

/// Reads a JSON file that Terraform keeps. A missing or damaged one counts as empty.
fn read_json<T: DeserializeOwned + Default>(path: &Path) -> T {
    std::fs::read(path)
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default()
}
