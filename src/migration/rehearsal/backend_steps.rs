//! What to do after a commit that changes how an S3 backend is set up.

use std::collections::BTreeSet;

use crate::config::s3_settings::{LOCK_TABLE, Respelling, Spelling, Support, has_lock_table};
use crate::config::{Backend, backend_in};
use crate::migration::analysis::{Analysis, Stack};
use crate::migration::results::NextStep;
use crate::syntax::SourceFile;

pub fn of(analysis: &Analysis) -> Vec<NextStep> {
    let (mut rejected, mut tables, mut is_changed) = (BTreeSet::new(), BTreeSet::new(), false);
    for stack in &analysis.stacks {
        for backend in &stack.backends {
            for row in backend
                .settings
                .given_in(Spelling::Old)
                .filter_map(Respelling::of)
            {
                if row.history.of_old(analysis.target) == Support::Rejected {
                    rejected.insert((row.old, row.new_path()));
                }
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
