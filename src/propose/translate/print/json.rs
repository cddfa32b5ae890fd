//! The edits of a JSON file, as text.

use serde_json::json;

use super::expression;
use super::printer::Printer;
use crate::propose::translate::document::{Json, JsonEdit};
use crate::propose::translate::expr::Node;
use crate::syntax::{Edit, Span};
use crate::version::Release;

/// `None` if the file says that already.
pub fn text_edit(edit: &JsonEdit, source: &str, target: Release) -> Option<Edit> {
    match edit {
        JsonEdit::Replace(span, new) => {
            let new = value(new, target);
            let is_same = serde_json::from_str(span.of(source))
                .is_ok_and(|old: serde_json::Value| old == new);
            (!is_same).then(|| Edit::replace(*span, new.to_string()))
        }
        JsonEdit::ReplaceMember(span, name, new) => {
            Some(Edit::replace(*span, member(name, new, target)))
        }
        JsonEdit::Rename { span, old, new } => {
            let new = value(new, target);
            (new.as_str() != Some(old)).then(|| Edit::replace(*span, new.to_string()))
        }
        JsonEdit::Insert {
            start,
            first_member,
            members,
        } => {
            let blanks = first_member.map_or(" ", |first| Span::new(*start, first).of(source));
            let separator = if blanks.is_empty() { ", " } else { "," };
            let members: Vec<String> = members
                .iter()
                .map(|(name, new)| blanks.to_owned() + &member(name, new, target))
                .collect();
            let mut text = members.join(separator);
            if first_member.is_some() {
                text.push_str(separator);
            }
            Some(Edit::insert(*start, text))
        }
        JsonEdit::OpenList(offset) => Some(Edit::insert(*offset, "[")),
        JsonEdit::CloseList(offset) => Some(Edit::insert(*offset, "]")),
        JsonEdit::Remove(span) => Some(Edit::replace(*span, "")),
    }
}

fn member(name: &str, new: &Json, target: Release) -> String {
    format!("{}: {}", json!(name), value(new, target))
}

fn value(new: &Json, target: Release) -> serde_json::Value {
    match new {
        Json::Null => json!(null),
        Json::String(text) => json!(text),
        Json::Literal(expr) | Json::Value(expr) => match (expr.node(), expr.constant.as_deref()) {
            (Node::Bool(truth), _) => json!(truth),
            (Node::Number(digits), Some(text)) => {
                serde_json::from_str(digits).unwrap_or_else(|_| json!(text))
            }
            (_, Some(text)) if matches!(new, Json::Literal(_)) => json!(text),
            _ => json!(expression::template_body(expr, target)),
        },
        Json::Template(expr) => json!(expression::template_body(expr, target)),
        Json::Interpolation(expr) => {
            let mut out = Printer::new(target);
            expression::interpolation(&mut out, expr);
            json!(out.into_text())
        }
        Json::Word(expr) => json!(expression::text(expr, target)),
        Json::Array(elements) => elements
            .iter()
            .map(|element| value(element, target))
            .collect(),
        Json::Object(members) => members
            .iter()
            .map(|(name, member)| (name.as_str(), value(member, target)))
            .collect(),
    }
}
