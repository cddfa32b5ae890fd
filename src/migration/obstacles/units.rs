//! Obstacles in Terragrunt's units: what a rehearsal leaves out, and states that it cannot see.

use std::collections::BTreeSet;

use crate::estate::EstateEntry;
use crate::estate::terragrunt::{Unit, WORKSPACE_VARIABLE};
use crate::migration::analysis::{Analysis, Part, Stack};
use crate::migration::id::DEFAULT_WORKSPACE;
use crate::migration::results::{Obstacle, ObstacleName};

pub fn of_units(analysis: &Analysis) -> Vec<Obstacle> {
    let Some(estate) = &analysis.options.estate else {
        return Vec::new();
    };
    let mut obstacles = Vec::new();
    let mut unrehearsed = BTreeSet::new();
    for (entry, unit) in estate.units() {
        let Some(stack) = analysis.stack(&entry.stack) else {
            if unit.source.is_none() && !analysis.proposal.files.is_empty() {
                obstacles.extend(unknown_module(analysis, &entry.label, unit));
            }
            continue;
        };
        let is_chosen = stack.ids(Part::Chosen).any(|id| id.entry == entry.label);
        let changes_files = stack.gets_new_files();
        if is_chosen || changes_files {
            let steps = unit
                .settings
                .iter()
                .flat_map(|settings| &settings.unrehearsed);
            unrehearsed
                .extend(steps.map(|step| (analysis.shown_line(&step.location), &step.message)));
        }
        if changes_files || stack.files_release < analysis.target {
            obstacles.extend(selected_workspace(stack, entry, unit));
        }
        // The estate's file can list each environment under a name.
        if changes_files && stack.is_chosen() && !entry.label.contains(':') {
            obstacles.extend(state_by_environment(&entry.label, unit));
        }
    }
    for (place, message) in unrehearsed {
        let name = ObstacleName::Unrehearsed;
        let remedy = format!(
            "Bring about the same yourself, or make sure that no plan depends on it. Then add --allow {name}."
        );
        let message = format!("{place}: {message}.");
        obstacles.push(Obstacle::acceptable(name, message, remedy));
    }
    obstacles
}

fn unknown_module(analysis: &Analysis, label: &str, unit: &Unit) -> Option<Obstacle> {
    let (name, error) = (ObstacleName::UnreadState, unit.settings.as_ref().err()?);
    let message = format!(
        "{label} may use the files that change, since its source cannot be read. {}: {}.",
        analysis.shown_line(&error.location),
        error.message
    );
    let remedy = format!("Repair that. If the unit uses none of these files, add --allow {name}.");
    Some(Obstacle::acceptable(name, message, remedy))
}

fn state_by_environment(label: &str, unit: &Unit) -> Option<Obstacle> {
    let setting = unit.state_setting_from_env()?;
    let name = ObstacleName::OtherState;
    let message = format!(
        "The {setting} of {label} comes from get_env or get_aws_account_id, so these files may serve a state \
         that was not rehearsed. Its next plan could destroy what is renamed or rewritten."
    );
    let remedy = format!(
        "If no other state is in use, add --allow {name}. Otherwise list the unit in tfuplift.toml once for each, with a name and its env."
    );
    Some(Obstacle::acceptable(name, message, remedy))
}

/// Terraform keeps the selected workspace in `.terraform`, which Terragrunt's new copy does not have. The selection may
/// be on a teammate's machine, so any workspace that is in use counts.
fn selected_workspace(stack: &Stack, entry: &EstateEntry, unit: &Unit) -> Option<Obstacle> {
    let is_set = entry.env.iter().any(|(name, _)| name == WORKSPACE_VARIABLE)
        || unit.world().env.contains_key(WORKSPACE_VARIABLE);
    let in_use = stack.deployments.iter().filter(|one| one.is_in_use());
    let mut ids = in_use.map(|one| &one.id);
    let id =
        ids.find(|id| !is_set && id.entry == entry.label && id.workspace != DEFAULT_WORKSPACE)?;
    let (name, workspace) = (ObstacleName::Unrehearsed, &id.workspace);
    let message = format!(
        "{} has the workspace {workspace}. Terragrunt 1.0 runs it in a new copy, where no workspace is \
         selected, so the next plan would meet the default one's state.",
        entry.label
    );
    let remedy = format!(
        "From now on, set {WORKSPACE_VARIABLE}={workspace} for Terragrunt, or select the workspace again before \
         any plan. Then add --allow {name}."
    );
    Some(Obstacle::acceptable(name, message, remedy))
}
