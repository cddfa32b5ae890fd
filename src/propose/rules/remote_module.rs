//! Downloaded modules that the target cannot use as they are.

use std::collections::HashSet;
use std::path::Path;

use petgraph::graphmap::DiGraphMap;
use petgraph::visit::Dfs;

use crate::config::{
    Dialect, GitSource, Module, ModuleId, ModuleOrigin, ModuleSource, VENDOR_FOLDER,
};
use crate::propose::check::{Check, Fix, GraphContext, ModuleContext, Violation};
use crate::propose::vendoring::{RemoteCall, Vendor, remote_calls};
use crate::propose::{Example, Given, Inputs, Rule, Subject};
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "remote-module",
    since: Release::V0_12,
    is_routine: false,
    reason: "A downloaded module cannot be edited in place, and a newer release of it may change \
             resources. `--vendor` copies the release in use into the repository and rewrites \
             the copy.",
    example: Example {
        before: "source  = \"terraform-aws-modules/vpc/aws\"\nversion = \"1.60.0\"",
        after: Some(r#"source = "./vendored/vpc""#),
        given: &[
            Given::Accepted,
            Given::Within(r#"module "vpc""#),
            Given::File(".terraform/modules/1f3/main.tf", r#"variable "name" {}"#),
            Given::File(
                ".terraform/modules/1f3/variables.tf",
                r#"variable "cidr" {}"#,
            ),
            Given::File(
                ".terraform/modules/modules.json",
                r#"{"Modules": [{"Key": "vpc", "Source": "terraform-aws-modules/vpc/aws",
                    "Version": "1.60.0", "Dir": ".terraform/modules/1f3"}]}"#,
            ),
        ],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(note_absent), Check::Graph(check_downloads)];

const OFFER: &str = "Give --vendor to copy the release in use into this repository and rewrite it. \
                     A newer release could change resources.";

fn note_absent(context: &ModuleContext) -> Vec<Violation> {
    let (module, mut violations) = (context.module, Vec::new());
    if module.origin != ModuleOrigin::Local || !context.is_being_upgraded() {
        return violations;
    }
    for call in &module.outline.module_calls {
        let is_remote = matches!(
            module.source_of(call),
            Some(ModuleSource::Registry | ModuleSource::Remote)
        );
        if is_remote && !module.children.contains_key(&call.name) {
            let message = format!(
                "the remote module {} is not downloaded, so neither it nor its providers were checked",
                call.name
            );
            let remedy = if context.is_legacy() {
                "Run `terraform get` with 0.11, and look again."
            } else {
                "Run `terraform get`, and look again."
            };
            violations.push(Violation::note(&RULE, call.location.clone(), message).remedy(remedy));
        }
    }
    violations
}

fn check_downloads(context: &GraphContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    if context.needs_changes.is_empty() {
        return violations;
    }
    let affected = with_callers(context);
    let mut vendor = Vendor::new(*context);
    for module in &context.graph.modules {
        if module.origin == ModuleOrigin::Local
            && let Some(home) = home_of_copies(context, module)
        {
            for remote in remote_calls(context.graph, module) {
                if affected.contains(&remote.callee.id) {
                    violations.push(violation(context.inputs, &remote, home, &mut vendor));
                }
            }
        }
    }
    for (call, why) in vendor.failures {
        let message = format!(
            "the download of module {} cannot be copied: {why}",
            call.name
        );
        violations.push(
            Violation::manual(&RULE, call.location.clone(), message)
                .remedy("Copy it yourself, and point `source` at the copy."),
        );
    }
    violations
}

/// The folder whose vendor folder gets the copies that `caller` needs. `None` if no stack that is being migrated
/// uses it.
fn home_of_copies<'a>(context: &GraphContext<'a>, caller: &Module) -> Option<&'a Path> {
    let graph = context.graph;
    let stack = context.inputs.providers.readers_of(&caller.dir).next()?;
    // A module that is fetched from its repository can reach nothing outside it.
    let checkout = graph.checkouts.holding(&caller.dir);
    let checkout = checkout.map(|checkout| &checkout.dir);
    Some(
        checkout
            .or(graph.estate_root.as_ref())
            .unwrap_or(&stack.dir),
    )
}

/// The downloads that need changes, and every module that calls one, directly or through others.
fn with_callers(context: &GraphContext) -> HashSet<ModuleId> {
    let mut is_called_by = DiGraphMap::<ModuleId, ()>::new();
    for module in &context.graph.modules {
        for callee in module.children.values() {
            is_called_by.add_edge(*callee, module.id, ());
        }
    }
    let mut search = Dfs::empty(&is_called_by);
    search.stack.extend(context.needs_changes);
    let mut found = HashSet::new();
    while let Some(id) = search.next(&is_called_by) {
        found.insert(id);
    }
    found
}

fn violation<'a>(
    inputs: &Inputs,
    remote: &RemoteCall<'a>,
    home: &'a Path,
    vendor: &mut Vendor<'a>,
) -> Violation {
    let (name, at) = (&remote.call.name, remote.call.location.clone());
    let message = match remote.callee.dialect {
        Dialect::Legacy => format!("the remote module {name} is still in 0.11's syntax"),
        Dialect::Modern => format!(
            "the remote module {name} needs changes for {}",
            inputs.target
        ),
    };
    let violation = if inputs.edits(remote.callee) {
        let remedy =
            format!("The release in use is copied into {VENDOR_FOLDER}/ and rewritten there.");
        Violation::automatic(&RULE, at, message, vendor.vendor(remote, home)).remedy(remedy)
    } else {
        // There is no rewritten text to copy yet. Once the offer is accepted, the driver makes the downloads editable.
        let source = remote.call.source.as_ref();
        let remedy = match source.and_then(|source| GitSource::of_call(&source.value)) {
            Some(git) => format!(
                "{OFFER} If the module is your own, give --checkout {}=DIR to rewrite it in a clone.",
                git.repository
            ),
            None => OFFER.to_owned(),
        };
        Violation::offered(&RULE, at, message, Fix::default()).remedy(remedy)
    };
    violation.subject(Subject::ModuleToVendor)
}
