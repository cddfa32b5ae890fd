//! Keys that 0.11 read as text, and that 0.12 reads as references or numbers.

use std::cell::LazyCell;
use std::collections::HashSet;

use crate::config::Dialect;
use crate::config::modern::referent;
use crate::config::reference::Symbol;
use crate::propose::check::{Check, Document, Fix, ModuleContext, Violation, quoted};
use crate::propose::{Example, Given, Rule};
use crate::syntax::hcl2::{Body, Expr, Kind, TraversalStep};
use crate::syntax::{Edit, Span, hcl1, is_identifier};
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "unquoted-key",
    since: Release::V0_12,
    is_routine: false,
    reason: "`0.12upgrade` leaves keys bare that 0.12 reads as references or numbers, and skips \
             variable files.",
    example: Example {
        before: "data = {\n  tls.crt = var.cert\n}",
        after: Some(
            r#"data = {
  "tls.crt" = var.cert
}"#,
        ),
        given: &[
            Given::Within("locals"),
            Given::File("other.tf", "variable \"cert\" {}\n"),
        ],
    },
};

pub const CHECKS: &[Check] = &[
    Check::Module(check_configuration),
    Check::Module(check_variable_files),
];

fn check_configuration(context: &ModuleContext) -> Vec<Violation> {
    let (module, names) = (context.module, context.names);
    let declared: LazyCell<HashSet<Symbol>, _> = LazyCell::new(|| {
        let symbols = module.outline.symbols();
        symbols
            .map(|(symbol, _)| symbol.named(names.of(module.id, symbol)))
            .collect()
    });
    // The translation from 0.11 quotes the keys that it writes.
    let modern_files: Vec<_> = module
        .files
        .iter()
        .filter(|file| file.dialect() == Dialect::Modern && !file.is_json())
        .cloned()
        .collect();
    let mut violations = Vec::new();
    for document in context.files.parsed(&modern_files, |_| true) {
        for key in object_keys(&document.body) {
            if !needs_quotes(&document, key) {
                continue;
            }
            let at = document.locate(key.span);
            let message = format!("0.12 rejects the bare key {}", at.text());
            violations.push(if could_be_reference(&declared, key) {
                Violation::manual(&RULE, at, message).remedy(
                    "Put it in quotes if it is text, or in parentheses if it is a reference.",
                )
            } else {
                let edit = Edit::replace(key.span, quoted(document.text(key.span)));
                Violation::automatic(&RULE, at, message, Fix::edit(&document, edit))
                    .remedy("Put in quotes.")
            });
        }
    }
    violations
}

fn object_keys<'a>(file: &'a Body) -> Vec<&'a Expr> {
    let mut keys = Vec::new();
    let mut collect = |expr: &'a Expr| keys.extend(expr.entries().iter().map(|(key, _)| key));
    for block in &file.blocks {
        for argument in &block.body.attributes {
            // The keys of a call's `providers` are references.
            if argument.name.text != "providers" || block.kind.text != "module" {
                argument.value.walk(&mut collect);
            }
        }
        for inner in &block.body.blocks {
            inner.body.walk(&mut collect);
        }
    }
    keys
}

fn needs_quotes(document: &Document, key: &Expr) -> bool {
    match &key.kind {
        Kind::Reference(_, steps) => {
            !steps.is_empty()
                && steps
                    .iter()
                    .all(|step| matches!(step, TraversalStep::Attribute(_)))
        }
        Kind::Text(text) => document.text(key.span) == text && !is_identifier(text),
        _ => false,
    }
}

fn could_be_reference(declared: &HashSet<Symbol>, key: &Expr) -> bool {
    let words = key.words();
    match referent(&words) {
        Some((symbol, _)) => declared.contains(&symbol),
        None => {
            matches!(
                key.dotted().as_str(),
                "each.key" | "each.value" | "count.index" | "terraform.workspace"
            )
        }
    }
}

/// Checks the variable files that the translation from 0.11 has not written.
fn check_variable_files(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    let Some(root) = context.root() else {
        return violations;
    };
    for file in &root.variable_files {
        let document = context.files.unparsed(&file.source, &file.real_path);
        if context.is_legacy() || document.revision.is_translated() || document.is_json() {
            continue;
        }
        // What 0.11's parser cannot read is in 0.12's syntax already.
        let Ok(body) = hcl1::parse(&document.source) else {
            continue;
        };
        let mut edits = Vec::new();
        for item in &body.items {
            repair_item(item, true, &mut edits);
        }
        let mut first_fault = edits.iter().map(|edit| edit.span).min();
        for hcl1::Item { key, .. } in &body.items {
            if document.text(key.span) != key.name && is_identifier(&key.name) {
                edits.push(Edit::replace(key.span, &key.name));
                first_fault.get_or_insert(key.span);
            }
        }
        if let Some(span) = first_fault {
            let message = "0.12 rejects keys in this variable file";
            violations.push(
                Violation::automatic(
                    &RULE,
                    document.locate(span),
                    message,
                    Fix::edits(&document, edits),
                )
                .remedy("Names lose their quotes, dotted keys gain them, and maps get their `=`."),
            );
        }
    }
    violations
}

fn repair_item(item: &hcl1::Item, is_variable: bool, edits: &mut Vec<Edit>) {
    let key = &item.key;
    if !is_variable && !key.quoted && !is_identifier(&key.name) {
        edits.push(Edit::replace(key.span, quoted(&key.name)));
    }
    if !item.assigned && item.labels.is_empty() {
        edits.push(Edit::replace(
            Span::new(key.span.end, item.value.span.start),
            " = ",
        ));
    }
    for map in item
        .value
        .elements()
        .iter()
        .filter_map(hcl1::Value::as_object)
    {
        for inner in &map.items {
            repair_item(inner, false, edits);
        }
    }
}
