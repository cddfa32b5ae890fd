//! Which attributes are secret, and teaching their values to [`Secrets`].

use serde_json::Value as Json;

use super::PlanContext;
use super::values::{Flat, Raw, Tree, Value, ancestors, is_count, is_index, names};
use crate::config::Schemas;
use crate::config::schema::Block;
use crate::secrets::{Secrets, is_commonplace, is_public, is_secret_name, secret_attributes};
use crate::state::{Address, State};

/// Where the `random` provider keeps what it drew.
const DRAWN: &[&str] = &["id", "result", "hex", "dec", "b64", "b64_std", "b64_url"];

const SHORTEST_PASSWORD: usize = 10;

/// Learns the sensitive attributes and outputs of a state. Call it again when schemas arrive.
pub fn learn_secrets(state: &State, schemas: &Schemas, secrets: &Secrets) {
    for object in state.objects() {
        let rule = Rule::new(object.address, schemas);
        // Whatever its name, a long `random_string` is more likely a password than a suffix.
        let is_drawn = |path: &str, value: &str| {
            object.address.type_name == "random_string"
                && path == "result"
                && value.len() >= SHORTEST_PASSWORD
        };
        for (path, value) in object.attributes().iter() {
            if rule.covers(path) || is_drawn(path, value) {
                learn_copies(path, value, secrets);
            }
        }
    }
    for (name, output) in state.outputs() {
        learn_output(
            name,
            output.sensitive,
            &Tree::new(&output.value, &Json::Null),
            secrets,
        );
    }
}

pub(super) fn learn_output(name: &str, sensitive: bool, value: &Tree, secrets: &Secrets) {
    for (path, value) in value.flatten(name) {
        if let Some(text) = value.text()
            && (sensitive || looks_secret(&path))
        {
            learn_copies(&path, text, secrets);
        }
    }
}

/// A parameter store marks all that it keeps as sensitive. A region in it is still no secret elsewhere.
fn learn_copies(path: &str, value: &str, secrets: &Secrets) {
    if !is_commonplace(value) || is_secret_name(path) {
        secrets.learn(value);
    }
}

/// Gathers a change's values and learns the secret ones. `marked` holds the [`names`] of the paths that
/// Terraform itself calls sensitive.
pub(super) fn raw(
    address: &Address,
    before: Flat,
    after: Flat,
    marked: &[String],
    context: &PlanContext,
) -> Raw {
    let rule = Rule::new(address, context.schemas);
    let is_marked = |path: &str| {
        !marked.is_empty()
            && ancestors(&names(path))
                .chain([""])
                .any(|path| marked.iter().any(|m| m == path))
    };
    let mut raw = Raw {
        secrets: context.secrets.clone(),
        ..Raw::default()
    };
    for (path, value) in before
        .iter()
        .chain(&after)
        .filter(|(path, _)| rule.covers(path) || is_marked(path))
    {
        raw.sensitive.insert(names(path));
        if let Some(text) = value.text() {
            learn_copies(path, text, context.secrets);
        }
    }
    for values in [&before, &after] {
        learn_named_values(values, context.secrets);
    }
    Raw {
        before,
        after,
        ..raw
    }
}

/// Learns the `value` of each pair such as `{ name = "DB_PASSWORD", value = "…" }`, also inside a JSON text. The files
/// cannot tell of one that they no longer have.
fn learn_named_values(values: &Flat, secrets: &Secrets) {
    for (path, value) in values {
        let Some(text) = value.text() else { continue };
        if let Some(pair) = path.strip_suffix(".value")
            && let Some(name) = values.get(&format!("{pair}.name")).and_then(Value::text)
            && is_secret_name(name)
            && !is_public(text)
        {
            learn_copies(path, text, secrets);
        } else if text.contains("\"value\"")
            && let Ok(json @ (Json::Array(_) | Json::Object(_))) = serde_json::from_str(text)
        {
            learn_named_values(&Tree::new(&json, &Json::Null).flatten(path), secrets);
        }
    }
}

/// The [`names`] of the paths at which `before_sensitive` or `after_sensitive` says `true`, each once.
pub(super) fn marked(marks: [&Json; 2]) -> Vec<String> {
    let flat = marks
        .into_iter()
        .flat_map(|marks| Tree::new(marks, &Json::Null).flatten(""));
    let mut paths: Vec<_> = flat
        .filter(|(_, mark)| mark.text() == Some("true"))
        .map(|m| names(&m.0))
        .collect();
    paths.sort_unstable();
    paths.dedup();
    paths
}

struct Rule<'a> {
    schema: Option<&'a Block>,
    listed: Vec<&'static str>,
}

impl<'a> Rule<'a> {
    fn new(address: &Address, schemas: &'a Schemas) -> Self {
        let mut listed: Vec<_> = secret_attributes(&address.type_name).collect();
        // Before `random_password` existed, passwords were drawn with `random_string` and `random_id`.
        if matches!(address.type_name.as_str(), "random_string" | "random_id")
            && is_secret_name(&address.name)
        {
            listed.extend(DRAWN);
        }
        Self {
            schema: schemas.resource(address.mode, &address.type_name),
            listed,
        }
    }

    fn covers(&self, path: &str) -> bool {
        !is_count(path)
            && (self.listed.contains(&super::values::top(path))
                || self.in_schema(path)
                || looks_secret(path))
    }

    fn in_schema(&self, path: &str) -> bool {
        let Some(mut block) = self.schema else {
            return false;
        };
        for step in path.split('.') {
            if let Some(attribute) = block.attributes.get(step) {
                return attribute.sensitive;
            }
            // Any other step is an index or a key of the enclosing blocks.
            block = block
                .block_types
                .get(step)
                .map_or(block, |nested| &nested.block);
        }
        false
    }
}

/// By the last name, or by that of the map which holds it (`secrets.db`).
pub(super) fn looks_secret(path: &str) -> bool {
    let mut path = path;
    while let Some((parent, _)) = path.rsplit_once('.').filter(|(_, step)| is_index(step)) {
        path = parent;
    }
    is_secret_name(path)
        || path.rsplit_once('.').is_some_and(|(map, _)| {
            !map.rsplit('.').next().is_some_and(is_index) && is_secret_name(map)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_region_in_a_sensitive_output_is_not_masked_elsewhere() {
        let (secrets, value) = (
            Secrets::default(),
            serde_json::json!(["eu-west-1", "made-up-word"]),
        );
        learn_output("settings", true, &Tree::new(&value, &Json::Null), &secrets);
        assert_eq!(
            secrets.mask("eu-west-1 made-up-word"),
            "eu-west-1 (sensitive)"
        );
    }
}
