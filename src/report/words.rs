//! Phrases that the reports and the screens share.

use crate::migration::record::PairingHint;
use crate::migration::{Outcome, Refresh, RehearsalReport};
use crate::plan::{Action, AttributeChange, Row, Verdict};
use crate::propose::Resolution;

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A phrase with a capital, unless it starts with a name, and a full stop.
pub fn sentence(phrase: &str) -> String {
    let is_word = phrase.split(' ').next().is_some_and(|word| {
        word.bytes().all(|byte| byte.is_ascii_lowercase()) && word != "tfuplift"
    });
    let (first, rest) = phrase.split_at(usize::from(is_word && !phrase.is_empty()));
    let stop = if phrase.is_empty() || phrase.ends_with(['.', '?']) {
        ""
    } else {
        "."
    };
    format!("{}{rest}{stop}", first.to_uppercase())
}

pub fn fix(fix: Resolution) -> &'static str {
    match fix {
        Resolution::Manual => "fix by hand",
        Resolution::Offered => "offered",
        Resolution::Automatic => "automatic",
        Resolution::Note => "note",
    }
}

/// `None` is the verdict of a rehearsal in which a plan failed.
pub fn verdict(verdict: Option<Verdict>) -> String {
    verdict.map_or("Failed".to_owned(), |verdict| verdict.to_string())
}

/// The verdict with its limit, if it has one.
pub fn qualified_verdict(record: &RehearsalReport) -> String {
    let limit = if record.refresh == Refresh::Skipped {
        " (without refresh)"
    } else {
        ""
    };
    format!("{}{limit}", verdict(record.verdict()))
}

pub fn headline(outcome: &Outcome) -> &str {
    outcome
        .assessment()
        .map_or("the plan failed", |assessment| &assessment.headline)
}

/// A row's id and size, and the attributes that force its replacement or are updated.
pub fn facts(row: &Row) -> Vec<String> {
    let forcing =
        (!row.forcing.is_empty()).then(|| format!("forced by {}", row.forcing.join(", ")));
    let deposed = row.deposed.then(|| "deposed".to_owned());
    let is_update = row.action == Action::Update
        && !row.attributes.is_empty()
        && !row.address.starts_with("output.");
    let updated = is_update.then(|| format!("changes {}", row.changed_attributes().join(", ")));
    [row.id.clone(), row.size.clone(), deposed, forcing, updated]
        .into_iter()
        .flatten()
        .collect()
}

pub fn change(change: &AttributeChange) -> String {
    let mark = if change.forces_replacement {
        "  (forces replacement)"
    } else {
        ""
    };
    format!(
        "{}: {} → {}{mark}",
        change.path, change.before, change.after
    )
}

pub fn hint(hint: &PairingHint) -> String {
    match &hint.candidates[..] {
        [only] if hint.differ.is_empty() => format!("It may be {only}, but nothing proves that."),
        [only] => {
            let paths: Vec<&str> = hint
                .differ
                .iter()
                .map(|change| change.path.as_str())
                .collect();
            format!("It resembles {only}, but differs in {}.", paths.join(", "))
        }
        several => format!("It could equally be any of {}.", several.join(", ")),
    }
}

pub fn versions(record: &RehearsalReport) -> String {
    let today = record
        .today
        .as_ref()
        .map(|today| format!("{today} → "))
        .unwrap_or_default();
    format!("{today}{}", record.target)
}
