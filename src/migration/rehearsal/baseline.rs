//! The files and the toolchain with which a state was last applied. They are known or missing, never guessed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::scope::DeploymentScope;
use crate::config::ModuleOrigin;
use crate::migration::Error;
use crate::migration::analysis::Toolchain;
use crate::migration::journal::JournalEntry;
use crate::state::Format;
use crate::version::Release;

/// Files as they were before tfuplift wrote them. `None` is a file that did not exist.
pub type OldFiles = BTreeMap<PathBuf, Option<Vec<u8>>>;

pub enum Baseline {
    /// Neither the files, the state nor the release change, so the migrated plan is today's plan.
    Unchanged,
    Known {
        /// `None` if the binary is not installed, so that there is no plan of today.
        toolchain: Option<Toolchain>,
        /// Today's plan is made from the first of these that the toolchain can plan.
        candidates: Vec<OldFiles>,
    },
    Missing,
}

impl Baseline {
    pub fn of(scope: &DeploymentScope) -> Result<Self, Error> {
        let DeploymentScope {
            analysis,
            deployment,
            binaries,
            ..
        } = *scope;
        let (state, files_release) = (deployment.state(), analysis.files_release());
        let release = if state.holds_nothing() {
            files_release
        } else {
            state.release()
        };
        if release >= analysis.target && analysis.proposal.files.is_empty() {
            // A state that is marked for the target but still in format 3 was last applied by 0.11.
            let is_applied = state.format() == Format::V4 || state.holds_nothing();
            let is_unchanged = is_applied && deployment.moves.listed.is_empty();
            return Ok(if is_unchanged {
                Self::Unchanged
            } else {
                Self::Missing
            });
        }
        let mut candidates = Vec::new();
        if (files_release == Release::V0_11) == (release == Release::V0_11) {
            candidates.push(OldFiles::new());
        }
        // Only 0.11's files are older than every entry. A later release's are those before the newest one.
        let depth = if release == Release::V0_11 {
            usize::MAX
        } else {
            1
        };
        let old = old_files(scope, depth)?;
        if !old.is_empty() && release < analysis.target {
            candidates.push(old);
        }
        if candidates.is_empty() {
            return Ok(Self::Missing);
        }
        let toolchain = binaries
            .find(release)
            .map(|binary| analysis.providers.toolchain(&scope.root.dir, binary));
        Ok(Self::Known {
            toolchain,
            candidates,
        })
    }

    /// What today's plan is made with, if one can be made.
    pub fn to_plan(&self) -> Option<(&Toolchain, &[OldFiles])> {
        match self {
            Self::Known {
                toolchain: Some(toolchain),
                candidates,
            } => Some((toolchain, candidates)),
            _ => None,
        }
    }
}

/// What the newest `depth` entries in the journals of the root and its local modules have replaced.
fn old_files(scope: &DeploymentScope, depth: usize) -> Result<OldFiles, Error> {
    let modules = scope
        .root
        .instances
        .iter()
        .map(|(_, id)| &scope.analysis.graph[*id]);
    let local = modules.filter(|module| module.origin == ModuleOrigin::Local);
    let dirs: BTreeSet<&Path> = local.map(|module| &*module.dir).collect();
    let mut entries = Vec::new();
    for dir in dirs {
        let standing = JournalEntry::standing(dir)?.into_iter();
        entries.extend(standing.filter(JournalEntry::writes_files).take(depth));
    }
    entries.sort_by_key(JournalEntry::started);
    let mut files = OldFiles::new();
    for entry in entries {
        for write in entry.file_writes()? {
            files.entry(write.path).or_insert(write.before);
        }
    }
    Ok(files)
}
