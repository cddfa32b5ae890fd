//! Pins that exclude the provider version that is rehearsed.

use crate::propose::check::{Check, Fix, ModuleContext, Violation, pins_in, quoted};
use crate::propose::providers::{self, BUILT_IN, catalogue};
use crate::propose::{Example, Given, Inputs, Rule};
use crate::syntax::Edit;
use crate::version::{Constraint, Release, Version};

pub static RULE: Rule = Rule {
    name: "provider-pin",
    since: Release::V0_12,
    is_routine: false,
    reason: "A pin has to allow the provider version that is rehearsed, and that version has to \
             work with 0.12.",
    example: Example {
        before: r#"provider "template" {
  version = "~> 1.0"
}"#,
        after: Some(
            r#"provider "template" {
  version = "~> 2.2"
}"#,
        ),
        given: &[Given::Provider("template 2.2.0")],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(check_versions), Check::Module(check_built_in)];

fn check_versions(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    let mut pins = providers::pins(context.module);
    if pins.all(|(name, pin)| new_pin(context.inputs, name, &pin.value).is_none()) {
        return violations;
    }
    for document in context.documents_with(&["version", "required_providers"]) {
        for (name, value) in pins_in(&document) {
            let old = document.string(value);
            let Some((new, version)) = new_pin(context.inputs, name, old) else {
                continue;
            };
            let message = match too_old_for(name, old) {
                Some(first) => {
                    format!("provider {name} {old:?} is too old: 0.12 needs {first} or later")
                }
                None => {
                    format!("provider {name} {old:?} excludes {version}, the installed version")
                }
            };
            let fix = Fix::edit(&document, Edit::replace(value.span, quoted(&new)));
            violations.push(
                Violation::automatic(&RULE, document.locate(value.span), message, fix)
                    .remedy(format!("Changed to {new:?}, to use {version}.")),
            );
        }
    }
    violations
}

/// The pin that replaces one which excludes the chosen version, and that version. An exact pin stays exact.
fn new_pin<'a>(inputs: &Inputs<'a>, provider: &str, old: &str) -> Option<(String, &'a Version)> {
    let pick = &inputs.providers.by_name.get(provider)?.target;
    let version = pick.version()?;
    let pin: Constraint = old.parse().ok()?;
    if pin.allows(version) || pick.installed().is_none() && too_old_for(provider, old).is_none() {
        return None;
    }
    let new = if old.contains(['<', '>', '!', ',']) {
        compatible_with(version)
    } else if old.trim_start().starts_with('=') {
        format!("= {version}")
    } else {
        version.to_string()
    };
    Some((new, version))
}

/// The provider's first release that works with 0.12, if `pin` allows neither it nor a later one.
fn too_old_for(provider: &str, pin: &str) -> Option<&'static Version> {
    let first = &catalogue::known(provider)?.first;
    let range = format!("{pin}, >= {first}").parse().ok()?;
    providers::lowest(&range).is_none().then_some(first)
}

/// The constraint that allows `version` and later releases up to the next that may break it.
fn compatible_with(version: &Version) -> String {
    match version.major {
        0 => format!("~> {version}"),
        major => format!("~> {major}.{}", version.minor),
    }
}

fn check_built_in(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    if providers::pins(context.module).all(|(name, _)| name != BUILT_IN) {
        return violations;
    }
    for document in context.documents_with(&["provider"]) {
        for block in document.body.blocks("provider") {
            if block.label(0) == BUILT_IN
                && let Some(pin) = block.body.attribute("version")
            {
                let fix = Fix::edit(&document, document.remove_from(block, pin));
                let message =
                    "the terraform provider is built in, and 0.12 rejects a version for it";
                violations.push(
                    Violation::automatic(&RULE, document.locate(pin.name.span), message, fix)
                        .remedy("Removed."),
                );
            }
        }
    }
    violations
}
