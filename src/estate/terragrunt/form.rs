//! The two forms of Terragrunt's settings, and the files that hold them.

use std::path::{Path, PathBuf};

use super::files::World;
use crate::config::holds_terragrunt_entry;

pub const VARIABLE_FILE: &str = "terraform.tfvars";
/// Before 0.10, this file held the settings alone. 0.18 still prefers it.
pub const OLDEST_FILE: &str = ".terragrunt";
pub const UNIT_FILE: &str = "terragrunt.hcl";
/// Current Terragrunt warns of an included file that is called `terragrunt.hcl`, and runs its folder as a unit.
pub const ROOT_FILE: &str = "root.hcl";
/// The entry of a variable file that holds the settings.
pub const KEY: &str = "terragrunt";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Terragrunt 0.18 and earlier.
    Old,
    Current,
}

/// By its name.
pub fn may_be_settings(path: &Path) -> bool {
    [OLDEST_FILE, VARIABLE_FILE, UNIT_FILE]
        .iter()
        .any(|name| path.ends_with(name))
}

/// The file with the settings of the folder `dir`. A folder that has both forms is still to be converted.
pub fn settings_file(dir: &Path, world: &World) -> Option<(PathBuf, Form)> {
    let (oldest, old, current) = (
        dir.join(OLDEST_FILE),
        dir.join(VARIABLE_FILE),
        dir.join(UNIT_FILE),
    );
    if world.exists(&oldest) && !oldest.is_dir() {
        Some((oldest, Form::Old))
    } else if world.exists(&old) && holds_terragrunt_entry(&old, world.read(&old).ok()) {
        Some((old, Form::Old))
    } else {
        world.exists(&current).then_some((current, Form::Current))
    }
}

/// The name that a file of old settings has once it is converted, if only other files use it.
pub fn included_name(old: &str) -> String {
    match old {
        VARIABLE_FILE | OLDEST_FILE => ROOT_FILE.to_owned(),
        _ => format!("{}.hcl", old.trim_suffix(".tfvars")),
    }
}
