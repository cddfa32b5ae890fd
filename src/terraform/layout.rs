//! Plugin folders that lead to installed providers, in the shape that each release reads with `-plugin-dir`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use fs_err::os::unix::fs::OpenOptionsExt;

use super::platform;
use super::providers::{FIRST_VERSION, NO_VERSION, Provider};
use crate::version::Release;

/// Links `providers` into `dir`, creating it: flat up to 0.12, and from 0.13 under each provider's source
/// address. `sources` maps a name to `[HOST/]NAMESPACE/TYPE`; the default is `hashicorp/NAME`.
pub fn lay_out_providers<'a>(
    dir: &Path,
    release: Release,
    providers: impl IntoIterator<Item = &'a Provider>,
    sources: &BTreeMap<String, String>,
) -> io::Result<()> {
    lay_out(dir, release, providers, sources, link)
}

/// The same folder, with a small script in place of each link. Terraform takes the checksum of every provider file at
/// each command, which for a large provider is half the time of a plan.
pub fn lay_out_launchers<'a>(
    dir: &Path,
    release: Release,
    providers: impl IntoIterator<Item = &'a Provider>,
    sources: &BTreeMap<String, String>,
) -> io::Result<()> {
    lay_out(dir, release, providers, sources, write_launcher)
}

fn lay_out<'a>(
    dir: &Path,
    release: Release,
    providers: impl IntoIterator<Item = &'a Provider>,
    sources: &BTreeMap<String, String>,
    place: fn(&Path, &Path) -> io::Result<()>,
) -> io::Result<()> {
    fs_err::create_dir_all(dir)?;
    for provider in providers {
        let Provider {
            name,
            version,
            path,
            ..
        } = provider;
        if release < Release::V0_13 {
            place(
                path,
                &dir.join(format!("terraform-provider-{name}_v{version}")),
            )?;
            continue;
        }
        for [host, namespace, kind] in addresses(release, name, sources.get(name))? {
            if *version == NO_VERSION {
                return Err(needs_a_version(provider, [&host, &namespace, &kind]));
            }
            for platform in platform::runnable() {
                let folder = dir.join(PathBuf::from_iter([
                    &host,
                    &namespace,
                    &kind,
                    &version.to_string(),
                    &platform,
                ]));
                fs_err::create_dir_all(&folder)?;
                place(
                    path,
                    &folder.join(format!("terraform-provider-{kind}_v{version}")),
                )?;
            }
        }
    }
    Ok(())
}

/// We could give it a version in our folder, but then the operator's own `init` would fail after the commit.
fn needs_a_version(provider: &Provider, [host, namespace, kind]: [&str; 3]) -> io::Error {
    let Provider { name, path, .. } = provider;
    let platform = platform::runnable().into_iter().next().unwrap_or_default();
    io::Error::other(format!(
        "provider {name} has no version in its file name, which Terraform 0.13 and later need. \
         Rename {} to terraform-provider-{name}_v{FIRST_VERSION}, and try again. \
         For your own `init` after the migration, also put a copy named terraform-provider-{kind}_v{FIRST_VERSION} \
         in ~/.terraform.d/plugins/{host}/{namespace}/{kind}/{FIRST_VERSION}/{platform}/",
        path.display()
    ))
}

fn addresses(
    release: Release,
    name: &str,
    source: Option<&String>,
) -> io::Result<Vec<[String; 3]>> {
    let source = source.map_or(name, String::as_str).to_lowercase();
    let parts: Vec<&str> = source.split('/').collect();
    let named = parts
        .iter()
        .all(|part| !part.is_empty() && !part.starts_with('.'));
    let address = match parts[..] {
        [kind] if named => [release.registry(), "hashicorp", kind],
        [namespace, kind] if named => [release.registry(), namespace, kind],
        [host, namespace, kind] if named => [host, namespace, kind],
        _ => {
            let message = format!("{source:?} is not a provider source such as hashicorp/{name}");
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
    };
    let mut addresses = vec![address.map(str::to_owned)];
    if release == Release::V0_13 {
        // 0.13 looks here for the providers that an older state names.
        addresses.push([release.registry(), "-", name].map(str::to_owned));
    }
    Ok(addresses)
}

fn link(binary: &Path, at: &Path) -> io::Result<()> {
    match fs_err::os::unix::fs::symlink(binary, at) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        result => result,
    }
}

fn write_launcher(binary: &Path, at: &Path) -> io::Result<()> {
    let binary = std::path::absolute(binary)?;
    let quoted =
        shlex::bytes::try_quote(binary.as_os_str().as_bytes()).map_err(io::Error::other)?;
    let mut file = fs_err::OpenOptions::new()
        .write(true)
        .create(true)
        .truncate(true)
        .mode(0o700)
        .open(at)?;
    file.write_all(&[b"#!/bin/sh\nexec ", &*quoted, b" \"$@\"\n"].concat())
}
