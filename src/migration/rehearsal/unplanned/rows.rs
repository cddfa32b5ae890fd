//! Turns the differences into rows of the verdict.

use serde_json::Value as Json;

use super::choose::{Pair, is_secret_path};
use super::compare::scalars;
use super::evaluate::Evaluated;
use super::side::Side;
use super::uncompared::Uncompared;
use crate::migration::rehearsal::cited;
use crate::migration::rehearsal::expressions::Expression;
use crate::migration::rehearsal::scope::DeploymentScope;
use crate::plan::{
    Action, AttributeChange, ChangeCause, Row, RowSubject, Shown, Verdict, canonical,
    mask_attributes,
};
use crate::secrets::Secrets;

pub struct Difference<'a> {
    pub pair: &'a Pair<'a>,
    pub before: Json,
    pub after: Evaluated,
    pub is_secret: bool,
}

/// One row for each instance or output. The differences of one come in a row.
pub fn rows(sides: [&Side; 2], differences: &[Difference]) -> Vec<Row> {
    let groups = differences.chunk_by(|first, second| first.pair.subject == second.pair.subject);
    groups.filter_map(|group| row(sides, group)).collect()
}

fn row([old, new]: [&Side; 2], differences: &[Difference]) -> Option<Row> {
    let scope = new.planner.scope;
    let (mut attributes, mut changed, mut failing) = (Vec::new(), Vec::new(), Vec::new());
    for difference in differences {
        let Difference {
            pair,
            before,
            after,
            is_secret,
        } = difference;
        let shown = |side, value| {
            if *is_secret {
                Shown::Sensitive
            } else {
                Shown::Text(text(side, value))
            }
        };
        let (after, places) = match after {
            Evaluated::Value(after) => (shown(new, after), &mut changed),
            Evaluated::Fails => (Shown::Absent, &mut failing),
        };
        let location = cited::in_copy(
            scope.analysis,
            &new.copy.base(),
            &pair.new.expression.location,
        );
        let place = format!("{} at {}", pair.path, scope.analysis.shown_line(&location));
        // Several provisioners may share a connection.
        if !places.contains(&place) {
            places.push(place);
            let (path, before) = (pair.path.clone(), shown(old, before));
            attributes.push(AttributeChange {
                path,
                before,
                after,
                forces_replacement: false,
            });
        }
    }
    mask_attributes(&mut attributes, &scope.context.secrets);
    for change in &mut attributes {
        drop_common_lines(change);
    }
    let mut why = "No plan shows this.".to_owned();
    if !changed.is_empty() {
        why += &format!(
            " The migration gives another value to {}.",
            changed.join(", ")
        );
    }
    if !failing.is_empty() {
        why += &format!(
            " {} cannot evaluate {}, so an apply that needs it fails.",
            new.planner.toolchain.terraform,
            failing.join(", ")
        );
    }
    let subject = differences.first()?.pair.subject.clone();
    Some(to_review(subject, attributes, &why, &scope.context.secrets))
}

/// Asks for a review of each destroy-time provisioner among `uncompared`. An instance keeps the row that it has.
pub fn add_destroy_time(rows: &mut Vec<Row>, scope: &DeploymentScope, uncompared: &[Uncompared]) {
    let secrets = &scope.context.secrets;
    for group in uncompared.chunk_by(|first, second| first.instance == second.instance) {
        let for_destroy = group.iter().filter(|one| one.is_for_destroy);
        let mut attributes = Vec::from_iter(for_destroy.map(change_of_text));
        if attributes.is_empty() {
            continue;
        }
        mask_attributes(&mut attributes, secrets);
        for change in &mut attributes {
            drop_common_lines(change);
        }
        let why = "The migration changes the text of a destroy-time provisioner, and its values could not be compared. Check that it does the same.";
        let instance = &group[0].instance;
        let is_its_own = |row: &&mut Row| matches!(&row.subject, RowSubject::Instance(own) if canonical(own) == canonical(instance));
        if let Some(row) = rows.iter_mut().find(is_its_own) {
            row.attributes.extend(attributes);
            row.why += &format!(" {why}");
        } else {
            let subject = RowSubject::Instance(instance.clone());
            let why = format!("No plan shows this. {why}");
            rows.push(to_review(subject, attributes, &why, secrets));
        }
    }
}

fn change_of_text(argument: &Uncompared) -> AttributeChange {
    let shown = |expression: Option<&Expression>| match expression {
        None => Shown::Absent,
        Some(_) if is_secret_path(&argument.path) => Shown::Sensitive,
        Some(expression) => Shown::Text(expression.location.text().to_owned()),
    };
    AttributeChange {
        path: argument.path.clone(),
        before: shown(argument.old),
        after: shown(argument.new),
        forces_replacement: false,
    }
}

fn to_review(
    subject: RowSubject,
    attributes: Vec<AttributeChange>,
    why: &str,
    secrets: &Secrets,
) -> Row {
    Row {
        accept_as: subject.to_string(),
        subject,
        new_address: None,
        action: Action::Update,
        risk: Verdict::NeedsReview,
        cause: ChangeCause::Migration,
        holds: None,
        deposed: false,
        id: None,
        size: None,
        forcing: Vec::new(),
        attributes,
        why: secrets.mask(why).into_owned(),
    }
}

/// A line for each scalar.
fn text(side: &Side, value: &Json) -> String {
    let line = |(keys, text): (String, String)| match keys.strip_prefix('.') {
        Some(keys) => format!("{keys} = {text}"),
        None => text,
    };
    let lines: Vec<String> = scalars(value, side.dialect).into_iter().map(line).collect();
    lines.join("\n")
}

/// Leaves of a script only the lines from the first that differs to the last.
fn drop_common_lines(change: &mut AttributeChange) {
    let (Shown::Text(before), Shown::Text(after)) = (&mut change.before, &mut change.after) else {
        return;
    };
    let [old, new] = [&*before, &*after].map(|text| text.split('\n').collect::<Vec<_>>());
    let (mut old, mut new) = (&old[..], &new[..]);
    while old.len() > 1 && new.len() > 1 && old.first() == new.first() {
        (old, new) = (&old[1..], &new[1..]);
    }
    while old.len() > 1 && new.len() > 1 && old.last() == new.last() {
        (old, new) = (&old[..old.len() - 1], &new[..new.len() - 1]);
    }
    (*before, *after) = (old.join("\n"), new.join("\n"));
}
