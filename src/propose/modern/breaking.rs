//! A provider's own breaking changes, where the version for the target has them.

use std::collections::HashMap;

use super::Subject;
use crate::propose::providers::catalogue::{self, Breaking};
use crate::propose::providers::{Pick, ProviderChoice};
use crate::propose::{Draft, Fix, rules};
use crate::stack::modern::{declared, each_reference, referent};
use crate::stack::reference::Symbol;
use crate::state::Mode;
use crate::syntax::Span;
use crate::syntax::hcl2::{Block, Kind, Step};

pub(super) fn report(subject: Subject, draft: &mut Draft) {
    let mut by_type: HashMap<(Mode, &str), Vec<&Breaking>> = HashMap::new();
    for resource in &subject.module.outline.resources {
        by_type.entry((resource.mode, &resource.type_name)).or_insert_with(|| {
            let choice = subject.inputs.providers.by_name.get(resource.provider_name());
            let changes = catalogue::breaking_changes(resource.mode, &resource.type_name);
            changes.filter(|change| choice.is_some_and(|choice| applies(subject, change, choice))).collect()
        });
    }
    // Most stacks use none of the words concerned, and are not parsed again.
    let mut words: Vec<&str> = Vec::new();
    for ((_, type_name), change) in
        by_type.iter().flat_map(|(key, changes)| changes.iter().map(move |c| (key, c)))
    {
        let named = change.arguments.iter().chain(&change.attributes).map(String::as_str);
        words.extend(
            named.chain((change.arguments.is_empty() && change.attributes.is_empty()).then_some(*type_name)),
        );
    }
    let changes_of = |symbol: Symbol| match symbol {
        Symbol::Resource { mode, type_name, .. } => {
            by_type.get(&(mode, type_name)).cloned().unwrap_or_default()
        }
        _ => Vec::new(),
    };
    for document in subject.documents(&words, draft) {
        let is_override = document.is_override();
        let mut found = |change: &Breaking, symbol: Symbol, span: Span, what: String| {
            let fix = if change.behaviour { Fix::Note } else { Fix::Manual };
            let message = format!("{symbol}: release {} of its provider {what}", change.release);
            draft.report(
                document.finding(&rules::PROVIDER_BREAKING_CHANGE, fix, span, message).remedy(&change.remedy),
            );
        };
        for block in &document.body.blocks {
            if let Some(symbol) = declared(block) {
                for change in
                    changes_of(symbol).into_iter().filter(|change| !is_override || change.required.is_empty())
                {
                    in_block(block, change)
                        .into_iter()
                        .for_each(|(span, what)| found(change, symbol, span, what));
                }
            }
            each_reference(block, &mut |reference| {
                let words = reference.words();
                let (Some((symbol, length)), Kind::Reference(_, steps)) = (referent(&words), &reference.kind)
                else {
                    return;
                };
                let mut names = steps.iter().filter_map(Step::name).skip(length - 1);
                let Some(name) = names.find(|name| name.text.parse::<u64>().is_err()) else { return };
                for change in
                    changes_of(symbol).into_iter().filter(|change| change.attributes.contains(&name.text))
                {
                    found(change, symbol, name.span, format!("{} {}", verb(change), name.text));
                }
            });
        }
    }
}

/// What was removed fails whichever version the stack comes from. What behaves differently matters only if it crosses.
fn applies(subject: Subject, change: &Breaking, choice: &ProviderChoice) -> bool {
    let Some(target) = choice.target.version().filter(|version| **version >= change.release) else {
        return false;
    };
    let crosses = match &choice.today {
        Pick::AtHand(today) => *today < change.release,
        Pick::Wanted(today) => {
            !today.range.allows(target) && today.best.as_ref().is_none_or(|best| *best < change.release)
        }
    };
    subject.is_legacy() && (crosses || !change.behaviour) || crosses && !change.behaviour
}

fn verb(change: &Breaking) -> &'static str {
    if change.behaviour { "changed the meaning of" } else { "removed" }
}

fn in_block(block: &Block, change: &Breaking) -> Vec<(Span, String)> {
    let nested = block.body.blocks.iter().map(|inner| {
        if inner.kind.text == "dynamic" { inner.labels.first().unwrap_or(&inner.kind) } else { &inner.kind }
    });
    let written: Vec<_> = block.body.attributes.iter().map(|argument| &argument.name).chain(nested).collect();
    let header = block.labels.first().unwrap_or(&block.kind).span;
    let removed = written.iter().filter(|name| change.arguments.contains(&name.text));
    let missing =
        change.required.iter().filter(|required| written.iter().all(|name| name.text != **required));
    let is_whole_type =
        [&change.arguments, &change.attributes, &change.required].iter().all(|names| names.is_empty());
    let lacking = if change.behaviour { "changed the default of" } else { "requires" };
    (removed.map(|name| (name.span, format!("{} {}", verb(change), name.text))))
        .chain(missing.map(|required| (header, format!("{lacking} {required}"))))
        .chain(is_whole_type.then(|| (header, "removed this type".to_owned())))
        .collect()
}
