//! Pins that can no longer stand in a `provider` block.

use std::collections::BTreeMap;

use super::{pins_in, written};
use crate::propose::modern::Subject;
use crate::propose::providers::BUILT_IN;
use crate::propose::{Draft, Resolution, rules};
use crate::syntax::Edit;

/// Takes those pins out, and gives for each provider the constraint that `required_providers` needs instead.
pub(super) fn take_pins(subject: Subject, draft: &mut Draft) -> BTreeMap<String, String> {
    let moves_all =
        subject.inputs.target >= rules::PIN_IN_PROVIDER_BLOCK.since() && subject.moves_on();
    let mut pinned = subject
        .module
        .outline
        .providers
        .iter()
        .filter(|config| config.version.is_some());
    let has_work = pinned.any(|config| moves_all || config.name == BUILT_IN);
    let documents = subject.documents(if has_work { &["provider"] } else { &[] }, draft);
    let mut clauses: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for document in &documents {
        for (name, pin) in pins_in(document) {
            let known = clauses.entry(name).or_default();
            known.extend(
                Some(written(document, pin))
                    .filter(|clause| !known.contains(clause) && !clause.is_empty()),
            );
        }
    }
    // Which of several pins an override leaves in force, and who else reads a linked file, is not ours to settle.
    for document in documents
        .iter()
        .filter(|document| document.is_override() || document.is_shared())
    {
        pins_in(document).for_each(|(name, _)| _ = clauses.remove(name));
    }
    let mut taken = BTreeMap::new();
    for document in &documents {
        let mut edits = Vec::new();
        for block in document.body.blocks("provider") {
            let (name, Some(pin)) = (block.label(0), block.body.attribute("version")) else {
                continue;
            };
            let (rule, message, remedy) = if name == BUILT_IN {
                (
                    &rules::PROVIDER_PIN,
                    "the terraform provider is built in, and 0.12 rejects a version for it"
                        .to_owned(),
                    "Removed.",
                )
            } else if let Some(clauses) = clauses.get(name).filter(|_| moves_all) {
                taken.insert(name.to_owned(), clauses.join(", "));
                (
                    &rules::PIN_IN_PROVIDER_BLOCK,
                    format!("the version of {name} no longer belongs in a provider block"),
                    "Moved to required_providers.",
                )
            } else {
                continue;
            };
            draft.report(
                document
                    .finding(rule, Resolution::Automatic, pin.name.span, message)
                    .remedy(remedy),
            );
            let is_all = document.text(block.braces).trim_matches(['{', '}']).trim()
                == document.text(pin.span());
            edits.push(if is_all {
                Edit::replace(block.braces, "{}")
            } else {
                document.remove(pin.span())
            });
        }
        document.save(edits, draft);
    }
    taken
}
