//! Obstacles in the files: other stacks that share them or read their outputs, and findings to fix by hand.

use std::path::Path;

use super::followers::following_a_branch;
use super::neighbours::{self, Neighbour};
use crate::config::{self, Module, Root};
use crate::migration::Context;
use crate::migration::analysis::{Analysis, Stack, exposed_settings};
use crate::migration::results::{Obstacle, ObstacleName, shell_words};
use crate::propose::{Finding, RenameKind, Resolution, rules};
use crate::secrets::Secrets;

/// What blocks a migration.
pub fn of_files(analysis: &Analysis, context: &Context) -> Vec<Obstacle> {
    let secrets = &context.secrets;
    let mut obstacles = shared_files(analysis, &neighbours::sharing_modules(analysis), "migrate");
    obstacles.extend(following_a_branch(analysis, &context.runner));
    obstacles.extend(in_a_submodule(analysis));
    obstacles.extend(exposed_settings(analysis, &context.runner));
    obstacles.extend(super::units::of_units(analysis));
    obstacles.extend(renamed_outputs(analysis));
    obstacles.extend(super::registry::unlisted_providers(analysis));
    for finding in &analysis.proposal.findings {
        if finding.fix == Resolution::Manual {
            obstacles.push(of_finding(
                analysis,
                finding,
                secrets.mask(&finding.remedy),
                secrets,
            ));
        }
    }
    obstacles
}

fn of_finding(
    analysis: &Analysis,
    finding: &Finding,
    remedy: impl Into<String>,
    secrets: &Secrets,
) -> Obstacle {
    let (file, line) = (
        analysis.shown(finding.location.path()),
        finding.location.line(),
    );
    let message = format!("{file}:{line}: {}", secrets.mask(&finding.message));
    if finding.rule == &rules::TOO_LARGE {
        Obstacle::unacceptable(message, remedy)
    } else {
        Obstacle::acceptable(
            ObstacleName::Rule(finding.rule.name.into()),
            message,
            remedy,
        )
    }
}

/// The findings on a deployed stack that only a plan can judge. A rewrite makes no plan, and they vanish with it.
fn unproven_changes(analysis: &Analysis, secrets: &Secrets) -> Vec<Obstacle> {
    let is_deployed = |(stack, root): (&Stack, &Root)| {
        let has_backend = analysis.graph[root.module].outline.backend.is_some();
        let mut entries = analysis.options.listed();
        entries.any(|entry| entry.unit.is_some() && entry.stack == stack.dir)
            || config::has_run_in(&stack.dir)
            || !stack.holds_nothing()
            || has_backend && analysis.repository.is_in_checkout(&stack.dir)
    };
    // These also hold for a module, whose users may have states that are out of sight.
    let roots = analysis.stacks_with_roots();
    let mut obstacles =
        Vec::from_iter(roots.filter_map(|(_, root)| super::triggers::of_rewrite(analysis, root)));
    if analysis.proposal.files.is_empty() || !analysis.stacks_with_roots().any(is_deployed) {
        return obstacles;
    }
    let mut deployed = analysis
        .stacks_with_roots()
        .filter(|both| is_deployed(*both));
    if let Some((stack, _)) = deployed.find(|(stack, _)| analysis.changes_providers(stack)) {
        let name = ObstacleName::Rule(rules::PROVIDER_UPGRADE.name.into());
        let message = format!(
            "The stack {} is deployed, and its state has to follow the new providers, or its next plan may replace something.",
            analysis.shown(&stack.dir)
        );
        let remedy = format!(
            "Run `tfuplift migrate`, which can also leave the state for later with --files-only, or add --allow {name}."
        );
        obstacles.push(Obstacle::acceptable(name, message, remedy));
    }
    for finding in analysis
        .proposal
        .findings
        .iter()
        .filter(|finding| may_change_a_value(finding))
    {
        let remedy = format!(
            "The stack is deployed, and only a plan shows what that changes. Run `tfuplift migrate`, or add --allow {}.",
            finding.rule.name
        );
        obstacles.push(of_finding(analysis, finding, remedy, secrets));
    }
    obstacles
}

fn may_change_a_value(finding: &Finding) -> bool {
    let doubts = [
        &rules::ABSOLUTE_PATH,
        &rules::BOOLEAN_COMPARED_AS_TEXT,
        &rules::BYTES_AND_CHARACTERS,
        &rules::FORMAT_VERB,
        &rules::IGNORE_CHANGES,
        &rules::SET_ORDER,
        &rules::TEMPLATE,
    ];
    match finding.fix {
        Resolution::Note => doubts.contains(&finding.rule),
        Resolution::Manual => {
            [&rules::MAP_MERGE, &rules::OUTSIDE_REFERENCE].contains(&finding.rule)
        }
        Resolution::Automatic | Resolution::Offered => false,
    }
}

/// What blocks a rewrite, and the stacks that it affects but need not wait for.
pub fn of_rewrite(analysis: &Analysis, context: &Context) -> (Vec<Obstacle>, Vec<Obstacle>) {
    // Outside a checkout, a folder in which Terraform has never run is a mere copy of some files.
    let is_in_use = |other: &Neighbour| {
        analysis.repository.is_in_checkout(&other.stack) || config::has_run_in(&other.stack)
    };
    let (in_use, copies): (Vec<_>, Vec<_>) = neighbours::sharing_modules(analysis)
        .into_iter()
        .partition(is_in_use);
    let mut obstacles = shared_files(analysis, &in_use, "rewrite");
    obstacles.extend(following_a_branch(analysis, &context.runner));
    obstacles.extend(in_a_submodule(analysis));
    obstacles.extend(renamed_outputs(analysis));
    obstacles.extend(super::registry::unlisted_providers(analysis));
    obstacles.extend(unproven_changes(analysis, &context.secrets));
    let affected =
        |other| Obstacle::unacceptable(uses(analysis, other), "Rewrite or migrate that stack too.");
    (obstacles, copies.iter().map(affected).collect())
}

/// A changed file that the tag of its checkout would lack, because another git repository inside the checkout has it.
fn in_a_submodule(analysis: &Analysis) -> Option<Obstacle> {
    let graph = &analysis.graph;
    let is_called_by_path = |submodule: &Path| {
        let outside = graph
            .modules
            .iter()
            .filter(|module| !module.dir.starts_with(submodule));
        let mut called = outside.flat_map(Module::children_by_path);
        called.any(|child| graph[child].dir.starts_with(submodule))
    };
    for checkout in &graph.checkouts.list {
        for file in &analysis.proposal.files {
            let mut folders = file.path.ancestors().take_while(|dir| *dir != checkout.dir);
            if file.path.starts_with(&checkout.dir)
                && let Some(submodule) = folders.find(|dir| dir.join(".git").exists())
                && (graph.checkouts.holding(&file.path) == Some(checkout)
                    || is_called_by_path(submodule))
            {
                let message = format!(
                    "{} has to change, but it lies in the git submodule {}, so a tag of {} would keep the old file.",
                    analysis.shown(&file.path),
                    analysis.shown(submodule),
                    checkout.repository
                );
                let remedy = "Change each call of that module from a path to its own git source, and give that repository a --checkout too.";
                return Some(Obstacle::unacceptable(message, remedy));
            }
        }
    }
    None
}

fn uses(analysis: &Analysis, other: &Neighbour) -> String {
    let (stack, file) = (analysis.shown(&other.stack), analysis.shown(&other.file));
    format!("The stack {stack} also uses {file}, which would change under it.")
}

/// `users` call a changed module. Those that may be given a changed variable file are added.
fn shared_files(analysis: &Analysis, users: &[Neighbour], command: &str) -> Vec<Obstacle> {
    let readers = neighbours::sharing_variables(analysis);
    let mut stacks = analysis.stack_dirs();
    for other in users.iter().chain(&readers) {
        if !stacks.contains(&other.stack) {
            stacks.push(other.stack.clone());
        }
    }
    let stacks: Vec<_> = stacks.iter().map(|stack| stack.to_string_lossy()).collect();
    let stacks = shell_words(stacks.iter().map(|stack| &**stack));
    let together = match analysis.options.estate {
        Some(_) => "Give that stack an entry in tfuplift.toml.".to_owned(),
        None => format!("Do them together, with the same options: tfuplift {command} {stacks}"),
    };
    let mut obstacles = Vec::new();
    for other in users {
        obstacles.push(Obstacle::unacceptable(uses(analysis, other), &together));
    }
    for other in &readers {
        let name = ObstacleName::SharedVariables;
        let (stack, file) = (analysis.shown(&other.stack), analysis.shown(&other.file));
        let message =
            format!("{file} must change, and the stack {stack} declares variables that it sets.");
        let remedy =
            format!("If that stack is never given the file, add --allow {name}. {together}");
        obstacles.push(Obstacle::acceptable(name, message, remedy));
    }
    obstacles
}

fn renamed_outputs(analysis: &Analysis) -> Vec<Obstacle> {
    let mut obstacles = Vec::new();
    for (stack, root) in analysis.stacks_with_roots() {
        for rename in &analysis.proposal.renames {
            if rename.kind != RenameKind::Output || rename.module != root.module {
                continue;
            }
            for place in analysis.readers().of(stack, &rename.old) {
                let name = ObstacleName::RenamedOutput;
                let (old, new) = (&rename.old, &rename.new);
                let message = format!(
                    "{place} reads the output {old}, which becomes {new} with the next apply of its stack."
                );
                let remedy = format!(
                    "Add --allow {name}, and change that reader to the new name right after that apply."
                );
                obstacles.push(Obstacle::acceptable(name, message, remedy));
            }
        }
    }
    obstacles
}
