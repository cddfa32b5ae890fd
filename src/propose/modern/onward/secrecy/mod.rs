//! Follows sensitive values to the root's outputs, which from 0.15 have to declare them.

mod marks;
mod tracer;

use self::marks::Secrecy;
use self::tracer::{Scope, Tracer, is_declared_sensitive};
use crate::config::ModuleGraph;
use crate::config::reference::Symbol;
use crate::propose::modern::Subject;
use crate::propose::modern::document::{Document, Entry};
use crate::propose::{Draft, Inputs, Names, Resolution, rules};
use crate::syntax::Edit;

pub(in crate::propose::modern) fn mark_sensitive_outputs(
    stack: &ModuleGraph,
    inputs: &Inputs,
    names: &Names,
    draft: &mut Draft,
) {
    if inputs.target < rules::SENSITIVE_OUTPUT.since() {
        return;
    }
    let subjects = stack.modules.iter().map(|module| Subject {
        stack,
        inputs,
        module,
    });
    let is_readable = |subject: &Subject| inputs.edits(subject.module) || !subject.is_legacy();
    let documents: Vec<Vec<Document>> = subjects
        .map(|subject| subject.documents(if is_readable(&subject) { &[""] } else { &[] }, draft))
        .collect();
    let mut scopes: Vec<Scope> = documents
        .iter()
        .map(|documents| Scope::of(documents))
        .collect();
    for (scope, module) in scopes.iter_mut().zip(&stack.modules) {
        scope.children = module
            .children
            .iter()
            .map(|(call, id)| (names.of(module.id, Symbol::Module(call)), *id))
            .collect();
    }
    for root in &stack.roots {
        let mut tracer = Tracer::new(&scopes, inputs.schemas, root.module);
        for (module, block) in tracer.sensitive_for_each() {
            let holds = |document: &&Document| {
                document
                    .body
                    .blocks
                    .as_ptr_range()
                    .contains(&std::ptr::from_ref(block))
            };
            let (Some(document), Some(each)) = (
                documents[module.0].iter().find(holds),
                block.body.get("for_each"),
            ) else {
                continue;
            };
            let message =
                "0.15 refuses a for_each over a sensitive value, and this one seems to be";
            let finding = document.finding(
                &rules::SENSITIVE_OUTPUT,
                Resolution::Note,
                each.span,
                message,
            );
            draft.report(
                finding.remedy("Wrap it in nonsensitive() if its keys may be shown in addresses."),
            );
        }
        for document in &documents[root.module.0] {
            let mut edits = Vec::new();
            for output in document.body.blocks("output") {
                let blocks = scopes[root.module.0].declarations(Symbol::Output(output.label(0)));
                let is_last = blocks
                    .last()
                    .is_some_and(|last| std::ptr::eq(*last, output));
                if is_last
                    && !is_declared_sensitive(blocks)
                    && tracer.output(0, output.label(0)) != Secrecy::None
                {
                    let message = format!(
                        "output {} holds a sensitive value, which 0.15 wants declared",
                        output.label(0)
                    );
                    let span = output.labels.first().unwrap_or(&output.kind).span;
                    let finding = document.finding(
                        &rules::SENSITIVE_OUTPUT,
                        Resolution::Automatic,
                        span,
                        message,
                    );
                    draft.report(finding.remedy(
                        "Added sensitive = true. `output -raw NAME` and other stacks still read it.",
                    ));
                    edits.extend(match output.body.get("sensitive") {
                        Some(flag) => vec![Edit::replace(flag.span, "true")],
                        None => document.add(
                            output.braces,
                            &[Entry::Value("sensitive".into(), "true".into())],
                        ),
                    });
                }
            }
            document.save(edits, draft);
        }
    }
}
