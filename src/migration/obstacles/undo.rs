//! What blocks an undo: files with the new names that would outlast it, and destroy what it moves back.

use std::path::Path;

use crate::config::{LoadOptions, ModuleGraph, STATE_GUARD};
use crate::migration::journal::{FileWrite, JournalEntry};
use crate::migration::results::{Obstacle, ObstacleName};
use crate::migration::{Context, DeploymentId, Error, disk};
use crate::propose::moves::{Cause, Move, Moved};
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
    let is_guarded = |id: &DeploymentId| {
        let own = id.stack.join(STATE_GUARD);
        guards
            .iter()
            .any(|(path, before)| *path == own && before.is_some())
    };
    let pushed = report
        .deployments
        .iter()
        .filter(|deployment| deployment.is_pushed && !is_guarded(&deployment.id));
    let moves = pushed.flat_map(|deployment| &deployment.moves);
    let is_ours = |listed: &&Move| {
        matches!(listed.cause, Cause::Renamed | Cause::KindChanged) && entry.writes_files()
    };
    let (ours, followed): (Vec<&Move>, Vec<&Move>) = moves
        .filter(|listed| listed.cause != Cause::Unloadable)
        .partition(is_ours);
    let mut obstacles = Vec::new();
    if !followed.is_empty() {
        let loading = LoadOptions {
            roots_may_be_units: true,
            ..LoadOptions::default()
        };
        let graph = ModuleGraph::load(&entry.stacks(), &loading)?;
        if let Some(listed) = followed
            .iter()
            .find(|listed| declares_new_name(&graph, &listed.moved))
        {
            let name = ObstacleName::NewNamesStay;
            let (from, to) = (
                listed.moved.old_text(),
                listed.moved.new_text().unwrap_or_default(),
            );
            let message = format!(
                "Undo moves {to} back to {from}, but the files keep the new name, so the next plan would destroy it."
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

fn declares_new_name(graph: &ModuleGraph, moved: &Moved) -> bool {
    let outlines = graph.modules.iter().map(|module| &module.outline);
    match moved {
        Moved::Module { to, .. } => outlines
            .flat_map(|outline| &outline.module_calls)
            .any(|call| to.names().last() == Some(&call.name)),
        Moved::Resource { to, .. } => outlines
            .flat_map(|outline| &outline.resources)
            .any(|resource| resource.type_name == to.type_name && resource.name == to.name),
        Moved::Provider { .. } | Moved::Leftover(_) => false,
    }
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
