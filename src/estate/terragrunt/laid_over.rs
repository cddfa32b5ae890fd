//! The files of a unit that Terragrunt copies over its module.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::files::{self, World};
use crate::config::STATE_GUARD;

/// Every file in and below the unit's folder that is not hidden, and is neither a state nor our guard.
pub fn files_of(dir: &Path, world: &World) -> BTreeSet<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(dir);
    walk.standard_filters(false).hidden(true).follow_links(true);
    let on_disk = walk.build().flatten().map(|entry| entry.into_path());
    let mut found: BTreeSet<PathBuf> = on_disk.filter(|path| path.is_file()).collect();
    found.extend(world.overlay.keys().cloned());
    found.retain(|path| {
        let is_copied = |inside: &Path| {
            let mut steps = inside.iter().map(|step| files::text(step.as_ref()));
            !steps.any(|step| step.starts_with('.') || step.starts_with("terraform.tfstate"))
        };
        path.strip_prefix(dir).is_ok_and(is_copied)
            && !path.ends_with(STATE_GUARD)
            && world.exists(path)
    });
    found
}
