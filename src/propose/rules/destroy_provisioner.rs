//! Destroy-time provisioners that refer to other objects.

mod at_hand;
mod hindrance;
mod references;
mod search;
mod triggers;

use self::at_hand::{AtHand, constants};
use self::hindrance::hindrance;
use self::references::{is_allowed, others, refers_to_others};
use self::search::{Repair, Search, ToStore};
use crate::propose::check::{Check, Document, Fix, ModuleContext, Violation, indented};
use crate::propose::values::Definitions;
use crate::propose::{DestroyTriggers, Example, Given, Rule};
use crate::syntax::hcl2::{Attribute, Block, Body, Expr};
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: DestroyTriggers::RULE,
    since: Release::V0_13,
    is_routine: false,
    reason: "From 0.13 a destroy-time provisioner and its connection may refer only to `self`, \
             `count.index`, `each.key`, `path` and `terraform`. For 1.x, a `null_resource` gets any \
             other value as a trigger, in the files and in the state together.",
    example: Example {
        before: r#"triggers = { host = var.host }

provisioner "local-exec" {
  when    = destroy
  command = "forget ${var.host}"
}"#,
        after: Some(
            r#"triggers = { host = var.host }

provisioner "local-exec" {
  when    = destroy
  command = "forget ${self.triggers.host}"
}"#,
        ),
        given: &[Given::Within(r#"resource "null_resource" "a""#)],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(check)];

fn check(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    let with_provisioners = context.documents_with(&["provisioner"]);
    if !with_provisioners
        .iter()
        .any(|document| document.source.text.contains("destroy"))
    {
        return violations;
    }
    let documents = context.documents();
    let constants = constants(&documents);
    let definitions = Definitions::new(*context);
    for document in &with_provisioners {
        for resource in document.body.blocks("resource") {
            let search = Search {
                at_hand: AtHand {
                    document,
                    resource,
                    constants: &constants,
                },
                module: context.module,
                definitions: &definitions,
                is_legacy: context.is_legacy(),
            };
            let mut check = ResourceCheck {
                document,
                resource,
                violations: &mut violations,
            };
            let arguments = check.arguments_to_repair().into_iter();
            let repairs = arguments
                .flat_map(|argument| search.argument(argument))
                .collect();
            check.report(repairs, || {
                hindrance(&documents, resource, context.inputs.target)
            });
        }
    }
    violations
}

struct ResourceCheck<'a, 'v> {
    document: &'a Document,
    resource: &'a Block,
    violations: &'v mut Vec<Violation>,
}

fn is_destroy_time(provisioner: &Block) -> bool {
    provisioner
        .body
        .get("when")
        .is_some_and(|when| when.dotted() == "destroy")
}

/// The arguments in a provisioner or connection that have values.
fn arguments(body: &Body) -> Vec<&Attribute> {
    let own = body.attributes.iter();
    own.filter(|argument| !matches!(argument.name.text.as_str(), "when" | "on_failure"))
        .chain(body.blocks.iter().flat_map(|block| arguments(&block.body)))
        .collect()
}

impl<'a> ResourceCheck<'a, '_> {
    /// Those that are evaluated at destruction. A connection that need not be is moved out of the way.
    fn arguments_to_repair(&mut self) -> Vec<&'a Attribute> {
        let body = &self.resource.body;
        let (late, early): (Vec<&Block>, Vec<&Block>) =
            body.blocks("provisioner").partition(|p| is_destroy_time(p));
        if late.is_empty() {
            return Vec::new();
        }
        let mut found = Vec::from_iter(
            late.iter()
                .flat_map(|provisioner| arguments(&provisioner.body)),
        );
        let connects = |provisioner: &&Block| provisioner.label(0) != "local-exec";
        for connection in body.blocks("connection") {
            let users: Vec<&Block> = early.iter().copied().filter(connects).collect();
            let has_own = users
                .iter()
                .any(|provisioner| provisioner.body.blocks("connection").next().is_some());
            let can_move = !late.iter().any(connects)
                && !has_own
                && !self.document.is_json()
                && !self.document.text(connection.braces).contains("<<");
            let own = arguments(&connection.body);
            if can_move && own.iter().any(|argument| refers_to_others(&argument.value)) {
                self.move_connection(connection, &users);
            } else {
                found.extend(own);
            }
        }
        found
    }

    /// Gives the connection to the provisioners that use it, none of which runs at destruction.
    fn move_connection(&mut self, connection: &Block, users: &[&Block]) {
        let mut lines = vec![String::new(), "connection {".to_owned()];
        lines.extend(
            self.document
                .lines_inside(connection.braces)
                .into_iter()
                .map(indented),
        );
        lines.push("}".to_owned());
        let mut edits = vec![self.document.remove(connection.span())];
        for user in users {
            edits.extend(self.document.add_lines(user.braces, &lines));
        }
        let message = self.message("this connection, which refers to other objects");
        let at = self.document.locate(connection.kind.span);
        self.violations.push(
            Violation::automatic(&RULE, at, message, Fix::edits(self.document, edits)).remedy(
                "Moved into the provisioners that use it. The destroy-time ones run locally.",
            ),
        );
    }

    /// `hindrance` says why the resource can have no new triggers.
    fn report(&mut self, repairs: Vec<Repair>, hindrance: impl FnOnce() -> Option<&'static str>) {
        let mut to_store = Vec::new();
        for repair in repairs {
            match repair {
                Repair::AtHand(expr, edit) => {
                    let what = if is_allowed(expr) {
                        "this expression"
                    } else {
                        self.document.text(expr.span)
                    };
                    let (at, fix) = (
                        self.document.locate(expr.span),
                        Fix::edit(self.document, edit),
                    );
                    self.violations.push(
                        Violation::automatic(&RULE, at, self.message(what), fix)
                            .remedy("Changed to the same value, as the resource itself has it."),
                    );
                }
                Repair::Store(value) => to_store.push(value),
                Repair::Left(expr, why) => self.leave(expr, why),
            }
        }
        if to_store.is_empty() {
            return;
        }
        let stored = match hindrance() {
            Some(why) => Err(why),
            None => self
                .store(&to_store)
                .ok_or("Its triggers are written in a form that cannot be added to."),
        };
        match stored {
            Ok(violation) => self.violations.push(violation),
            Err(why) => {
                for reference in to_store.iter().flat_map(|value| others(value.expr)) {
                    self.leave(reference, why);
                }
            }
        }
    }

    fn store(&self, values: &[ToStore]) -> Option<Violation> {
        let fix = Fix::edits(
            self.document,
            triggers::edits(self.document, self.resource, values)?,
        );
        let mut names = Vec::new();
        for name in values
            .iter()
            .flat_map(|value| others(value.expr))
            .map(Expr::dotted)
        {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        let (at, message) = (
            self.document.locate(values.first()?.expr.span),
            self.message(&names.join(", ")),
        );
        // The attributes of other resources are in the state already.
        let is_given = |reference: &&Expr| {
            ["each.", "local.", "module.", "var."]
                .iter()
                .any(|root| reference.dotted().starts_with(root))
        };
        let adds_a_secret = values
            .iter()
            .any(|value| value.is_secret && others(value.expr).iter().any(is_given));
        let consequence = "`migrate` writes the values into the state too, so nothing is replaced. From then on a change \
                           of one replaces the resource, and this provisioner runs with the old value.";
        let drawback = if adds_a_secret {
            "puts what seems a secret into the state"
        } else if values.iter().any(|value| value.reads_data_source) {
            "ties the resource to a data source, whose value may change in any run"
        } else {
            let remedy = format!("Added to its triggers. {consequence}");
            return Some(Violation::automatic(&RULE, at, message, fix).remedy(remedy));
        };
        let remedy = format!("The fix adds triggers, which {drawback}. {consequence}");
        Some(Violation::offered(&RULE, at, message, fix).remedy(remedy))
    }

    fn leave(&mut self, reference: &Expr, why: &str) {
        let remedy = format!(
            "{why} Read it from self if the resource has it, or from the environment, or run the step outside Terraform."
        );
        let (at, message) = (
            self.document.locate(reference.span),
            self.message(&reference.dotted()),
        );
        self.violations
            .push(Violation::manual(&RULE, at, message).remedy(remedy));
    }

    fn message(&self, what: &str) -> String {
        let (type_name, name) = (self.resource.label(0), self.resource.label(1));
        format!("{type_name}.{name} has a destroy-time provisioner, so 0.13 rejects {what}")
    }
}
