//! Sensitive values in a root's outputs, which have to declare them.

use rayon::prelude::*;

use crate::config::reference::Symbol;
use crate::propose::check::{BodyEntry, Check, Document, Fix, GraphContext, Violation};
use crate::propose::rule::V0_15;
use crate::propose::sensitivity::{Sensitivity, TraceScope, Tracer, is_declared_sensitive};
use crate::propose::{Example, Given, Rule};
use crate::syntax::Edit;
use crate::syntax::hcl2::Block;

pub static RULE: Rule = Rule {
    name: "sensitive-output",
    since: V0_15,
    is_routine: false,
    reason: "From 0.15 a root output that is derived from a sensitive attribute or output has to \
             say so.",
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

    let mut violations = Vec::new();
    for root in &context.graph.roots {
        let schemas = context
            .inputs
            .final_schemas_for(&context.graph[root.module]);
        let mut tracer = Tracer::new(&scopes, schemas, root.module);
        for (module, block) in tracer.sensitive_for_each() {
            if let Some(note) = note_for_each(&documents[module.0], block) {
                violations.push(note);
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
    violations
}

/// `block` is in one of `documents`.
fn note_for_each(documents: &[Document], block: &Block) -> Option<Violation> {
    let holds_block = |document: &&Document| {
        document
            .body
            .blocks
            .as_ptr_range()
            .contains(&std::ptr::from_ref(block))
    };
    let document = documents.iter().find(holds_block)?;
    let at = document.locate(block.body.get("for_each")?.span);
    let message = "0.15 refuses a for_each over a sensitive value, and this one seems to be";
    Some(
        Violation::note(&RULE, at, message)
            .remedy("Wrap it in nonsensitive() if its keys may be shown in addresses."),
    )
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
