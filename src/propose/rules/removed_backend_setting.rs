//! Backend settings that later releases reject.

use super::backend_blocks::{self, Settings};
use crate::config::Backend;
use crate::config::removed_settings::{Removal, Successor};
use crate::config::s3_settings::LOCK_TABLE;
use crate::propose::check::{Check, Document, Fix, Member, ModuleContext, Rewritten, Violation};
use crate::propose::{Example, Finding, Given, Resolution, Rule};
use crate::syntax::Location;
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "removed-backend-setting",
    since: Release::V0_13,
    is_routine: false,
    reason: "0.12, 0.13 and 0.15 removed backend settings that had been deprecated. Each one gets \
             its new name, or is removed if it has no effect. Only the `path` of the gcs backend \
             has to be changed by hand, because the state has to move.",
    example: Example {
        before: r#"lock_table = "locks""#,
        after: Some(r#"dynamodb_table = "locks""#),
        given: &[
            Given::Within("terraform"),
            Given::Within(r#"backend "s3""#),
            Given::Modern,
        ],
    },
};

pub const CHECKS: &[Check] = &[Check::ModuleFrom(Release::V0_12, check)];

fn check(context: &ModuleContext) -> Vec<Violation> {
    let (target, mut violations) = (context.inputs.target, Vec::new());
    for document in context.documents_with(&["backend"]) {
        if context.root().is_some() {
            for settings in backend_blocks::of_backends(&document) {
                violations.extend(rewrite(&document, &settings, target, None));
            }
        }
        for settings in backend_blocks::of_readers(&document) {
            // A reader takes no lock, and the stack that it reads may give up its table.
            violations.extend(rewrite(&document, &settings, target, Some(LOCK_TABLE)));
        }
    }
    violations
}

/// A setting whose new name would be `unneeded` is removed instead.
fn rewrite(
    document: &Document,
    settings: &Settings,
    target: Release,
    unneeded: Option<&str>,
) -> Vec<Violation> {
    let find = |name: &str| settings.members.iter().find(|one| one.name == name);
    let is_empty = |member: &Member| member.value.as_text() == Some("");
    let (mut violations, mut edits, mut removed) = (Vec::new(), Vec::new(), Vec::new());
    let mut changes = Vec::new();
    for member in &settings.members {
        let row = Removal::of(settings.kind, member.name);
        let Some(row) = row.filter(|row| row.is_rejected_by(target)) else {
            continue;
        };
        if let Successor::OtherPlace(_) = row.successor {
            let words = RemovedSetting::of(row);
            let at = document.locate(member.key);
            violations.push(Violation::manual(&RULE, at, words.message).remedy(words.remedy));
            continue;
        }
        let is_needed = |new: &&str| Some(*new) != unneeded && find(new).is_none_or(is_empty);
        if let Some(name) = row.new_name().filter(is_needed) {
            let renamed = Rewritten {
                member: *member,
                name,
                value: document.text(member.value.span).to_owned(),
            };
            edits.extend(renamed.in_place(document));
            removed.extend(find(name).map(|empty| empty.span(document)));
            changes.push((member, format!("{} is now {name}", member.name)));
        } else {
            removed.push(member.span(document));
            changes.push((member, format!("{} is removed", member.name)));
        }
    }
    if let Some((first, _)) = changes.first() {
        let names = Vec::from_iter(changes.iter().map(|(member, _)| member.name));
        let message = format!("{target} rejects {}", names.join(", "));
        let remedy = Vec::from_iter(changes.iter().map(|(_, change)| change.as_str())).join(", ");
        edits.extend(document.remove_all(removed));
        let (at, fix) = (document.locate(first.key), Fix::edits(document, edits));
        violations.push(Violation::automatic(&RULE, at, message, fix).remedy(remedy + "."));
    }
    violations
}

/// A note on a setting that comes from outside the backend block, if the target rejects it.
pub(super) fn note_on_given(row: &Removal, at: &Location, target: Release) -> Option<Finding> {
    if !row.is_rejected_by(target) {
        return None;
    }
    let message = format!(
        "{target} rejects {}, which comes from -backend-config, Terragrunt or the last `init`",
        row.name
    );
    let remedy = match row.successor {
        Successor::None => "Remove it there, along with the commit.".to_owned(),
        Successor::Name { new, .. } => format!("Write it as {new} there, along with the commit."),
        Successor::OtherPlace(_) => RemovedSetting::of(row).remedy,
    };
    let note = Finding::new(&RULE, Resolution::Note, at.clone(), message);
    Some(note.about(format!("{at}:{}", row.name)).remedy(remedy))
}

/// The words for one setting that the operator has to change before the migration.
pub struct RemovedSetting {
    pub what: String,
    pub message: String,
    pub remedy: String,
}

impl RemovedSetting {
    fn of(row: &Removal) -> Self {
        let what = format!("the setting {}", row.name);
        let change = match row.successor {
            Successor::None => "Remove it".to_owned(),
            Successor::Name { new, .. } => format!("Call it {new}"),
            Successor::OtherPlace(new) => format!("Change to {new}"),
        };
        Self {
            message: format!("{} removed {what}", row.rejected_by.start()),
            remedy: format!("{change}, and run `init` with the Terraform that you use today."),
            what,
        }
    }
}

/// Of settings that tfuplift does not edit, those that the target rejects and that can be changed first.
pub fn removed_backend_settings(backend: &Backend, target: Release) -> Vec<RemovedSetting> {
    Removal::all_of(&backend.kind)
        .filter(|row| backend.settings.contains_key(row.name))
        .filter(|row| row.is_rejected_by(target) && row.can_be_replaced_first())
        .map(RemovedSetting::of)
        .collect()
}
