//! Finds the binaries on this machine.

use std::collections::HashSet;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::binary::{Binary, BinarySource};
use super::environment::Environment;
use super::files::{entries, file_name};
use super::identify::{IdentifyError, identify_as, is_shim};
use super::install::Package;
use super::process::in_parallel;
use super::runner::Runner;

#[derive(Debug, Default)]
pub struct Discovery {
    /// In order of release and version.
    pub binaries: Vec<Binary>,
    /// Files that are named like Terraform but do not answer like it.
    pub rejected: Vec<IdentifyError>,
}

/// Looks in the version managers' folders, on `PATH` and in our cache. After a cancel the result is partial.
pub fn discover(runner: &Runner) -> Discovery {
    let mut seen = HashSet::new();
    let candidates: Vec<_> = folders(runner.environment())
        .into_iter()
        .flat_map(|(dir, origin)| entries(&dir).into_iter().map(move |path| (path, origin)))
        .filter(|(path, _)| {
            is_terraform_name(file_name(path)) && is_executable(path) && !is_shim(path)
        })
        .filter(|(path, _)| seen.insert(path.canonicalize().ok()))
        .collect();
    let results = in_parallel(&candidates, |(path, origin)| {
        identify_as(runner, path.clone(), *origin)
    });
    let mut discovery = Discovery::default();
    for result in results {
        match result {
            Ok(binary) => discovery.binaries.push(binary),
            Err(error) => discovery.rejected.push(error),
        }
    }
    discovery
        .binaries
        .sort_by(|a, b| (a.release, &a.version).cmp(&(b.release, &b.version)));
    discovery
}

/// The folders to search. The version managers' come first, so that a binary is found under its own path
/// and not through a link on `PATH`, which tfswitch may later point elsewhere.
fn folders(environment: &Environment) -> Vec<(PathBuf, BinarySource)> {
    let mut folders = Vec::new();
    for (parent, origin) in version_lists(environment) {
        for version in entries(&parent) {
            // mise keeps links such as `latest` beside the versions.
            if origin != BinarySource::Mise || !version.is_symlink() {
                folders.push((version.join("bin"), origin));
                folders.push((version, origin));
            }
        }
    }
    if let Some(dir) = environment.in_home(".terraform.versions") {
        folders.push((dir, BinarySource::Tfswitch));
    }
    for dir in environment.search_path() {
        folders.push((dir, BinarySource::Path));
    }
    folders
}

/// The folders that hold one folder for each installed version.
fn version_lists(environment: &Environment) -> Vec<(PathBuf, BinarySource)> {
    let mut lists = Vec::new();
    for root in tfenv_roots(environment) {
        lists.push((root.join("versions"), BinarySource::Tfenv));
    }
    let installs = ["installs/terraform", "installs/opentofu"];
    let tenv = environment.path_or_home("TENV_ROOT", ".tenv");
    let asdf = environment.path_or_home("ASDF_DATA_DIR", ".asdf");
    for (origin, root, tools) in [
        (BinarySource::Tenv, tenv, ["Terraform", "OpenTofu"]),
        (BinarySource::Asdf, asdf, installs),
        (BinarySource::Mise, mise_root(environment), installs),
    ] {
        if let Some(root) = root {
            lists.extend(tools.map(|tool| (root.join(tool), origin)));
        }
    }
    for package in [Package::Terraform, Package::Tofu] {
        if let Some(folder) = package.folder(environment) {
            lists.push((folder, BinarySource::Cache));
        }
    }
    lists
}

fn mise_root(environment: &Environment) -> Option<PathBuf> {
    if let Some(root) = environment.path("MISE_DATA_DIR") {
        return Some(root);
    }
    let data = environment.path_or_home("XDG_DATA_HOME", ".local/share")?;
    Some(data.join("mise"))
}

fn tfenv_roots(environment: &Environment) -> impl Iterator<Item = PathBuf> {
    let roots = [
        environment.path("TFENV_CONFIG_DIR"),
        environment.path("TFENV_ROOT"),
        environment.in_home(".tfenv"),
        environment.in_home(".config/tfenv"),
        root_of_tfenv_on_path(environment),
    ];
    roots.into_iter().flatten()
}

/// Homebrew's tfenv, like a clone in any other place, keeps the versions beside its own `bin`.
fn root_of_tfenv_on_path(environment: &Environment) -> Option<PathBuf> {
    let program = environment.which("tfenv")?.canonicalize().ok()?;
    Some(program.parent()?.parent()?.to_owned())
}

/// `terraform`, `tofu`, and either with a version; not `terraform-docs` or `terraform-ls`.
fn is_terraform_name(name: &str) -> bool {
    let suffix = ["terraform", "tofu", "opentofu"]
        .iter()
        .find_map(|stem| name.strip_prefix(stem));
    suffix.is_some_and(|suffix| {
        let version = suffix.trim_start_matches(['-', '_', '.', '@', 'v']);
        suffix.is_empty()
            || !version.is_empty()
                && version
                    .chars()
                    .all(|c| c.is_ascii_digit() || "._-".contains(c))
    })
}

fn is_executable(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|stat| stat.is_file() && stat.permissions().mode() & 0o111 != 0)
}
