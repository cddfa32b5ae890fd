//! What a destroy-time provisioner may refer to, and what an expression of it depends on.

use std::collections::HashSet;

use crate::propose::check::Document;
use crate::syntax::hcl2::{Expr, Kind};

/// The functions whose result depends on when or where Terraform runs, besides those of [`reads_a_file`].
const UNSTABLE: [&str; 6] = [
    "abspath",
    "bcrypt",
    "pathexpand",
    "plantimestamp",
    "timestamp",
    "uuid",
];

pub fn is_allowed(reference: &Expr) -> bool {
    let Kind::Reference(root, _) = &reference.kind else {
        return true;
    };
    matches!(root.text.as_str(), "self" | "path" | "terraform")
        || matches!(reference.dotted().as_str(), "count.index" | "each.key")
}

pub fn refers_to_others(expr: &Expr) -> bool {
    !is_allowed(expr) || expr.children().into_iter().any(refers_to_others)
}

/// The references in an expression that are not allowed, outer ones first.
pub fn others(expr: &Expr) -> Vec<&Expr> {
    let mut found = Vec::new();
    expr.walk(&mut |inner| {
        if !is_allowed(inner) {
            found.push(inner);
        }
    });
    found
}

/// Whether the function's first argument is the path of a file.
pub fn reads_a_file(function: &str) -> bool {
    function.starts_with("file") || function == "templatefile"
}

/// Whether a value can differ between two runs with the same variables, as far as the module's `locals` show.
pub fn is_unstable(expr: &Expr, documents: &[Document]) -> bool {
    let (mut pending, mut seen, mut found) = (vec![expr], HashSet::new(), false);
    while let Some(next) = pending.pop() {
        next.walk(&mut |inner| match &inner.kind {
            Kind::Call(call) => {
                found |= reads_a_file(&call.name.text) || UNSTABLE.contains(&&*call.name.text)
            }
            Kind::Reference(root, _) if root.text == "path" => {
                found |= inner.dotted() == "path.cwd"
            }
            Kind::Reference(root, _) if root.text == "local" => {
                if let Some(name) = inner.words().get(1)
                    && seen.insert(name.text.clone())
                {
                    let blocks = documents
                        .iter()
                        .flat_map(|document| document.body.blocks("locals"));
                    pending.extend(blocks.filter_map(|block| block.body.get(&name.text)));
                }
            }
            _ => {}
        });
    }
    found
}
