//! Settings of units that Terragrunt 1.0 or the target rejects. A rehearsal runs neither Terragrunt nor the real
//! backend, so no plan shows them.

use super::listing::of_stacks;
use crate::config::{Backend, ModuleGraph};
use crate::estate::Estate;
use crate::estate::terragrunt::{Form, Settings, Unit};
use crate::migration::analysis::stack::Stack;
use crate::propose::{Finding, Proposal, Resolution, rules};
use crate::syntax::Location;
use crate::version::Release;

const V0_15: Release = Release::Terraform {
    major: 0,
    minor: 15,
};
/// Terraform's options, each with the release that removed it.
const REMOVED_OPTIONS: [(&str, Release); 3] = [
    ("module-depth", Release::V0_12),
    ("get-plugins", V0_15),
    ("verify-plugins", V0_15),
];
const AS_RETRY: &str = "Remove it for the migration. Terragrunt 1.0 has a retry block inside an errors block for this.";
/// The settings that Terragrunt 1.0 no longer has, each with the way on.
const REMOVED_SETTINGS: [(&str, &str); 4] = [
    (
        "skip",
        "Write an exclude block with that condition as its `if`, `no_run = true` and `actions = [\"all\"]`.",
    ),
    ("retryable_errors", AS_RETRY),
    ("retry_max_attempts", AS_RETRY),
    ("retry_sleep_interval_sec", AS_RETRY),
];

pub fn report_rejected(
    proposal: &mut Proposal,
    estate: &Estate,
    stacks: &[Stack],
    graph: &ModuleGraph,
    target: Release,
) {
    let mut findings = Vec::new();
    for (entry, unit) in of_stacks(estate, stacks) {
        let Ok(settings) = unit.usable_settings() else {
            continue;
        };
        let block = graph.backend_of(&entry.stack);
        findings.extend(removed_options(settings, target));
        findings.extend(removed_backend_settings(unit, settings, block, target));
        if unit.form == Form::Current {
            findings.extend(removed_settings(unit));
            findings.extend(constraints(unit, target));
        }
    }
    // Units that include one file have the same findings.
    for finding in findings {
        if !proposal.findings.contains(&finding) {
            proposal.findings.push(finding);
        }
    }
    proposal
        .findings
        .sort_by(|a, b| a.location.cmp(&b.location));
}

fn manual(location: Location, message: String, remedy: &str) -> Finding {
    Finding::new(&rules::TERRAGRUNT, Resolution::Manual, location, message).remedy(remedy)
}

fn removed_options(settings: &Settings, target: Release) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (name, location) in &settings.arguments.other_options {
        for (removed, release) in REMOVED_OPTIONS {
            if name == removed && target >= release {
                let message = format!("{release} removed the option -{name}");
                let finding = manual(location.clone(), message, "Remove it. It changes no plan.");
                findings.push(finding.about(format!("{location}:{name}")));
            }
        }
    }
    findings
}

/// Those in the module's own block are the rule's to report.
fn removed_backend_settings(
    unit: &Unit,
    settings: &Settings,
    block: Option<&Backend>,
    target: Release,
) -> Vec<Finding> {
    let Ok(Some(mut backend)) = unit.backend(block) else {
        return Vec::new();
    };
    backend
        .settings
        .extend(settings.arguments.backend_settings());
    for name in block.iter().flat_map(|block| block.settings.keys()) {
        backend.settings.remove(name);
    }
    let location = match &settings.remote_state {
        Some(state) => state.location.clone(),
        None => unit.location(),
    };
    let mut findings = Vec::new();
    for removed in rules::removed_backend_settings(&backend, target) {
        let rule = &rules::REMOVED_BACKEND_SETTING;
        let finding = Finding::new(rule, Resolution::Manual, location.clone(), removed.message);
        let finding = finding.about(format!("{location}:{}", removed.what));
        findings.push(finding.remedy(removed.remedy));
    }
    findings
}

fn removed_settings(unit: &Unit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (name, remedy) in REMOVED_SETTINGS {
        if let Some((location, _)) = unit.setting(name) {
            findings.push(manual(
                location,
                format!("Terragrunt 1.0 rejects {name}"),
                remedy,
            ));
        }
    }
    findings
}

fn constraints(unit: &Unit, target: Release) -> Vec<Finding> {
    let terragrunt_1 = Vec::from_iter((0..100).map(|minor| Release::Terraform { major: 1, minor }));
    let mut findings = Vec::new();
    for (name, releases, excluded) in [
        (
            "terraform_version_constraint",
            vec![target],
            target.to_string(),
        ),
        (
            "terragrunt_version_constraint",
            terragrunt_1,
            "Terragrunt 1.0".to_owned(),
        ),
    ] {
        if let Some((location, Some(constraint))) = unit.setting(name)
            && !releases
                .iter()
                .any(|release| rules::allows_release(&constraint, *release))
        {
            let message = format!("{name} {constraint:?} excludes {excluded}");
            let remedy = "Remove its upper bound. Terragrunt would refuse to run the unit.";
            findings.push(manual(location, message, remedy));
        }
    }
    findings
}
