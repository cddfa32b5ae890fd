//! Sensitive values where Terraform refuses them: in a root's output that does not declare them, and in a `for_each`.

mod for_each;

use rayon::prelude::*;

use self::for_each::{Exposure, ForEach, ForEaches};
use crate::config::reference::Symbol;
use crate::propose::check::{BodyEntry, Check, Document, Fix, GraphContext, Violation};
use crate::propose::rule::V0_15;
use crate::propose::sensitivity::{Sensitivity, TraceScope, Tracer, is_declared_sensitive};
use crate::propose::{Example, Given, Rule};
use crate::syntax::Edit;
use crate::syntax::hcl2::Block;
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "sensitive-output",
    since: V0_15,
    is_routine: false,
    reason: "From 0.15 a root output that is derived from a sensitive attribute or output has to \
             say so, and a `for_each` over one has to be wrapped in `nonsensitive()`.",
    example: Example {
        before: "value = random_password.db.result",
        after: Some("value     = random_password.db.result\nsensitive = true"),
        given: &[
            Given::Within(r#"output "password""#),
            Given::File("other.tf", r#"resource "random_password" "db" {}"#),
            Given::Schema(
                "random",
                r#"{"resource_schemas": {"random_password": {"block": {"attributes": {
                    "result": {"type": "string", "sensitive": true}}}}}}"#,
            ),
        ],
    },
};

pub const CHECKS: &[Check] = &[Check::Graph(check)];

fn check(context: &GraphContext) -> Vec<Violation> {
    let modules = &context.graph.modules;
    // By module. A download that is still in 0.11's syntax cannot be followed.
    let documents: Vec<Vec<Document>> = modules
        .par_iter()
        .map(|module| {
            let context = context.module(module);
            if context.is_legacy() && !context.inputs.edits(module) {
                Vec::new()
            } else {
                context.documents()
            }
        })
        .collect();
    let mut scopes = Vec::new();
    for (module, documents) in modules.iter().zip(&documents) {
        let mut scope = TraceScope::of(documents);
        for (call, id) in &module.children {
            scope
                .children
                .insert(context.names.of(module.id, Symbol::Module(call)), *id);
        }
        scopes.push(scope);
    }

    let (mut violations, mut for_eaches) = (Vec::new(), ForEaches::default());
    for root in &context.graph.roots {
        let schemas = context
            .inputs
            .final_schemas_for(&context.graph[root.module]);
        let mut tracer = Tracer::new(&scopes, schemas, root.module);
        let states = Vec::from_iter(context.inputs.states_of(&context.graph[root.module]));
        // A release that would refuse a `for_each` has accepted those of its own states.
        if states.is_empty() || states.iter().any(|state| state.release() < V0_15) {
            for found in tracer.sensitive_for_each() {
                for_eaches.add(&found, &documents[found.module.0], &states);
            }
        }
        for document in &documents[root.module.0] {
            for output in document.body.blocks("output") {
                let name = output.label(0);
                // Where override files repeat an output, the last block decides.
                let blocks = scopes[root.module.0].declarations(Symbol::Output(name));
                if blocks
                    .last()
                    .is_some_and(|last| std::ptr::eq(*last, output))
                    && !is_declared_sensitive(blocks)
                    && tracer.root_output(name) != Sensitivity::None
                {
                    violations.push(declare_sensitive(document, output));
                }
            }
        }
    }
    violations.extend(
        for_eaches
            .0
            .values()
            .map(|one| unmark(one, context.inputs.target)),
    );
    violations
}

fn unmark(for_each: &ForEach, target: Release) -> Violation {
    let at = for_each.document.locate(for_each.value.span);
    let message = "0.15 refuses a for_each over a sensitive value, and this one seems to be";
    let Some(edits) = for_each.unmarked(target) else {
        return Violation::note(&RULE, at, message)
            .remedy("Wrap it in nonsensitive() if its keys may be shown in addresses.");
    };
    let fix = Fix::edits(for_each.document, edits);
    match for_each.exposure {
        Exposure::Nothing => Violation::automatic(&RULE, at, message, fix)
            .remedy("Wrapped in nonsensitive(). The state's addresses show its keys already."),
        Exposure::Keys => Violation::offered(&RULE, at, message, fix).remedy(
            "The fix wraps it in nonsensitive(), which shows its keys in addresses. No state that was read has them there yet.",
        ),
        Exposure::Values => Violation::offered(&RULE, at, message, fix).remedy(
            "The fix wraps it in nonsensitive(), so plans may show each.value. If that is secret, \
             iterate over nonsensitive(toset(keys(…))) and look each value up.",
        ),
    }
}

fn declare_sensitive(document: &Document, output: &Block) -> Violation {
    let edits = match output.body.get("sensitive") {
        Some(flag) => vec![Edit::replace(flag.span, "true")],
        None => document.add(
            output.braces,
            &[BodyEntry::Value("sensitive".into(), "true".into())],
        ),
    };
    let at = document.locate(output.labels.first().unwrap_or(&output.kind).span);
    let message = format!(
        "output {} holds a sensitive value, which 0.15 wants declared",
        output.label(0)
    );
    Violation::automatic(&RULE, at, message, Fix::edits(document, edits))
        .remedy("Added sensitive = true. `output -raw NAME` and other stacks still read it.")
}
