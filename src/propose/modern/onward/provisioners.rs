//! Provisioners that later releases lack, and destroy-time ones that refer to other objects.

use std::collections::HashMap;

use crate::propose::modern::{Document, Subject};
use crate::propose::{Draft, Resolution, rules};
use crate::syntax::hcl2::{Block, Body, Expr, Kind};
use crate::syntax::{Edit, Span, is_identifier};

const REMOVED: [&str; 4] = ["chef", "habitat", "puppet", "salt-masterless"];

/// Arguments that a provider stores exactly as they are given, so that `self` gives them back.
const STORED_MAPS: [&str; 2] = ["triggers", "keepers"];

pub(super) fn rewrite(subject: Subject, draft: &mut Draft) {
    let documents = subject.documents(&["provisioner"], draft);
    let has_destroy = documents
        .iter()
        .any(|document| document.source.text.contains("destroy"));
    let constants = if has_destroy {
        constants(subject, draft)
    } else {
        HashMap::new()
    };
    for document in &documents {
        let mut edits = Vec::new();
        for resource in document.body.blocks("resource") {
            for removed in resource
                .body
                .blocks("provisioner")
                .filter(|block| REMOVED.contains(&block.label(0)))
            {
                if subject.inputs.target >= rules::REMOVED_PROVISIONER.since() {
                    let message = format!("0.15 removed the {} provisioner", removed.label(0));
                    let finding = document.finding(
                        &rules::REMOVED_PROVISIONER,
                        Resolution::Manual,
                        removed.kind.span,
                        message,
                    );
                    draft.report(finding.remedy(
                        "Run the tool with remote-exec. A changed provisioner replaces nothing.",
                    ));
                }
            }
            Repair {
                document,
                resource,
                constants: &constants,
                edits: &mut edits,
                draft,
            }
            .run();
        }
        document.save(edits, draft);
    }
}

/// The local values that are plain strings, as written, unless an override file might change them.
fn constants(subject: Subject, draft: &mut Draft) -> HashMap<String, String> {
    let mut constants = HashMap::new();
    for document in subject.documents(&["locals"], draft) {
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

struct Repair<'a> {
    document: &'a Document,
    resource: &'a Block,
    constants: &'a HashMap<String, String>,
    edits: &'a mut Vec<Edit>,
    draft: &'a mut Draft,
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
        late.iter()
            .flat_map(|provisioner| values(&provisioner.body))
            .for_each(|value| self.repair(value, true));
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
                for value in values(&connection.body).into_iter() {
                    self.repair(value, true);
                }
            }
        }
    }

    /// Gives the connection to the provisioners that use it, none of which runs at destruction.
    fn move_connection(&mut self, connection: &Block, users: &[&Block]) {
        let inside = self.document.lines_inside(connection.braces).into_iter();
        let indented = inside.map(|line| {
            if line.is_empty() {
                line
            } else {
                format!("  {line}")
            }
        });
        let lines: Vec<String> = [String::new(), "connection {".to_owned()]
            .into_iter()
            .chain(indented)
            .chain(["}".to_owned()])
            .collect();
        self.edits.extend(
            users
                .iter()
                .flat_map(|user| self.document.add_lines(user.braces, &lines)),
        );
        self.edits.push(self.document.remove(connection.span()));
        let remedy = "Moved into the provisioners that use it. The destroy-time ones run locally.";
        self.report(
            Resolution::Automatic,
            connection.kind.span,
            "this connection, which refers to other objects",
            remedy,
        );
    }

    /// `as_text`: the value is only ever used as a string, which is how triggers are stored.
    fn repair(&mut self, expr: &Expr, as_text: bool) {
        if !refers_to_others(expr) {
            return;
        }
        let written = self.document.text(expr.span);
        if let Some(edit) = self
            .own_address(expr)
            .or_else(|| self.stored(expr).filter(|_| as_text))
            .or_else(|| self.constant(expr))
        {
            let what = if is_allowed(expr) {
                "this expression"
            } else {
                written
            };
            self.report(
                Resolution::Automatic,
                expr.span,
                what,
                "Changed to the same value, as the resource itself has it.",
            );
            return self.edits.push(edit);
        }
        if !is_allowed(expr) {
            let remedy = "Read it from self if the resource has it, or from the environment, or run the step outside \
                          Terraform. Adding it to triggers would replace the resource, and run this provisioner.";
            return self.report(Resolution::Manual, expr.span, &expr.dotted(), remedy);
        }
        let as_text = matches!(expr.kind, Kind::Template(_))
            || as_text && matches!(expr.kind, Kind::List(_) | Kind::Object(_));
        expr.children()
            .into_iter()
            .for_each(|child| self.repair(child, as_text));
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

    fn constant(&self, expr: &Expr) -> Option<Edit> {
        let value = self
            .constants
            .get(self.document.text(expr.span))
            .filter(|_| !self.document.is_json())?;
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

    fn report(&mut self, fix: Resolution, span: Span, what: &str, remedy: &str) {
        let (type_name, name) = (self.resource.label(0), self.resource.label(1));
        let message =
            format!("{type_name}.{name} has a destroy-time provisioner, so 0.13 rejects {what}");
        self.draft.report(
            self.document
                .finding(&rules::DESTROY_PROVISIONER, fix, span, message)
                .remedy(remedy),
        );
    }
}
