//! Whole proposals for small stacks, with their right text.

mod backend_settings;
pub(super) mod examples;
mod functions;
mod idioms;
mod later_targets;
mod names;
mod proxy_providers;
mod several_stacks;
mod upgrades;
mod vendor;
mod versions;
mod wiring;

use crate::propose::testing::{Case, said};
use crate::propose::{Proposal, Resolution, Subject};
use crate::state::State;

/// Marks a module as written for 0.12.
const MODERN: (&str, &str) = (
    "terraform.tf",
    "terraform {\n  required_version = \">= 0.12\"\n}\n",
);

/// Checks what a 0.12 `main.tf` becomes, with either line end.
fn assert_becomes(target: &str, before: &str, after: &str) -> Proposal {
    let [_, proposal] = ["\r\n", "\n"].map(|line_end| {
        let mut case = Case::new(
            target,
            &[MODERN, ("main.tf", &before.replace('\n', line_end))],
        );
        let proposal = case.rewrite();
        assert_eq!(case.read("main.tf"), after.replace('\n', line_end));
        proposal
    });
    proposal
}
