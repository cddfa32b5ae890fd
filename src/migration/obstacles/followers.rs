//! Other stacks that follow a branch of a `--checkout`, and so get its new files when those are merged.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::branch_calls::{BranchCalls, Found};
use super::neighbours::{linking_to, units_in};
use crate::config::{Checkout, Repository, is_deployed};
use crate::estate::terragrunt::{Source, Unit};
use crate::migration::analysis::{Analysis, Part, with_callers};
use crate::migration::results::{Obstacle, ObstacleName};
use crate::terraform::Runner;

const OWN_FOLDER: &str = "./";

/// One obstacle for each stack or unit that this commit does not give the new tag.
pub fn following_a_branch(analysis: &Analysis, runner: &Runner) -> Vec<Obstacle> {
    let (checkouts, repository) = (&analysis.graph.checkouts, &*analysis.repository);
    let mut changing = BTreeMap::new();
    for checkout in &checkouts.list {
        changing.extend(changing_modules(analysis, checkout));
    }
    if changing.is_empty() {
        return Vec::new();
    }
    let mut calls = BranchCalls::new(checkouts, changing, runner);
    let mut found = BTreeMap::new();
    for dir in repository.folders.keys() {
        if !analysis.is_asked_for(dir) && repository.is_stack(dir) {
            // A folder beside the operator's repository, or in a checkout, is most likely a module that nothing here calls.
            let is_own = repository.is_in_checkout(dir) && checkouts.holding(dir).is_none();
            let matters =
                |found: &Found| matches!(found, Found::Changed(_)) || is_own || is_deployed(dir);
            found.insert(dir.clone(), calls.search(dir, OWN_FOLDER).filter(matters));
        }
    }
    for unit in units_in(repository) {
        let of_unit = match (&unit.source, unit.module()) {
            (Some(Source::Remote(pin)), _) if !is_chosen(analysis, &unit) => {
                calls.search(&unit.dir, &pin.address)
            }
            (_, Some(module)) if !analysis.is_asked_for(module) => calls.search(module, OWN_FOLDER),
            _ => None,
        };
        if of_unit.is_some() {
            found.insert(unit.dir, of_unit);
        }
    }
    let found = found.into_iter();
    found
        .filter_map(|(stack, found)| Some(obstacle(analysis, &stack, found?)))
        .collect()
}

/// For each module of the checkout that changes or calls one that does, a changed file.
fn changing_modules(analysis: &Analysis, checkout: &Checkout) -> Vec<(PathBuf, PathBuf)> {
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
    let changing = with_callers(&clone, holders).into_iter();
    changing
        .map(|(dir, file)| (dir.into(), file.into()))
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

fn obstacle(analysis: &Analysis, stack: &Path, found: Found) -> Obstacle {
    let (stack, name) = (analysis.shown(stack), ObstacleName::UnreadModule);
    let (module, remedy) = match found {
        Found::Changed(file) => {
            let checkout = analysis.graph.checkouts.holding(&file);
            let message = format!(
                "The stack {stack} follows a branch of {}, so it gets the new {} once that is merged. Its next plan could fail, or destroy what was renamed.",
                checkout.map_or("a checkout", |checkout| checkout.repository.as_str()),
                analysis.shown(&file)
            );
            let remedy = "Migrate that stack in the same run, or first pin each ?ref= on the way to a tag or a commit.";
            return Obstacle::unacceptable(message, remedy);
        }
        Found::Unfetched {
            repository,
            reference,
        } => (
            format!("a module of {repository} at {reference}, which the checkout lacks"),
            "Fetch that ref into the checkout, as `git fetch --tags` does for a tag.",
        ),
        Found::NotDownloaded(place) => (
            format!("a module from {place} that it has not downloaded"),
            "Run `terraform get` in that stack.",
        ),
    };
    Obstacle::acceptable(
        name.clone(),
        format!(
            "The stack {stack} calls {module}. That module may call a branch whose files change."
        ),
        format!("{remedy} If the module calls no such branch, add --allow {name}."),
    )
}
