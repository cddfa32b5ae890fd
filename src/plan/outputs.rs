//! Root outputs that would get another value or type, or vanish. Other stacks may read them.

use serde_json::Value as Json;

use super::model::PlannedOutput;
use super::values::{Raw, Tree, Value, names};
use super::{
    Action, AssessmentInput, AttributeChange, ChangeCause, FilesAuthor, Plan, Row, RowSubject,
    Verdict, diff, sensitive,
};
use crate::state::Output;

pub fn rows(plan: &Plan, input: &AssessmentInput) -> Vec<Row> {
    let cause = match input.author {
        FilesAuthor::Untouched => return Vec::new(),
        _ if (input.is_generated)(None) => ChangeCause::Regenerated,
        _ if input.is_without_moves => ChangeCause::Comparison,
        FilesAuthor::Rewritten => ChangeCause::Migration,
        FilesAuthor::Unknown => ChangeCause::Unknown,
    };
    let mut rows = Vec::new();
    for (old_name, stored) in input.state.outputs() {
        let name = input.renamed_outputs.get(old_name).unwrap_or(old_name);
        let today = input.today.and_then(|today| today.outputs.get(old_name));
        let (what, attributes) = match plan.outputs.get(name) {
            Some(planned)
                if today.is_some_and(|today| {
                    today.value == planned.value && today.types == planned.types
                }) =>
            {
                continue;
            }
            Some(planned) => match difference(name, stored, planned, input) {
                Some(difference) => difference,
                None => continue,
            },
            None => ("no longer have this output", Vec::new()),
        };
        let readers = (input.readers)(old_name);
        let who = match &readers[..] {
            [] if cause == ChangeCause::Regenerated || !plan.outputs.contains_key(name) => {
                continue;
            }
            [] => "Any stack that reads it would see that after the next apply.".to_owned(),
            places => {
                format!(
                    "It is read at {}, which would see that after the next apply.",
                    places.join(", ")
                )
            }
        };
        // 0.11's plan has no outputs to compare with.
        let is_unproven = cause == ChangeCause::Migration && today.is_none();
        let doubt = if is_unproven {
            " An edit that has not been applied yet may be the cause."
        } else {
            ""
        };
        rows.push(Row {
            accept_as: format!("output.{name}"),
            subject: RowSubject::Output(name.clone()),
            new_address: None,
            action: Action::Update,
            risk: Verdict::NeedsReview,
            cause: if is_unproven {
                ChangeCause::Unknown
            } else {
                cause
            },
            holds: None,
            deposed: false,
            id: None,
            size: None,
            forcing: Vec::new(),
            attributes,
            why: format!("The new files {what}. {who}{doubt}"),
        });
    }
    rows
}

/// How a planned output differs from the stored one, in words and entry by entry.
fn difference(
    name: &str,
    stored: &Output,
    planned: &PlannedOutput,
    input: &AssessmentInput,
) -> Option<(&'static str, Vec<AttributeChange>)> {
    let (value, types) = (
        Tree::new(&stored.value, &Json::Null),
        Tree::of_types(&stored.value, &Json::Null),
    );
    let mut attributes = Vec::new();
    if !agrees(&value, &planned.value) {
        let paths = value
            .flatten(name)
            .into_keys()
            .chain(planned.value.flatten(name).into_keys());
        let hidden = paths
            .filter(|path| stored.sensitive || planned.sensitive || sensitive::looks_secret(path));
        let sensitive = hidden.map(|path| names(&path)).collect();
        let raw = Raw {
            sensitive,
            secrets: input.secrets.clone(),
            ..Raw::default()
        };
        diff::trees(name, &value, &planned.value, &raw, &mut attributes);
        diff::mask(&mut attributes, input.secrets);
        return Some((
            "give this output another value than the state has",
            attributes,
        ));
    }
    if agrees(&types, &planned.types) {
        return None;
    }
    diff::trees(
        name,
        &types,
        &planned.types,
        &Raw::default(),
        &mut attributes,
    );
    Some((
        "give this output another type than the state has",
        attributes,
    ))
}

/// Equal, except where the planned value is unknown.
fn agrees(stored: &Tree, planned: &Tree) -> bool {
    match (stored, planned) {
        (_, Tree::Leaf(Value::Unknown)) => true,
        (Tree::List(old), Tree::List(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(o, n)| agrees(o, n))
        }
        (Tree::Map(old), Tree::Map(new)) => {
            old.keys().eq(new.keys())
                && old
                    .values()
                    .zip(new.values())
                    .all(|(old, new)| agrees(old, new))
        }
        _ => stored == planned,
    }
}
