//! Providers that are missing, or too old for 0.12.

use std::collections::BTreeMap;

use crate::config::Dialect;
use crate::propose::check::{Check, GraphContext, Violation};
use crate::propose::providers::{self, Pick, catalogue};
use crate::propose::{Example, Given, Rule};
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "provider-version",
    since: Release::V0_12,
    is_routine: false,
    reason: "A provider that is not installed, or is too old for 0.12, is named with the version \
             to use.",
    example: Example {
        before: "# Installed: terraform-provider-aws_v1.60.0_x4\nprovider \"aws\" {}",
        after: None,
        given: &[Given::Provider("aws 1.60.0")],
    },
};

pub const CHECKS: &[Check] = &[Check::Graph(check)];

fn check(context: &GraphContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    let mut first_uses = BTreeMap::new();
    for module in context
        .graph
        .modules
        .iter()
        .filter(|module| module.dialect == Dialect::Legacy)
    {
        for (name, location) in providers::used_by(module) {
            first_uses.entry(name).or_insert(location);
        }
    }
    for (name, location) in first_uses {
        let Some(choice) = context.inputs.providers.by_name.get(name) else {
            continue;
        };
        let first = catalogue::known(name).map(|known| &known.first);
        let too_old = choice
            .today
            .installed()
            .zip(first)
            .filter(|(today, first)| today < first);
        let message = match (too_old, &choice.target) {
            (Some((today, first)), _) => {
                format!("provider {name} {today} is too old: 0.12 needs {first} or later")
            }
            (None, Pick::Wanted(_)) => {
                format!("provider {name} is missing: no version that works with 0.12 is installed")
            }
            (None, Pick::Installed(_)) => continue,
        };
        let remedy = match (choice.target.version(), first) {
            (Some(version), _) => format!("Use {name} {version}."),
            (None, Some(first)) => {
                format!("Use the newest release that the pins allow, and at least {first}.")
            }
            (None, None) => "Use a release whose changelog mentions Terraform 0.12.".to_owned(),
        };
        violations.push(Violation::note(&RULE, location.clone(), message).remedy(remedy));
    }
    violations
}
