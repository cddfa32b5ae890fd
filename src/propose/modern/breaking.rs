//! A provider's own breaking changes, where the version for the target has them.

use std::collections::{HashMap, HashSet};

use super::Subject;
use crate::config::modern::{declared, each_reference, referent};
use crate::config::reference::Symbol;
use crate::propose::providers::catalogue::{self, Breaking};
use crate::propose::providers::{Pick, ProviderChoice};
use crate::propose::{Draft, Resolution, rules};
use crate::state::Mode;
use crate::syntax::Span;
use crate::syntax::hcl2::{Block, Kind, Step};

pub(super) fn report(subject: Subject, draft: &mut Draft) {
    let mut by_type: HashMap<(Mode, &str), Vec<(&Breaking, Resolution)>> = HashMap::new();
    for resource in &subject.module.outline.resources {
        by_type
            .entry((resource.mode, &resource.type_name))
            .or_insert_with(|| {
                let choice = subject
                    .inputs
                    .providers
                    .by_name
                    .get(resource.provider_name());
                let changes = catalogue::breaking_changes(resource.mode, &resource.type_name);
                changes
                    .filter_map(|change| Some((change, weigh(subject, change, choice?)?)))
                    .collect()
            });
    }
    // Most stacks use none of the words concerned, and are not parsed again.
    let mut words: Vec<&str> = Vec::new();
    for ((_, type_name), change) in by_type
        .iter()
        .flat_map(|(key, changes)| changes.iter().map(move |(change, _)| (key, change)))
    {
        let named = change
            .arguments
            .iter()
            .chain(&change.attributes)
            .map(String::as_str);
        words.extend(named.chain(
            (change.arguments.is_empty() && change.attributes.is_empty()).then_some(*type_name),
        ));
    }
    let changes_of = |symbol: Symbol| match symbol {
        Symbol::Resource {
            mode, type_name, ..
        } => by_type.get(&(mode, type_name)).cloned().unwrap_or_default(),
        _ => Vec::new(),
    };
    let mut defaults_noted = HashSet::new();
    for document in subject.documents(&words, draft) {
        let is_override = document.is_override();
        let mut found =
            |(change, fix): (&Breaking, Resolution), symbol: Symbol, span: Span, what: String| {
                // A changed default concerns every resource of its type, and is said once.
                if change.behaviour
                    && !change.required.is_empty()
                    && !defaults_noted.insert(change.remedy.clone())
                {
                    return;
                }
                let message = format!(
                    "{symbol}: release {} of its provider {what}",
                    change.release
                );
                draft.report(
                    document
                        .finding(&rules::PROVIDER_BREAKING_CHANGE, fix, span, message)
                        .remedy(&change.remedy),
                );
            };
        for block in &document.body.blocks {
            if let Some(symbol) = declared(block) {
                for change in changes_of(symbol)
                    .into_iter()
                    .filter(|(change, _)| !is_override || change.required.is_empty())
                {
                    for (span, what) in in_block(block, change.0).into_iter() {
                        found(change, symbol, span, what);
                    }
                }
            }
            each_reference(block, &mut |reference| {
                let words = reference.words();
                let (Some((symbol, length)), Kind::Reference(_, steps)) =
                    (referent(&words), &reference.kind)
                else {
                    return;
                };
                let mut names = steps.iter().filter_map(Step::name).skip(length - 1);
                let Some(name) = names.find(|name| name.text.parse::<u64>().is_err()) else {
                    return;
                };
                for change in changes_of(symbol)
                    .into_iter()
                    .filter(|(change, _)| change.attributes.contains(&name.text))
                {
                    found(
                        change,
                        symbol,
                        name.span,
                        format!("{} {}", verb(change.0), name.text),
                    );
                }
            });
        }
    }
}

/// How a change weighs on a module, if at all.
fn weigh(subject: Subject, change: &Breaking, choice: &ProviderChoice) -> Option<Resolution> {
    let target = choice
        .target
        .version()
        .filter(|version| **version >= change.release)?;
    let crosses = match &choice.today {
        Pick::AtHand(today) => *today < change.release,
        Pick::Wanted(today) => {
            !today.range.allows(target)
                && today
                    .best
                    .as_ref()
                    .is_none_or(|best| *best < change.release)
        }
    };
    match (change.behaviour, crosses) {
        (true, _) => (crosses && subject.is_legacy()).then_some(Resolution::Note),
        (false, true) => Some(Resolution::Manual),
        // The version in use may be older than any at hand. A removed attribute reads as null, so it may do no harm.
        (false, false) => subject
            .is_legacy()
            .then_some(if change.attributes.is_empty() {
                Resolution::Manual
            } else {
                Resolution::Note
            }),
    }
}

fn verb(change: &Breaking) -> &'static str {
    if change.behaviour {
        "changed the meaning of"
    } else {
        "removed"
    }
}

fn in_block(block: &Block, change: &Breaking) -> Vec<(Span, String)> {
    let nested = block.body.blocks.iter().map(|inner| {
        if inner.kind.text == "dynamic" {
            inner.labels.first().unwrap_or(&inner.kind)
        } else {
            &inner.kind
        }
    });
    let written: Vec<_> = block
        .body
        .attributes
        .iter()
        .map(|argument| &argument.name)
        .chain(nested)
        .collect();
    let header = block.labels.first().unwrap_or(&block.kind).span;
    let removed = written
        .iter()
        .filter(|name| change.arguments.contains(&name.text));
    let missing = change
        .required
        .iter()
        .filter(|required| written.iter().all(|name| name.text != **required));
    let is_whole_type = [&change.arguments, &change.attributes, &change.required]
        .iter()
        .all(|names| names.is_empty());
    let lacking = if change.behaviour {
        "changed the default of"
    } else {
        "requires"
    };
    (removed.map(|name| (name.span, format!("{} {}", verb(change), name.text))))
        .chain(missing.map(|required| (header, format!("{lacking} {required}"))))
        .chain(is_whole_type.then(|| (header, "removed this type".to_owned())))
        .collect()
}
