//! A `depends_on` that reaches into a module or an attribute.

use std::collections::HashSet;

use crate::config::reference::Symbol;
use crate::propose::check::{Check, Document, Fix, ModuleContext, Violation, quoted};
use crate::propose::{Example, Given, Rule};
use crate::syntax::hcl2::{Expr, Kind};
use crate::syntax::{Edit, Span};
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "dependency-path",
    since: Release::V0_13,
    is_routine: false,
    reason: "`depends_on` takes whole objects, and nothing inside a module but an output. 0.12 does \
             not check that in an output, and every later release does.",
    example: Example {
        before: "value      = \"ready\"\ndepends_on = [null_resource.setup.id]",
        after: Some("value      = \"ready\"\ndepends_on = [null_resource.setup]"),
        given: &[
            Given::Within(r#"output "status""#),
            Given::Modern,
            Given::File("setup.tf", r#"resource "null_resource" "setup" {}"#),
        ],
    },
};

pub const CHECKS: &[Check] = &[Check::ModuleFrom(Release::V0_12, check)];

fn check(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    for document in context.documents_with(&["depends_on"]) {
        for block in &document.body.blocks {
            let is_checked = match block.kind.text.as_str() {
                "resource" | "data" | "module" => true,
                "output" => context.inputs.target >= RULE.since,
                _ => false,
            };
            if is_checked && let Some(list) = block.body.get("depends_on") {
                violations.extend(check_list(context, &document, list.elements()));
            }
        }
    }
    violations
}

fn check_list(context: &ModuleContext, document: &Document, elements: &[Expr]) -> Vec<Violation> {
    let (mut violations, mut listed) = (Vec::new(), HashSet::new());
    for (position, element) in elements.iter().enumerate() {
        if !matches!(element.kind, Kind::Reference(..) | Kind::Text(_)) {
            continue;
        }
        let written = document.string(element);
        let object = whole_object(context, written);
        let is_new = listed.insert(object);
        if object == written {
            continue;
        }
        let gap = Span::new(
            elements[position.saturating_sub(1)]
                .span
                .end
                .min(element.span.start),
            element.span.start,
        );
        let edit = if !is_new && document.text(gap).trim() == "," {
            Edit::replace(gap.to(element.span), "")
        } else if element.as_text().is_some() {
            Edit::replace(element.span, quoted(object))
        } else {
            Edit::replace(element.span, object)
        };
        let message = format!("depends_on cannot reach inside {object}");
        violations.push(
            Violation::automatic(
                &RULE,
                document.locate(element.span),
                message,
                Fix::edit(document, edit),
            )
            .remedy("It now waits for all of it."),
        );
    }
    violations
}

/// The longest start of a reference that `depends_on` takes.
fn whole_object<'a>(context: &ModuleContext, reference: &'a str) -> &'a str {
    let steps = steps(reference);
    let (mut kept, has_instances) = match steps[0] {
        "var" | "local" => (2, false),
        "data" => (3, true),
        _ => (2, true),
    };
    if has_instances && steps.get(kept).is_some_and(|step| is_key(step)) {
        kept += 1;
    }
    if steps[0] == "module"
        && let Some(name) = steps.get(kept).and_then(|step| step.strip_prefix('.'))
        && (steps.len() == kept + 1 && name != "*" || has_output(context, &steps[1][1..], name))
    {
        kept += 1;
    }
    &reference[..steps.iter().take(kept).map(|step| step.len()).sum()]
}

/// `a.b[0]` as `a`, `.b` and `[0]`. There is always a first.
fn steps(reference: &str) -> Vec<&str> {
    let (mut steps, mut start) = (Vec::new(), 0);
    let (mut in_quotes, mut is_escaped) = (false, false);
    for (offset, character) in reference.char_indices() {
        match character {
            '"' if !is_escaped => in_quotes = !in_quotes,
            '.' | '[' if !in_quotes => {
                steps.push(&reference[start..offset]);
                start = offset;
            }
            _ => {}
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    steps.push(&reference[start..]);
    steps
}

fn is_key(step: &str) -> bool {
    let inside = step[1..].trim_start();
    inside.starts_with(|first: char| first.is_ascii_digit() || first == '"')
}

/// Both names are those after any rename.
fn has_output(context: &ModuleContext, call: &str, output: &str) -> bool {
    let (names, module) = (context.names, context.module);
    module.children.iter().any(|(old, callee)| {
        let mut outputs = context.graph[*callee].outline.outputs.iter();
        names.of(module.id, Symbol::Module(old)) == call
            && outputs.any(|one| names.of(*callee, Symbol::Output(&one.name)) == output)
    })
}
