//! The remote modules of a stack, in its copy.

use std::collections::HashMap;
use std::path::Path;

use super::mirror;
use super::scope::DeploymentScope;
use crate::config::outline::ModuleCall;
use crate::config::{MODULES_FOLDER, Manifest, ManifestEntry, Module};
use crate::migration::Error;
use crate::propose::RenameKind;
use crate::state::ModulePath;

/// One path of module calls from the root.
struct Call<'a> {
    /// The path as 0.12 and later write it in their manifest, with the names that the proposal gives.
    key: String,
    path: ModulePath,
    caller: &'a Module,
    call: &'a ModuleCall,
}

/// Gives the binary the remote modules that the stack has, so that nothing newer is downloaded.
pub fn reuse(scope: &DeploymentScope, base: &Path) -> Result<(), Error> {
    let manifest = Manifest::read(&scope.root.dir);
    let own: Vec<ManifestEntry> = manifest.downloads().collect();
    if own.is_empty() {
        return Ok(());
    }
    let folder = mirror::below(base, &scope.root.dir).join(MODULES_FOLDER);
    mirror::copy_tree(&manifest.folder, &folder)?;
    let mut entries = for_later_releases(scope, &manifest);
    // Those that the stack's own `init` wrote come last, so that they win.
    entries.extend(own);
    for entry in &mut entries {
        entry.dir = Path::new(MODULES_FOLDER).join(&entry.dir);
    }
    Ok(Manifest::write(&folder, entries)?)
}

/// Entries by which 0.12 and later find what 0.11 has downloaded. Their folders are paths inside the manifest's.
fn for_later_releases(scope: &DeploymentScope, manifest: &Manifest) -> Vec<ManifestEntry> {
    let mut entries = Vec::new();
    for Call {
        key,
        path,
        caller,
        call,
    } in calls(scope)
    {
        if let Some(source) = &call.source
            && caller.source_of(call).is_some_and(|kind| !kind.is_folder())
            && let Some(found) = manifest.entry_for(&path, call)
            && let Some(dir) = found.module_dir()
            && let Ok(inside) = dir.strip_prefix(&manifest.folder)
        {
            entries.push(ManifestEntry {
                key,
                source: source.value.clone(),
                version: found.version.clone(),
                dir: inside.to_owned(),
                ..ManifestEntry::default()
            });
        }
    }
    entries
}

/// Every call in the stack, each after that of its caller.
fn calls<'a>(scope: &DeploymentScope<'a>) -> Vec<Call<'a>> {
    let (graph, renames) = (&*scope.analysis.graph, &scope.analysis.proposal.renames);
    let mut keys = HashMap::from([(ModulePath::default(), String::new())]);
    let mut calls = Vec::new();
    for (above, id) in &scope.root.instances {
        let (caller, prefix) = (&graph[*id], keys.remove(above).unwrap_or_default());
        for call in &caller.outline.module_calls {
            let renamed = renames.iter().find(|rename| {
                rename.module == caller.id
                    && rename.kind == RenameKind::Module
                    && rename.old == call.name
            });
            let name = renamed.map_or(&call.name, |rename| &rename.new);
            let (key, path) = (format!("{prefix}{name}"), above.child(&call.name));
            keys.insert(path.clone(), format!("{key}."));
            calls.push(Call {
                key,
                path,
                caller,
                call,
            });
        }
    }
    calls
}
