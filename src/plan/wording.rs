//! The headline of a plan and the reason for each row.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::{Action, Change, ChangeCause, Row, Verdict};
use crate::state::Address;

/// How many forcing attributes a sentence names.
const NAMED: usize = 3;

pub const UNKNOWN_CAUSE: &str =
    "The files that the state was applied with are missing, so its cause is unknown.";

pub const CHECK_THE_ACCOUNT: &str = "Check the account, region and credentials";

/// Describes the rows of the highest risk, unless the plan seems to have looked in the wrong place.
pub fn headline<'a>(rows: impl Iterator<Item = &'a Row> + Clone) -> String {
    let missing = rows.clone().filter(|row| row.is_among_the_missing());
    let doubt = match missing.count() {
        0 => return worst_changes(rows),
        count => format!(
            "{CHECK_THE_ACCOUNT}: the refresh did not find {count} objects, which is most of the state"
        ),
    };
    if rows.clone().any(|row| row.risk == Verdict::DataAtRisk) {
        format!("{doubt}. {}", worst_changes(rows))
    } else {
        doubt
    }
}

/// `None` if neither is known.
pub fn named_place(regions: &[String], accounts: &[String]) -> Option<String> {
    let mut parts = Vec::new();
    for (noun, names) in [("account", accounts), ("region", regions)] {
        if !names.is_empty() {
            parts.push(format!("{noun} {}", names.join(", ")));
        }
    }
    (!parts.is_empty()).then(|| {
        format!(
            "According to its state or its provider blocks, this deployment is in {}.",
            parts.join(" and ")
        )
    })
}

fn worst_changes<'a>(rows: impl Iterator<Item = &'a Row> + Clone) -> String {
    let Some(risk) = rows.clone().map(|row| row.risk).max() else {
        return "No changes".to_owned();
    };
    let worst: Vec<&Row> = rows.filter(|row| row.risk == risk).collect();
    if risk == Verdict::Safe {
        let changes = worst
            .iter()
            .filter(|row| !matches!(row.action, Action::Move | Action::Read))
            .count();
        return match changes {
            0 => "No changes".to_owned(),
            _ if worst.iter().any(|row| row.action.destroys()) => {
                format!(
                    "{}; only the rehearsal's folder causes a replacement",
                    counted(changes, "change")
                )
            }
            _ => format!("{}, nothing destroyed", counted(changes, "change")),
        };
    }
    let mut groups: Vec<(&str, Vec<&Row>)> = Vec::new();
    for row in worst {
        match groups.iter_mut().find(|(fate, _)| *fate == self::fate(row)) {
            Some((_, group)) => group.push(row),
            None => groups.push((fate(row), vec![row])),
        }
    }
    let clauses = groups.iter().enumerate().map(|(at, (fate, group))| {
        format!(
            "{} {}{fate}",
            subject(group),
            if at == 0 { "would be " } else { "" }
        )
    });
    clauses.collect::<Vec<_>>().join(", ")
}

fn fate(row: &Row) -> &'static str {
    match (row.action, row.risk == Verdict::DataAtRisk) {
        (Action::Recreate | Action::Replace, true) => "destroyed and recreated empty",
        (Action::Create, true) => "created again, empty",
        (Action::Recreate, false) => "recreated",
        (Action::Replace, false) => "replaced",
        (Action::Destroy, _) => "destroyed",
        (Action::Create, false) => "created",
        (Action::Forget, _) => "dropped from the state",
        (Action::Unknown, _) => "changed in an unknown way",
        (Action::Update | Action::Move | Action::Read, _) => "changed",
    }
}

fn subject(group: &[&Row]) -> String {
    let nouns: BTreeSet<&str> = group.iter().map(|row| noun(row)).collect();
    let count = |noun: &&str| {
        counted(
            group.iter().filter(|row| self::noun(row) == *noun).count(),
            noun,
        )
    };
    if nouns.len() <= 2 {
        nouns.iter().map(count).collect::<Vec<_>>().join(" and ")
    } else {
        format!("{} that hold data", counted(group.len(), "resource"))
    }
}

fn noun(row: &Row) -> &str {
    match &row.holds {
        Some(noun) if row.risk == Verdict::DataAtRisk => noun,
        _ if row.address().is_none() => "output",
        _ => "resource",
    }
}

/// A number with its noun, in the plural unless it is one.
pub fn counted(count: usize, noun: &str) -> String {
    match noun
        .strip_suffix('y')
        .filter(|stem| !stem.ends_with(['a', 'e', 'o']))
    {
        _ if count == 1 => format!("1 {noun}"),
        Some(stem) => format!("{count} {stem}ies"),
        None if noun.ends_with(['s', 'x']) || noun.ends_with("ch") => format!("{count} {noun}es"),
        None => format!("{count} {noun}s"),
    }
}

pub fn utc(at: Timestamp) -> String {
    at.strftime("%F %T UTC").to_string()
}

/// What today's plan says of an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Today {
    NotPlanned,
    LeavesIt,
    ChangesIt,
}

/// `vanished` is the state's object that a create stands for.
pub fn why(row: &Row, change: &Change, vanished: Option<&Address>, today: Today) -> String {
    if let Some(stored) = vanished {
        return format!(
            "The state has {stored}, but the refresh did not find it, and a new one would be created. \
             Check the account, the region and the credentials first."
        );
    }
    let noun = row.holds.as_deref().unwrap_or("resource");
    let loss = if row.holds.is_some() {
        ", and what it holds is lost"
    } else {
        ""
    };
    let what = match row.action {
        Action::Recreate => {
            let new = row
                .new_address
                .as_ref()
                .map(Address::to_string)
                .unwrap_or_default();
            let remedy = match row.cause {
                ChangeCause::Comparison => {
                    "This plan leaves out the moves in the state. Moving the address"
                }
                _ => "Moving the address",
            };
            return format!(
                "The configuration calls it {new}; the state does not. {remedy} keeps the {noun}."
            );
        }
        Action::Destroy if change.deposed => {
            format!(
                "An unfinished replacement left this old {noun} behind, so it is destroyed{loss}."
            )
        }
        Action::Destroy => {
            format!("The configuration no longer has this {noun}, so it is destroyed{loss}.")
        }
        Action::Replace => format!(
            "{}, so the {noun} is replaced{loss}.",
            replacement_cause(row, change)
        ),
        Action::Unknown => {
            format!(
                "Terraform plans an action that tfuplift does not know; it may destroy the {noun}."
            )
        }
        Action::Forget => format!("Terraform stops managing this {noun} and leaves it in place."),
        Action::Create => format!("The configuration has this {noun} and the state does not."),
        Action::Update if change.only_marks => {
            return "Terraform only notes in its state which values are sensitive. Nothing else changes."
                .to_owned();
        }
        Action::Update if row.may_erase_in_place() && row.risk != Verdict::Safe => {
            format!(
                "The {noun} is changed in place. Check that the new values erase nothing that it holds."
            )
        }
        Action::Update => format!("The {noun} is changed in place."),
        Action::Move => {
            let old = change
                .previous_address
                .as_ref()
                .map(ToString::to_string)
                .unwrap_or_default();
            return format!("Terraform itself moves it from {old}. The {noun} stays as it is.");
        }
        Action::Read => return "The data source is read during the next apply.".to_owned(),
    };
    let cause = match row.cause {
        ChangeCause::AlreadyPlanned => "This was already planned before the migration.",
        ChangeCause::Regenerated => "This comes from the configuration that kOps generated.",
        ChangeCause::Unknown => UNKNOWN_CAUSE,
        ChangeCause::Migration if today == Today::ChangesIt => {
            "Today's plan changes it too, but not in the same way, so the migration may add to that."
        }
        ChangeCause::Migration if today == Today::LeavesIt => {
            "Today's plan does not have this change, so the migration causes it."
        }
        ChangeCause::Migration => {
            "There is no plan of today to compare with, so the migration may cause it."
        }
        ChangeCause::NotFound => "The refresh did not find it.",
        ChangeCause::Comparison => {
            "This plan leaves out the moves in the state. Only the migrated plan says what a commit leads to."
        }
        ChangeCause::RehearsalFolder => {
            "Only the rehearsal's folder causes this; it is checked again after the commit."
        }
    };
    format!("{what} {cause}")
}

/// For a change of a value that holds a path inside a Terragrunt unit's folder.
pub const STORED_PATH: &str = " The state has a path in the unit's folder, as path.module gives it. The rehearsal and \
    Terragrunt 1.0 each run in a copy at another path, so write that value out to keep it.";

fn replacement_cause(row: &Row, change: &Change) -> String {
    match (row.forcing.as_slice(), change.reason.as_deref()) {
        _ if change.tainted => "It is tainted".to_owned(),
        (_, Some("replace_by_triggers")) => "Its replace_triggered_by fires".to_owned(),
        ([], _) => "It cannot be changed in place".to_owned(),
        (paths, _) if paths.len() > NAMED => {
            format!(
                "{} and {} more cannot change in place",
                paths[..NAMED].join(", "),
                paths.len() - NAMED
            )
        }
        (paths, _) => format!("{} cannot change in place", paths.join(", ")),
    }
}

/// Lists the first names, and counts the rest.
pub fn some_of(mut names: impl Iterator<Item = String>, most: usize) -> String {
    let listed = Vec::from_iter(names.by_ref().take(most)).join(", ");
    match names.count() {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}
