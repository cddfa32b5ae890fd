//! What blocks an undo: files with the new names that would outlast it, and destroy what it moves back.

use std::path::Path;

use super::journal::{Entry, FileWrite};
use super::record::{Obstacle, RehearsalReport};
use super::{Context, Error, disk};
use crate::config::{LoadOptions, ModuleGraph};
use crate::propose::moves::{Cause, Move};
use crate::state::{Address, ModulePath};
use crate::terraform::committed_file;

const NEW_NAMES_STAY: &str = "new-names-stay";
const MERGED: &str = "merged";
/// Where others, or this checkout after a reset, would take the files from.
const REVISIONS: [&str; 3] = ["@{upstream}", "origin/HEAD", "HEAD"];
/// Files that were written together are committed together, so a few tell.
const MOST_FILES_ASKED: usize = 8;

pub fn find(entry: &Entry, context: &Context) -> Result<Vec<Obstacle>, Error> {
    let Some(record) = RehearsalReport::of(entry)? else {
        return Ok(Vec::new());
    };
    let moves = record
        .workspaces
        .iter()
        .filter(|workspace| workspace.is_pushed)
        .flat_map(|workspace| &workspace.moves);
    let (ours, followed): (Vec<&Move>, Vec<&Move>) = moves
        .filter(|listed| listed.cause != Cause::Unloadable)
        .partition(|listed| {
            matches!(listed.cause, Cause::Renamed | Cause::KindChanged) && entry.writes_files()
        });
    let roots = entry.roots();
    let mut obstacles = Vec::new();
    if !followed.is_empty() {
        let stack = ModuleGraph::load(&roots, &LoadOptions::default())?;
        if let Some(Move { from, to, .. }) = followed
            .into_iter()
            .find(|listed| declares(&stack, &listed.to))
        {
            let message = format!(
                "Undo moves {to} back to {from}, but the files keep the new name, so the next plan would destroy it."
            );
            let remedy =
                format!("Bring back the old files first, or add --allow {NEW_NAMES_STAY}.");
            obstacles.push(Obstacle::new(Some(NEW_NAMES_STAY), message, remedy));
        }
    }
    if !ours.is_empty() {
        obstacles.extend(merged(&entry.file_writes()?, &roots[0], context));
    }
    Ok(obstacles)
}

fn declares(stack: &ModuleGraph, moved_to: &str) -> bool {
    let mut outlines = stack.modules.iter().map(|module| &module.outline);
    match (moved_to.parse::<ModulePath>(), moved_to.parse::<Address>()) {
        (Ok(path), _) => outlines.any(|outline| {
            outline
                .module_calls
                .iter()
                .any(|call| path.names().last() == Some(&call.name))
        }),
        (_, Ok(to)) => outlines.any(|outline| {
            outline
                .resources
                .iter()
                .any(|resource| resource.type_name == to.type_name && resource.name == to.name)
        }),
        _ => false,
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
                let message = format!(
                    "Git has the new {} at {revision}. After the undo, any checkout or CI job that has it would plan \
                     to destroy what was moved back.",
                    disk::relative(root, &write.path).display()
                );
                let remedy = format!(
                    "Revert that commit first, wherever it was pushed, or add --allow {MERGED}."
                );
                return Some(Obstacle::new(Some(MERGED), message, remedy));
            }
        }
    }
    None
}
