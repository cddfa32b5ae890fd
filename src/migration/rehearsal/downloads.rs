//! The remote modules of a stack, in its copy.

use std::collections::HashMap;
use std::path::Path;

use fs_err::os::unix::fs::symlink;

use super::mirror;
use super::planner::Files;
use super::scope::DeploymentScope;
use crate::config::outline::ModuleCall;
use crate::config::{Checkout, MODULES_FOLDER, Manifest, ManifestEntry, Module, ModuleOrigin};
use crate::migration::{Error, disk};
use crate::propose::RenameKind;
use crate::state::ModulePath;

/// One path of module calls from the root.
struct Call<'a> {
    /// The path as 0.12 and later write it in their manifest, with the names that the proposal gives.
    key: String,
    /// The caller's path.
    above: &'a ModulePath,
    caller: &'a Module,
    call: &'a ModuleCall,
}

/// Gives the binary the remote modules that the stack has, so that nothing newer is downloaded. The proposed files
/// get the checkouts in place of their repositories.
pub fn reuse(scope: &DeploymentScope, files: Files, base: &Path) -> Result<(), Error> {
    let manifest = Manifest::read_with(&scope.root.dir, &scope.root.data_folder);
    let folder = mirror::below(base, &scope.root.dir).join(MODULES_FOLDER);
    let mut entries = for_later_releases(scope, &manifest);
    // Those that the stack's own `init` wrote come later, so that they win.
    entries.extend(manifest.downloads());
    if !entries.is_empty() {
        mirror::copy_tree(&manifest.folder, &folder)?;
    }
    if let Files::Proposed = files {
        entries.extend(link_checkouts(scope, base, &folder)?);
    }
    write(&folder, Path::new(MODULES_FOLDER), entries)
}

/// For a plan in the real folder before the checkouts are tagged. `data_dir` stands for `.terraform`.
pub fn add_checkouts(scope: &DeploymentScope, data_dir: &Path) -> Result<(), Error> {
    let folder = data_dir.join("modules");
    write(
        &folder,
        &folder,
        link_checkouts(scope, Path::new("/"), &folder)?,
    )
}

/// Writes the manifest of `folder`, which Terraform knows as `known_as`.
fn write(folder: &Path, known_as: &Path, mut entries: Vec<ManifestEntry>) -> Result<(), Error> {
    if entries.is_empty() {
        return Ok(());
    }
    for entry in &mut entries {
        entry.dir = known_as.join(&entry.dir);
    }
    Ok(Manifest::write(folder, entries)?)
}

/// Puts a link to the checkout below `base` wherever `init` would put its download in `folder`, so that
/// `path.module` is as it will be. Gives the entries, whose folders are paths inside `folder`.
fn link_checkouts(
    scope: &DeploymentScope,
    base: &Path,
    folder: &Path,
) -> Result<Vec<ManifestEntry>, Error> {
    let (graph, mut entries) = (&*scope.analysis.graph, Vec::new());
    if graph.checkouts.list.is_empty() {
        return Ok(entries);
    }
    let tags = scope.analysis.proposal.tags();
    // For each module that is part of a checkout, the link that leads to it.
    let mut links: HashMap<ModulePath, (String, &Checkout)> = HashMap::new();
    for Call {
        key,
        above,
        caller,
        call,
    } in calls(scope)
    {
        let (Some(source), Some(callee)) = (&call.source, graph.child(caller, &call.name)) else {
            continue;
        };
        if callee.origin != ModuleOrigin::Local {
            continue;
        }
        let mut text = source.value.clone();
        let (link, checkout) =
            if let Some((checkout, git)) = graph.checkouts.of_source(&source.value) {
                if let Some(tag) = tags.iter().find(|tag| tag.checkout == checkout.dir)
                    && tag.replaces(checkout, git.reference())
                {
                    text = git.with_reference(&tag.name);
                }
                fs_err::create_dir_all(folder)?;
                disk::if_present(fs_err::remove_dir_all(folder.join(&key)))?;
                symlink(mirror::below(base, &checkout.dir), folder.join(&key))?;
                (key.clone(), checkout)
            } else if let Some(of_caller) = links.get(above) {
                of_caller.clone()
            } else {
                continue;
            };
        if let Ok(inside) = callee.dir.strip_prefix(&checkout.dir) {
            entries.push(ManifestEntry {
                key,
                source: text,
                dir: Path::new(&link).iter().chain(inside).collect(),
                ..ManifestEntry::default()
            });
            links.insert(above.child(&call.name), (link, checkout));
        }
    }
    Ok(entries)
}

/// Entries by which 0.12 and later find what 0.11 has downloaded. Their folders are paths inside the manifest's.
fn for_later_releases(scope: &DeploymentScope, manifest: &Manifest) -> Vec<ManifestEntry> {
    let mut entries = Vec::new();
    for Call {
        key,
        above,
        caller,
        call,
    } in calls(scope)
    {
        if let Some(source) = &call.source
            && caller.source_of(call).is_some_and(|kind| !kind.is_folder())
            && let Some(found) = manifest.entry_for(&above.child(&call.name), call)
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
            let key = format!("{prefix}{name}");
            keys.insert(above.child(&call.name), format!("{key}."));
            calls.push(Call {
                key,
                above,
                caller,
                call,
            });
        }
    }
    calls
}
