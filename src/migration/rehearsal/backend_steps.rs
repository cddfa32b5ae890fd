//! What to do after a commit that changes how a backend is set up.

use std::collections::BTreeSet;

use crate::config::backend_settings::SettingName;
use crate::config::removed_settings::Removal;
use crate::config::s3_settings::{LOCK_TABLE, Respelling, Spelling, Support, has_lock_table};
use crate::config::{Backend, backend_in};
use crate::migration::analysis::{Analysis, Stack};
use crate::migration::backend::BackendKind;
use crate::migration::results::NextStep;
use crate::syntax::SourceFile;
use crate::version::Release;

pub fn of(analysis: &Analysis) -> Vec<NextStep> {
    let (mut rejected, mut tables, mut is_changed) = (BTreeSet::new(), BTreeSet::new(), false);
    for stack in &analysis.stacks {
        for backend in &stack.backends {
            for setting in backend.settings.given_in(Spelling::Old) {
                rejected.extend(replacement(&setting, analysis.target));
            }
        }
        if let Some(old) = analysis.graph.backend_of(&stack.dir)
            && let Some(new) = proposed(analysis, stack, old)
        {
            is_changed |= old
                .settings
                .keys()
                .any(|name| !new.settings.contains_key(name));
            if has_lock_table(&old.settings) && !has_lock_table(&new.settings) {
                tables.extend(old.settings[LOCK_TABLE].as_str().map(str::to_owned));
            }
        }
    }
    let mut steps = Vec::new();
    if !rejected.is_empty() {
        steps.push(NextStep::RespellGivenSettings(
            rejected.into_iter().collect(),
        ));
    }
    if is_changed || !steps.is_empty() {
        steps.push(NextStep::Reconfigure(analysis.target));
    }
    steps.extend(tables.into_iter().map(NextStep::LeaveLockTable));
    steps.extend(for_remote(analysis));
    steps
}

/// The setting's name and any new one, if the target rejects it.
fn replacement(setting: &SettingName, target: Release) -> Option<(&'static str, Option<String>)> {
    if let Some(row) = Removal::of(&setting.kind, setting.name) {
        let new = row.new_name().map(str::to_owned);
        return row.is_rejected_by(target).then_some((row.name, new));
    }
    let row = Respelling::of(setting.name)?;
    (row.history.of_old(target) == Support::Rejected).then(|| (row.old, Some(row.new_path())))
}

/// The steps for states in the `remote` backend that an older release wrote.
fn for_remote(analysis: &Analysis) -> Vec<NextStep> {
    let mut writers = Vec::new();
    for stack in &analysis.stacks {
        if stack.backend_kind == BackendKind::Remote && stack.is_chosen() {
            writers.push(stack.files_release);
            let states = stack.deployments.iter().map(|one| one.state());
            let stored = states.filter(|state| !state.holds_nothing());
            writers.extend(stored.map(|state| state.release()));
        }
    }
    let mut steps = Vec::new();
    if writers.iter().any(|writer| *writer < analysis.target) {
        steps.push(NextStep::RaiseRemoteVersion(analysis.target));
    }
    if writers.contains(&Release::V0_11) {
        steps.push(NextStep::ReconfigureRemote(analysis.target));
    }
    steps
}

/// The block as the proposal leaves it, if its file changes.
fn proposed(analysis: &Analysis, stack: &Stack, block: &Backend) -> Option<Backend> {
    let file = block.location.path().canonicalize().ok()?;
    let change = analysis
        .changes_of(stack)
        .find(|change| change.path == file)?;
    backend_in(&SourceFile::new(file, change.after.clone()?))
}
