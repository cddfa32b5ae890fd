//! Plugin folders made of links, in the shape that each release reads with `-plugin-dir`.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::platform;
use super::providers::Provider;
use crate::version::Release;

/// Links `providers` into `dir`, creating it: flat up to 0.12, and from 0.13 under each provider's source
/// address. `sources` maps a name to `[HOST/]NAMESPACE/TYPE`; the default is `hashicorp/NAME`.
pub fn lay_out_providers<'a>(
    dir: &Path,
    release: Release,
    providers: impl IntoIterator<Item = &'a Provider>,
    sources: &BTreeMap<String, String>,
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
            link(
                path,
                &dir.join(format!("terraform-provider-{name}_v{version}")),
            )?;
            continue;
        }
        for [host, namespace, kind] in addresses(release, name, sources.get(name))? {
            for platform in platform::runnable() {
                let folder = dir.join(PathBuf::from_iter([
                    &host,
                    &namespace,
                    &kind,
                    &version.to_string(),
                    &platform,
                ]));
                fs_err::create_dir_all(&folder)?;
                link(
                    path,
                    &folder.join(format!("terraform-provider-{kind}_v{version}")),
                )?;
            }
        }
    }
    Ok(())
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
