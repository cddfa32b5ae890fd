//! Root outputs whose value our rewrite changed. Other stacks may read them.

use serde_json::Value as Json;

use super::values::{Raw, Tree, Value, names};
use super::{Action, Basis, Configuration, Origin, Plan, Row, Verdict, diff, sensitive};

const WHY: &str = "The rewritten files give this output another value than the state has. \
                   Other stacks that read it would see the new one after the next apply.";

pub fn rows(plan: &Plan, basis: &Basis) -> Vec<Row> {
    if basis.configuration != Configuration::Rewritten {
        return Vec::new();
    }
    let mut rows = Vec::new();
    for (old_name, stored) in basis.state.outputs() {
        let name = basis.renamed_outputs.get(old_name).unwrap_or(old_name);
        // An output that the configuration no longer declares is a leftover in the state.
        let Some(planned) = plan.outputs.get(name) else { continue };
        let before = Tree::new(&stored.value, &Json::Null);
        let after = planned.value.clone();
        let today = basis.today.and_then(|today| today.outputs.get(old_name));
        if agrees(&before, &after) || today.is_some_and(|today| today.value == after) {
            continue;
        }
        let paths = before.flatten(name).into_keys().chain(after.flatten(name).into_keys());
        let hidden =
            paths.filter(|path| stored.sensitive || planned.sensitive || sensitive::looks_secret(path));
        let sensitive = hidden.map(|path| names(&path)).collect();
        let raw = Raw { sensitive, secrets: basis.secrets.clone(), ..Raw::default() };
        let mut attributes = Vec::new();
        diff::trees(name, &before, &after, &raw, &mut attributes);
        diff::mask(&mut attributes, basis.secrets);
        rows.push(Row {
            accept_as: format!("output.{name}"),
            address: format!("output.{name}"),
            new_address: None,
            action: Action::Update,
            risk: Verdict::NeedsReview,
            origin: Origin::Migration,
            holds: None,
            deposed: false,
            id: None,
            size: None,
            forcing: Vec::new(),
            attributes,
            why: WHY.to_owned(),
        });
    }
    rows
}

/// Equal, except where the planned value is unknown.
fn agrees(stored: &Tree, planned: &Tree) -> bool {
    match (stored, planned) {
        (_, Tree::Leaf(Value::Unknown)) => true,
        (Tree::List(old), Tree::List(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(o, n)| agrees(o, n))
        }
        (Tree::Map(old), Tree::Map(new)) => {
            old.keys().eq(new.keys()) && old.values().zip(new.values()).all(|(old, new)| agrees(old, new))
        }
        _ => stored == planned,
    }
}
