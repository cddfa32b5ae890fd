//! Other stacks that follow a branch of a `--checkout`, and so get its new files when those are merged.

use std::collections::BTreeMap;
use std::path::Path;

use super::branch_calls::BranchCalls;
use super::neighbours::{linking_to, units_in};
use crate::config::{self, Checkout, Repository};
use crate::estate::terragrunt::{Source, Unit};
use crate::migration::analysis::{Analysis, Part, with_callers};
use crate::migration::results::Obstacle;
use crate::terraform::Runner;

/// One obstacle for each stack or unit that this commit does not give the new tag.
pub fn following_a_branch(analysis: &Analysis, runner: &Runner) -> Vec<Obstacle> {
    let checkouts = analysis.graph.checkouts.list.iter();
    checkouts
        .flat_map(|checkout| of_checkout(analysis, checkout, runner))
        .collect()
}

fn of_checkout(analysis: &Analysis, checkout: &Checkout, runner: &Runner) -> Vec<Obstacle> {
    let paths = analysis.proposal.files.iter().map(|file| &*file.path);
    let changed = Vec::from_iter(paths.filter(|path| path.starts_with(&checkout.dir)));
    if changed.is_empty() {
        return Vec::new();
    }
    let clone = Repository::below(&checkout.dir);
    let mut holders = linking_to(&clone, &changed);
    holders.extend(
        changed
            .iter()
            .filter_map(|file| Some((file.parent()?, *file))),
    );
    let changing = with_callers(&clone, holders);
    let mut calls = BranchCalls::new(&analysis.graph.checkouts, changing, runner);

    let repository = &*analysis.repository;
    let mut direct = Vec::new();
    for dir in repository.folders.keys() {
        let sources = config::module_sources(dir);
        let file = sources.iter().find_map(|text| calls.changed_file(text));
        direct.extend(file.map(|file| (&**dir, file)));
    }
    let callers = with_callers(repository, direct);
    let mut followers = BTreeMap::new();
    for (dir, file) in &callers {
        if !analysis.is_asked_for(dir) && repository.is_stack(dir) {
            followers.insert(dir.to_path_buf(), *file);
        }
    }
    for unit in units_in(repository) {
        let file = match (&unit.source, unit.module()) {
            (Some(Source::Remote(pin)), _) if !is_chosen(analysis, &unit) => {
                calls.changed_file(&pin.address)
            }
            (_, Some(module)) if !analysis.is_asked_for(module) => callers.get(module).copied(),
            _ => None,
        };
        followers.extend(file.map(|file| (unit.dir, file)));
    }
    followers
        .iter()
        .map(|(stack, file)| obstacle(analysis, checkout, stack, file))
        .collect()
}

fn is_chosen(analysis: &Analysis, unit: &Unit) -> bool {
    analysis.options.listed().any(|entry| {
        let stacks = analysis.stack(&entry.stack).into_iter();
        let mut chosen = stacks.flat_map(|stack| stack.ids(Part::Chosen));
        entry.unit.as_ref().is_some_and(|own| own.dir == unit.dir)
            && chosen.any(|id| id.entry == entry.label)
    })
}

fn obstacle(analysis: &Analysis, checkout: &Checkout, stack: &Path, file: &Path) -> Obstacle {
    let message = format!(
        "The stack {} follows a branch of {}, so it gets the new {} once that is merged. Its next plan could fail, or destroy what was renamed.",
        analysis.shown(stack),
        checkout.repository,
        analysis.shown(file)
    );
    let remedy = "Migrate that stack in the same run, or first pin its ?ref= to a tag or a commit.";
    Obstacle::unacceptable(message, remedy)
}
