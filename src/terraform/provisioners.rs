//! Provisioners that are plugins, and not part of Terraform.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::binary::Binary;
use super::environment::Environment;
use super::files::{entries, file_name};
use super::platform;
use super::providers::recorded_plugin_dirs;

const PREFIX: &str = "terraform-provisioner-";

/// Links into `folder` the provisioners of `plugin_dir`, and those that Terraform finds when it is run in `stack`.
/// With `-plugin-dir`, every release looks for them at the top of that folder and nowhere else.
pub fn link_provisioners(
    folder: &Path,
    environment: &Environment,
    binary: &Binary,
    stack: &Path,
    plugin_dir: Option<&Path>,
) -> io::Result<()> {
    let mut dirs = Vec::from_iter(plugin_dir.map(Path::to_owned));
    dirs.extend(search_path(environment, binary, stack));
    // Of two files with one name, Terraform takes the first. It chooses among versions by itself.
    let mut by_name = BTreeMap::new();
    for path in dirs.iter().flat_map(|dir| entries(dir)) {
        if file_name(&path).starts_with(PREFIX) && path.is_file() {
            by_name.entry(file_name(&path).to_owned()).or_insert(path);
        }
    }
    for (name, path) in by_name {
        fs_err::os::unix::fs::symlink(std::path::absolute(path)?, folder.join(name))?;
    }
    Ok(())
}

/// The folders that Terraform searches, in its order.
fn search_path(environment: &Environment, binary: &Binary, stack: &Path) -> Vec<PathBuf> {
    let mut dirs = recorded_plugin_dirs(environment, stack);
    dirs.push(stack.to_owned());
    // `binary` may be from our cache, while the operator runs the one on the PATH.
    for program in [Some(binary.path.clone()), environment.which("terraform")] {
        if let Some(real) = program.and_then(|program| program.canonicalize().ok()) {
            dirs.extend(real.parent().map(Path::to_owned));
        }
    }
    let by_platform = |dir: PathBuf| {
        platform::runnable()
            .into_iter()
            .map(move |one| dir.join(one))
    };
    dirs.extend(by_platform(stack.join("terraform.d/plugins")));
    dirs.extend(by_platform(environment.data_dir(stack).join("plugins")));
    if let Some(own) = environment.in_home(".terraform.d/plugins") {
        dirs.push(own.clone());
        dirs.extend(by_platform(own));
    }
    dirs
}
