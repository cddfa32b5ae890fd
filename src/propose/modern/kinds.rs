//! Types that went from resource to data source, or back.

use std::collections::HashSet;

use super::Subject;
use super::document::{Document, Entry, json_members};
use crate::config::modern::{declared, each_reference, referent};
use crate::config::outline::Resource;
use crate::config::reference::Symbol;
use crate::propose::providers::catalogue;
use crate::propose::{Draft, Finding, KindChange, Names, Resolution, rules};
use crate::state::Mode;
use crate::syntax::hcl2::{Block, Expr, Kind, Step};
use crate::syntax::{Edit, Span, hcl1};

/// The arguments of `terraform_remote_state`. Any other name after it is one of the other stack's outputs.
const REMOTE_STATE_ARGUMENTS: [&str; 5] = ["backend", "config", "defaults", "outputs", "workspace"];

pub(super) fn convert(subject: Subject, names: &Names, draft: &mut Draft) {
    let module = subject.module;
    let has_moved = |resource: &&Resource| {
        catalogue::is_removed(resource.mode, &resource.type_name)
            || subject.is_legacy() && catalogue::is_deprecated(resource.mode, &resource.type_name)
    };
    let candidates: Vec<&Resource> = module.outline.resources.iter().filter(has_moved).collect();
    if candidates.is_empty() {
        return;
    }
    let renamed = |resource: &'_ Resource| names.of(module.id, resource.symbol()).to_owned();
    let taken: HashSet<_> = module
        .outline
        .resources
        .iter()
        .map(|r| (r.mode, r.type_name.as_str(), renamed(r)))
        .collect();
    let types: HashSet<&str> = candidates
        .iter()
        .map(|resource| resource.type_name.as_str())
        .collect();
    let documents = subject.documents(&Vec::from_iter(types), draft);
    let blocks = documents.iter().flat_map(|document| &document.body.blocks);
    let with_actions: HashSet<Symbol> = blocks
        .filter(|block| has_actions(block))
        .filter_map(declared)
        .collect();
    let mut converted = HashSet::new();
    for resource in candidates {
        let (from, to) = (resource.mode, other(resource.mode));
        let symbol = resource
            .symbol()
            .named(names.of(module.id, resource.symbol()));
        let obstacle = if taken.contains(&(to, &resource.type_name, renamed(resource))) {
            Some(format!(
                "A {} has the same name. Choose another with --rename {}=NAME.",
                noun(to),
                resource.symbol()
            ))
        } else {
            let remedy = "A data source has no lifecycle, provisioner or connection. Remove them, or move them to a null_resource.";
            with_actions.contains(&symbol).then(|| remedy.to_owned())
        };
        if decide(subject, resource, obstacle, draft) {
            converted.insert(symbol);
            let (type_name, name) = (resource.type_name.clone(), resource.name.clone());
            draft.kind_changes.push(KindChange {
                module_dir: module.dir.clone(),
                type_name,
                name,
                from,
                to,
            });
        }
    }
    for document in &documents {
        let mut edits = Vec::new();
        for block in &document.body.blocks {
            each_reference(block, &mut |reference| {
                follow(reference, &converted, &mut edits)
            });
            if !document.is_json()
                && declared(block).is_some_and(|symbol| converted.contains(&symbol))
            {
                edits.push(Edit::replace(
                    block.kind.span,
                    other_keyword(&block.kind.text),
                ));
            }
        }
        document.save(edits, draft);
    }
    for file in module.files.iter().filter(|file| file.is_json()) {
        let Some(document) = Document::open(file, draft) else {
            continue;
        };
        document.save(move_json_blocks(&document, &converted), draft);
    }
}

/// Reports the resource, and says whether it is to be converted.
fn decide(
    subject: Subject,
    resource: &Resource,
    obstacle: Option<String>,
    draft: &mut Draft,
) -> bool {
    let (old, new) = (noun(resource.mode), noun(other(resource.mode)));
    let is_needed = catalogue::is_removed(resource.mode, &resource.type_name);
    let state = if is_needed {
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
    let (fix, remedy) = match (obstacle, is_needed) {
        (Some(_), false) => return false,
        (Some(remedy), true) => (Resolution::Manual, remedy),
        (None, true) => (Resolution::Automatic, done),
        (None, false) => (Resolution::Offered, done),
    };
    let finding =
        Finding::new(&rules::KIND_CHANGE, fix, resource.location.clone(), message).remedy(remedy);
    let is_converted = fix == Resolution::Automatic
        || subject
            .inputs
            .decisions
            .accepted_fixes
            .contains(&finding.id);
    draft.report(finding);
    is_converted && fix != Resolution::Manual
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

fn follow(reference: &Expr, converted: &HashSet<Symbol>, edits: &mut Vec<Edit>) {
    let words = reference.words();
    let Some((symbol, _)) = referent(&words).filter(|(symbol, _)| converted.contains(symbol))
    else {
        return;
    };
    let start = words[0].span.start;
    if let Symbol::Resource {
        mode: Mode::Data, ..
    } = symbol
    {
        return edits.push(Edit::replace(start..words[1].span.start, ""));
    }
    edits.push(Edit::insert(start, "data."));
    if let (Kind::Reference(_, steps), "terraform_remote_state") =
        (&reference.kind, words[0].text.as_str())
        && let Some(name) = steps
            .iter()
            .filter_map(Step::name)
            .skip(1)
            .find(|name| name.text.parse::<u64>().is_err())
        && !REMOTE_STATE_ARGUMENTS.contains(&name.text.as_str())
    {
        edits.push(Edit::insert(name.span.start, "outputs."));
    }
}

/// In JSON the keyword covers many blocks, so a block moves to a member of its own. Terraform lets members repeat.
fn move_json_blocks(document: &Document, converted: &HashSet<Symbol>) -> Vec<Edit> {
    let is_converted =
        |block: &&Block| declared(block).is_some_and(|symbol| converted.contains(&symbol));
    let moved: Vec<&Block> = document.body.blocks.iter().filter(is_converted).collect();
    let (Ok(root), false) = (hcl1::parse(&document.source), moved.is_empty()) else {
        return Vec::new();
    };
    let entry = |block: &Block| {
        let body = Entry::Value(
            block.label(1).to_owned(),
            document.text(block.braces).to_owned(),
        );
        Entry::Block(
            other_keyword(&block.kind.text).to_owned(),
            vec![Entry::Block(block.label(0).to_owned(), vec![body])],
        )
    };
    let entries: Vec<Entry> = moved.iter().map(|block| entry(block)).collect();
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
