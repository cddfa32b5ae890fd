//! Pins that exclude the provider version that is rehearsed.

use std::collections::BTreeSet;
use std::path::Path;

use crate::config::Module;
use crate::config::outline::Setting;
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
    if pins.all(|(name, pin)| !is_replaced(context.inputs, context.module, name, pin)) {
        return violations;
    }
    for document in context.documents_with(&["version", "required_providers"]) {
        for (name, value) in pins_in(&document) {
            let old = document.string(value);
            let Some(new) = new_pin(context.inputs, &document.real_path, name, old) else {
                continue;
            };
            let NewPin { text, excluded, .. } = &new;
            let message = match too_old_for(name, old) {
                Some(first) => {
                    format!("provider {name} {old:?} is too old: 0.12 needs {first} or later")
                }
                None if context.has_provider_upgrade() => {
                    format!("provider {name} {old:?} excludes {excluded}")
                }
                None => {
                    format!("provider {name} {old:?} excludes {excluded}, the installed version")
                }
            };
            let fix = Fix::edit(&document, Edit::replace(value.span, quoted(text)));
            let versions: Vec<String> = new.versions.iter().map(ToString::to_string).collect();
            violations.push(
                Violation::automatic(&RULE, document.locate(value.span), message, fix).remedy(
                    format!("Changed to {text:?}, to use {}.", versions.join(" and ")),
                ),
            );
        }
    }
    violations
}

/// Whether this rule changes a pin of the module.
pub(super) fn is_replaced(inputs: &Inputs, module: &Module, provider: &str, pin: &Setting) -> bool {
    let mut files = module.files.iter();
    files
        .find(|file| file.path() == pin.location.path())
        .is_some_and(|file| new_pin(inputs, &file.real_path, provider, &pin.value).is_some())
}

struct NewPin<'a> {
    text: String,
    /// A chosen version that the old pin does not allow.
    excluded: &'a Version,
    /// Those of all the stacks that read the pin.
    versions: BTreeSet<&'a Version>,
}

/// The pin that replaces one in `file` which excludes a chosen version. An exact pin stays exact, unless the stacks
/// that read it have different versions.
fn new_pin<'a>(inputs: &Inputs<'a>, file: &Path, provider: &str, old: &str) -> Option<NewPin<'a>> {
    let pin: Constraint = old.parse().ok()?;
    let (mut versions, mut excluded) = (BTreeSet::new(), None);
    for choice in inputs.providers.choices_for(file, provider) {
        let Some(version) = choice.target.version() else {
            continue;
        };
        versions.insert(version);
        let is_certain = choice.target.installed().is_some()
            || choice.changes_version()
            || too_old_for(provider, old).is_some();
        if is_certain && !pin.allows(version) {
            excluded.get_or_insert(version);
        }
    }
    let (excluded, oldest, newest) = (excluded?, *versions.first()?, *versions.last()?);
    let is_range = old.contains(['<', '>', '!', ',']);
    let text = if is_range && oldest.major == newest.major && (oldest.major > 0 || oldest == newest)
    {
        compatible_with(oldest)
    } else if oldest != newest {
        format!(">= {oldest}, < {}.{}", newest.major, newest.minor + 1)
    } else if old.trim_start().starts_with('=') {
        format!("= {oldest}")
    } else {
        oldest.to_string()
    };
    Some(NewPin {
        text,
        excluded,
        versions,
    })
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
