//! Finds the binaries on this machine.

use std::collections::HashSet;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::binary::{identify_as, is_shim};
use super::cache::{entries, file_name};
use super::process::side_by_side;
use super::{Binary, BinarySource, Environment, IdentifyError, Package, Runner};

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
    let results = side_by_side(&candidates, |(path, origin)| {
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

/// The managers come first, so that a link on `PATH` which tfswitch may re-point yields to its target.
fn folders(environment: &Environment) -> Vec<(PathBuf, BinarySource)> {
    let mut folders = Vec::new();
    let mut add_versions = |origin, root: Option<PathBuf>, tools: &[&str]| {
        for version in root
            .iter()
            .flat_map(|root| tools.iter().flat_map(|tool| entries(&root.join(tool))))
        {
            // mise keeps links such as `latest` beside the versions.
            if origin != BinarySource::Mise || !version.is_symlink() {
                folders.extend([(version.join("bin"), origin), (version, origin)]);
            }
        }
    };
    for root in tfenv_roots(environment) {
        add_versions(BinarySource::Tfenv, Some(root), &["versions"]);
    }
    add_versions(
        BinarySource::Tenv,
        environment.path_or_home("TENV_ROOT", ".tenv"),
        &["Terraform", "OpenTofu"],
    );
    let installs = ["installs/terraform", "installs/opentofu"];
    add_versions(
        BinarySource::Asdf,
        environment.path_or_home("ASDF_DATA_DIR", ".asdf"),
        &installs,
    );
    let mise = || {
        Some(
            environment
                .path_or_home("XDG_DATA_HOME", ".local/share")?
                .join("mise"),
        )
    };
    add_versions(
        BinarySource::Mise,
        environment.path("MISE_DATA_DIR").or_else(mise),
        &installs,
    );
    for package in [Package::Terraform, Package::Tofu] {
        add_versions(BinarySource::Cache, package.folder(environment), &[""]);
    }
    folders.extend(
        environment
            .in_home(".terraform.versions")
            .map(|dir| (dir, BinarySource::Tfswitch)),
    );
    folders.extend(
        environment
            .search_path()
            .map(|dir| (dir, BinarySource::Path)),
    );
    folders
}

fn tfenv_roots(environment: &Environment) -> impl Iterator<Item = PathBuf> {
    // Homebrew's tfenv, like a clone in any other place, keeps the versions beside its own `bin`.
    let own = || {
        Some(
            environment
                .which("tfenv")?
                .canonicalize()
                .ok()?
                .parent()?
                .parent()?
                .to_owned(),
        )
    };
    let named = ["TFENV_CONFIG_DIR", "TFENV_ROOT"].map(|name| environment.path(name));
    let usual = [".tfenv", ".config/tfenv"].map(|dir| environment.in_home(dir));
    named.into_iter().chain(usual).chain([own()]).flatten()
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
