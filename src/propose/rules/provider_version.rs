//! Providers that are missing, or too old for 0.12.

use std::collections::BTreeSet;

use crate::config::Dialect;
use crate::propose::check::{Check, GraphContext, Violation};
use crate::propose::providers::{self, Pick, ProviderChoice, catalogue};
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

/// Each thing is said once, at the first place that it concerns.
fn check(context: &GraphContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    let mut said = BTreeSet::new();
    let modules = context.graph.modules.iter();
    for module in modules.filter(|module| module.dialect == Dialect::Legacy) {
        for (name, location) in providers::used_by(module) {
            let choices = context.inputs.providers.choices_for(&module.dir, name);
            let mut is_first_here = true;
            for choice in choices {
                if let Some((message, remedy)) = shortfall(name, choice)
                    && said.insert((message.clone(), remedy.clone()))
                {
                    let note = Violation::note(&RULE, location.clone(), message).remedy(remedy);
                    violations.push(if std::mem::take(&mut is_first_here) {
                        note
                    } else {
                        note.about(format!("{location}:{}", said.len()))
                    });
                }
            }
        }
    }
    violations
}

/// What is wrong with the installed versions, and the remedy.
fn shortfall(name: &str, choice: &ProviderChoice) -> Option<(String, String)> {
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
        (None, Pick::Installed(_)) => return None,
    };
    let remedy = match (choice.target.version(), first) {
        (Some(version), _) => format!("Use {name} {version}."),
        (None, Some(first)) => {
            format!("Use the newest release that the pins allow, and at least {first}.")
        }
        (None, None) => "Use a release whose changelog mentions Terraform 0.12.".to_owned(),
    };
    Some((message, remedy))
}
