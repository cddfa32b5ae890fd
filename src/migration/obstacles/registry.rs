//! Providers that the target's `init` would not find in its registry.

use crate::migration::analysis::{Analysis, Unlisted};
use crate::migration::results::{Obstacle, ObstacleName};
use crate::propose::providers::FIRST_FOR_UPGRADES;
use crate::version::Release;

pub fn unlisted_providers(analysis: &Analysis) -> Vec<Obstacle> {
    let given = &analysis.options.decisions.provider_sources;
    let gaps = analysis
        .providers
        .gaps(&analysis.stacks, analysis.target, given);
    let obstacle = |unlisted| {
        Obstacle::acceptable(
            ObstacleName::UnlistedProvider,
            message(unlisted),
            remedy(unlisted, analysis.target),
        )
    };
    gaps.unlisted.iter().map(obstacle).collect()
}

fn message(unlisted: &Unlisted) -> String {
    let Unlisted {
        registry, address, ..
    } = unlisted;
    let lack = match &unlisted.version {
        _ if !unlisted.is_known => format!("has no provider {address}"),
        Some(version) => format!("does not have version {version} of {address}"),
        None => format!("has no version of {address} that the pins allow"),
    };
    format!("The registry {registry} {lack}, so `init` could not install it after the migration.")
}

fn remedy(unlisted: &Unlisted, target: Release) -> String {
    let name = &unlisted.name;
    let change = match (&unlisted.other_address, &unlisted.next_version) {
        (Some(address), _) => {
            format!("The registry has it as {address}: add --provider-source {name}={address}.")
        }
        (None, Some(next)) if target >= FIRST_FOR_UPGRADES => {
            format!(
                "The next version that it has is {next}: add --provider {name}={next} to upgrade."
            )
        }
        (None, Some(next)) => {
            format!("The next version that it has is {next}: raise the pin of {name} to that.")
        }
        (None, None) => format!(
            "Correct the provider's `source`, or if the files give none, add --provider-source {name}=NAMESPACE/{name}."
        ),
    };
    format!(
        "{change} If your `init` gets the provider from a mirror or a folder, add --allow {}.",
        ObstacleName::UnlistedProvider
    )
}
