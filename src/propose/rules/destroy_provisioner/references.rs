//! What a destroy-time provisioner may refer to, and what an expression of it depends on.

use crate::propose::values::Place;
use crate::secrets::is_secret_name;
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

/// Whether a part of a value can differ between two runs with the same variables.
pub fn is_unstable(part: &Place) -> bool {
    match part.function() {
        Some(function) => reads_a_file(function) || UNSTABLE.contains(&function),
        None => part.expr.dotted() == "path.cwd",
    }
}

/// Whether a part of a value is read anew from outside in every run.
pub fn is_data_source(part: &Place) -> bool {
    matches!(&part.expr.kind, Kind::Reference(root, _) if root.text == "data")
}

pub fn names_a_secret(part: &Place) -> bool {
    match &part.expr.kind {
        Kind::Reference(..) => is_secret_name(&part.expr.dotted()),
        _ => part.function() == Some("sensitive"),
    }
}
