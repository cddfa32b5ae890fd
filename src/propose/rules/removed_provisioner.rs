//! Provisioners that are no longer part of Terraform.

use crate::propose::check::{Check, ModuleContext, Violation};
use crate::propose::rule::V0_15;
use crate::propose::{Example, Given, Rule};

pub static RULE: Rule = Rule {
    name: "removed-provisioner",
    since: V0_15,
    is_routine: false,
    reason: "0.15 removed the `chef`, `habitat`, `puppet` and `salt-masterless` provisioners.",
    example: Example {
        before: r#"provisioner "chef" {}"#,
        after: None,
        given: &[
            Given::Within(r#"resource "aws_instance" "web""#),
            Given::Modern,
        ],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(check)];

const REMOVED: [&str; 4] = ["chef", "habitat", "puppet", "salt-masterless"];

fn check(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    for document in context.documents_with(&["provisioner"]) {
        for resource in document.body.blocks("resource") {
            for provisioner in resource.body.blocks("provisioner") {
                let name = provisioner.label(0);
                if REMOVED.contains(&name) {
                    let message = format!("0.15 removed the {name} provisioner");
                    violations.push(
                        Violation::manual(&RULE, document.locate(provisioner.kind.span), message)
                            .remedy("Run the tool with remote-exec. A changed provisioner replaces nothing."),
                    );
                }
            }
        }
    }
    violations
}
