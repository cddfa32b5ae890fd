//! The file that makes Terraform refuse a stack whose files are ahead of its states.

use std::collections::BTreeSet;

use super::revision::Revision;
use crate::config::STATE_GUARD;
use crate::migration::analysis::{Analysis, Part, Stack};
use crate::migration::journal::FileWrite;
use crate::migration::results::{DeploymentReport, shell_words};
use crate::migration::{Context, Error, Extent, disk};
use crate::terraform::Git;

/// Whether the stack has a guard after the commit because of deployments that were not chosen.
pub fn holds_off_others(analysis: &Analysis, stack: &Stack) -> bool {
    let moves_a_state = stack.is_chosen() && analysis.options.extent == Extent::FilesAndStates;
    let is_ahead = stack.changes_files() || stack.has_guard;
    is_ahead && !moves_a_state && stack.ids(Part::LeftBehind).next().is_some()
}

/// The guards that the commit writes and removes. `command` is what moves the remaining states.
pub fn writes(
    analysis: &Analysis,
    reports: &[DeploymentReport],
    command: &[String],
) -> Result<Vec<FileWrite>, Error> {
    let (mut writes, renaming) = (Vec::new(), analysis.stacks_with_renames());
    for stack in &analysis.stacks {
        let mut own = reports.iter().filter(|report| report.id.stack == stack.dir);
        // A state that the operator has vouched for needs the renames too, though no plan has seen it.
        let needs_moves =
            renaming.contains(&*stack.dir) || own.any(|report| !report.moves.is_empty());
        let waits_for_moves = analysis.options.extent == Extent::FilesOnly
            && (stack.has_guard || stack.changes_files() && needs_moves);
        let is_wanted = waits_for_moves || holds_off_others(analysis, stack);
        let own = analysis
            .options
            .listed()
            .filter(|entry| entry.stack == stack.dir);
        let mut folders: BTreeSet<_> = own.map(|entry| entry.guard_folder()).collect();
        if folders.is_empty() {
            folders.insert(&stack.dir);
        }
        for path in folders.into_iter().map(|folder| folder.join(STATE_GUARD)) {
            let before = disk::read_if_present(&path)?;
            if is_wanted != before.is_some() {
                let after = is_wanted.then(|| text(analysis, command).into());
                writes.push(FileWrite::new(path, before, after));
            }
        }
    }
    Ok(writes)
}

/// The command that moves the states later, from any clone. It holds no path of this machine and no value.
pub fn later_command(
    analysis: &Analysis,
    revision: Option<&Revision>,
    context: &Context,
) -> Vec<String> {
    let mut words = vec!["tfuplift".to_owned(), "migrate".to_owned()];
    words.extend(["--to".to_owned(), analysis.target.to_string()]);
    let git = Git {
        runner: &context.runner,
        dir: &analysis.home,
    };
    // Outside git, the journal of this folder has the old files.
    let commit = match revision {
        Some(revision) => Some(revision.commit.clone()),
        None => git.commit_id("HEAD").ok(),
    };
    if let Some(commit) = commit {
        words.extend(["--from".to_owned(), commit.chars().take(12).collect()]);
    }
    let decisions = &analysis.options.decisions;
    for (old, new) in &decisions.renames {
        words.extend(["--rename".to_owned(), format!("{old}={new}")]);
    }
    for (name, source) in &decisions.provider_sources {
        words.extend(["--provider-source".to_owned(), format!("{name}={source}")]);
    }
    words
}

/// Every release rejects an argument outside a block and shows its line, while `terraform fmt` accepts it.
fn text(analysis: &Analysis, command: &[String]) -> String {
    let place = match &analysis.options.estate {
        Some(_) => "In the repository's root",
        None => "In this folder, and with its usual -backend-config and variables",
    };
    let message = format!(
        "The state has not been moved yet. {place}, run: {}",
        shell_words(command.iter().map(String::as_str))
    );
    let quoted = hcl::Expression::from(message);
    format!(
        "# The files of this stack are migrated, but its state is not, so a plan could destroy what was renamed.\n\
         # This file makes Terraform refuse. Do not delete it: the command below does, once the state has moved.\n\
         run_tfuplift_migrate_first = {quoted}\n"
    )
}
