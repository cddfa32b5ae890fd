//! Destroy-time provisioners that refer to other objects.

use std::collections::HashMap;

use crate::propose::check::{Check, Document, Fix, ModuleContext, Violation, indented};
use crate::propose::{Example, Given, Rule};
use crate::syntax::hcl2::{Block, Body, Expr, Kind};
use crate::syntax::{Edit, Span, is_identifier};
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "destroy-provisioner",
    since: Release::V0_13,
    is_routine: false,
    reason: "From 0.13 a destroy-time provisioner and its connection may refer only to `self`, \
             `count.index`, `each.key`, `path` and `terraform`. Adding a trigger would replace \
             the resource, so none is added.",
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

/// Arguments that a provider stores exactly as they are given, so that `self` gives them back.
const STORED_MAPS: [&str; 2] = ["triggers", "keepers"];

fn check(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    let documents = context.documents_with(&["provisioner"]);
    if !documents
        .iter()
        .any(|document| document.source.text.contains("destroy"))
    {
        return violations;
    }
    let constants = constants(context);
    for document in &documents {
        for resource in document.body.blocks("resource") {
            let mut repair = Repair {
                document,
                resource,
                constants: &constants,
                violations: &mut violations,
            };
            repair.run();
        }
    }
    violations
}

/// The local values that are plain strings, as written, unless an override file might change them.
fn constants(context: &ModuleContext) -> HashMap<String, String> {
    let mut constants = HashMap::new();
    for document in context.documents_with(&["locals"]) {
        for local in document
            .body
            .blocks("locals")
            .flat_map(|block| &block.body.attributes)
        {
            let reference = format!("local.{}", local.name.text);
            if local.value.as_text().is_some() && !document.is_json() && !document.is_override() {
                constants.insert(reference, document.text(local.value.span).to_owned());
            } else {
                constants.remove(&reference);
            }
        }
    }
    constants
}

/// The check of one resource.
struct Repair<'a> {
    document: &'a Document,
    resource: &'a Block,
    constants: &'a HashMap<String, String>,
    violations: &'a mut Vec<Violation>,
}

fn is_destroy_time(provisioner: &Block) -> bool {
    provisioner
        .body
        .get("when")
        .is_some_and(|when| when.dotted() == "destroy")
}

fn is_allowed(reference: &Expr) -> bool {
    let Kind::Reference(root, _) = &reference.kind else {
        return true;
    };
    matches!(root.text.as_str(), "self" | "path" | "terraform")
        || matches!(reference.dotted().as_str(), "count.index" | "each.key")
}

fn refers_to_others(expr: &Expr) -> bool {
    !is_allowed(expr) || expr.children().into_iter().any(refers_to_others)
}

/// The values in a provisioner or connection.
fn values(body: &Body) -> Vec<&Expr> {
    let own = body
        .attributes
        .iter()
        .filter(|argument| !matches!(argument.name.text.as_str(), "when" | "on_failure"));
    own.map(|argument| &argument.value)
        .chain(body.blocks.iter().flat_map(|block| values(&block.body)))
        .collect()
}

impl Repair<'_> {
    fn run(&mut self) {
        let (late, early): (Vec<&Block>, Vec<&Block>) = self
            .resource
            .body
            .blocks("provisioner")
            .partition(|p| is_destroy_time(p));
        if late.is_empty() {
            return;
        }
        for value in late
            .iter()
            .flat_map(|provisioner| values(&provisioner.body))
        {
            self.repair(value, true);
        }
        let connects = |provisioner: &&Block| provisioner.label(0) != "local-exec";
        for connection in self.resource.body.blocks("connection") {
            let users: Vec<&Block> = early.iter().copied().filter(connects).collect();
            let has_own = users
                .iter()
                .any(|provisioner| provisioner.body.blocks("connection").next().is_some());
            let can_move = !late.iter().any(connects)
                && !has_own
                && !self.document.is_json()
                && !self.document.text(connection.braces).contains("<<");
            if can_move && values(&connection.body).into_iter().any(refers_to_others) {
                self.move_connection(connection, &users);
            } else {
                for value in values(&connection.body) {
                    self.repair(value, true);
                }
            }
        }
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

    /// `as_text`: the value is only ever used as a string, which is how triggers are stored.
    fn repair(&mut self, expr: &Expr, as_text: bool) {
        if !refers_to_others(expr) {
            return;
        }
        let at = self.document.locate(expr.span);
        let stored = || if as_text { self.stored(expr) } else { None };
        if let Some(edit) = self
            .own_address(expr)
            .or_else(stored)
            .or_else(|| self.constant(expr))
        {
            let what = if is_allowed(expr) {
                "this expression"
            } else {
                self.document.text(expr.span)
            };
            let fix = Fix::edit(self.document, edit);
            self.violations.push(
                Violation::automatic(&RULE, at, self.message(what), fix)
                    .remedy("Changed to the same value, as the resource itself has it."),
            );
        } else if is_allowed(expr) {
            let as_text = matches!(expr.kind, Kind::Template(_))
                || as_text && matches!(expr.kind, Kind::List(_) | Kind::Object(_));
            for child in expr.children() {
                self.repair(child, as_text);
            }
        } else {
            let remedy = "Read it from self if the resource has it, or from the environment, or run the step outside \
                          Terraform. Adding it to triggers would replace the resource, and run this provisioner.";
            let message = self.message(&expr.dotted());
            self.violations
                .push(Violation::manual(&RULE, at, message).remedy(remedy));
        }
    }

    /// `type.name.id` in the resource `type.name` itself.
    fn own_address(&self, expr: &Expr) -> Option<Edit> {
        let is_single = ["count", "for_each"]
            .iter()
            .all(|name| self.resource.body.get(name).is_none());
        match &expr.words()[..] {
            [kind, name, ..]
                if is_single
                    && kind.text == self.resource.label(0)
                    && name.text == self.resource.label(1) =>
            {
                Some(Edit::replace(kind.span.to(name.span), "self"))
            }
            _ => None,
        }
    }

    /// The trigger that is given the same expression.
    fn stored(&self, expr: &Expr) -> Option<Edit> {
        let body = &self.resource.body;
        // An ignored trigger may hold an older value, or none.
        if body
            .blocks("lifecycle")
            .any(|lifecycle| lifecycle.body.get("ignore_changes").is_some())
        {
            return None;
        }
        let bare = |expr: &Expr| match &expr.kind {
            Kind::Template(parts) if parts.len() == 1 => parts[0].span,
            _ => expr.span,
        };
        let (span, is_json) = (bare(expr), self.document.is_json());
        STORED_MAPS.into_iter().find_map(|map| {
            let is_same = |(_, value): &&(Expr, Expr)| {
                self.document.text(bare(value)) == self.document.text(span)
            };
            let key = body.get(map)?.entries().iter().find(is_same)?.0.as_text()?;
            let is_string = is_json && self.document.text(span).starts_with('"');
            match (is_identifier(key), is_json) {
                (true, _) if !is_string => Some(Edit::replace(span, format!("self.{map}.{key}"))),
                (false, false) => Some(Edit::replace(span, format!("self.{map}[{key:?}]"))),
                _ => None,
            }
        })
    }

    /// The value itself, in place of a local value that is a plain string.
    fn constant(&self, expr: &Expr) -> Option<Edit> {
        if self.document.is_json() {
            return None;
        }
        let value = self.constants.get(self.document.text(expr.span))?;
        let around = Span::new(expr.span.start.saturating_sub(2), expr.span.end + 1);
        let (written, words) = (self.document.text(around), value.trim_matches('"'));
        let is_plain = written.starts_with("${")
            && written.ends_with('}')
            && !words.contains(['$', '%', '\\', '{']);
        Some(if is_plain {
            Edit::replace(around, words)
        } else {
            Edit::replace(expr.span, value)
        })
    }

    fn message(&self, what: &str) -> String {
        let (type_name, name) = (self.resource.label(0), self.resource.label(1));
        format!("{type_name}.{name} has a destroy-time provisioner, so 0.13 rejects {what}")
    }
}
