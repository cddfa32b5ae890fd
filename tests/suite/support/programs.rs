//! Binaries and providers, fetched by the product's own installer.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tfuplift::internals::{
    Binary, Environment, Installed, Installer, Provider, Release, Runner, lay_out_launchers,
    lay_out_providers,
};

const USUAL_VERSIONS: [&str; 6] = [
    "aws@2.70.0",
    "local@1.4.0",
    "null@2.1.2",
    "random@2.3.0",
    "template@2.2.0",
    "tls@2.2.0",
];

/// The real binaries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tf {
    V0_11,
    V0_12,
    V0_13,
    V1_3,
    V1_15,
    Tofu,
}

impl Tf {
    pub fn binary(self) -> Binary {
        let request = match self {
            Self::V0_11 => "0.11.14",
            Self::V0_12 => "0.12.31",
            Self::V0_13 => "0.13.7",
            Self::V1_3 => "1.3.9",
            Self::V1_15 => "1.15.5",
            Self::Tofu => "tofu@1.11.5",
        };
        install(request).binary().unwrap()
    }

    pub fn path(self) -> PathBuf {
        self.binary().path
    }
}

pub(super) fn install(request: &str) -> Installed {
    let installer = Installer::new(&Runner::new(Environment::from_process()));
    installer
        .install(&request.parse().unwrap())
        .unwrap_or_else(|error| panic!("{request}: {error}"))
}

pub fn terragrunt() -> PathBuf {
    install("terragrunt@1.0.6").path
}

/// `random` for its usual version, or `template@1.0.0` for another.
pub fn provider(name: &str) -> Provider {
    let usual = USUAL_VERSIONS
        .into_iter()
        .find(|request| request.split('@').next() == Some(name));
    install(usual.unwrap_or(name)).provider().unwrap()
}

/// A flat plugin folder with these providers, named as for [`provider`]. Tests share it: never write to it.
pub fn plugins(names: &[impl AsRef<str>]) -> PathBuf {
    registry_plugins(Release::V0_12, names)
}

/// A plugin folder in the shape that `release` reads.
pub fn registry_plugins(release: Release, names: &[impl AsRef<str>]) -> PathBuf {
    let providers: Vec<_> = names.iter().map(|name| provider(name.as_ref())).collect();
    let label: String = providers
        .iter()
        .map(|p| format!("+{}-{}", p.name, p.version))
        .collect();
    let dir = tests_cache()
        .join("plugins")
        .join(format!("{release}{label}"));
    lay_out_providers(&dir, release, &providers, &BTreeMap::new()).unwrap();
    dir
}

/// The same in `dir`, with scripts in place of links. That spares Terraform the checksum of a large provider.
pub fn launchers(dir: &Path, release: Release, names: &[&str]) {
    let providers: Vec<_> = names.iter().map(|name| provider(name)).collect();
    lay_out_launchers(dir, release, &providers, &BTreeMap::new()).unwrap();
}

/// The tests' folder in the installer's cache, so that our links are deleted together with their targets.
pub(super) fn tests_cache() -> PathBuf {
    Environment::from_process()
        .cache_dir()
        .unwrap()
        .join("tests")
}

/// What the stacks in `tests/cases` need.
pub const CASE_PROVIDERS: [&str; 6] = [
    "local",
    "null",
    "random",
    "template@1.0.0",
    "template",
    "tls",
];
