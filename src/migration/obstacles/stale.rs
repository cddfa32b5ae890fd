//! Files for 0.11, and a state that has left 0.11 behind.

use std::collections::HashMap;
use std::path::Path;

use crate::config::{ConfigFile, Module, ModuleOrigin, Root};
use crate::migration::Error;
use crate::migration::analysis::{Analysis, Deployment, Stack};
use crate::migration::journal::JournalEntry;
use crate::migration::results::{Obstacle, ObstacleName};
use crate::propose::kops;
use crate::propose::moves::Cause;
use crate::state::State;
use crate::syntax::is_identifier;
use crate::version::Release;

/// `causes` are those of the moves in the stack's states.
pub fn stale_checkout(
    analysis: &Analysis,
    stack: &Stack,
    root: &Root,
    causes: &[Cause],
) -> Result<Option<Obstacle>, Error> {
    let mut deployments = stack.deployments.iter();
    let Some(deployment) = deployments.find(|one| is_migrated(one.state())) else {
        return Ok(None);
    };
    // Files that both releases can read may really be in use with 0.12. They are not if tfuplift has marked the state,
    // since it would have added `required_version` to them, or if the state has other names than they have.
    let has_other_names = causes
        .iter()
        .any(|cause| matches!(cause, Cause::Followed | Cause::Resembles | Cause::Paired));
    let is_left_behind =
        stack.has_files_for_0_11 && (deployment.state().is_fenced() || has_other_names);
    let files = &analysis.graph[root.module].files;
    let mut modules = analysis.graph.modules_of(root);
    let is_stale = is_left_behind
        || files.iter().all(|file| file.legacy.is_some())
        || modules.any(needs_0_11)
        || has_restored_file(analysis, stack, root)?;
    Ok(is_stale.then(|| obstacle(analysis, root, deployment)))
}

fn is_migrated(state: &State) -> bool {
    // A later release can have stored the old names by accident. Such a state still waits for its migration.
    let has_old_names = state.addresses().any(|(address, _)| {
        !is_identifier(&address.name) || !address.module.names().all(is_identifier)
    });
    state.release() > Release::V0_11 && !state.holds_nothing() && !has_old_names
}

/// Whether a local module has something that no later release can have applied. One old file among new ones is enough.
fn needs_0_11(module: &Module) -> bool {
    let outline = &module.outline;
    let resources = outline.resources.iter().map(|resource| &resource.name);
    let mut names = resources.chain(outline.module_calls.iter().map(|call| &call.name));
    // Some releases of kOps write the old names in the new syntax. Those are simply renamed again.
    module.origin == ModuleOrigin::Local
        && (module.files.iter().any(ConfigFile::is_only_for_0_11)
            || !kops::is_cluster(module) && names.any(|name| !is_identifier(name)))
}

/// Whether a file is again as it was before a commit in this folder took the stack from 0.11. A later release may
/// read it too, but with another meaning.
fn has_restored_file(analysis: &Analysis, stack: &Stack, root: &Root) -> Result<bool, Error> {
    if analysis.is_from_kops(root) {
        return Ok(false);
    }
    let texts: HashMap<&Path, &str> = analysis.files_of(stack).into_iter().collect();
    let text_of = |path: &Path| texts.get(path).copied();
    for entry in JournalEntry::standing(&stack.dir)? {
        let old_files = entry.old_files(|path| text_of(path).is_some())?;
        let is_restored = old_files
            .iter()
            .any(|(path, old)| old.as_deref() == text_of(path).map(str::as_bytes));
        if is_restored {
            let pushed = entry.writes()?.states;
            if pushed.iter().any(|write| {
                write.id.stack == stack.dir && write.before.state.release() == Release::V0_11
            }) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn obstacle(analysis: &Analysis, root: &Root, deployment: &Deployment) -> Obstacle {
    let name = ObstacleName::StaleCheckout;
    if analysis.is_from_kops(root) {
        let names = deployment.state().addresses().map(|(address, _)| address);
        let oldest = kops::oldest_to_generate(&analysis.graph[root.module], names);
        let message = format!(
            "The files are for 0.11, but the state of {} has already been migrated. Either a kOps older than {oldest} \
             has regenerated them, or this checkout is stale.",
            deployment.id
        );
        let remedy = format!(
            "Regenerate them with kOps {oldest} or later, or fetch the migrated files. To rewrite these again, add --allow {name}."
        );
        return Obstacle::acceptable(name, message, remedy);
    }
    let message = format!(
        "This checkout is stale: its files are for 0.11, but the state of {} has already been migrated to {}.",
        deployment.id,
        deployment.state().release()
    );
    let remedy = format!(
        "Fetch the migrated files, as with `git pull`. If nobody has them, add --allow {name}."
    );
    Obstacle::acceptable(name, message, remedy)
}
