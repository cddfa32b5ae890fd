//! The folders that Terragrunt deploys, which need no entry.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;

use crate::config::{self, Repository};
use crate::secrets::pattern;

const FILE_NAMES: [&str; 3] = ["terraform.tfvars", "terragrunt.hcl", ".terragrunt"];

/// A `source`, without a function before it that gives the unit's own folder, and without its revision.
static SOURCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?m)^[^#\n]*\bsource\s*=\s*"(?:\$\{get_(?:tfvars|terragrunt)_dir\(\)\}/)?([^"?]+)"#)
});

#[derive(Default)]
pub struct Terragrunt {
    /// Every folder with Terragrunt's settings, including those that units only include.
    pub folders: BTreeSet<PathBuf>,
    pub units: Vec<PathBuf>,
    /// The folders that a unit's `source` names.
    pub modules: HashSet<PathBuf>,
}

impl Terragrunt {
    pub fn find(root: &Path, repository: &Repository) -> Self {
        let is_named = |path: &&Path| FILE_NAMES.iter().any(|name| path.ends_with(name));
        let paths: Vec<&Path> = repository.files().filter(is_named).collect();
        let settings = paths.into_par_iter().filter_map(|path| {
            let (dir, file) = (path.parent()?, config::read_source(path).ok()?);
            let may_be = !path.ends_with(FILE_NAMES[0]) || file.text.contains("terragrunt");
            (may_be && config::is_terragrunt_folder(dir)).then_some((dir, file))
        });
        let mut found = Self::default();
        for (dir, file) in settings.collect::<Vec<_>>() {
            found.folders.insert(dir.to_owned());
            for source in SOURCE.captures_iter(&file.text) {
                // The repository may name itself by its address, with the module's folder after `//`.
                let in_address = source[1].rsplit("//").next().unwrap_or_default();
                let places = [dir.join(&source[1]), root.join(in_address)];
                let module = places.iter().find_map(|place| place.canonicalize().ok());
                found.modules.extend(module);
            }
        }
        let above = found.folders.iter().flat_map(|dir| dir.ancestors().skip(1));
        let above: HashSet<&Path> = above.collect();
        let is_unit = |dir: &&PathBuf| {
            !above.contains(dir.as_path()) || repository.folders.contains_key(*dir)
        };
        found.units = found.folders.iter().filter(is_unit).cloned().collect();
        found
    }
}
