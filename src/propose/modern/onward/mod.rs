//! What 0.13 and later reject.

mod provisioners;
mod secrecy;
mod spelling;

pub(super) use self::secrecy::mark_sensitive_outputs;
use super::Subject;
use crate::config::Backend;
use crate::propose::rules::{V0_15, V1_3};
use crate::propose::{Draft, Finding, Resolution, rules};
use crate::version::Release;

/// A backend, the release that removed it, and the way forward.
const REMOVED_BACKENDS: [(&str, Release, &str); 7] = [
    ("atlas", V0_15, "Change to the remote backend"),
    ("azure", V1_3, "Call it azurerm"),
    ("artifactory", V1_3, "Change to another backend"),
    ("etcd", V1_3, "Change to another backend"),
    ("etcdv3", V1_3, "Change to another backend"),
    ("manta", V1_3, "Change to another backend"),
    ("swift", V1_3, "Change to another backend"),
];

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

pub(super) fn rewrite(subject: Subject, draft: &mut Draft) {
    if subject.inputs.target <= Release::V0_12 {
        return;
    }
    spelling::rewrite(subject, draft);
    provisioners::rewrite(subject, draft);
    if let Some(backend) = subject.root().and(subject.module.outline.backend.as_ref()) {
        check_backend(backend, subject.inputs.target, draft);
    }
}

/// A changed backend needs an `init` of the operator's, so nothing is edited.
fn check_backend(backend: &Backend, target: Release, draft: &mut Draft) {
    let mut report = |rule, what: String, release: Release, remedy: &str| {
        if target >= release {
            let finding = Finding::new(
                rule,
                Resolution::Manual,
                backend.location.clone(),
                format!("{release} removed {what}"),
            );
            let remedy = format!("{remedy}, and run `init` with the Terraform that you use today.");
            draft.report(
                finding
                    .about(format_args!("{}:{what}", backend.location))
                    .remedy(remedy),
            );
        }
    };
    for (kind, release, remedy) in REMOVED_BACKENDS
        .into_iter()
        .filter(|(kind, ..)| *kind == backend.kind)
    {
        report(
            &rules::REMOVED_BACKEND,
            format!("the {kind} backend"),
            release,
            remedy,
        );
    }
    for (kind, setting, release, remedy) in REMOVED_SETTINGS {
        if kind == backend.kind && backend.settings.contains_key(setting) {
            report(
                &rules::REMOVED_BACKEND_SETTING,
                format!("the setting {setting}"),
                release,
                remedy,
            );
        }
    }
}
