//! References and keywords in quotes, which 0.12 kept from 0.11.

use hcl::edit::expr::Expression;

use crate::propose::check::{Check, Fix, ModuleContext, Violation};
use crate::propose::{Example, Given, Rule};
use crate::syntax::Edit;
use crate::syntax::hcl2::{Block, Expr};
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "quoted-reference",
    since: Release::V0_13,
    is_routine: false,
    reason: "Every release after 0.12 warns about references and keywords in quotes.",
    example: Example {
        before: r#"depends_on = ["aws_vpc.main"]"#,
        after: Some("depends_on = [aws_vpc.main]"),
        given: &[
            Given::Within(r#"resource "aws_instance" "web""#),
            Given::Modern,
        ],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(check)];

fn check(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    // Every target still accepts them.
    if !context.is_being_upgraded() {
        return violations;
    }
    for document in context
        .documents()
        .iter()
        .filter(|document| !document.is_json())
    {
        for value in document.body.blocks.iter().flat_map(references_in) {
            if document.text(value.span).starts_with('"')
                && let Some(text) = value.as_text()
                && is_reference(text)
            {
                let fix = Fix::edit(document, Edit::replace(value.span, text));
                let message = "0.13 warns about a reference or keyword in quotes";
                violations.push(
                    Violation::automatic(&RULE, document.locate(value.span), message, fix)
                        .remedy("Unquoted.")
                        .once_per_file(),
                );
            }
        }
    }
    violations
}

/// The values in a top-level block that Terraform takes for references or keywords.
fn references_in(block: &Block) -> Vec<&Expr> {
    let body = &block.body;
    let mut values = Vec::new();
    match block.kind.text.as_str() {
        "resource" | "data" => {
            if let Some(provider) = body.get("provider") {
                values.push(provider);
            }
        }
        "module" => {
            for (inner, outer) in body.get("providers").map_or(&[][..], Expr::entries) {
                values.extend([inner, outer]);
            }
        }
        "output" => {}
        _ => return values,
    }
    if let Some(dependencies) = body.get("depends_on") {
        values.extend(dependencies.elements());
    }
    for provisioner in body.blocks("provisioner") {
        for name in ["when", "on_failure"] {
            if let Some(keyword) = provisioner.body.get(name) {
                values.push(keyword);
            }
        }
    }
    for lifecycle in body.blocks("lifecycle") {
        // A list with a wildcard is replaced as a whole, by `ignore-wildcard`.
        if let Some(ignored) = lifecycle.body.get("ignore_changes")
            && ignored
                .elements()
                .iter()
                .all(|element| element.as_text() != Some("*"))
        {
            values.extend(ignored.elements());
        }
    }
    values
}

fn is_reference(text: &str) -> bool {
    matches!(
        hcl::edit::parser::parse_expr(text),
        Ok(Expression::Traversal(_) | Expression::Variable(_))
    )
}
