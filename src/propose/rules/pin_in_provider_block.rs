//! Pins that can no longer stand in a `provider` block.

use std::collections::BTreeMap;

use crate::propose::check::{Check, Document, Fix, ModuleContext, Violation, pins_in};
use crate::propose::rule::V0_15;
use crate::propose::{Example, Given, Rule};

pub static RULE: Rule = Rule {
    name: "pin-in-provider-block",
    since: V0_15,
    is_routine: false,
    reason: "0.15 warns about `version` in a `provider` block, and rejects it in a module that \
             is passed that provider.",
    example: Example {
        before: r#"provider "aws" {
  version = "~> 2.70"
}"#,
        after: Some(
            r#"terraform {
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 2.70"
    }
  }
}"#,
        ),
        given: &[Given::Modern, Given::AfterInFile("versions.tf")],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(check)];

fn check(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    let configurations = &context.module.outline.providers;
    let is_due = context.is_being_upgraded() || context.has_provider_upgrade();
    if !is_due || configurations.iter().all(|config| config.version.is_none()) {
        return violations;
    }
    let documents = context.documents_with(&["provider"]);
    let clauses = movable_clauses(&documents);
    for document in &documents {
        for block in document.body.blocks("provider") {
            let name = block.label(0);
            if let Some(pin) = block.body.attribute("version")
                && let Some(clauses) = clauses.get(name)
            {
                let mut fix = Fix::edit(document, document.remove_from(block, pin));
                fix.requirements.provider(name).version = Some(clauses.join(", "));
                let message =
                    format!("the version of {name} no longer belongs in a provider block");
                violations.push(
                    Violation::automatic(&RULE, document.locate(pin.name.span), message, fix)
                        .remedy("Moved to required_providers."),
                );
            }
        }
    }
    violations
}

/// For each provider whose pins can move, all the constraints that the module has for it.
fn movable_clauses(documents: &[Document]) -> BTreeMap<&str, Vec<&str>> {
    let mut clauses: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for document in documents {
        for (name, pin) in pins_in(document) {
            let (known, clause) = (clauses.entry(name).or_default(), document.string(pin));
            if !clause.is_empty() && !known.contains(&clause) {
                known.push(clause);
            }
        }
    }
    // An override may replace a pin, and a linked file has other readers, so such pins stay where they are.
    for document in documents {
        if document.is_override() || document.is_shared() {
            for (name, _) in pins_in(document) {
                clauses.remove(name);
            }
        }
    }
    clauses
}
