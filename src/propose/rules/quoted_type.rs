//! Type constraints in quotes.

use crate::propose::check::{Check, Fix, ModuleContext, Violation};
use crate::propose::rule::V0_15;
use crate::propose::{Example, Given, Rule};
use crate::syntax::Edit;

pub static RULE: Rule = Rule {
    name: "quoted-type",
    since: V0_15,
    is_routine: false,
    reason: "0.15 rejects type constraints in quotes.",
    example: Example {
        before: r#"type = "list""#,
        after: Some("type = list(any)"),
        given: &[Given::Within(r#"variable "zones""#), Given::Modern],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(check)];

fn check(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    for document in context.documents_with(&["variable"]) {
        // JSON has no other way to write a type.
        if document.is_json() {
            continue;
        }
        for variable in document.body.blocks("variable") {
            let Some(constraint) = variable.body.get("type") else {
                continue;
            };
            // 0.12 takes a collection with no element type for one of any.
            let bare = match constraint.as_text() {
                Some("string") => "string",
                Some("list") => "list(any)",
                Some("map") => "map(any)",
                _ => continue,
            };
            let fix = Fix::edit(&document, Edit::replace(constraint.span, bare));
            let at = document.locate(constraint.span);
            violations.push(
                Violation::automatic(&RULE, at, "0.15 rejects a type in quotes", fix)
                    .remedy("Written as the type that 0.12 took it for.")
                    .once_per_file(),
            );
        }
    }
    violations
}
