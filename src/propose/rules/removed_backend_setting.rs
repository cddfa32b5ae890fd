//! Backend settings that later releases reject.

use crate::config::Backend;
use crate::propose::check::{Check, ModuleContext, Violation};
use crate::propose::rule::V0_15;
use crate::propose::{Example, Given, Rule};
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "removed-backend-setting",
    since: Release::V0_13,
    is_routine: false,
    reason: "0.13 and 0.15 removed backend settings that had been deprecated. The rehearsal uses \
             a local copy of the state, so it would not notice.",
    example: Example {
        before: r#"lock_table = "locks""#,
        after: None,
        given: &[
            Given::Within("terraform"),
            Given::Within(r#"backend "s3""#),
            Given::Modern,
        ],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(check)];

/// A backend, a setting, the release that removed it, and the way forward.
const REMOVED_SETTINGS: [(&str, &str, Release, &str); 7] = [
    ("s3", "lock_table", Release::V0_13, "Call it dynamodb_table"),
    ("s3", "skip_get_ec2_platforms", Release::V0_13, "Remove it"),
    ("gcs", "path", V0_15, "Change to prefix"),
    ("azurerm", "arm_client_id", V0_15, "Call it client_id"),
    (
        "azurerm",
        "arm_client_secret",
        V0_15,
        "Call it client_secret",
    ),
    (
        "azurerm",
        "arm_subscription_id",
        V0_15,
        "Call it subscription_id",
    ),
    ("azurerm", "arm_tenant_id", V0_15, "Call it tenant_id"),
];

/// A changed backend needs an `init` of the operator's, so nothing is edited.
fn check(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    let (Some(_), Some(backend)) = (context.root(), &context.module.outline.backend) else {
        return violations;
    };
    for removed in removed_backend_settings(backend, context.inputs.target) {
        violations.push(
            Violation::manual(&RULE, backend.location.clone(), removed.message)
                .about(format!("{}:{}", backend.location, removed.what))
                .remedy(removed.remedy),
        );
    }
    violations
}

/// The words for one setting that the target rejects.
pub struct RemovedSetting {
    pub what: String,
    pub message: String,
    pub remedy: String,
}

pub fn removed_backend_settings(backend: &Backend, target: Release) -> Vec<RemovedSetting> {
    let mut removed = Vec::new();
    for (kind, setting, release, remedy) in REMOVED_SETTINGS {
        if kind == backend.kind && backend.settings.contains_key(setting) && target >= release {
            let what = format!("the setting {setting}");
            removed.push(RemovedSetting {
                message: format!("{release} removed {what}"),
                remedy: format!("{remedy}, and run `init` with the Terraform that you use today."),
                what,
            });
        }
    }
    removed
}
