//! Gives a `null_resource` the values of the triggers that exist only for its destroy-time provisioner.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::plan::PendingChange;
use crate::state::{Instance, Object};

const TRIGGERS: &str = "triggers";

/// Stores the planned value of each of `keys` that the instance lacks, and gives those keys. No other trigger is
/// touched, so a pending change of one stays in the plan. A value with a path in `folder` would differ in every other
/// checkout, and is left out like one that is not known yet.
pub fn add(
    instance: &mut Instance,
    change: &PendingChange,
    keys: &BTreeSet<String>,
    folder: &str,
) -> Vec<String> {
    let mut stored = match instance.attribute(TRIGGERS) {
        Value::Object(stored) => stored,
        _ => serde_json::Map::new(),
    };
    let mut added = Vec::new();
    for key in keys {
        let planned = &change.after[TRIGGERS][key];
        if !stored.contains_key(key) && planned.as_str().is_some_and(|text| !text.contains(folder))
        {
            stored.insert(key.clone(), planned.clone());
            added.push(key.clone());
        }
    }
    if !added.is_empty() {
        instance.set_attribute(TRIGGERS, &stored.into());
    }
    added
}

/// Whether `after` has the triggers of `before` with their values, and besides them exactly `keys`.
pub fn only_added(before: &Object, after: &Object, keys: &BTreeSet<String>) -> bool {
    let mut rest = stored_in(after);
    keys.iter().all(|key| rest.remove(key).is_some()) && rest == stored_in(before)
}

fn stored_in(object: &Object) -> BTreeMap<String, String> {
    let mut triggers = BTreeMap::new();
    for (path, value) in object.attributes() {
        if let Some((TRIGGERS, key)) = path.split_once('.')
            && !matches!(key, "%" | "#")
        {
            triggers.insert(key.to_owned(), value);
        }
    }
    triggers
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::plan::Action;
    use crate::state::State;

    fn state(triggers: Value) -> State {
        let instances = json!([{"attributes": {"id": "1", "triggers": triggers}}]);
        let resource = json!({"mode": "managed", "type": "null_resource", "name": "a", "instances": instances});
        State::parse(
            json!({"version": 4, "resources": [resource]})
                .to_string()
                .as_bytes(),
        )
        .unwrap()
    }

    #[test]
    fn only_missing_keys_of_ours_with_known_values_are_written() {
        let before = state(json!({"own": "old", "stored": "old"}));
        let mut instance = before.instances().remove(0);
        let after = json!({"triggers": {"own": "new", "more": "new", "stored": "new", "ours": "x", "path": "/a/b"}});
        let change = PendingChange {
            address: instance.address.clone(),
            previous_address: None,
            action: Action::Replace,
            before: Value::Null,
            after,
            unknown: Value::Null,
            old_marks: Value::Null,
            new_marks: Value::Null,
        };
        let keys = ["ours", "path", "stored", "unknown"]
            .map(str::to_owned)
            .into();
        assert_eq!(add(&mut instance, &change, &keys, "/a"), ["ours"]);
        assert_eq!(
            instance.attribute(TRIGGERS),
            json!({"own": "old", "stored": "old", "ours": "x"})
        );

        let passes = |triggers| {
            let after = state(triggers);
            let [before, after] = [&before, &after].map(|state| state.objects().next().unwrap());
            only_added(&before, &after, &["ours".to_owned()].into())
        };
        assert!(passes(instance.attribute(TRIGGERS)));
        assert!(!passes(json!({"own": "new", "stored": "old", "ours": "x"})));
        assert!(!passes(json!({"own": "old", "stored": "old"})));
    }
}
