//! Puts a comment above each value that has a construct only to keep an oddity of 0.11.

use std::cell::Cell;

use super::document::{Document, Statement};
use super::expr::{Node, ObjectKey, TypedExpr};

/// Some files have dozens of these guards, so only the first is explained.
pub const EMPTY_GUARD: &str = "Here and below, try() keeps the empty result that Terraform 0.11 gave if every value was empty.";

/// Explains the statements of one file, in their order.
#[derive(Default)]
pub struct Explainer {
    has_explained_guard: Cell<bool>,
}

impl Explainer {
    pub fn document(&self, document: &mut Document) {
        if let Document::Native(statements) = document {
            for inner in statements.nodes_mut() {
                self.statement(inner);
            }
        }
    }

    pub fn statement(&self, outer: &mut Statement) {
        match outer {
            Statement::Argument { value, .. } => {
                let mut comments = Vec::new();
                self.value(value, &mut comments);
                if !comments.is_empty() {
                    let plain = std::mem::replace(outer, Statement::Several(Vec::new()));
                    *outer = plain.below(comments);
                }
            }
            other => {
                for inner in other.children_mut() {
                    self.statement(inner);
                }
            }
        }
    }

    /// An entry of an object that has lines of its own gets its comments there.
    fn value(&self, value: &mut TypedExpr, comments: &mut Vec<String>) {
        if !matches!(value.node(), Node::Object(entries) if entries.has_line_breaks()) {
            return self.collect(value, comments);
        }
        if let Node::Object(entries) = value.node_mut() {
            for entry in &mut entries.entries {
                if let Some(node) = &mut entry.node {
                    if let ObjectKey::Computed(key) = &node.key {
                        self.collect(key, &mut entry.comments);
                    }
                    self.value(&mut node.value, &mut entry.comments);
                }
            }
        }
    }

    fn collect(&self, expr: &TypedExpr, comments: &mut Vec<String>) {
        if let Some(explanation) = &expr.explanation {
            let comment = format!("# {explanation}");
            let is_known = **explanation == EMPTY_GUARD && self.has_explained_guard.replace(true);
            if !is_known && !comments.contains(&comment) {
                comments.push(comment);
            }
        }
        for child in expr.node().children() {
            self.collect(child, comments);
        }
    }
}
