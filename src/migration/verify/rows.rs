//! Compares each planned change with the rehearsed one.

use std::collections::{HashMap, HashSet};

use super::commits::Rehearsed;
use super::differences::Differences;
use crate::migration::DeploymentId;
use crate::migration::results::Accepted;
use crate::plan::{
    Action, Assessment, AttributeChange, Row, RowSubject, Shown, Verdict, canonical, some_of,
};
use crate::secrets::MASK;

const MOST_NAMED: usize = 5;

/// Gives each rehearsed change the risk and cause that it had then, and adds a difference for each other one.
/// A rehearsed change that is no longer planned has been applied, which is no fault.
pub fn compare(
    id: &DeploymentId,
    assessment: &mut Assessment,
    rehearsed: Option<Rehearsed>,
    accepted: &Accepted,
    differences: &mut Differences,
) {
    let mut agreed: HashMap<RowSubject, Vec<&Row>> = HashMap::new();
    for row in rehearsed.into_iter().flat_map(Rehearsed::rows) {
        agreed.entry(subject(row)).or_default().push(row);
    }
    let mut rows = std::mem::take(&mut assessment.rows);
    for row in &mut rows {
        hide_old_values(row, agreed.get(&subject(row)).map_or(&[], Vec::as_slice));
    }
    let mut missing = Vec::new();
    for row in rows.iter_mut().filter(|row| row.risk != Verdict::Safe) {
        let namesakes = agreed.get(&subject(row)).into_iter().flatten();
        let namesakes: Vec<&Row> = namesakes
            .copied()
            .filter(|old| old.deposed == row.deposed)
            .collect();
        if let Some(old) = namesakes.iter().find(|old| departure(row, old).is_none()) {
            if row.action == old.action {
                (row.risk, row.cause) = (old.risk, old.cause);
                row.why.clone_from(&old.why);
            }
        } else if row.is_among_the_missing() && !accepted.covers_row(id, row) {
            missing.push(row.subject.to_string());
        } else {
            let how = match (
                namesakes.first().and_then(|old| departure(row, old)),
                rehearsed,
            ) {
                (Some(how), _) => format!(", {how}"),
                (None, Some(_)) => ", which was not rehearsed".to_owned(),
                (None, None) => String::new(),
            };
            let sentence = format!("{}{how}.", planned(row));
            differences.add(sentence, accepted.covers_row(id, row));
        }
    }
    if !missing.is_empty() {
        let names = some_of(missing.into_iter(), MOST_NAMED);
        let sentence =
            format!("The plan would create again what the refresh did not find: {names}.");
        differences.open.insert(0, sentence);
    }
    *assessment = Assessment::of(rows);
}

/// Only the rehearsal had the old files, which may be all that tells a stored value for a secret.
fn hide_old_values(row: &mut Row, rehearsed: &[&Row]) {
    if row.action == Action::Destroy {
        row.attributes.clear();
    }
    let hides = |old: &&AttributeChange| match &old.before {
        Shown::Text(text) => text.contains(MASK),
        other => *other == Shown::Sensitive,
    };
    let old = rehearsed.iter().flat_map(|old| &old.attributes);
    let hidden: HashSet<&String> = old.filter(hides).map(|old| &old.path).collect();
    for change in &mut row.attributes {
        if hidden.contains(&change.path) && matches!(change.before, Shown::Text(_)) {
            change.before = Shown::Sensitive;
        }
    }
}

fn subject(row: &Row) -> RowSubject {
    match row.address() {
        Some(address) => RowSubject::Instance(canonical(address)),
        None => row.subject.clone(),
    }
}

fn planned(row: &Row) -> String {
    let verb = match row.action {
        Action::Unknown => "change".to_owned(),
        action => action.to_string(),
    };
    match &row.holds {
        Some(noun) => format!("The plan would {verb} the {noun} {}", row.subject),
        None => format!("The plan would {verb} {}", row.subject),
    }
}

/// How a change goes beyond the rehearsed one, as the end of a sentence.
fn departure(row: &Row, old: &Row) -> Option<String> {
    let is_part_of_it = matches!(
        (old.action, row.action),
        (Action::Replace, Action::Update) | (Action::Recreate, Action::Destroy)
    );
    if row.action != old.action && !is_part_of_it {
        return Some(format!("where the rehearsal would {} it", old.action));
    }
    // Giving up one volume does not give up the one that has replaced it.
    // Only the rehearsal may have been told to protect its type.
    let loses_data =
        row.risk == Verdict::DataAtRisk || old.risk == Verdict::DataAtRisk && row.action.destroys();
    if loses_data && row.id != old.id {
        return Some("which is another object than in the rehearsal".to_owned());
    }
    if loses_data && old.risk != Verdict::DataAtRisk {
        return Some("whose data was not at risk in the rehearsal".to_owned());
    }
    let others = row
        .attributes
        .iter()
        .filter(|change| is_new(change, row, old));
    let paths: Vec<String> = others.map(|change| change.path.clone()).collect();
    (!paths.is_empty()).then(|| {
        format!(
            "with changes that were not rehearsed: {}",
            some_of(paths.into_iter(), MOST_NAMED)
        )
    })
}

fn is_new(change: &AttributeChange, row: &Row, old: &Row) -> bool {
    let is_computed = change.after == Shown::Unknown && !change.forces_replacement;
    if row.action == Action::Destroy || row.action != Action::Update && is_computed {
        return false;
    }
    let covers = |rehearsed: &AttributeChange| match change.path.strip_prefix(&rehearsed.path) {
        // An apply of part of the plan makes such a value known.
        Some(rest) if rehearsed.after == Shown::Unknown => rest.is_empty() || rest.starts_with('.'),
        Some(rest) => rest.is_empty() && rehearsed.after == change.after,
        None => false,
    };
    !old.attributes.iter().any(covers)
}
