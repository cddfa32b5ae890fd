//! What kind of place the `source` of a module call names.

/// Decided when the caller is loaded, since 0.11 took any name of an existing folder for that folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleSource {
    /// A path that starts with `./`, `../` or `/`.
    Local,
    /// A folder without such a start, which only 0.11 takes for one.
    BareLocal,
    /// `[HOST/]NAMESPACE/NAME/PROVIDER[//FOLDER]`.
    Registry,
    /// Anything else that `init` downloads.
    Remote,
}

impl ModuleSource {
    /// `is_folder` says whether a folder lies at `source`, seen from the caller.
    pub fn of(source: &str, is_folder: bool) -> Self {
        if ["./", "../", "/"]
            .iter()
            .any(|start| source.starts_with(start))
        {
            Self::Local
        } else if is_folder && !source.is_empty() {
            Self::BareLocal
        } else if is_registry_address(source) {
            Self::Registry
        } else {
            Self::Remote
        }
    }

    pub fn is_folder(self) -> bool {
        matches!(self, Self::Local | Self::BareLocal)
    }
}

/// Whether it is a registry address that names no host of its own.
pub fn is_from_public_registry(source: &str) -> bool {
    let first = package(source).split('/').next().unwrap_or_default();
    is_registry_address(source) && !first.contains(['.', ':'])
}

/// A source without the parts that later releases add when they record it.
pub(super) fn package(source: &str) -> &str {
    let prefixes = ["registry.terraform.io/", "registry.opentofu.org/"];
    prefixes
        .iter()
        .find_map(|host| source.strip_prefix(host))
        .unwrap_or(source)
}

fn is_registry_address(source: &str) -> bool {
    let package = source.split("//").next().unwrap_or_default();
    let is_name = |name: &&str| !name.is_empty() && !name.contains(['.', ':', '?', '@']);
    match package.split('/').collect::<Vec<_>>().as_slice() {
        ["github.com" | "bitbucket.org", ..] => false,
        [host, names @ ..] if names.len() == 3 => !host.contains("::") && names.iter().all(is_name),
        names => names.len() == 3 && names.iter().all(is_name),
    }
}
