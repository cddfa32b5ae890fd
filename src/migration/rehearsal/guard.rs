//! The file that makes Terraform refuse a stack whose files are ahead of its states.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::advice::Remaining;
use crate::config::{Module, STATE_GUARD, is_checkout};
use crate::migration::analysis::{Analysis, Part, Stack};
use crate::migration::journal::FileWrite;
use crate::migration::results::{DeploymentReport, LaterCommand, Obstacle};
use crate::migration::{Error, Extent, disk};

/// Whether the stack has a guard after the commit because of deployments that were not chosen.
pub fn holds_off_others(analysis: &Analysis, stack: &Stack) -> bool {
    let moves_a_state = stack.is_chosen() && analysis.options.extent == Extent::FilesAndStates;
    stack.is_ahead_of_a_state(analysis.target)
        && !moves_a_state
        && stack.ids(Part::LeftBehind).next().is_some()
}

/// The guards that the commit writes and removes.
pub fn writes(
    analysis: &Analysis,
    reports: &[DeploymentReport],
    remaining: &Remaining,
) -> Result<Vec<FileWrite>, Error> {
    let (mut writes, renaming) = (Vec::new(), analysis.stacks_with_renames());
    for stack in &analysis.stacks {
        let root = analysis.graph.root(&stack.dir);
        let gets_triggers =
            root.is_some_and(|root| analysis.proposal.new_triggers(root.module).next().is_some());
        let mut own = reports.iter().filter(|report| report.id.stack == stack.dir);
        // A state that the operator has vouched for needs the renames too, though no plan has seen it.
        let needs_moves = renaming.contains(&*stack.dir)
            || gets_triggers
            || own.any(|report| !report.moves.is_empty() || report.needed_edit().is_some());
        let waits_for_moves =
            analysis.options.extent == Extent::FilesOnly && (stack.has_guard || needs_moves);
        let is_wanted = waits_for_moves || holds_off_others(analysis, stack);
        let for_chosen = remaining.for_chosen.as_ref().filter(|_| stack.is_chosen());
        let command = for_chosen.unwrap_or(&remaining.command);
        for path in paths(analysis, stack) {
            let before = disk::read_if_present(&path)?;
            let after = is_wanted.then(|| text(analysis, command).into());
            // Files that change again are for another target than the one in the guard's command.
            if is_wanted != before.is_some() || stack.changes_files() && after != before {
                writes.push(FileWrite::new(path, before, after));
            }
        }
    }
    Ok(writes)
}

/// Without its `--provider` options, the command in a guard would take the new files for those that were last applied.
pub fn missing_upgrades(analysis: &Analysis) -> Result<Vec<Obstacle>, Error> {
    let mut obstacles = Vec::new();
    for stack in analysis
        .stacks
        .iter()
        .filter(|stack| stack.has_guard && stack.is_chosen())
    {
        for path in paths(analysis, stack) {
            let text = disk::read_if_present(&path)?.unwrap_or_default();
            if String::from_utf8_lossy(&text).contains(" --provider ")
                && !analysis.options.upgrades.any()
            {
                obstacles.push(Obstacle::unacceptable(
                    format!("The files of {} are for new providers, and its state has not followed them yet.", analysis.shown(&stack.dir)),
                    format!("Run the command that stands in {}, with its --provider options.", analysis.shown(&path)),
                ));
            }
        }
    }
    Ok(obstacles)
}

fn paths(analysis: &Analysis, stack: &Stack) -> Vec<PathBuf> {
    let own = analysis
        .options
        .listed()
        .filter(|entry| entry.stack == stack.dir);
    let mut folders: BTreeSet<_> = own.map(|entry| entry.guard_folder()).collect();
    if folders.is_empty() {
        folders.insert(&stack.dir);
    }
    folders
        .into_iter()
        .map(|folder| folder.join(STATE_GUARD))
        .collect()
}

/// A stack cannot be planned while one of its modules is another stack that has a guard.
pub fn blocked_callers(analysis: &Analysis, guards: &[FileWrite]) -> Vec<Obstacle> {
    let mut obstacles = Vec::new();
    if analysis.options.extent == Extent::FilesOnly {
        return obstacles;
    }
    let is_guarded = |module: &&Module| {
        let path = module.dir.join(STATE_GUARD);
        match guards.iter().find(|write| write.path == path) {
            Some(write) => write.after.is_some(),
            None => module.entries.contains(STATE_GUARD),
        }
    };
    for (stack, root) in analysis.stacks_with_roots() {
        let mut called = analysis
            .graph
            .modules_of(root)
            .filter(|module| module.dir != root.dir && analysis.graph.root(&module.dir).is_some());
        if stack.is_chosen()
            && let Some(module) = called.find(is_guarded)
        {
            let (caller, called) = (analysis.shown(&stack.dir), analysis.shown(&module.dir));
            obstacles.push(Obstacle::unacceptable(
                format!("{caller} calls the stack {called} as a module, so the guard file there would make Terraform refuse both."),
                format!("Migrate {called} too."),
            ));
        }
    }
    obstacles
}

/// Every release rejects an argument outside a block, and from 0.12 on shows its line. `terraform fmt` accepts it.
fn text(analysis: &Analysis, command: &LaterCommand) -> String {
    let home = analysis.home.file_name().unwrap_or_default().display();
    let place = match &analysis.options.estate {
        Some(_) if is_checkout(&analysis.home) => "In the repository's root".to_owned(),
        Some(_) => format!("In the folder {home}"),
        None => "In this folder, and with its usual -backend-config and variables".to_owned(),
    };
    let message = format!("The state has not been moved yet. {place}, run {command}");
    let quoted = hcl::Expression::from(message);
    format!(
        "# The files of this stack are migrated, but its state is not, so a plan could destroy what was renamed.\n\
         # This file makes Terraform refuse. Do not delete it: the command below does, once the state has moved.\n\
         run_tfuplift_migrate_first = {quoted}\n"
    )
}
