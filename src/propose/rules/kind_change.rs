//! Types that went from resource to data source, or back.

use std::collections::{HashMap, HashSet};

use crate::config::modern::{declared, each_reference, referent};
use crate::config::outline::Resource;
use crate::config::reference::Symbol;
use crate::propose::check::{
    BodyEntry, Check, Document, Fix, ModuleContext, Violation, json_members,
};
use crate::propose::providers::catalogue;
use crate::propose::{Example, KindChange, Rule};
use crate::state::Mode;
use crate::syntax::hcl2::{Block, Expr, Kind, Name, TraversalStep};
use crate::syntax::{Edit, Span, hcl1};
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "kind-change",
    since: Release::V0_12,
    is_routine: false,
    reason: "Some types went from resource to data source, or back. The block, its references \
             and its state entries change together. Where the old form still works, the change is \
             only offered.",
    example: Example {
        before: r#"data "tls_cert_request" "node" {}"#,
        after: Some(r#"resource "tls_cert_request" "node" {}"#),
        given: &[],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(check), Check::FollowUp(move_json_blocks)];

/// The arguments of `terraform_remote_state`. Any other name after it is one of the other stack's outputs.
const REMOTE_STATE_ARGUMENTS: [&str; 5] = ["backend", "config", "defaults", "outputs", "workspace"];

fn check(context: &ModuleContext) -> Vec<Violation> {
    let resources = &context.module.outline.resources;
    let is_replaced = |resource: &Resource| {
        context
            .inputs
            .providers
            .is_replaced(&context.module.dir, resource.provider_name())
    };
    let has_moved = |resource: &&Resource| {
        catalogue::is_removed(resource.mode, &resource.type_name)
            || (context.is_legacy() || is_replaced(resource))
                && catalogue::is_deprecated(resource.mode, &resource.type_name)
    };
    let candidates: Vec<&Resource> = resources.iter().filter(has_moved).collect();
    if candidates.is_empty() {
        return Vec::new();
    }
    let types: HashSet<&str> = candidates
        .iter()
        .map(|resource| resource.type_name.as_str())
        .collect();
    let documents = context.documents_with(&Vec::from_iter(types));
    let blocks = documents.iter().flat_map(|document| &document.body.blocks);
    let with_actions: HashSet<Symbol> = blocks
        .filter(|block| has_actions(block))
        .filter_map(declared)
        .collect();
    let taken: HashSet<Symbol> = resources
        .iter()
        .map(|resource| renamed(context, resource.symbol()))
        .collect();
    let symbols = candidates
        .iter()
        .map(|resource| renamed(context, resource.symbol()));
    let mut fixes = conversions(&documents, symbols);

    let mut violations = Vec::new();
    for resource in candidates {
        let symbol = renamed(context, resource.symbol());
        let (from, to) = (resource.mode, other(resource.mode));
        let converted = Symbol::Resource {
            mode: to,
            type_name: &resource.type_name,
            name: symbol.name(),
        };
        let obstacle = if taken.contains(&converted) {
            Some(format!(
                "A {} has the same name. Choose another with --rename {}=NAME.",
                noun(to),
                resource.symbol()
            ))
        } else if with_actions.contains(&symbol) {
            Some(HAS_ACTIONS.to_owned())
        } else {
            None
        };
        let mut fix = fixes.remove(&symbol.to_string()).unwrap_or_default();
        fix.kind_changes.push(KindChange {
            module_dir: context.module.dir.clone(),
            type_name: resource.type_name.clone(),
            name: resource.name.clone(),
            from,
            to,
        });
        let is_needed = catalogue::is_removed(from, &resource.type_name) || is_replaced(resource);
        if let Some(violation) = violation(resource, is_needed, obstacle, fix) {
            violations.push(violation);
        }
    }
    violations
}

const HAS_ACTIONS: &str = "A data source has no lifecycle, provisioner or connection. \
                           Remove them, or move them to a null_resource.";

fn renamed<'a>(context: &ModuleContext<'a>, symbol: Symbol<'a>) -> Symbol<'a> {
    symbol.named(context.names.of(context.module.id, symbol))
}

/// `None` if the old form still works and cannot be converted.
fn violation(
    resource: &Resource,
    is_needed: bool,
    obstacle: Option<String>,
    fix: Fix,
) -> Option<Violation> {
    let (old, new) = (noun(resource.mode), noun(other(resource.mode)));
    let state = if catalogue::is_removed(resource.mode, &resource.type_name) {
        "no longer exists"
    } else {
        "is deprecated"
    };
    let message = format!(
        "{}: the {old} {} {state}; it is a {new} now",
        resource.symbol(),
        resource.type_name
    );
    let done = format!("The block becomes a {new}, and its references and state entries follow.");
    let at = resource.location.clone();
    match obstacle {
        Some(remedy) if is_needed => Some(Violation::manual(&RULE, at, message).remedy(remedy)),
        Some(_) => None,
        None if is_needed => Some(Violation::automatic(&RULE, at, message, fix).remedy(done)),
        None => Some(Violation::offered(&RULE, at, message, fix).remedy(done)),
    }
}

fn has_actions(block: &Block) -> bool {
    let is_action = |inner: &Block| {
        matches!(
            inner.kind.text.as_str(),
            "lifecycle" | "provisioner" | "connection"
        )
    };
    block.kind.text == "resource" && block.body.blocks.iter().any(is_action)
}

/// For each of `symbols`, the edits of its references and, in native syntax, of its block's keyword.
fn conversions<'a>(
    documents: &[Document],
    symbols: impl Iterator<Item = Symbol<'a>>,
) -> HashMap<String, Fix> {
    let mut fixes: HashMap<String, Fix> = symbols
        .map(|symbol| (symbol.to_string(), Fix::default()))
        .collect();
    for document in documents {
        for block in &document.body.blocks {
            each_reference(block, &mut |reference| {
                let words = reference.words();
                if let Some((symbol @ Symbol::Resource { mode, .. }, _)) = referent(&words)
                    && let Some(fix) = fixes.get_mut(&symbol.to_string())
                {
                    fix.add_edits(document, convert_reference(reference, &words, mode));
                }
            });
            if !document.is_json()
                && let Some(symbol) = declared(block)
                && let Some(fix) = fixes.get_mut(&symbol.to_string())
            {
                let keyword = Edit::replace(block.kind.span, other_keyword(&block.kind.text));
                fix.add_edits(document, vec![keyword]);
            }
        }
    }
    fixes
}

fn convert_reference(reference: &Expr, words: &[Name], from: Mode) -> Vec<Edit> {
    let start = words[0].span.start;
    if from == Mode::Data {
        return vec![Edit::replace(start..words[1].span.start, "")];
    }
    let mut edits = vec![Edit::insert(start, "data.")];
    if words[0].text == "terraform_remote_state"
        && let Kind::Reference(_, steps) = &reference.kind
        && let Some(name) = steps
            .iter()
            .filter_map(TraversalStep::name)
            .skip(1)
            .find(|name| name.text.parse::<u64>().is_err())
        && !REMOTE_STATE_ARGUMENTS.contains(&name.text.as_str())
    {
        edits.push(Edit::insert(name.span.start, "outputs."));
    }
    edits
}

/// In JSON the keyword covers many blocks, so a converted block moves to a member of its own. It moves after the
/// references in it have been edited.
fn move_json_blocks(context: &ModuleContext) -> Fix {
    let mut fix = Fix::default();
    let mut converted = HashSet::new();
    for change in context.kind_changes {
        let symbol = Symbol::Resource {
            mode: change.from,
            type_name: &change.type_name,
            name: &change.name,
        };
        converted.insert(renamed(context, symbol));
    }
    if !converted.is_empty() {
        for document in context
            .files
            .parsed(&context.module.files, Document::is_json)
        {
            fix.add_edits(&document, move_blocks_in(&document, &converted));
        }
    }
    fix
}

/// Terraform lets the members of a JSON file repeat.
fn move_blocks_in(document: &Document, converted: &HashSet<Symbol>) -> Vec<Edit> {
    let is_converted =
        |block: &&Block| declared(block).is_some_and(|symbol| converted.contains(&symbol));
    let moved: Vec<&Block> = document.body.blocks.iter().filter(is_converted).collect();
    if moved.is_empty() {
        return Vec::new();
    }
    let Ok(root) = hcl1::parse(&document.source) else {
        return Vec::new();
    };
    let entry = |block: &Block| {
        let body = BodyEntry::Value(
            block.label(1).to_owned(),
            document.text(block.braces).to_owned(),
        );
        BodyEntry::Block(
            other_keyword(&block.kind.text).to_owned(),
            vec![BodyEntry::Block(block.label(0).to_owned(), vec![body])],
        )
    };
    let entries: Vec<BodyEntry> = moved.iter().map(|block| entry(block)).collect();
    let margin = format!("{}  ", document.source.line_end());
    let starts: HashSet<usize> = moved.iter().map(|block| block.braces.start).collect();
    let mut edits = Vec::new();
    let is_emptied = prune(&root.items, &starts, &mut edits);
    if is_emptied {
        return vec![Edit::replace(
            root.span,
            json_members(&entries, &margin) + document.source.line_end(),
        )];
    }
    edits.push(Edit::insert(
        root.span.start,
        json_members(&entries, &margin) + ",",
    ));
    edits
}

/// Removes the members that hold only blocks at `starts`. True, with no edit, if that is all of them.
fn prune(items: &[hcl1::Item], starts: &HashSet<usize>, edits: &mut Vec<Edit>) -> bool {
    let mut is_gone = |value: &hcl1::Value| {
        starts.contains(&value.span.start)
            || value
                .as_object()
                .is_some_and(|body| prune(&body.items, starts, edits))
    };
    let gone: Vec<bool> = items
        .iter()
        .map(|item| {
            let elements: Vec<bool> = item.value.elements().iter().map(&mut is_gone).collect();
            !elements.is_empty() && !elements.contains(&false)
        })
        .collect();
    let Some(last_kept) = gone.iter().rposition(|gone| !gone) else {
        return !items.is_empty();
    };
    for position in (0..items.len()).filter(|position| gone[*position]) {
        edits.push(Edit::replace(
            if position < last_kept {
                Span::new(
                    items[position].span().start,
                    items[position + 1].span().start,
                )
            } else {
                Span::new(items[position - 1].span().end, items[position].span().end)
            },
            "",
        ));
    }
    false
}

fn other(mode: Mode) -> Mode {
    if mode == Mode::Data {
        Mode::Managed
    } else {
        Mode::Data
    }
}

fn other_keyword(keyword: &str) -> &'static str {
    if keyword == "data" {
        "resource"
    } else {
        "data"
    }
}

fn noun(mode: Mode) -> &'static str {
    if mode == Mode::Data {
        "data source"
    } else {
        "resource"
    }
}
