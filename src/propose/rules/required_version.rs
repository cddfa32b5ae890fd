//! A `required_version` that excludes the target, or lets 0.11 read rewritten files.

use crate::propose::check::{Check, Document, Fix, ModuleContext, Violation, quoted};
use crate::propose::{Example, Given, Rule};
use crate::syntax::hcl2::Expr;
use crate::syntax::{Edit, Location};
use crate::version::{Constraint, Release, Version};

pub static RULE: Rule = Rule {
    name: "required-version",
    since: Release::V0_12,
    is_routine: true,
    reason: "`required_version` has to allow the target. In a rewritten module it also shuts out \
             0.11, which would read the new text differently, and marks the module as done.",
    example: Example {
        before: r#"required_version = "= 0.11.14""#,
        after: Some(r#"required_version = ">= 0.12""#),
        given: &[Given::Within("terraform")],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(check)];

fn check(context: &ModuleContext) -> Vec<Violation> {
    let written = &context.module.outline.required_versions;
    let mut violations = Vec::new();
    let mut has_own_constraint = !written.is_empty();
    if written
        .iter()
        .any(|old| replacement(context, &old.value, false).is_some())
    {
        has_own_constraint = false;
        for document in context.documents_with(&["required_version"]) {
            for block in document.body.blocks("terraform") {
                let Some(value) = block.body.get("required_version") else {
                    continue;
                };
                has_own_constraint |= !document.is_shared();
                if let Some(new) =
                    replacement(context, document.string(value), document.is_shared())
                {
                    violations.push(replace(&document, value, &new, context.inputs.target));
                }
            }
        }
    }
    if context.is_legacy()
        && !has_own_constraint
        && let Some(file) = context.module.files.first()
    {
        let constraint = floor(context);
        let remedy = format!("Added required_version = {constraint:?}.");
        let mut fix = Fix::default();
        fix.requirements.required_version = Some(constraint);
        let message = "nothing keeps 0.11 from reading the rewritten files";
        violations.push(
            Violation::automatic(&RULE, Location::whole(file.path()), message, fix).remedy(remedy),
        );
    }
    violations
}

fn replace(document: &Document, value: &Expr, new: &str, target: Release) -> Violation {
    let old = document.string(value);
    let message = if allows(old, target) {
        format!("required_version {old:?} lets 0.11 read the rewritten files")
    } else {
        format!("required_version {old:?} excludes {target}")
    };
    let fix = Fix::edit(document, Edit::replace(value.span, quoted(new)));
    Violation::automatic(&RULE, document.locate(value.span), message, fix)
        .remedy(format!("Changed to {new:?}."))
}

/// The lower bound that a module gets. A child needs nothing newer than 0.13, so other stacks can go on sharing it.
fn floor(context: &ModuleContext) -> String {
    match context.inputs.target {
        target if context.root().is_none() => format!(">= {}", target.min(Release::V0_13)),
        Release::Tofu => ">= 1.6".to_owned(),
        target => format!(">= {target}"),
    }
}

/// Whether a `required_version` allows some version of a release. One that cannot be read is Terraform's to report.
pub fn allows(constraint: &str, release: Release) -> bool {
    let constraint: Constraint = constraint.parse().unwrap_or_default();
    match release {
        Release::Terraform { major, minor } => {
            (0..40).any(|patch| constraint.allows(&Version::new(major, minor, patch)))
        }
        Release::Tofu => constraint.allows(&Version::new(1, 99, 0)),
    }
}

/// The constraint to write in place of `old`, if that will not do. One in a shared file must not mark the other
/// modules that use the file as rewritten.
fn replacement(context: &ModuleContext, old: &str, is_shared: bool) -> Option<String> {
    let target = context.inputs.target;
    let must_mark = context.is_legacy() && !is_shared && allows(old, Release::V0_11);
    if allows(old, target) && !must_mark {
        return None;
    }
    let floor = if is_shared {
        ">= 0.11".to_owned()
    } else {
        floor(context)
    };
    let mut clauses = vec![floor.as_str()];
    for clause in old.split(',').map(str::trim) {
        if clause.starts_with('<') && allows(clause, target) {
            clauses.push(clause);
        }
    }
    Some(clauses.join(", "))
}
