//! Why a resource cannot be given further triggers.

use crate::config::modern::{declared, each_reference};
use crate::propose::check::Document;
use crate::propose::providers::FIRST_FOR_UPGRADES;
use crate::syntax::hcl2::{Block, Expr, Kind, TraversalStep};
use crate::version::Release;

/// `documents` are all files of its module.
pub fn hindrance(
    documents: &[Document],
    resource: &Block,
    target: Release,
) -> Option<&'static str> {
    let in_lifecycle = |name| {
        resource
            .body
            .blocks("lifecycle")
            .find_map(|block| block.body.get(name))
    };
    let is_off = |flag: &Expr| {
        matches!(&flag.kind, Kind::Scalar(truth) if *truth == false)
            || flag.as_text() == Some("false")
    };
    let blocks = documents.iter().flat_map(|document| &document.body.blocks);
    if resource.label(0) != "null_resource" {
        Some(
            "Only a null_resource has triggers that can hold it without a change to the infrastructure.",
        )
    } else if target < FIRST_FOR_UPGRADES {
        Some(
            "For 1.x and OpenTofu, tfuplift adds it to the triggers and to the state together; by hand that replaces the resource.",
        )
    } else if in_lifecycle("ignore_changes").is_some_and(|list| !list.elements().is_empty()) {
        Some("With ignore_changes, no plan gives the value of a new trigger.")
    } else if in_lifecycle("prevent_destroy").is_some_and(|flag| !is_off(flag)) {
        Some("With prevent_destroy, no plan gives the value of a new trigger.")
    } else if blocks
        .filter(|block| declared(block) == declared(resource))
        .count()
        > 1
    {
        Some("An override file has a part in the resource, so no trigger is added.")
    } else if are_triggers_read_whole(documents, resource) {
        Some(
            "The resource's triggers are read as a whole, so a new one would change another value.",
        )
    } else {
        None
    }
}

fn are_triggers_read_whole(documents: &[Document], resource: &Block) -> bool {
    let mut found = false;
    for block in documents.iter().flat_map(|document| &document.body.blocks) {
        // These give out no more than one entry.
        let mut harmless = Vec::from_iter(
            block
                .body
                .get("depends_on")
                .into_iter()
                .flat_map(Expr::elements),
        );
        block.body.walk(&mut |expr| match &expr.kind {
            Kind::Call(call) if call.name.text == "lookup" => {
                harmless.extend(call.arguments.first().filter(|map| ends_in_triggers(map)));
            }
            _ => {}
        });
        each_reference(block, &mut |reference| {
            let Kind::Reference(root, steps) = &reference.kind else {
                return;
            };
            let inside = match &steps[..] {
                _ if root.text == "self" && std::ptr::eq(block, resource) => &steps[..],
                [name, rest @ ..]
                    if root.text == resource.label(0) && is_named(name, resource.label(1)) =>
                {
                    rest
                }
                _ => return,
            };
            let reads_one = inside.iter().any(|step| is_named(step, "id"))
                || inside
                    .iter()
                    .rev()
                    .skip(1)
                    .any(|step| is_named(step, "triggers"));
            found |= !reads_one && !harmless.iter().any(|one| std::ptr::eq(*one, reference));
        });
    }
    found
}

fn ends_in_triggers(expr: &Expr) -> bool {
    matches!(&expr.kind, Kind::Reference(_, steps) if steps.last().is_some_and(|step| is_named(step, "triggers")))
}

fn is_named(step: &TraversalStep, name: &str) -> bool {
    step.name().is_some_and(|own| own.text == name)
}
