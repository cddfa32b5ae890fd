//! Where `init` put the remote modules.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::outline::ModuleCall;
use super::source::package;
use crate::state::ModulePath;
use crate::version::{Constraint, parse_version};

/// In a root module, where `init` keeps its data unless `TF_DATA_DIR` names another place.
pub(super) const DATA_FOLDER: &str = ".terraform";
/// Where `init` then puts modules.
pub const MODULES_FOLDER: &str = ".terraform/modules";
/// In a root module in which `init` has installed no modules, the data folder of our own `terraform get`.
pub const OWN_DATA_FOLDER: &str = ".tfuplift/downloads";
const FILE: &str = "modules.json";

/// `modules.json`, in which 0.11's and 0.12's entries stand side by side.
#[derive(Default)]
pub struct Manifest {
    /// The folder that holds it and the downloads. Absolute, with links resolved if it exists.
    pub folder: PathBuf,
    /// Their folders are absolute.
    entries: Vec<ManifestEntry>,
    /// Positions in `entries`.
    by_source: HashMap<String, Vec<usize>>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "PascalCase")]
struct Stored {
    modules: Vec<ManifestEntry>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct ManifestEntry {
    pub key: String,
    pub source: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub version: String,
    pub dir: PathBuf,
    /// The module's folder inside `dir`. Only 0.11 writes it.
    pub root: PathBuf,
}

impl Stored {
    fn read(folder: &Path) -> Self {
        let bytes = std::fs::read(folder.join(FILE)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }
}

impl Manifest {
    /// That of a folder in which Terraform has run without `TF_DATA_DIR`, as it does in our copies.
    pub fn read(root: &Path) -> Self {
        Self::read_with(root, &root.join(DATA_FOLDER))
    }

    /// That of the stack's own `init`, or else ours. One that is absent or unreadable lists nothing.
    pub fn read_with(root: &Path, data_folder: &Path) -> Self {
        let installed = data_folder.join("modules");
        let folder = if installed.join(FILE).exists() {
            installed
        } else {
            root.join(OWN_DATA_FOLDER).join("modules")
        };
        let stored = Stored::read(&folder);
        let mut manifest = Self {
            folder: folder.canonicalize().unwrap_or(folder),
            ..Self::default()
        };
        for mut entry in stored.modules {
            let source = package(entry.source()).to_owned();
            let positions = manifest.by_source.entry(source).or_default();
            positions.push(manifest.entries.len());
            entry.dir = root.join(&entry.dir);
            manifest.entries.push(entry);
        }
        manifest
    }

    /// Whether the operator has installed modules in a stack's data folder.
    pub fn is_from_init(data_folder: &Path) -> bool {
        data_folder.join("modules").join(FILE).exists()
    }

    /// Whether two data folders have one module from a registry, and in different versions.
    pub fn have_other_versions(first: &Path, second: &Path) -> bool {
        let versions = |data_folder: &Path| {
            let mut versions: HashMap<String, BTreeSet<String>> = HashMap::new();
            for entry in Stored::read(&data_folder.join("modules")).modules {
                if !entry.version.is_empty() {
                    versions
                        .entry(entry.source)
                        .or_default()
                        .insert(entry.version);
                }
            }
            versions
        };
        let (first, second) = (versions(first), versions(second));
        let mut shared = first
            .iter()
            .filter_map(|(source, own)| Some((own, second.get(source)?)));
        shared.any(|(own, other)| own != other)
    }

    /// Whether this is the `modules` of some data folder. A repository may have a `modules.json` of its own.
    pub(super) fn is_in(folder: &Path) -> bool {
        let is_of_init =
            |entry: &ManifestEntry| !entry.key.is_empty() && entry.dir != Path::new("");
        folder.ends_with("modules") && Stored::read(folder).modules.iter().any(is_of_init)
    }

    /// Writes the manifest of the modules in `folder`. Of entries with one key the last is kept, since Terraform
    /// rejects a second.
    pub fn write(folder: &Path, entries: Vec<ManifestEntry>) -> std::io::Result<()> {
        let by_key: BTreeMap<_, _> = entries
            .into_iter()
            .map(|entry| (entry.key.clone(), entry))
            .collect();
        let modules = by_key.into_values().collect();
        fs_err::write(folder.join(FILE), serde_json::to_vec(&Stored { modules })?)
    }

    /// The entries of downloads, each with its folder as a path inside [`Self::folder`].
    ///
    /// 0.11 also lists each local module, as a link in that folder, and trusts the entry without a look at the link.
    pub fn downloads(&self) -> impl Iterator<Item = ManifestEntry> {
        let entries = self.entries.iter();
        entries
            .filter(|entry| !entry.dir.is_symlink())
            .filter_map(|entry| {
                let real = entry.dir.canonicalize().ok()?;
                Some(ManifestEntry {
                    dir: real.strip_prefix(&self.folder).ok()?.to_owned(),
                    ..entry.clone()
                })
            })
    }

    /// The folder of each download of this `source` in one of the `versions`.
    pub fn folders_of(&self, source: &str, versions: &Constraint) -> impl Iterator<Item = PathBuf> {
        self.entries_of(source, versions)
            .filter_map(ManifestEntry::module_dir)
    }

    fn entries_of<'a>(
        &'a self,
        source: &str,
        versions: &Constraint,
    ) -> impl Iterator<Item = &'a ManifestEntry> {
        let positions = self.by_source.get(package(source)).into_iter().flatten();
        let entries = positions.map(|position| &self.entries[*position]);
        entries.filter(|entry| {
            parse_version(&entry.version).is_none_or(|version| versions.allows(&version))
        })
    }

    /// The entry of the download that `call`, at `path`, names.
    pub fn entry_for(&self, path: &ModulePath, call: &ModuleCall) -> Option<&ManifestEntry> {
        let (source, versions) = (&call.source.as_ref()?.value, call.versions());
        // 0.11 shares one copy of a registry module between calls, so any entry may be the one.
        let rank = |entry: &&ManifestEntry| {
            (
                entry.is_for(path),
                parse_version(&entry.version),
                entry.is_legacy(),
            )
        };
        self.entries_of(source, &versions).max_by_key(rank)
    }
}

impl ManifestEntry {
    /// The module's folder, with links resolved, if it exists.
    pub fn module_dir(&self) -> Option<PathBuf> {
        self.dir.join(&self.root).canonicalize().ok()
    }

    /// 0.11's keys read `1.name;source|name;source.version`, later ones `name.name`.
    fn is_legacy(&self) -> bool {
        self.key.contains(';')
    }

    fn source(&self) -> &str {
        let Some((_, source)) = self.key.rsplit_once(';') else {
            return &self.source;
        };
        source.trim_suffix(&format!(".{}", self.version))
    }

    fn is_for(&self, path: &ModulePath) -> bool {
        match self.key.strip_prefix("1.") {
            Some(steps) if self.is_legacy() => steps
                .split('|')
                .filter_map(|step| step.split([';', '#']).next())
                .eq(path.names()),
            _ => self.key.split('.').eq(path.names()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_folders_differ_only_in_the_version_of_a_module_that_both_have() {
        let root = tempfile::tempdir().unwrap();
        let folder = |source: &str, version: &str| {
            let folder = root.path().join(format!("{source}{version}"));
            let listed = serde_json::json!({"Modules": [{"Source": source, "Version": version}]});
            std::fs::create_dir_all(folder.join("modules")).unwrap();
            std::fs::write(folder.join("modules").join(FILE), listed.to_string()).unwrap();
            folder
        };
        let first = folder("a", "1.0.0");
        assert!(Manifest::have_other_versions(&first, &folder("a", "1.1.0")));
        assert!(!Manifest::have_other_versions(
            &first,
            &folder("b", "1.1.0")
        ));
        assert!(!Manifest::have_other_versions(&first, &first));
    }
}
