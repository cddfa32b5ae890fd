//! The folders that Terragrunt deploys, which need no entry.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::estate::terragrunt::{Source, Unit, World};

#[derive(Default)]
pub struct Terragrunt {
    pub units: Vec<PathBuf>,
    /// The units, and the folders whose settings they include.
    pub folders: HashSet<PathBuf>,
    /// The folders that a unit's `source` names.
    pub modules: HashSet<PathBuf>,
}

impl Terragrunt {
    pub fn find(root: &Path) -> Self {
        let mut found = Self::default();
        for unit in Unit::find(root, &World::default()) {
            found.modules.extend(match &unit.source {
                Some(Source::Remote(pin)) => own_folder(root, &pin.address),
                _ => unit.module().map(Path::to_owned),
            });
            let included = unit.includes.iter().filter_map(|file| file.parent());
            found.folders.extend(included.map(Path::to_owned));
            found.folders.insert(unit.dir.clone());
            found.units.push(unit.dir);
        }
        found
    }
}

/// A repository may name itself by its address, with the module's folder after `//`.
fn own_folder(root: &Path, address: &str) -> Option<PathBuf> {
    let (_, folder) = address.split('?').next()?.rsplit_once("//")?;
    root.join(folder).canonicalize().ok()
}
