//! Modules that configure a provider and are also passed one.

mod choice;
mod evidence;

use std::collections::{BTreeMap, BTreeSet};

use self::choice::{Choice, Conflict, conflicts};
use crate::config::ModuleId;
use crate::propose::check::{
    Check, Document, Fix, GraphContext, Member, ModuleCall, ModuleContext, Violation,
    deciding_block, provider_address,
};
use crate::propose::{Example, Given, Rule};
use crate::syntax::Edit;
use crate::syntax::hcl2::{Block, Expr};
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "passed-provider",
    since: Release::V0_12,
    is_routine: false,
    reason: "If a module configures a provider and its call passes one too, Terraform picks either, \
             from plan to plan, and from 0.15 rejects the pair. The one stays that the state records \
             for the module's objects.",
    example: Example {
        before: r#"provider "aws" {
  region = "eu-west-1"
}

data "aws_region" "here" {}"#,
        after: Some(r#"data "aws_region" "here" {}"#),
        given: &[
            Given::Modern,
            Given::InFile("place/main.tf"),
            Given::File(
                "main.tf",
                "provider \"aws\" {\n  alias = \"west\"\n}\n\nmodule \"place\" {\n  source    = \"./place\"\n  providers = { aws = aws.west }\n}\n",
            ),
            Given::State(
                r#"{"version": 4, "terraform_version": "0.12.31", "lineage": "x", "resources": [{
                    "module": "module.place", "mode": "data", "type": "aws_region", "name": "here",
                    "provider": "provider.aws.west", "instances": [{"attributes": {"id": "us-west-2"}}]}]}"#,
            ),
        ],
    },
};

// The graph's check also sees the downloads, whose own checks report nothing.
pub const CHECKS: &[Check] = &[
    Check::Module(remove_settings),
    Check::Module(remove_entries),
    Check::Graph(report_rest),
];

fn message(module: &str, address: &str) -> String {
    format!("{module} configures the provider {address} and is also passed one")
}

fn remove_settings(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    let kept = conflicts(context)
        .into_iter()
        .filter(|one| one.choice == Choice::KeepPassed);
    let addresses: BTreeSet<&str> = kept.map(|one| one.address).collect();
    if addresses.is_empty() {
        return violations;
    }
    for document in context.documents_with(&["provider"]) {
        let blocks = document.body.blocks("provider");
        let blocks: Vec<&Block> = blocks
            .filter(|block| addresses.contains(&*provider_address(block)))
            .collect();
        // The removals of neighbours would overlap, so the first fix has them all.
        let mut edits = without_settings(&document, &blocks);
        for block in blocks {
            let (at, fix) = (
                document.locate(block.kind.span),
                Fix::edits(&document, std::mem::take(&mut edits)),
            );
            violations.push(
                Violation::automatic(&RULE, at, message("this module", block.label(0)), fix)
                    .remedy("Removed these settings, since the state records that the passed one made the objects."),
            );
        }
    }
    violations
}

/// Removes each block, or leaves only its version.
fn without_settings(document: &Document, blocks: &[&Block]) -> Vec<Edit> {
    let (mut edits, mut removed) = (Vec::new(), Vec::new());
    let line_end = document.source.line_end();
    for block in blocks {
        let version = block.body.get("version").map(|pin| document.text(pin.span));
        let rest = match (version, document.is_json()) {
            (Some(version), true) => format!("{{\"version\": {version}}}"),
            (Some(version), false) => format!("{{{line_end}  version = {version}{line_end}}}"),
            (None, true) => "{}".to_owned(),
            (None, false) => {
                removed.push(block.span());
                continue;
            }
        };
        edits.push(Edit::replace(block.braces, rest));
    }
    edits.extend(document.remove_blocks(removed));
    edits
}

fn remove_entries(context: &ModuleContext) -> Vec<Violation> {
    let mut by_call: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for callee in BTreeSet::from_iter(context.module.children.values()) {
        let module = &context.graph[*callee];
        let passes_any =
            |one: &ModuleCall| one.caller == context.module.id && !one.passed.is_empty();
        if !context.wiring[*callee].calls.iter().any(passes_any) {
            continue;
        }
        for Conflict {
            call,
            address,
            choice,
        } in conflicts(&ModuleContext { module, ..*context })
        {
            if call.caller == context.module.id && choice == Choice::KeepOwn {
                by_call.entry(&call.name).or_default().push(address);
            }
        }
    }
    let removal = |(call, addresses): (&str, Vec<&str>)| {
        let documents = context.documents_with(&["providers"]);
        let (document, block) = deciding_block(&documents, call)?;
        let providers = block.body.attribute("providers")?;
        let mut spans = Vec::new();
        for (key, value) in providers.value.entries() {
            if addresses.contains(&document.string(key)) {
                spans.push(
                    Member {
                        name: "",
                        key: key.span,
                        value,
                    }
                    .span(document),
                );
            }
        }
        let at = document.locate(*spans.first()?);
        let edits = if spans.len() == providers.value.entries().len() {
            vec![document.remove(providers.span())]
        } else {
            document.remove_all(spans)
        };
        let message = message(&format!("module {call}"), &addresses.join(", "));
        Some(
            Violation::automatic(&RULE, at, message, Fix::edits(document, edits)).remedy(
                "Removed this entry, since the module's own configuration made the objects.",
            ),
        )
    };
    by_call.into_iter().filter_map(removal).collect()
}

fn report_rest(context: &GraphContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    let is_edited = |module: ModuleId| context.inputs.edits(&context.graph[module]);
    for module in &context.graph.modules {
        for Conflict {
            call,
            address,
            choice,
        } in conflicts(&context.module(module))
        {
            let remedy = match choice {
                Choice::KeepOwn if is_edited(call.caller) => continue,
                Choice::KeepPassed if is_edited(module.id) => continue,
                Choice::KeepOwn | Choice::KeepPassed => {
                    "The fix lies in a download. Give --vendor.".to_owned()
                }
                Choice::Undecided(why) => format!(
                    "{why} Remove this entry or the settings of the module's block. An object's `provider` in \
                     `terraform state pull` names the configuration that made it."
                ),
            };
            let documents = context
                .module(&context.graph[call.caller])
                .documents_with(&["providers"]);
            let Some((document, block)) = deciding_block(&documents, &call.name) else {
                continue;
            };
            let mut entries = block
                .body
                .get("providers")
                .into_iter()
                .flat_map(Expr::entries);
            let entry = entries.find(|(key, _)| document.string(key) == address);
            let at = document.locate(entry.map_or(block.kind.span, |(_, value)| value.span));
            let message = message(&format!("module {}", call.name), address);
            violations.push(Violation::manual(&RULE, at, message).remedy(remedy));
        }
    }
    violations
}
