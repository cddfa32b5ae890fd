//! What `0.12upgrade` leaves behind: bare keys and module sources, and variable files in 0.11's syntax.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::sync::Arc;

use super::document::{Document, quoted};
use crate::config::modern::referent;
use crate::config::reference::Symbol;
use crate::config::{Dialect, Module, ModuleGraph};
use crate::propose::{Draft, Names, Resolution, rules};
use crate::syntax::hcl2::{self, Expr, Kind, Step};
use crate::syntax::{Edit, Span, hcl1, is_identifier};

/// The edits that quote the keys which 0.12 would reject.
pub(super) fn quote(module: &Module, document: &Document, draft: &mut Draft) -> Vec<Edit> {
    let mut edits = Vec::new();
    let declared = LazyCell::new(|| {
        module
            .outline
            .symbols()
            .map(|(symbol, _)| symbol)
            .collect::<HashSet<_>>()
    });
    let mut check = |expr: &Expr| {
        for key in expr
            .entries()
            .iter()
            .map(|(key, _)| key)
            .filter(|key| needs_quotes(document, key))
        {
            let written = document.text(key.span);
            let finding = |fix| {
                document.finding(
                    &rules::UNQUOTED_KEY,
                    fix,
                    key.span,
                    format!("0.12 rejects the bare key {written}"),
                )
            };
            if could_be_reference(&declared, key) {
                draft.report(finding(Resolution::Manual).remedy(
                    "Put it in quotes if it is text, or in parentheses if it is a reference.",
                ));
            } else {
                draft.report(finding(Resolution::Automatic).remedy("Put in quotes."));
                edits.push(Edit::replace(key.span, quoted(written)));
            }
        }
    };
    for block in document.body.blocks.iter().filter(|_| !document.is_json()) {
        // The keys of a call's `providers` are references.
        let is_values = |name: &str| name != "providers" || block.kind.text != "module";
        let arguments = block
            .body
            .attributes
            .iter()
            .filter(|argument| is_values(&argument.name.text));
        arguments.for_each(|argument| argument.value.walk(&mut check));
        block
            .body
            .blocks
            .iter()
            .for_each(|inner| inner.body.walk(&mut check));
    }
    edits
}

/// The edits that put `./` before each module source that is a folder.
pub(super) fn prefix_folders(module: &Module, document: &Document, draft: &mut Draft) -> Vec<Edit> {
    let calls = document
        .body
        .blocks("module")
        .filter(|call| call.body.get("version").is_none());
    let prefixed = |source: &Expr| {
        let path = source.as_text().filter(|path| {
            !path.is_empty() && !path.starts_with(['.', '/']) && module.dir.join(path).is_dir()
        })?;
        let message = "0.12 takes only a source that starts with ./ or ../ for a folder";
        draft.report(document.finding(
            &rules::MODULE_SOURCE,
            Resolution::Automatic,
            source.span,
            message,
        ));
        Some(Edit::replace(source.span, quoted(&format!("./{path}"))))
    };
    calls
        .filter_map(|call| call.body.get("source"))
        .filter_map(prefixed)
        .collect()
}

fn needs_quotes(document: &Document, key: &Expr) -> bool {
    match &key.kind {
        Kind::Reference(_, steps) => {
            !steps.is_empty() && steps.iter().all(|step| matches!(step, Step::Attribute(_)))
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

/// Renames the variables in the files that the rewrite from 0.11 does not take care of.
pub(super) fn repair_variable_files(stack: &ModuleGraph, names: &mut Names, draft: &mut Draft) {
    for root in &stack.roots {
        let is_modern = stack[root.module].dialect == Dialect::Modern;
        for file in root
            .variable_files
            .iter()
            .filter(|file| is_modern || file.body.is_none())
        {
            if draft.changed(&file.real_path).is_some() {
                continue;
            }
            let document = Document::unparsed(
                Arc::clone(&file.source),
                &file.source,
                file.real_path.clone(),
            );
            let mut edits = Vec::new();
            let mut keys = Vec::new();
            match (&file.body, hcl2::parse(&file.source)) {
                (Some(body), _) if !document.is_json() => {
                    keys.extend(
                        body.items
                            .iter()
                            .map(|item| (item.key.name.clone(), item.key.span)),
                    );
                    body.items
                        .iter()
                        .for_each(|item| modernise(item, true, &mut edits));
                }
                (_, Ok(body)) => keys.extend(
                    body.attributes
                        .into_iter()
                        .map(|a| (a.name.text, a.name.span)),
                ),
                _ => {}
            }
            let mut first_fault = edits.iter().map(|edit| edit.span).min();
            for (old, span) in keys {
                let Some(position) = names.position(root.module, Symbol::Variable(&old)) else {
                    if document.text(span) != old && is_identifier(&old) {
                        edits.push(Edit::replace(span, old));
                        first_fault.get_or_insert(span);
                    }
                    continue;
                };
                let rename = &mut names.renames[position];
                rename
                    .references
                    .extend(file.body.is_none().then(|| document.locate(span)));
                edits.push(Edit::replace(span, &rename.new));
            }
            if let Some(span) = first_fault {
                let finding = document.finding(
                    &rules::UNQUOTED_KEY,
                    Resolution::Automatic,
                    span,
                    "0.12 rejects keys in this variable file",
                );
                draft.report(finding.remedy(
                    "Names lose their quotes, dotted keys gain them, and maps get their `=`.",
                ));
            }
            document.save(edits, draft);
        }
    }
}

fn modernise(item: &hcl1::Item, is_variable: bool, edits: &mut Vec<Edit>) {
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
    let bodies = item
        .value
        .elements()
        .iter()
        .filter_map(hcl1::Value::as_object);
    bodies
        .flat_map(|body| &body.items)
        .for_each(|inner| modernise(inner, false, edits));
}
