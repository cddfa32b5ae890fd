//! Providers whose address in the registry a module does not name.

use std::collections::HashSet;

use super::provider_conflict::different_sources;
use super::provider_unpinned::has_requirements_of_others;
use crate::propose::check::{
    Check, Document, Fix, ModuleContext, Violation, required_providers_in,
};
use crate::propose::providers;
use crate::propose::{Example, Given, Rule, Subject};
use crate::syntax::hcl2::Block;
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "provider-source",
    since: Release::V0_13,
    is_routine: false,
    reason: "From 0.13 each module names the source of its providers, in one \
             `required_providers` block.",
    example: Example {
        before: r#"provider "datadog" {}"#,
        after: Some(
            r#"terraform {
  required_providers {
    datadog = {
      source = "DataDog/datadog"
    }
  }
}"#,
        ),
        given: &[Given::Modern, Given::AfterInFile("versions.tf")],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(merge_blocks), Check::Module(name_sources)];

/// 0.13 allows a module one `required_providers` block. The entries of further ones move into the first.
fn merge_blocks(context: &ModuleContext) -> Vec<Violation> {
    let documents = context.documents_with(&["required_providers"]);
    let mut blocks = Vec::new();
    for document in documents.iter().filter(|document| !document.is_override()) {
        blocks.extend(required_providers_in(document).map(|block| (document, block)));
    }
    let mut violations = Vec::new();
    let [(home, first), further @ ..] = &blocks[..] else {
        return violations;
    };
    let is_editable = |document: &Document| !document.is_json() && !document.is_shared();
    let message = "from 0.13 a module has only one required_providers block";
    let mut named = entry_names(first);
    let (mut merged, mut lines) = (Vec::new(), Vec::new());
    for (document, block) in further {
        let (at, names) = (document.locate(block.kind.span), entry_names(block));
        if is_editable(home) && is_editable(document) && named.is_disjoint(&names) {
            named.extend(names);
            lines.extend(document.lines_inside(block.braces));
            let fix = Fix::edit(document, document.remove(block.span()));
            let remedy = format!("Merged into the one in {}.", home.name());
            merged.push(Violation::automatic(&RULE, at, message, fix).remedy(remedy));
        } else {
            let remedy = format!("Merge it into the one in {}.", home.name());
            violations.push(Violation::manual(&RULE, at, message).remedy(remedy));
        }
    }
    // All the lines go to one place, so one of the fixes adds them.
    if !lines.is_empty()
        && let Some(violation) = merged.first_mut()
    {
        violation
            .fix
            .add_edits(home, home.add_lines(first.braces, &lines));
    }
    violations.extend(merged);
    violations
}

fn entry_names(block: &Block) -> HashSet<&str> {
    block
        .body
        .attributes
        .iter()
        .map(|entry| entry.name.text.as_str())
        .collect()
}

fn name_sources(context: &ModuleContext) -> Vec<Violation> {
    let is_upgraded = context.is_being_upgraded();
    // kOps writes its own `required_providers`, and a second block would collide with it.
    let names_default_source = |name| {
        is_upgraded && !context.is_kops_cluster() && !has_requirements_of_others(context, name)
    };
    let mut violations = Vec::new();
    for (name, location) in providers::without_source(context.module) {
        if context
            .inputs
            .providers
            .is_replaced(&context.module.dir, name)
        {
            continue;
        }
        let message = format!("from 0.13 this module has to say where provider {name} comes from");
        match context.provider_source(name) {
            // Without an entry, Terraform assumes `hashicorp/NAME`.
            Some(source) if names_default_source(name) || source != format!("hashicorp/{name}") => {
                let mut fix = Fix::default();
                fix.requirements.provider(name).source = Some(source.to_owned());
                violations.push(
                    Violation::automatic(&RULE, location.clone(), message, fix)
                        .remedy(format!("Added {source} to required_providers.")),
                );
            }
            None if is_upgraded && different_sources(context, name).is_none() => {
                let remedy = format!(
                    "Give its address in the registry: --provider-source {name}=NAMESPACE/{name}"
                );
                violations.push(
                    Violation::manual(&RULE, location.clone(), message)
                        .subject(Subject::ProviderWithoutSource(name.to_owned()))
                        .remedy(remedy),
                );
            }
            _ => {}
        }
    }
    violations
}
