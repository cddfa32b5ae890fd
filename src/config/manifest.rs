//! Where `init` put the remote modules.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::outline::ModuleCall;
use crate::state::ModulePath;
use crate::version::{Constraint, parse_version};

/// `.terraform/modules/modules.json`, in which 0.11's and 0.12's entries stand side by side.
#[derive(Default)]
pub(super) struct Manifest {
    root: PathBuf,
    by_source: HashMap<String, Vec<Entry>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Stored {
    modules: Vec<Entry>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Entry {
    key: String,
    source: String,
    version: String,
    dir: PathBuf,
    /// The module's folder inside `dir`. Only 0.11 writes it.
    root: PathBuf,
}

impl Manifest {
    /// A manifest that is absent or unreadable lists nothing.
    pub fn read(root: &Path) -> Self {
        let bytes = std::fs::read(root.join(".terraform/modules/modules.json")).unwrap_or_default();
        let mut manifest = Self {
            root: root.to_owned(),
            ..Self::default()
        };
        for entry in serde_json::from_slice::<Stored>(&bytes)
            .unwrap_or_default()
            .modules
        {
            manifest
                .by_source
                .entry(package(entry.source()).to_owned())
                .or_default()
                .push(entry);
        }
        manifest
    }

    /// The folder of the module that `call`, at `path`, names.
    pub fn find(&self, path: &ModulePath, call: &ModuleCall) -> Option<PathBuf> {
        let wanted: Constraint = call
            .version
            .as_ref()
            .and_then(|pin| pin.value.parse().ok())
            .unwrap_or_default();
        let entries = self.by_source.get(package(&call.source.as_ref()?.value))?;
        let fits = |entry: &&Entry| {
            parse_version(&entry.version).is_none_or(|version| wanted.allows(&version))
        };
        // 0.11 shares one copy of a registry module between calls, so any entry may be the one.
        let rank = |entry: &&Entry| {
            (
                entry.is_for(path),
                parse_version(&entry.version),
                entry.is_legacy(),
            )
        };
        let entry = entries.iter().filter(fits).max_by_key(rank)?;
        self.root
            .join(&entry.dir)
            .join(&entry.root)
            .canonicalize()
            .ok()
    }
}

impl Entry {
    /// 0.11's keys read `1.name;source|name;source.version`, later ones `name.name`.
    fn is_legacy(&self) -> bool {
        self.key.contains(';')
    }

    fn source(&self) -> &str {
        let Some((_, source)) = self.key.rsplit_once(';') else {
            return &self.source;
        };
        source
            .strip_suffix(&format!(".{}", self.version))
            .unwrap_or(source)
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

/// A source without the parts that later releases add when they record it.
fn package(source: &str) -> &str {
    let prefixes = ["registry.terraform.io/", "registry.opentofu.org/"];
    prefixes
        .iter()
        .find_map(|host| source.strip_prefix(host))
        .unwrap_or(source)
}
