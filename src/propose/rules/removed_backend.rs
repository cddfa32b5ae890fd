//! Backends that are no longer part of Terraform.

use crate::propose::check::{Check, ModuleContext, Violation};
use crate::propose::rule::{V0_15, V1_3};
use crate::propose::{Example, Given, Rule};
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "removed-backend",
    since: V1_3,
    is_routine: false,
    reason: "By 1.3 the `artifactory`, `atlas`, `azure`, `etcd`, `etcdv3`, `manta` and `swift` \
             backends were gone.",
    example: Example {
        before: r#"backend "swift" {}"#,
        after: None,
        given: &[Given::Within("terraform"), Given::Modern],
    },
};

pub const CHECKS: &[Check] = &[Check::ModuleFrom(V0_15, check)];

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

/// A changed backend needs an `init` of the operator's, so nothing is edited.
fn check(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    let (Some(_), Some(backend)) = (context.root(), &context.module.outline.backend) else {
        return violations;
    };
    for (kind, release, remedy) in REMOVED_BACKENDS {
        if kind == backend.kind && context.inputs.target >= release {
            let what = format!("the {kind} backend");
            let message = format!("{release} removed {what}");
            violations.push(
                Violation::manual(&RULE, backend.location.clone(), message)
                    .about(format!("{}:{what}", backend.location))
                    .remedy(format!(
                        "{remedy}, and run `init` with the Terraform that you use today."
                    )),
            );
        }
    }
    violations
}
