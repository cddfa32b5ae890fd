//! `"*"` in `ignore_changes`.

use crate::propose::check::{Check, Fix, ModuleContext, Violation};
use crate::propose::rule::V0_15;
use crate::propose::{Example, Given, Rule};
use crate::syntax::Edit;

pub static RULE: Rule = Rule {
    name: "ignore-wildcard",
    since: V0_15,
    is_routine: false,
    reason: "0.15 rejects `*` in `ignore_changes`.",
    example: Example {
        before: r#"ignore_changes = ["*"]"#,
        after: Some("ignore_changes = all"),
        given: &[
            Given::Within(r#"resource "aws_instance" "web""#),
            Given::Within("lifecycle"),
            Given::Modern,
        ],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(check)];

fn check(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    for document in context.documents_with(&["ignore_changes"]) {
        let all = if document.is_json() { "\"all\"" } else { "all" };
        for lifecycle in document
            .body
            .blocks
            .iter()
            .flat_map(|block| block.body.blocks("lifecycle"))
        {
            if let Some(ignored) = lifecycle.body.get("ignore_changes")
                && ignored
                    .elements()
                    .iter()
                    .any(|element| element.as_text() == Some("*"))
            {
                let fix = Fix::edit(&document, Edit::replace(ignored.span, all));
                let message = "0.15 rejects [\"*\"] in ignore_changes";
                violations.push(
                    Violation::automatic(&RULE, document.locate(ignored.span), message, fix)
                        .remedy("Changed to all.")
                        .once_per_file(),
                );
            }
        }
    }
    violations
}
