//! What blocks an undo: files with the new names that would outlast it, and destroy what it moves back.

use std::collections::HashSet;
use std::path::Path;

use crate::config::{LoadOptions, ModuleGraph, STATE_GUARD};
use crate::migration::journal::{FileWrite, JournalEntry};
use crate::migration::results::{DeploymentReport, Obstacle, ObstacleName};
use crate::migration::{Context, DeploymentId, Error, disk};
use crate::propose::moves::{Cause, Move, Moved};
use crate::syntax::Location;
use crate::terraform::committed_file;

/// Where others, or this checkout after a reset, would take the files from.
const REVISIONS: [&str; 3] = ["@{upstream}", "origin/HEAD", "HEAD"];
/// Files that were written together are committed together, so a few tell.
const MOST_FILES_ASKED: usize = 8;

pub fn of_undo(entry: &JournalEntry, context: &Context) -> Result<Vec<Obstacle>, Error> {
    let Some(report) = entry.report()? else {
        return Ok(Vec::new());
    };
    // Undo puts back a guard that the commit removed, and Terraform then refuses the stack.
    let guards = entry.old_files(|path| path.ends_with(STATE_GUARD))?;
    let is_guarded = |deployment: &&DeploymentReport| {
        let own = deployment.id.stack.join(STATE_GUARD);
        guards
            .iter()
            .any(|(path, before)| *path == own && before.is_some())
    };
    let pushed = report.deployments.iter().filter(|one| one.is_pushed);
    let (guarded, unguarded): (Vec<_>, Vec<_>) = pushed.partition(is_guarded);
    let moves = unguarded.iter().flat_map(|deployment| &deployment.moves);
    let (followed, ours): (Vec<&Move>, Vec<&Move>) = moves
        .filter(|listed| listed.cause != Cause::Unloadable)
        .partition(|listed| listed.cause.follows_the_files(entry.writes_files()));
    let mut obstacles = Vec::new();
    if !followed.is_empty() || !guarded.is_empty() {
        let loading = LoadOptions {
            roots_may_be_units: true,
            ..LoadOptions::default()
        };
        let graph = ModuleGraph::load(&entry.stacks(), &loading)?;
        obstacles.extend(guard_is_gone(&graph, &guarded, context));
        if let Some(listed) = followed
            .iter()
            .find(|listed| new_name(&graph, &listed.moved).is_some())
        {
            let name = ObstacleName::NewNamesStay;
            let (from, to) = (
                listed.moved.old_text(),
                listed.moved.new_text().unwrap_or_default(),
            );
            let message = format!(
                "Undo moves {to} back to {from}, but the files keep the new name. Any Terraform that accepts the old state would plan to destroy it."
            );
            let remedy = format!("Bring back the old files first, or add --allow {name}.");
            obstacles.push(Obstacle::acceptable(name, message, remedy));
        }
    }
    if !ours.is_empty() {
        obstacles.extend(merged(&entry.file_writes()?, entry.home(), context));
    }
    Ok(obstacles)
}

/// A state that has taken the new names since the commit would be destroyed by the old files.
pub fn unread_before_undo(id: &DeploymentId) -> Obstacle {
    let name = ObstacleName::UnreadState;
    let message =
        format!("The state of {id} cannot be read, so it may have been migrated since the commit.");
    let remedy = format!(
        "`tfuplift status` gives the reason. If it has not been migrated, add --allow {name}."
    );
    Obstacle::acceptable(name, message, remedy)
}

/// 0.11's `state rm` empties a remote format 4 state, and what it leaves cannot be told from a deliberate destroy.
pub fn emptied_before_undo(id: &DeploymentId) -> Obstacle {
    let name = ObstacleName::EmptiedState;
    let message = format!(
        "The state of {id} has lost all its resources since the commit. Undo would bring back the entries from \
         before the commit, and none that was created later."
    );
    let remedy = format!(
        "If 0.11's `state rm` emptied it, and the objects still exist, add --allow {name}."
    );
    Obstacle::acceptable(name, message, remedy)
}

/// The name that a move gave, and a place where the files declare it.
fn new_name<'a>(graph: &'a ModuleGraph, moved: &Moved) -> Option<(&'a str, &'a Location)> {
    let outlines = graph.modules.iter().map(|module| &module.outline);
    match moved {
        Moved::Module { to, .. } => outlines
            .flat_map(|outline| &outline.module_calls)
            .find(|call| to.names().last() == Some(&call.name))
            .map(|call| (&*call.name, &call.location)),
        Moved::Resource { to, .. } => outlines
            .flat_map(|outline| &outline.resources)
            .find(|resource| resource.type_name == to.type_name && resource.name == to.name)
            .map(|resource| (&*resource.name, &resource.location)),
        Moved::Provider { .. } | Moved::Leftover(_) => None,
    }
}

/// The guard comes back in this checkout alone. The others have lost it if its deletion is in git.
fn guard_is_gone(
    graph: &ModuleGraph,
    guarded: &[&DeploymentReport],
    context: &Context,
) -> Option<Obstacle> {
    let mut asked = HashSet::new();
    for deployment in guarded {
        let mut moves = deployment
            .moves
            .iter()
            .filter(|listed| listed.cause != Cause::Unloadable);
        let Some((name, location)) = moves.find_map(|listed| new_name(graph, &listed.moved)) else {
            continue;
        };
        if !asked.insert(&deployment.id.stack) {
            continue;
        }
        for revision in REVISIONS {
            let in_git = |path: &Path| committed_file(&context.runner, revision, path);
            let has_name =
                |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).contains(&format!("\"{name}\""));
            if in_git(&deployment.id.stack.join(STATE_GUARD)).is_none()
                && in_git(location.path()).is_some_and(has_name)
            {
                let name = ObstacleName::Merged;
                let message = format!(
                    "Git has the new files of {} without their guard at {revision}. After the undo, any checkout or CI \
                     job that has them would plan to destroy what was moved back.",
                    deployment.id
                );
                let remedy = format!(
                    "Revert the commit that deleted the guard first, wherever it was pushed, or add --allow {name}."
                );
                return Some(Obstacle::acceptable(name, message, remedy));
            }
        }
    }
    None
}

fn merged(files: &[FileWrite], root: &Path, context: &Context) -> Option<Obstacle> {
    // Git may store other line ends than the working tree has.
    let lines = |bytes: &[u8]| -> Vec<u8> {
        bytes
            .iter()
            .copied()
            .filter(|byte| *byte != b'\r')
            .collect()
    };
    for write in files
        .iter()
        .filter(|write| write.before.is_some())
        .take(MOST_FILES_ASKED)
    {
        let Some(after) = write.after.as_deref().map(lines) else {
            continue;
        };
        for revision in REVISIONS {
            if committed_file(&context.runner, revision, &write.path)
                .is_some_and(|bytes| lines(&bytes) == after)
            {
                let name = ObstacleName::Merged;
                let message = format!(
                    "Git has the new {} at {revision}. After the undo, any checkout or CI job that has it would plan \
                     to destroy what was moved back.",
                    disk::relative(root, &write.path).display()
                );
                let remedy = format!(
                    "Revert that commit first, wherever it was pushed, or add --allow {name}."
                );
                return Some(Obstacle::acceptable(name, message, remedy));
            }
        }
    }
    None
}
