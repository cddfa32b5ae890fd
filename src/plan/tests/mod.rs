//! Tests on plans that the real binaries made (`tests/fixtures/plans/record.sh`), and on variations of them.

mod assessing;
mod explaining;
mod pairing;
mod reading;

use serde_json::{Value as Json, json};

use super::*;
use crate::config::Schemas;
use crate::secrets::Secrets;
use crate::state::{Address, State};

fn fixture(path: &str) -> String {
    fs_err::read_to_string(format!(
        "{}/tests/fixtures/plans/{path}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

fn address(text: &str) -> Address {
    text.parse().unwrap()
}

/// A state with what is needed to read and judge plans against it.
struct Case {
    name: &'static str,
    state: State,
    schemas: Schemas,
    secrets: Secrets,
}

impl Case {
    fn new(name: &'static str) -> Self {
        Self {
            name,
            ..Self::with(
                State::parse(fixture(&format!("{name}/terraform.tfstate")).as_bytes()).unwrap(),
            )
        }
    }

    fn with(state: State) -> Self {
        let (schemas, secrets) = (Schemas::default(), Secrets::default());
        learn_secrets(&state, &schemas, &secrets);
        Self {
            name: "",
            state,
            schemas,
            secrets,
        }
    }

    fn context(&self) -> PlanContext<'_> {
        PlanContext {
            state: &self.state,
            schemas: &self.schemas,
            secrets: &self.secrets,
        }
    }

    fn text(&self, version: &str) -> String {
        fixture(&format!("{}/{version}.txt", self.name))
    }

    fn json(&self, version: &str) -> Json {
        fixture(&format!("{}/{version}.json", self.name))
            .parse()
            .unwrap()
    }

    fn read(&self, json: &Json, text: &str) -> Result<Plan, PlanError> {
        Plan::from_json(json.to_string().as_bytes(), text, &self.context())
    }

    fn plan(&self, version: &str) -> Plan {
        match version {
            "0.11" => Plan::from_text(&self.text(version), &self.context()).unwrap(),
            _ => self.read(&self.json(version), &self.text(version)).unwrap(),
        }
    }

    fn input(&self, configuration: FilesAuthor) -> AssessmentInput<'_> {
        AssessmentInput::new(&self.state, configuration, &self.secrets)
    }

    /// For files that kOps wrote.
    fn generated(&self) -> AssessmentInput<'_> {
        AssessmentInput {
            is_generated: &|_| true,
            ..self.input(FilesAuthor::Unknown)
        }
    }
}

/// One entry of `resource_changes`. The id of a new object is unknown.
fn entry(at: &str, actions: &[&str], before: Json, after: Json) -> Json {
    let Address {
        type_name,
        name,
        key,
        mode,
        ..
    } = address(at);
    let unknown = if actions.contains(&"create") {
        json!({"id": true})
    } else {
        json!({})
    };
    json!({"address": at, "mode": mode, "type": type_name, "name": name, "index": key,
           "change": {"actions": actions, "before": before, "after": after, "after_unknown": unknown}})
}

fn document(entries: Vec<Json>) -> Json {
    json!({"format_version": "1.2", "planned_values": {}, "resource_changes": entries,
           "configuration": {"root_module": {}}})
}

fn plan_of(entries: Vec<Json>) -> Plan {
    Case::with(State::empty())
        .read(&document(entries), "")
        .unwrap()
}
