//! What a unit without a `source` needs once it is converted.
//!
//! 0.18 ran Terraform in such a unit's own folder. Terragrunt 1.0 runs it in a copy of that folder, where `../` leads
//! nowhere and a local state would be lost with the cache.

use std::path::{Path, PathBuf};

use super::files::{self, common_folder, relative};
use super::print::{Changes, quoted};
use super::settings::Settings;
use crate::config::{ModuleGraph, ModuleOrigin, Root};

/// `top` is the repository's root.
pub fn add_needs(
    changes: &mut Changes,
    settings: &Settings,
    graph: &ModuleGraph,
    root: &Root,
    top: &Path,
) {
    let reached = reached_folder(settings, graph, root);
    let copied = if reached.starts_with(top) {
        &reached
    } else {
        top
    };
    if copied != root.dir || !settings.arguments.relative_files.is_empty() {
        let source = format!(
            "{}//{}",
            relative(&root.dir, copied),
            relative(copied, &root.dir)
        );
        changes.in_terraform += &format!(
            "# Terragrunt runs Terraform in a copy of the folder before the two slashes.\nsource = {}\n",
            quoted(source.trim_end_matches("//."))
        );
    }
    let block = graph[root.module].outline.backend.as_ref();
    let kind = settings.remote_state.as_ref().map(|state| &state.backend);
    if kind
        .or(block.map(|block| &block.kind))
        .is_some_and(|kind| kind != "local")
    {
        return;
    }
    changes.in_terraform += "exclude_from_copy = [\"terraform.tfstate*\"]\n";
    if kind.is_some() || settings.arguments.state.is_some() {
        return;
    }
    let path = |name: &str, default: &str| {
        let set = block.and_then(|block| block.settings.get(name)?.as_str());
        match set.unwrap_or(default) {
            path if path.starts_with('/') => quoted(path),
            path => quoted(&format!("${{get_terragrunt_dir()}}/{path}")),
        }
    };
    let generate = match block {
        Some(_) => "",
        None => {
            "generate = {\npath = \"terragrunt_backend.tf\"\nif_exists = \"overwrite_terragrunt\"\n}\n\n"
        }
    };
    changes.at_end += &format!(
        "# Without this, the state would be written to Terragrunt's cache.\n\
         remote_state {{\nbackend = \"local\"\n\n{generate}config = {{\npath = {}\nworkspace_dir = {}\n}}\n}}\n",
        path("path", "terraform.tfstate"),
        path("workspace_dir", "terraform.tfstate.d"),
    );
}

/// The folder that holds the unit, its local modules, and all that their relative paths lead to.
fn reached_folder(settings: &Settings, graph: &ModuleGraph, root: &Root) -> PathBuf {
    let mut reached = settings.arguments.relative_files.clone();
    for module in root.instances.iter().map(|(_, id)| &graph[*id]) {
        if module.origin != ModuleOrigin::Local {
            continue;
        }
        reached.push(module.dir.clone());
        for file in &module.files {
            let mut up = "../".to_owned();
            while file.text().contains(&up) {
                reached.push(files::join(&module.dir, &up));
                up += "../";
            }
        }
    }
    let mut folder = root.dir.as_path();
    for path in &reached {
        folder = common_folder(folder, path);
    }
    folder.to_owned()
}
