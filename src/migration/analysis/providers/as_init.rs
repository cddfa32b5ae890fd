//! The providers that the operator's own `init` would choose, where a rehearsal stays near to today's.

use std::path::Path;

use crate::config::{ModuleGraph, Root};
use crate::propose::providers::{Pick, Wanted, lowest, pins};
use crate::terraform::{LOCK_FILE, Provider};
use crate::version::{Constraint, Release, Version};

/// How the version of each provider is chosen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choosing {
    NearToday,
    AsInit,
}

/// What one `init` has to go by, for one provider.
pub struct Init<'a> {
    pub release: Release,
    pub stack: &'a Path,
    /// The stack's `.terraform`.
    pub data_dir: &'a Path,
    pub pins: Constraint,
    /// What the lock file names.
    pub locked: Option<&'a Version>,
    pub at_hand: Vec<&'a Provider>,
    /// Whether no release beyond those at hand can be had.
    pub is_all_at_hand: bool,
}

impl Init<'_> {
    /// A pick that is wanted and names no version stands for the newest published release.
    pub fn pick(&self) -> Pick {
        let pinned = only_version(&self.pins);
        if let Some(version) = self.locked.or(pinned.as_ref()) {
            if self.at_hand.iter().any(|one| one.version == *version) {
                return Pick::Installed(version.clone());
            }
            return Pick::Wanted(Wanted {
                range: format!("= {version}").parse().unwrap_or_default(),
                best: Some(version.clone()),
            });
        }
        let usable = self.at_hand.iter().filter(|one| {
            one.version.pre.is_empty()
                && self.pins.allows(&one.version)
                && (self.is_all_at_hand || self.finds(one))
        });
        match usable.map(|one| &one.version).max() {
            Some(version) => Pick::Installed(version.clone()),
            None => Pick::Wanted(Wanted {
                range: self.pins.clone(),
                best: None,
            }),
        }
    }

    /// Whether `init` takes this one and asks no registry. A plugin cache only spares it the download.
    fn finds(&self, provider: &Provider) -> bool {
        let path = &provider.path;
        let is_users = path.ancestors().any(|folder| {
            folder.ends_with("terraform.d/plugins") || folder.ends_with(".terraform.d/plugins")
        });
        let is_left_by_init = provider.in_use || path.starts_with(self.data_dir);
        let version_folder = path.ancestors().nth(2).and_then(Path::file_name);
        let has_registry_layout =
            version_folder.is_some_and(|name| *name == *provider.version.to_string());
        match self.release {
            Release::V0_12 => {
                !has_registry_layout
                    && (is_users || is_left_by_init || path.parent() == Some(self.stack))
            }
            Release::V0_13 => has_registry_layout && (is_users || is_left_by_init),
            _ => has_registry_layout && is_users,
        }
    }
}

/// Whether the stack has a lock file that names the provider, and the release reads it.
pub fn is_locked(stack: &Path, provider: &str, release: Release) -> bool {
    let names_it = |text: String| text.contains(&format!("/{provider}\""));
    release > Release::V0_13 && std::fs::read_to_string(stack.join(LOCK_FILE)).is_ok_and(names_it)
}

/// All that the stack's modules ask of a provider.
pub fn pins_of(graph: &ModuleGraph, root: &Root, provider: &str) -> Constraint {
    let all = graph.modules_of(root).flat_map(pins);
    all.filter(|(name, _)| *name == provider)
        .filter_map(|(_, pin)| pin.value.parse().ok())
        .fold(Constraint::default(), Constraint::and)
}

/// The version of a pin such as `= 2.70.0`.
fn only_version(pins: &Constraint) -> Option<Version> {
    let low = lowest(pins)?;
    let later = [low.patch.saturating_add(1), u64::MAX];
    let allows_later = later.map(|patch| pins.allows(&Version::new(low.major, low.minor, patch)));
    (allows_later == [false; 2]).then_some(low)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_release_goes_by_what_its_own_init_looks_at() {
        let provider = |version: &str, folder: &str| Provider {
            name: "aws".into(),
            version: version.parse().unwrap(),
            path: Path::new(folder).join("terraform-provider-aws"),
            in_use: false,
        };
        let at_hand = [
            provider("2.20.0", "/app/.terraform/plugins/linux_amd64"),
            provider(
                "2.46.0",
                "/app/.terraform/plugins/registry.terraform.io/hashicorp/aws/2.46.0/linux_amd64",
            ),
            provider("2.70.0", "/home/me/.terraform.d/plugin-cache/linux_amd64"),
        ];
        for (release, pins, locked, is_all_at_hand, expected) in [
            ("0.12", "", "", false, "2.20.0"),
            ("0.12", ">= 2.21", "", false, "newest"),
            ("0.12", "< 2.70", "", true, "2.46.0"),
            ("0.13", "", "", false, "2.46.0"),
            ("1.15", "", "", false, "newest"),
            ("1.15", "2.70.0", "", false, "2.70.0"),
            ("1.15", "", "2.20.0", true, "2.20.0"),
            ("1.15", "", "3.0.0", true, "get 3.0.0"),
        ] {
            let locked = locked.parse().ok();
            let init = Init {
                release: release.parse().unwrap(),
                stack: "/app".as_ref(),
                data_dir: "/app/.terraform".as_ref(),
                pins: pins.parse().unwrap(),
                locked: locked.as_ref(),
                at_hand: at_hand.iter().collect(),
                is_all_at_hand,
            };
            let picked = match init.pick() {
                Pick::Installed(version) => version.to_string(),
                Pick::Wanted(wanted) => wanted
                    .best
                    .map_or("newest".into(), |best| format!("get {best}")),
            };
            assert_eq!(picked, expected, "{release} with {pins:?}");
        }
    }
}
