//! The edits that put values into a `null_resource`'s triggers, and read them back through `self`.

use super::references::others;
use super::search::ToStore;
use crate::propose::DestroyTriggers;
use crate::propose::check::{BodyEntry, Document, native_lines};
use crate::syntax::hcl2::{Block, Expr, Kind};
use crate::syntax::{Edit, Span};

const COMMENT: &str = "# For the destroy-time provisioner. A new value replaces this resource.";

/// The key and the expression of a new trigger.
type Trigger = (String, String);

/// `None` if `triggers` is JSON in a form that cannot be added to.
pub fn edits(document: &Document, resource: &Block, values: &[ToStore]) -> Option<Vec<Edit>> {
    let (mut edits, mut triggers) = (Vec::new(), Vec::<Trigger>::new());
    for value in values {
        let stored = stored_form(document, value);
        let key = match triggers.iter().find(|(_, known)| *known == stored) {
            Some((key, _)) => key.clone(),
            None => {
                let is_free = |key: &String| {
                    !document.text(resource.braces).contains(key)
                        && triggers.iter().all(|(taken, _)| taken != key)
                };
                let name = key_for(value.expr);
                let numbered = (2..).map(|number| format!("{name}_{number}"));
                let key = std::iter::once(name.clone())
                    .chain(numbered)
                    .find(is_free)?;
                triggers.push((key.clone(), stored));
                key
            }
        };
        let read = format!("self.triggers.{key}");
        edits.push(Edit::replace(
            value.expr.span,
            if value.as_json {
                format!("jsondecode({read})")
            } else {
                read
            },
        ));
    }
    edits.extend(if document.is_json() {
        add_in_json(document, resource, &triggers)?
    } else {
        add_in_native(document, resource, triggers)
    });
    Some(edits)
}

fn stored_form(document: &Document, value: &ToStore) -> String {
    let mut text = document.text(value.expr.span).to_owned();
    if value.as_json {
        text = format!("jsonencode({text})");
    }
    if value.is_secret {
        text = format!("sensitive({text})");
    }
    if text.contains('\n')
        && !value.as_json
        && !value.is_secret
        && !matches!(value.expr.kind, Kind::Call(_))
    {
        text = format!("({text})");
    }
    text
}

/// After the first reference in it: `var.zone` gives `at_destroy_zone`.
fn key_for(expr: &Expr) -> String {
    let words = others(expr)
        .first()
        .map(|first| first.words())
        .unwrap_or_default();
    let is_kind = words
        .first()
        .is_some_and(|root| matches!(&*root.text, "data" | "local" | "module" | "var"));
    let words = words
        .iter()
        .skip(usize::from(is_kind))
        .map(|word| &*word.text);
    format!(
        "{}{}",
        DestroyTriggers::PREFIX,
        Vec::from_iter(words).join("_")
    )
}

fn add_in_native(document: &Document, resource: &Block, triggers: Vec<Trigger>) -> Vec<Edit> {
    let entries = triggers
        .into_iter()
        .map(|(key, value)| BodyEntry::Value(key, value));
    let lines = [
        vec![COMMENT.to_owned()],
        native_lines(&Vec::from_iter(entries)),
    ]
    .concat();
    let line_end = document.source.line_end();
    let margin = format!("{line_end}{}  ", document.indent(resource.kind.span.start));
    let inside: String = lines
        .iter()
        .map(|line| format!("{margin}  {line}"))
        .collect();
    let object = format!("{{{inside}{margin}}}");
    match resource.body.get("triggers") {
        Some(map) if matches!(map.kind, Kind::Object(_)) => {
            let gap = vec![String::new(); usize::from(!map.entries().is_empty())];
            document.add_lines(map.span, &[gap, lines].concat())
        }
        Some(map) => vec![
            Edit::insert(map.span.start, "merge("),
            Edit::insert(map.span.end, format!(", {object})")),
        ],
        None => vec![match place_for_argument(document, resource) {
            (offset, Neighbour::Argument) => {
                Edit::insert(offset, format!("{line_end}{margin}triggers = {object}"))
            }
            (offset, Neighbour::Brace) => {
                Edit::insert(offset, format!("{margin}triggers = {object}{line_end}"))
            }
        }],
    }
}

enum Neighbour {
    Argument,
    Brace,
}

/// The end of the line of the last argument above the resource's blocks, or else the place after its brace.
fn place_for_argument(document: &Document, resource: &Block) -> (usize, Neighbour) {
    let first_block = resource
        .body
        .blocks
        .first()
        .map_or(resource.braces.end, |block| block.span().start);
    let last = resource
        .body
        .attributes
        .iter()
        .rfind(|argument| argument.value.span.end <= first_block);
    if let Some(argument) = last {
        let end = argument.value.span.end;
        let rest = document
            .text(Span::new(end, first_block))
            .lines()
            .next()
            .unwrap_or_default();
        if !rest.contains("/*") && !document.text(argument.value.span).starts_with("<<") {
            return (end + rest.len(), Neighbour::Argument);
        }
    }
    (resource.braces.start + 1, Neighbour::Brace)
}

/// The expressions come from strings of the same file, so they are escaped already.
fn add_in_json(document: &Document, resource: &Block, triggers: &[Trigger]) -> Option<Vec<Edit>> {
    let entry = |(key, value): &Trigger| BodyEntry::Value(key.clone(), format!("\"${{{value}}}\""));
    let entries = Vec::from_iter(triggers.iter().map(entry));
    let Some(map) = resource.body.get("triggers") else {
        return Some(document.add(
            resource.braces,
            &[BodyEntry::Object("triggers".to_owned(), entries)],
        ));
    };
    match &map.kind {
        Kind::Object(_) => Some(document.add(map.span, &entries)),
        Kind::Template(parts) if parts.len() == 1 => {
            let pairs = Vec::from_iter(
                triggers
                    .iter()
                    .map(|(key, value)| format!("{key} = {value}")),
            );
            Some(vec![
                Edit::insert(parts[0].span.start, "merge("),
                Edit::insert(parts[0].span.end, format!(", {{ {} }})", pairs.join(", "))),
            ])
        }
        _ => None,
    }
}
