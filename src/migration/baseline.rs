//! The files and the release with which a state was last applied. They are known or missing, never guessed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::analysis::Workspace;
use super::journal::Entry;
use super::{Analysis, Error};
use crate::config::{ModuleOrigin, Root};
use crate::state::Format;
use crate::version::Release;

/// Files as they were before tfuplift wrote them. `None` is a file that did not exist.
pub type OldFiles = BTreeMap<PathBuf, Option<Vec<u8>>>;

pub enum Baseline {
    /// Neither the files, the state nor the release change, so the migrated plan is today's plan.
    Unchanged,
    /// Today's plan is made with this release, from the first of the file sets that it can plan.
    Known {
        release: Release,
        files: Vec<OldFiles>,
    },
    Missing,
}

impl Baseline {
    pub fn of(analysis: &Analysis, root: &Root, workspace: &Workspace) -> Result<Self, Error> {
        let (state, files_release) = (workspace.state(), analysis.origin());
        let release = if state.holds_nothing() {
            files_release
        } else {
            state.release()
        };
        let changes_files = !analysis.proposal.files.is_empty();
        if release >= analysis.target && !changes_files {
            // A state that is marked for the target but still in format 3 was last applied by 0.11.
            let is_applied = state.format() == Format::V4 || state.holds_nothing();
            return Ok(if is_applied && workspace.moves.listed.is_empty() {
                Self::Unchanged
            } else {
                Self::Missing
            });
        }
        let mut files = Vec::new();
        if (files_release == Release::V0_11) == (release == Release::V0_11) {
            files.push(OldFiles::new());
        }
        // Only 0.11's files are older than every entry. A later release's are those before the newest one.
        let old = old_files(
            analysis,
            root,
            if release == Release::V0_11 {
                usize::MAX
            } else {
                1
            },
        )?;
        if !old.is_empty() && release < analysis.target {
            files.push(old);
        }
        Ok(if files.is_empty() {
            Self::Missing
        } else {
            Self::Known { release, files }
        })
    }
}

/// What the newest `depth` entries in the journals of the root and its local modules have replaced.
fn old_files(analysis: &Analysis, root: &Root, depth: usize) -> Result<OldFiles, Error> {
    let modules = root.instances.iter().map(|(_, id)| &analysis.stack[*id]);
    let dirs: BTreeSet<&Path> = modules
        .filter(|module| module.origin == ModuleOrigin::Local)
        .map(|m| &*m.dir)
        .collect();
    let mut entries = Vec::new();
    for dir in dirs {
        entries.extend(
            Entry::standing(dir)?
                .into_iter()
                .filter(Entry::writes_files)
                .take(depth),
        );
    }
    entries.sort_by_key(Entry::started);
    let mut files = OldFiles::new();
    for entry in entries {
        for write in entry.file_writes()? {
            files.entry(write.path).or_insert(write.before);
        }
    }
    Ok(files)
}
