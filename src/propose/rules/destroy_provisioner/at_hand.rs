//! The values that a destroy-time provisioner can have without any change to its resource.

use std::collections::HashMap;

use crate::propose::check::Document;
use crate::syntax::hcl2::{Block, Expr, Kind};
use crate::syntax::{Edit, Span, is_identifier};

/// Arguments that a provider stores exactly as they are given, so that `self` gives them back.
const STORED_MAPS: [&str; 2] = ["triggers", "keepers"];

/// The local values that are plain strings, as written, unless an override file might change them.
pub fn constants(documents: &[Document]) -> HashMap<String, String> {
    let mut constants = HashMap::new();
    for document in documents {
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

pub struct AtHand<'a> {
    pub document: &'a Document,
    pub resource: &'a Block,
    pub constants: &'a HashMap<String, String>,
}

impl AtHand<'_> {
    /// The edit that reads the same value in an allowed way. `as_text`: the value is only ever used as a string,
    /// which is how triggers are stored.
    pub fn replacement(&self, expr: &Expr, as_text: bool) -> Option<Edit> {
        let stored = || if as_text { self.stored(expr) } else { None };
        self.own_address(expr)
            .or_else(stored)
            .or_else(|| self.constant(expr))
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
}
