//! The remote modules of a stack, in its copy.

use std::path::Path;

use serde_json::{Value, json};

use super::mirror;
use super::scope::DeploymentScope;
use crate::config::ModuleOrigin;
use crate::migration::Error;
use crate::propose::RenameKind;

/// Gives the binary the remote modules that the stack has, so that nothing newer is downloaded.
pub fn reuse(scope: &DeploymentScope, base: &Path) -> Result<(), Error> {
    let DeploymentScope { analysis, root, .. } = *scope;
    let (graph, modules) = (&analysis.graph, Path::new(".terraform/modules"));
    if root
        .instances
        .iter()
        .all(|(_, id)| graph[*id].origin == ModuleOrigin::Local)
    {
        return Ok(());
    }
    let (from, to) = (
        fs_err::canonicalize(root.dir.join(modules))?,
        mirror::below(base, &root.dir).join(modules),
    );
    mirror::copy_tree(&from, &to)?;
    let manifest: Value =
        serde_json::from_slice(&fs_err::read(from.join("modules.json"))?).unwrap_or_default();
    let mut entries = manifest["Modules"].as_array().cloned().unwrap_or_default();
    let version_in = |dir: &Path| {
        let holds = |entry: &&Value| {
            entry["Dir"]
                .as_str()
                .is_some_and(|own| !own.is_empty() && dir.starts_with(own))
        };
        entries
            .iter()
            .filter(holds)
            .find_map(|entry| entry["Version"].as_str().filter(|v| !v.is_empty()))
    };
    let mut added = Vec::new();
    let mut pending = vec![(String::new(), &graph[root.module])];
    while let Some((key, module)) = pending.pop() {
        for call in &module.outline.module_calls {
            let (Some(child), Some(source)) = (graph.child(module, &call.name), &call.source)
            else {
                continue;
            };
            let renamed = (analysis.proposal.renames.iter()).find(|r| {
                r.kind == RenameKind::Module && r.module == module.id && r.old == call.name
            });
            let key = format!("{key}{}", renamed.map_or(&call.name, |rename| &rename.new));
            if let Ok(inside) = child.dir.strip_prefix(&from) {
                let dir = modules.join(inside);
                let is_path = module
                    .sources
                    .get(&source.value)
                    .is_some_and(|kind| kind.is_folder());
                let version = if is_path { None } else { version_in(&dir) };
                added.push(
                    json!({"Key": key, "Source": source.value, "Version": version, "Dir": dir}),
                );
            }
            pending.push((key + ".", child));
        }
    }
    // Later entries win, so those that the stack's own `init` wrote come last.
    added.append(&mut entries);
    Ok(fs_err::write(
        to.join("modules.json"),
        json!({"Modules": added}).to_string(),
    )?)
}
