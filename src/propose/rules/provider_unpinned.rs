//! Pins that make the next `init` take the providers that were rehearsed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{provider_conflict, provider_pin};
use crate::config::{ConfigFile, Module};
use crate::propose::check::{
    BodyEntry, Check, Fix, ModuleContext, Requirement, Violation, native_lines, quoted,
};
use crate::propose::providers::{self, CLOUDINIT, TEMPLATE};
use crate::propose::{Example, Given, Rule};
use crate::syntax::Location;
use crate::version::{Constraint, Release, Version};

pub static RULE: Rule = Rule {
    name: "provider-unpinned",
    since: Release::V0_12,
    is_routine: false,
    reason: "The next `init` installs the newest version that the pins allow. Even a minor \
             release can replace a resource, so a stack is pinned to the one that was rehearsed, \
             and to its later patches.",
    example: Example {
        before: r#"resource "aws_vpc" "main" {}"#,
        after: Some(
            r#"terraform {
  required_providers {
    aws = "~> 2.70.0"
  }
}"#,
        ),
        given: &[
            Given::Modern,
            Given::AfterInFile("versions.tf"),
            Given::Provider("aws 2.70.0"),
            Given::State(
                r#"{"version": 3, "terraform_version": "0.11.14", "serial": 1, "lineage": "a",
                    "modules": [{"path": ["root"], "resources": {
                      "aws_vpc.main": {"type": "aws_vpc", "primary": {"id": "vpc-1a2b"}}}}]}"#,
            ),
        ],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(check)];

/// The module that holds the pins which fit nowhere in the root, and the stem of the file that calls it.
const MODULE: &str = "provider-pins";
const BECAUSE_OF_KOPS: &str = "kOps overwrites kubernetes.tf";
const BECAUSE_OF_SHARING: &str = "stacks with other providers share a file";

fn check(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    let (dir, choices) = (&context.module.dir, context.inputs.providers);
    let Some(stack) = choices.of_stack(dir) else {
        return violations;
    };
    let modules = modules_to_pin(context);
    let mut first_uses: BTreeMap<&str, &Location> = modules
        .iter()
        .rev()
        .flat_map(|module| providers::used_by(module))
        .collect();
    // It is used where the template provider was.
    if let Some(location) = first_uses.get(TEMPLATE).copied() {
        first_uses.entry(CLOUDINIT).or_insert(location);
    }
    let is_kops_cluster = !modules.is_empty() && context.is_kops_cluster();
    let (mut pins_apart, mut first_apart) = (Vec::new(), None);
    for (name, location) in first_uses {
        let choice = stack.by_name.get(name);
        let Some(version) = choice.and_then(|choice| choice.after()?.installed()) else {
            continue;
        };
        let Some(later) = later_minor_allowed(context, &modules, name, version) else {
            continue;
        };
        let mut callers = choices.distinct_readers_of(dir);
        if let Some(caller) = callers.find(|other| other.target_version(name) != Some(version)) {
            let message = format!(
                "provider {name} cannot be pinned to {version} here: {} calls this folder with another version",
                caller.seen_from(dir)
            );
            violations.push(
                Violation::manual(&provider_conflict::RULE, location.clone(), message)
                    .remedy("Pin both stacks to one version of the provider."),
            );
            continue;
        }
        let pin = format!("~> {version}");
        let is_apart = is_kops_cluster || has_requirements_of_others(context, name);
        let place = if is_apart { MODULE } else { "the root module" };
        let remedy = format!("Pinned to {pin:?} in {place}.");
        let mut fix = Fix::default();
        if is_apart {
            let source = context.provider_source(name).map(str::to_owned);
            first_apart.get_or_insert(violations.len());
            pins_apart.push(
                Requirement {
                    source,
                    version: Some(pin),
                    ..Requirement::default()
                }
                .entry(name),
            );
        } else {
            fix.requirements.provider(name).version = Some(pin);
        }
        let message = format!(
            "provider {name} was rehearsed at {version}, and init could take {later} or later"
        );
        violations.push(Violation::automatic(&RULE, location.clone(), message, fix).remedy(remedy));
    }
    // One module holds all the pins, so one of the fixes creates it.
    if let Some(first) = first_apart {
        let cause = if is_kops_cluster {
            BECAUSE_OF_KOPS
        } else {
            BECAUSE_OF_SHARING
        };
        violations[first].fix.new_files = module_of_pins(context, pins_apart, cause);
    }
    violations
}

/// Whether an entry for the provider could land in a file that a stack with another version, or with none, reads too.
pub(super) fn has_requirements_of_others(context: &ModuleContext, provider: &str) -> bool {
    let (module, choices) = (context.module, context.inputs.providers);
    let Some(stack) = choices.of_stack(&module.dir) else {
        return false;
    };
    let version = stack.target_version(provider);
    module.files.iter().any(|file| {
        let mut readers = choices.distinct_readers_of(&file.real_path);
        readers.any(|other| other.target_version(provider) != version)
            && takes_requirements(module, file)
    })
}

/// Whether the driver may choose this file for new entries.
fn takes_requirements(module: &Module, file: &ConfigFile) -> bool {
    let is_own = file.real_path.parent() == Some(&module.dir);
    file.text().contains("required_providers")
        || is_own
            && (file.text().contains("required_version") || file.source.name() == "versions.tf")
}

/// The module and all that it calls, if it is the root of a stack that is being migrated. A module without a state
/// or a backend is a library, whose callers choose the versions.
fn modules_to_pin<'a>(context: &ModuleContext<'a>) -> Vec<&'a Module> {
    let states: Vec<_> = context
        .states()
        .filter(|state| !state.holds_nothing())
        .collect();
    let is_deployed = context.module.outline.backend.is_some() || !states.is_empty();
    let is_migrated = context.is_being_upgraded()
        || context.has_provider_upgrade()
        || states
            .iter()
            .any(|state| state.release() < context.inputs.target);
    match context.root() {
        Some(root) if is_deployed && is_migrated => context.graph.modules_of(root).collect(),
        _ => Vec::new(),
    }
}

/// The first version past the minor release of `version` that the modules' pins allow.
fn later_minor_allowed(
    context: &ModuleContext,
    modules: &[&Module],
    provider: &str,
    version: &Version,
) -> Option<Version> {
    let next = Version::new(version.major, version.minor + 1, 0);
    let mut allowed: Constraint = format!(">= {next}").parse().unwrap_or_default();
    for module in modules {
        for (name, pin) in providers::pins(module) {
            // A pin that is being replaced bounds nothing.
            if name == provider
                && let Ok(range) = pin.value.parse::<Constraint>()
                && range.allows(version)
                && !provider_pin::is_replaced(context.inputs, module, name, pin)
            {
                allowed = allowed.and(range);
            }
        }
    }
    providers::lowest(&allowed)
}

/// The new module's file, and the file that calls it.
fn module_of_pins(
    context: &ModuleContext,
    pins: Vec<BodyEntry>,
    cause: &str,
) -> Vec<(PathBuf, String)> {
    let module = context.module;
    let is_taken = |name: &String| {
        module.entries.contains(name)
            || module.entries.contains(&format!("{name}.tf"))
            || module.children.contains_key(name)
    };
    let (mut name, mut number) = (MODULE.to_owned(), 1);
    while is_taken(&name) {
        number += 1;
        name = format!("{MODULE}-{number}");
    }
    let floor = format!(">= {}", context.inputs.target.min(Release::V0_13));
    let settings = vec![
        BodyEntry::Value("required_version".to_owned(), quoted(&floor)),
        BodyEntry::Block("required_providers".to_owned(), pins),
    ];
    let lines = native_lines(&[BodyEntry::Block("terraform".to_owned(), settings)]);
    let call = format!(
        "# The provider versions that were rehearsed. They are in a module because {cause},\n\
         # and Terraform 0.13 and later allow only one required_providers block in each module.\n\
         module \"{name}\" {{\n  source = \"./{name}\"\n}}\n"
    );
    vec![
        (
            module.dir.join(&name).join("versions.tf"),
            lines.join("\n") + "\n",
        ),
        (module.dir.join(format!("{name}.tf")), call),
    ]
}
