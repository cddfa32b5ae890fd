//! The keyword that turned on variable validation in 0.12.

use crate::propose::check::{Check, Fix, ModuleContext, Violation};
use crate::propose::{Example, Rule};
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "concluded-experiment",
    since: Release::V0_13,
    is_routine: false,
    reason: "Variable validation became part of the language in 0.13, which rejects the \
             experiment's keyword.",
    example: Example {
        before: "terraform {\n  experiments = [variable_validation]\n}",
        after: Some("terraform {\n}"),
        given: &[],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(check)];

fn check(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    for document in context.documents_with(&["experiments"]) {
        for block in document.body.blocks("terraform") {
            if let Some(list) = block.body.attribute("experiments")
                && list
                    .value
                    .elements()
                    .iter()
                    .all(|name| name.dotted() == "variable_validation")
            {
                let fix = Fix::edit(&document, document.remove(list.span()));
                let message = "0.13 rejects this experiment, which has concluded";
                violations.push(
                    Violation::automatic(&RULE, document.locate(list.name.span), message, fix)
                        .remedy("Removed.")
                        .once_per_file(),
                );
            }
        }
    }
    violations
}
