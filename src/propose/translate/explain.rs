//! Puts a comment above each value that has a construct only to keep an oddity of 0.11.

use super::document::Statement;
use super::expr::{Node, ObjectKey, TypedExpr};

/// Leaves any other statement than an argument as it is.
pub fn argument(statement: &mut Statement) {
    let Statement::Argument { value, .. } = statement else {
        return;
    };
    let mut comments = Vec::new();
    gather(value, &mut comments);
    if !comments.is_empty() {
        let plain = std::mem::replace(statement, Statement::Several(Vec::new()));
        *statement = plain.below(comments);
    }
}

/// An entry of an object that has lines of its own gets its comments there.
fn gather(value: &mut TypedExpr, comments: &mut Vec<String>) {
    if !matches!(value.node(), Node::Object(entries) if entries.has_line_breaks()) {
        return collect(value, comments);
    }
    if let Node::Object(entries) = value.node_mut() {
        for entry in &mut entries.entries {
            if let Some(node) = &mut entry.node {
                if let ObjectKey::Computed(key) = &node.key {
                    collect(key, &mut entry.comments);
                }
                gather(&mut node.value, &mut entry.comments);
            }
        }
    }
}

fn collect(expr: &TypedExpr, comments: &mut Vec<String>) {
    if let Some(explanation) = &expr.explanation {
        let comment = format!("# {explanation}");
        if !comments.contains(&comment) {
            comments.push(comment);
        }
    }
    for child in expr.node().children() {
        collect(child, comments);
    }
}
