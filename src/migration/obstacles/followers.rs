//! Stacks that follow a branch of a `--checkout`, and so get its new files when those are merged.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::branch_calls::{BranchCalls, Found};
use super::neighbours::{linking_to, units_in};
use super::ref_copy::changed_earlier;
use crate::config::{Checkout, ModuleOrigin, Repository, Root, is_deployed};
use crate::estate::terragrunt::{Source, Unit};
use crate::migration::analysis::{Analysis, Part, with_callers};
use crate::migration::results::{Obstacle, ObstacleName};
use crate::propose::{Resolution, rules};
use crate::syntax::Location;
use crate::terraform::Runner;

const OWN_FOLDER: &str = "./";

/// Where a search began, which decides the remedy.
enum Start {
    /// In this folder, for a stack or unit that is not being migrated.
    Folder(PathBuf),
    /// At the remote `source` of a unit that is not being migrated.
    UnitSource,
    /// In a downloaded module of a stack that is being migrated.
    Download,
}

/// One obstacle for each stack or unit with a call that this commit does not give the new tag.
pub fn following_a_branch(analysis: &Analysis, runner: &Runner) -> Vec<Obstacle> {
    let (checkouts, repository) = (&analysis.graph.checkouts, &*analysis.repository);
    let rewritten = Vec::from_iter(analysis.proposal.files.iter().map(|file| &*file.path));
    let mut changing = BTreeMap::new();
    for checkout in &checkouts.list {
        changing.extend(changing_modules(&rewritten, checkout));
    }
    let mut earlier = checkouts.list.iter().flat_map(changed_earlier);
    if changing.is_empty() && earlier.next().is_none() {
        return Vec::new();
    }
    let mut calls = BranchCalls::new(checkouts, &rewritten, changing, runner);
    let mut worst = BTreeMap::<PathBuf, (Found, Start)>::new();
    let mut note = |stack: &Path, found: Option<Found>, start: Start| {
        let is_settled = worst
            .get(stack)
            .is_some_and(|(earlier, _)| earlier.is_certain());
        if !is_settled && let Some(found) = found {
            worst.insert(stack.to_owned(), (found, start));
        }
    };
    let vendored = vendored_calls(analysis);
    for root in &analysis.graph.roots {
        if analysis.is_asked_for(&root.dir) {
            for source in branches_called_by_downloads(analysis, root, &vendored) {
                note(&root.dir, calls.search(&root.dir, source), Start::Download);
            }
        }
    }
    for dir in repository.folders.keys() {
        if !analysis.is_asked_for(dir) && repository.is_stack(dir) {
            // A folder beside the operator's repository, or in a checkout, is most likely a module that nothing here calls.
            let is_own = repository.is_in_checkout(dir) && checkouts.holding(dir).is_none();
            let matters = |found: &Found| found.is_certain() || is_own || is_deployed(dir);
            let found = calls.search(dir, OWN_FOLDER).filter(matters);
            note(dir, found, Start::Folder(dir.clone()));
        }
    }
    for unit in units_in(repository) {
        match (&unit.source, unit.module()) {
            (Some(Source::Remote(pin)), _) if !is_chosen(analysis, &unit) => {
                let found = calls.search(&unit.dir, &pin.address);
                note(&unit.dir, found, Start::UnitSource);
            }
            (_, Some(module)) if !analysis.is_asked_for(module) => {
                let found = calls.search(module, OWN_FOLDER);
                note(&unit.dir, found, Start::Folder(module.to_owned()));
            }
            _ => {}
        }
    }
    let worst = worst.into_iter();
    worst
        .map(|(stack, (found, start))| obstacle(analysis, &stack, found, &start))
        .collect()
}

/// The calls that get a copy of their module, and of all that it calls.
fn vendored_calls(analysis: &Analysis) -> Vec<&Location> {
    let findings = analysis.proposal.findings.iter();
    findings
        .filter(|finding| {
            finding.rule == &rules::REMOTE_MODULE && finding.fix == Resolution::Automatic
        })
        .map(|finding| &finding.location)
        .collect()
}

/// The sources with which a root's downloaded modules call a branch of a checkout. The commit cannot change those.
fn branches_called_by_downloads<'a>(
    analysis: &'a Analysis,
    root: &Root,
    vendored: &[&Location],
) -> Vec<&'a str> {
    let graph = &analysis.graph;
    let (mut pending, mut seen, mut sources) = (vec![root.module], HashSet::new(), Vec::new());
    while let Some(id) = pending.pop() {
        if !seen.insert(id) {
            continue;
        }
        let module = &graph[id];
        for call in &module.outline.module_calls {
            if module.origin == ModuleOrigin::Downloaded
                && let Some(source) = &call.source
                && let Some((checkout, git)) = graph.checkouts.of_source(&source.value)
                && !checkout.history.is_fixed(git.reference())
            {
                sources.push(source.value.as_str());
            }
            if let Some(child) = graph.child(module, &call.name)
                && !vendored.contains(&&call.location)
            {
                pending.push(child.id);
            }
        }
    }
    sources
}

/// For each module of the checkout that has or calls one of the `rewritten` files, that file.
fn changing_modules(rewritten: &[&Path], checkout: &Checkout) -> Vec<(PathBuf, PathBuf)> {
    let paths = rewritten.iter().copied();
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
    let modules = with_callers(&clone, holders).into_iter();
    modules
        .map(|(path, file)| (path.into(), file.into()))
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

fn obstacle(analysis: &Analysis, stack: &Path, found: Found, start: &Start) -> Obstacle {
    let (stack, name) = (analysis.shown(stack), ObstacleName::UnreadModule);
    let (unread, remedy) = match found {
        Found::Changed(file) => {
            let checkout = analysis.graph.checkouts.holding(&file);
            let message = format!(
                "The stack {stack} follows a branch of {}, so it gets the new {} once that is merged. Its next plan could fail, or destroy what was renamed.",
                checkout.map_or("a checkout", |checkout| checkout.repository.as_str()),
                analysis.shown(&file)
            );
            let remedy = match start {
                Start::Download => {
                    "The call is in a downloaded module, which tfuplift cannot edit. Use a release of that module that pins the ?ref= to a tag or a commit."
                }
                Start::Folder(_) | Start::UnitSource => {
                    "First pin each ?ref= on the way to a tag or a commit. Or migrate that stack in the same run, unless the call is in a module that it downloads from another repository."
                }
            };
            return Obstacle::unacceptable(message, remedy);
        }
        Found::Unfetched {
            repository,
            reference,
        } => (
            format!("a module of {repository} at {reference}, which the checkout lacks"),
            "Fetch that ref into the checkout, as `git fetch --tags` does for a tag.".to_owned(),
        ),
        Found::NotDownloaded(place) => (
            format!("a module from {place} that it has not downloaded"),
            match start {
                Start::Folder(dir) => format!("Run `terraform get` in {}.", analysis.shown(dir)),
                Start::UnitSource | Start::Download => "Read that module yourself.".to_owned(),
            },
        ),
        Found::Missing(place) => (
            format!("the module {place}, which is missing or lies in a git submodule"),
            "Read that module yourself.".to_owned(),
        ),
        Found::Broken(file) => (
            format!("the file {file}, which cannot be parsed"),
            "Repair that file.".to_owned(),
        ),
    };
    Obstacle::acceptable(
        name.clone(),
        format!("The stack {stack} uses {unread}. It may call a branch whose files change."),
        format!("{remedy} If it calls no such branch, add --allow {name}."),
    )
}
