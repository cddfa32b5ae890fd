//! Obstacles around the triggers that are added for destroy-time provisioners.

use crate::config::Root;
use crate::migration::analysis::{Analysis, AwaitedTriggers, Stack};
use crate::migration::results::{DeploymentReport, EditKind, Obstacle, ObstacleName};
use crate::plan::RowSubject;
use crate::propose::DestroyTriggers;
use crate::state::Address;

fn name() -> ObstacleName {
    ObstacleName::Rule(DestroyTriggers::RULE.into())
}

/// The files alone would replace the resources of every state that they serve.
pub fn of_rewrite(analysis: &Analysis, root: &Root) -> Option<Obstacle> {
    let triggers = analysis.proposal.new_triggers(root.module).next()?;
    let (file, line) = (
        analysis.shown(triggers.location.path()),
        triggers.location.line(),
    );
    let message = format!(
        "{file}:{line}: {} gets triggers for its destroy-time provisioner. Unless the state gets them too, the next plan replaces it.",
        triggers.resource
    );
    let remedy = format!(
        "Run `tfuplift migrate` on each stack that has it, which can also leave the state for later with --files-only, or add --allow {}.",
        name()
    );
    Some(Obstacle::acceptable(name(), message, remedy))
}

/// The instances that a plan destroys while their state lacks a trigger, so that their provisioner would fail.
pub fn not_stored(
    analysis: &Analysis,
    stack: &Stack,
    root: &Root,
    report: &DeploymentReport,
) -> Vec<Obstacle> {
    let mut obstacles = Vec::new();
    let Some(deployment) = analysis.deployment(&report.id) else {
        return obstacles;
    };
    let awaited = AwaitedTriggers::of(analysis, stack, root, deployment);
    let is_stored = |address: &Address, key: &String| {
        let mut edits = report
            .edits
            .iter()
            .filter(|edit| edit.kind == EditKind::Triggers);
        let mut objects = deployment.state().objects();
        edits.any(|edit| edit.subject == address.to_string() && edit.attributes.contains(key))
            || objects.any(|object| object.address == address && object.mentions(key))
    };
    for row in report
        .migrated
        .rows()
        .iter()
        .filter(|row| row.action.destroys() && !row.deposed)
    {
        if let RowSubject::Instance(address) = &row.subject
            && let Some((triggers, keys)) = awaited.at(address)
            && let Some(key) = keys.iter().find(|key| !is_stored(address, key))
        {
            let (file, line) = (
                analysis.shown(triggers.location.path()),
                triggers.location.line(),
            );
            let message = format!(
                "{file}:{line}: the plan of {} gives no lasting value for the trigger {key} of {address}, so its destroy-time provisioner would fail.",
                report.id
            );
            let remedy = "If a change to it or to what it reads is pending, apply that with today's Terraform first. If the \
                          value differs in every run or checkout, have the provisioner work it out by itself.";
            obstacles.push(Obstacle::acceptable(name(), message, remedy));
        }
    }
    obstacles
}
