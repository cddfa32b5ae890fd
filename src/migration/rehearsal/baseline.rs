//! The files and the toolchain with which a state was last applied. They are known or missing, never guessed.

use std::collections::BTreeSet;
use std::path::Path;

use super::revision::OldFiles;
use super::scope::DeploymentScope;
use crate::config::{ModuleOrigin, STATE_GUARD, is_config};
use crate::migration::Error;
use crate::migration::analysis::Toolchain;
use crate::migration::journal::JournalEntry;
use crate::propose::kops;
use crate::secrets::Secrets;
use crate::state::Format;
use crate::version::Release;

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
        let (state, files_release) = (deployment.state(), scope.stack.files_release);
        let release = if state.holds_nothing() {
            files_release
        } else {
            state.release()
        };
        if release >= analysis.target && !scope.stack.changes_files() && !scope.changes_providers()
        {
            // A state that is marked for the target but still in format 3 was last applied by 0.11.
            let is_applied = state.format() == Format::V4 || state.holds_nothing();
            let is_unchanged = is_applied && deployment.moves.listed.is_empty();
            return Ok(if is_unchanged {
                Self::Unchanged
            } else {
                Self::Missing
            });
        }
        let candidates = super::unit::with_pinned_module(scope, candidates(scope, release)?)?;
        if candidates.is_empty() {
            return Ok(Self::Missing);
        }
        learn_secrets(&candidates, &scope.context.secrets);
        let toolchain = binaries
            .find(release)
            .map(|binary| analysis.providers.todays_toolchain(&scope.root.dir, binary));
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

/// The state may hold a secret that only the old files show to be one.
fn learn_secrets(candidates: &[OldFiles], secrets: &Secrets) {
    for (path, bytes) in candidates.iter().flatten() {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(bytes) = bytes
            && (is_config(&name) || name.contains(".tfvars"))
        {
            secrets.learn_source(&String::from_utf8_lossy(bytes));
        }
    }
}

/// The texts of the files that a state of `release` may have been applied with, the likeliest first.
fn candidates(scope: &DeploymentScope, release: Release) -> Result<Vec<OldFiles>, Error> {
    let (is_0_11, has_0_11_files) = (
        release == Release::V0_11,
        scope.stack.files_release == Release::V0_11,
    );
    let mut candidates = Vec::new();
    if let Some(revision) = scope.revision {
        // A stack whose files are still for 0.11 has no new ones, and may have been applied since the revision.
        if is_0_11 && has_0_11_files {
            candidates.push(OldFiles::new());
        }
        candidates.push(revision.old_files(|path| may_be_read(scope, path), scope.context)?);
        return Ok(candidates);
    }
    // An old kOps has written names that no release after 0.11 can have applied.
    let is_regenerated =
        !is_0_11 && kops::has_rejected_names(&scope.analysis.graph[scope.root.module]);
    if has_0_11_files == is_0_11 && !is_regenerated {
        candidates.push(OldFiles::new());
    }
    // Only 0.11's files are older than every entry. A later release's are those before the newest one.
    let old = old_files(scope, if is_0_11 { usize::MAX } else { 1 })?;
    if !old.is_empty() && (release < scope.analysis.target || scope.changes_providers()) {
        candidates.push(old);
    }
    Ok(candidates)
}

/// Leaves out the files of other stacks, and those of other projects in the checkout.
fn may_be_read(scope: &DeploymentScope, path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_of_terragrunt = name.ends_with(".hcl") && name != crate::terraform::LOCK_FILE
        || name == ".terragrunt"
        || path.starts_with(scope.deployment.entry().folder())
            && scope.deployment.entry().unit.is_some();
    let is_in_reach = is_config(&name)
        || name.contains(".tfvars")
        || is_of_terragrunt
        || scope.layout.may_hold(path);
    is_in_reach && scope.analysis.may_use(scope.root, path)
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
        let wanted =
            |path: &Path| !path.ends_with(STATE_GUARD) && scope.analysis.may_use(scope.root, path);
        for (path, before) in entry.old_files(wanted)? {
            files.entry(path).or_insert(before);
        }
    }
    Ok(files)
}
