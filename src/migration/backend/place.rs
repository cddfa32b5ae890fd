//! Tells which state of a backend a `terraform_remote_state` names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::kind::BackendKind;
use super::settings::Settings;
use crate::config::backend_settings::{PLACE_SETTINGS, SERVER_SETTINGS, WORKSPACES};
use crate::migration::disk;
use crate::migration::id::DEFAULT_WORKSPACE;

/// The settings that best tell the states of one backend apart.
const NAMING: [&str; 3] = ["key", "path", "prefix"];

/// The arguments of a `terraform_remote_state`, with their values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StatePlace {
    pub kind: BackendKind,
    /// A member of `workspaces` has a key such as `workspaces.name`.
    pub config: BTreeMap<String, String>,
    pub workspace: String,
}

impl StatePlace {
    /// Whether this setting has a part in saying which state is meant.
    pub fn depends_on(setting: &str) -> bool {
        setting == "workspace_dir"
            || setting == WORKSPACES
            || PLACE_SETTINGS.contains(&setting)
            || SERVER_SETTINGS.contains(&setting)
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.config.get(name).map(String::as_str)
    }

    /// A backend that holds this state has one of these among its [`Settings::index_keys`].
    pub fn index_keys(&self, stack: &Path) -> Vec<String> {
        if self.kind.is_local() {
            let file = plain(&self.file(stack));
            let folder_of_workspaces = file.ancestors().nth(2).unwrap_or(&file);
            return [&file, folder_of_workspaces]
                .map(|path: &Path| path.to_string_lossy().into_owned())
                .into();
        }
        let name = NAMING
            .iter()
            .find_map(|name| self.text(name))
            .unwrap_or_default();
        // The workspace may stand before the name or after it.
        let mut keys = vec![name];
        keys.extend(name.match_indices('/').map(|(at, _)| &name[at + 1..]));
        keys.extend(
            name.rsplit_once("env:")
                .into_iter()
                .flat_map(|(start, _)| [start, start.trim_end_matches('-')]),
        );
        keys.into_iter().map(str::to_owned).collect()
    }

    /// The file of a local state, for a reader that runs in `stack`.
    fn file(&self, stack: &Path) -> PathBuf {
        if self.workspace == DEFAULT_WORKSPACE {
            return stack.join(self.text("path").unwrap_or("terraform.tfstate"));
        }
        let folder = self.text("workspace_dir").unwrap_or("terraform.tfstate.d");
        let folder = stack.join(folder).join(&self.workspace);
        folder.join("terraform.tfstate")
    }
}

impl Settings {
    /// Keys under which to find it among many. See [`StatePlace::index_keys`].
    pub fn index_keys(&self) -> Vec<String> {
        if self.is_local() {
            return ["path", "workspace_dir"]
                .map(|name| plain(&self.path(name)).to_string_lossy().into_owned())
                .into();
        }
        vec![
            NAMING
                .iter()
                .find_map(|name| self.text(name))
                .unwrap_or_default()
                .to_owned(),
        ]
    }

    /// The workspace of this backend that a reader in the folder `stack` names, if it names one.
    pub fn workspace_at(&self, place: &StatePlace, stack: &Path) -> Option<String> {
        if self.kind != place.kind {
            return None;
        }
        if self.is_local() {
            return self.workspace_in_file(&place.file(stack));
        }
        let is_other_server = |name: &&str| {
            let both = self.text(name).zip(place.text(name));
            both.is_some_and(|(own, given)| own != given)
        };
        if SERVER_SETTINGS.iter().any(is_other_server) {
            return None;
        }
        if self.value(WORKSPACES).is_some() {
            return self.remote_workspace(place);
        }
        let mut workspace = place.workspace.clone();
        // The http backend has nothing but an address.
        let mut is_named = self.kind.to_string() == "http";
        for name in PLACE_SETTINGS {
            match (self.text(name), place.text(name)) {
                (None, None) => continue,
                (Some(own), Some(given)) if own == given => {}
                (Some(own), Some(given)) if place.workspace == DEFAULT_WORKSPACE => {
                    workspace = self.workspace_in_key(name, own, given)?.to_owned();
                }
                _ => return None,
            }
            is_named = true;
        }
        is_named.then_some(workspace)
    }

    /// Each side may give the service's name for a workspace in full, or as a prefix.
    fn remote_workspace(&self, place: &StatePlace) -> Option<String> {
        let given = |member: &str| place.text(&format!("{WORKSPACES}.{member}"));
        let name = match given("name") {
            Some(name) => name.to_owned(),
            None => format!("{}{}", given("prefix")?, place.workspace),
        };
        match self.of_workspaces("name") {
            Some(own) => (own == name).then(|| DEFAULT_WORKSPACE.to_owned()),
            None => name
                .strip_prefix(self.of_workspaces("prefix")?)
                .map(str::to_owned),
        }
    }

    /// A reader can also name a workspace by the full key under which the backend stores it.
    fn workspace_in_key<'a>(&self, setting: &str, own: &str, given: &'a str) -> Option<&'a str> {
        match (self.kind.to_string().as_str(), setting) {
            ("s3", "key") => {
                let prefix = self.text("workspace_key_prefix").unwrap_or("env:");
                let rest = given.strip_prefix(prefix)?.strip_prefix('/')?;
                let (workspace, key) = rest.split_once('/')?;
                (key == own).then_some(workspace)
            }
            ("consul", "path") => given.strip_prefix(own)?.strip_prefix("-env:"),
            ("azurerm", "key") => given.strip_prefix(own)?.strip_prefix("env:"),
            _ => None,
        }
    }

    fn workspace_in_file(&self, file: &Path) -> Option<String> {
        let file = plain(file);
        let folder_name = file.parent()?.file_name().unwrap_or_default();
        [DEFAULT_WORKSPACE, folder_name.to_str()?]
            .into_iter()
            .find(|workspace| plain(&self.state_file(workspace)) == file)
            .map(str::to_owned)
    }
}

/// Without any `.` or `..`.
fn plain(path: &Path) -> PathBuf {
    disk::resolve(Path::new("/"), path)
}
