//! Goes through the values of a destroy-time provisioner, and decides what becomes of each reference to another object.

use super::at_hand::AtHand;
use super::references::{
    is_allowed, is_data_source, is_unstable, names_a_secret, reads_a_file, refers_to_others,
};
use crate::config::Module;
use crate::propose::values::{self, Definitions};
use crate::secrets::is_secret_name;
use crate::syntax::hcl2::{Attribute, Expr, Kind};
use crate::syntax::{Edit, Span};

pub enum Repair<'a> {
    AtHand(&'a Expr, Edit),
    Store(ToStore<'a>),
    /// A reference, and why no trigger can hold it.
    Left(&'a Expr, &'static str),
}

/// An expression whose value a new trigger can hold.
pub struct ToStore<'a> {
    pub expr: &'a Expr,
    /// A trigger is a string, so any other value, null included, is stored as JSON.
    pub as_json: bool,
    pub is_secret: bool,
    pub reads_data_source: bool,
}

/// What is done with a value where it stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Text,
    TextOrNull,
    /// A list or map of strings.
    Texts,
    /// A `for` reads its keys, which for a set JSON would change.
    Keys,
    Other,
}

#[derive(Clone, Copy)]
struct Place {
    used_as: Use,
    /// In a branch or a loop, which Terraform may not evaluate. A trigger is always evaluated.
    is_guarded: bool,
    is_secret: bool,
}

pub struct Search<'a> {
    pub at_hand: AtHand<'a>,
    pub module: &'a Module,
    pub definitions: &'a Definitions<'a>,
    /// 0.11 has no null.
    pub is_legacy: bool,
}

impl<'a> Search<'a> {
    pub fn argument(&self, argument: &'a Attribute) -> Vec<Repair<'a>> {
        let name = &*argument.name.text;
        let used_as = match name {
            "command" | "destination" | "host" => Use::Text,
            "environment" | "inline" | "interpreter" | "scripts" => Use::Texts,
            _ => Use::TextOrNull,
        };
        self.expr(
            &argument.value,
            Place {
                used_as,
                is_guarded: false,
                is_secret: is_secret_name(name),
            },
        )
    }

    fn expr(&self, expr: &'a Expr, place: Place) -> Vec<Repair<'a>> {
        if !refers_to_others(expr) {
            return Vec::new();
        }
        let as_text = matches!(place.used_as, Use::Text | Use::TextOrNull);
        if let Some(edit) = self.at_hand.replacement(expr, as_text) {
            return vec![Repair::AtHand(expr, edit)];
        }
        if !is_allowed(expr) {
            return vec![
                self.store(expr, place)
                    .unwrap_or_else(|why| Repair::Left(expr, why)),
            ];
        }
        let mut repairs = Vec::new();
        for (position, child) in expr.children().into_iter().enumerate() {
            repairs.extend(self.expr(child, self.place_of(child, position, expr, place)));
        }
        // The result of a computation is often a string where its parts are not.
        let is_computed = matches!(
            expr.kind,
            Kind::Call(_)
                | Kind::Conditional(_)
                | Kind::For(_)
                | Kind::Operation(_)
                | Kind::Traversal(..)
        );
        let text = self.at_hand.document.text(expr.span);
        if is_computed
            && !text.starts_with("%{")
            && !repairs
                .iter()
                .all(|repair| matches!(repair, Repair::AtHand(..)))
            && let Ok(whole) = self.store(expr, place)
        {
            return vec![whole];
        }
        repairs
    }

    /// The place of the child at `position` of `parent`, which stands at `outer`.
    fn place_of(&self, child: &Expr, position: usize, parent: &Expr, outer: Place) -> Place {
        let mut place = Place {
            used_as: Use::Other,
            ..outer
        };
        match &parent.kind {
            Kind::Parenthesized(_) => return outer,
            Kind::Template(parts) if parts.len() == 1 && outer.used_as != Use::Text => {
                return outer;
            }
            Kind::Template(_) => place.used_as = Use::Text,
            Kind::List(_) if outer.used_as == Use::Texts => place.used_as = Use::Text,
            Kind::Object(entries) => {
                place.is_secret |= entries[position / 2]
                    .0
                    .as_text()
                    .is_some_and(is_secret_name);
                if outer.used_as == Use::Texts {
                    place.used_as = Use::TextOrNull;
                }
            }
            Kind::Call(call) if position == 0 && reads_a_file(&call.name.text) => {
                (place.used_as, place.is_secret) = (Use::Text, false);
            }
            Kind::Call(call) => place.is_guarded |= matches!(&*call.name.text, "can" | "try"),
            Kind::For(_) if position == 0 => {
                let variables = Span::new(parent.span.start, child.span.start);
                if self.at_hand.document.text(variables).contains(',') {
                    place.used_as = Use::Keys;
                }
            }
            Kind::Conditional(_) | Kind::For(_) => place.is_guarded |= position > 0,
            _ => {}
        }
        place
    }

    /// The error says why no trigger can hold the value.
    fn store(&self, expr: &'a Expr, place: Place) -> Result<Repair<'a>, &'static str> {
        let (document, resource) = (self.at_hand.document, self.at_hand.resource);
        let mut reads_itself = false;
        expr.walk(&mut |inner| {
            if let Kind::Reference(root, steps) = &inner.kind {
                let name = steps
                    .first()
                    .and_then(|step| step.name())
                    .map_or("", |name| &name.text);
                reads_itself |= root.text == "self"
                    || (&*root.text, name) == (resource.label(0), resource.label(1));
            }
        });
        let cannot_fail = matches!(
            &expr.kind,
            Kind::Reference(root, steps) if steps.len() == 1 && matches!(&*root.text, "each" | "local" | "var")
        );
        let is_text =
            place.used_as == Use::Text || place.used_as == Use::TextOrNull && self.is_legacy;
        let parts = self.definitions.ingredients(values::Place {
            module: self.module,
            document,
            expr,
        });
        if reads_itself {
            Err("It depends on the resource itself, so no trigger can hold it.")
        } else if place.is_guarded && !cannot_fail {
            Err("It is read only in some cases, and a trigger would always read it.")
        } else if place.used_as == Use::Keys || document.text(expr.span).contains("<<") {
            Err("A trigger cannot hold it in this form.")
        } else if parts.iter().any(is_unstable) {
            Err(
                "It depends on a file, the time or the machine, so as a trigger it would replace the resource unasked.",
            )
        } else {
            Ok(Repair::Store(ToStore {
                expr,
                as_json: !is_text || place.is_guarded,
                is_secret: place.is_secret || parts.iter().any(names_a_secret),
                reads_data_source: parts.iter().any(is_data_source),
            }))
        }
    }
}
