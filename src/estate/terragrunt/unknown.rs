//! Parts of another file's settings that cannot be worked out.
//!
//! An exposed `include` and `read_terragrunt_config` give a whole file as one value, of which a unit mostly uses one
//! local. So a part that fails is replaced by a stand-in, and fails only the expression that uses it.

use std::cell::RefCell;

use serde_json::{Value, json};

use super::section::Problem;

/// The only key of a stand-in. No file can name it.
const KEY: &str = "\0unknown";

/// The problems that stand-ins were made for. A stand-in holds a position in this list.
#[derive(Default)]
pub struct Unknowns(RefCell<Vec<Problem>>);

impl Unknowns {
    pub fn or_stand_in(&self, value: Result<Value, Problem>) -> Value {
        value.unwrap_or_else(|problem| {
            let mut problems = self.0.borrow_mut();
            problems.push(problem);
            json!({ KEY: problems.len() - 1 })
        })
    }

    /// Fails with the problem of the first stand-in anywhere in `value`.
    pub fn refuse(&self, value: &Value) -> Result<(), Problem> {
        let problems = self.0.borrow();
        if problems.is_empty() {
            return Ok(());
        }
        if let Some(problem) = position(value).and_then(|at| problems.get(at)) {
            return Err(problem.clone());
        }
        match value {
            Value::Array(list) => list.iter().try_for_each(|one| self.refuse(one)),
            Value::Object(map) => map.values().try_for_each(|one| self.refuse(one)),
            _ => Ok(()),
        }
    }
}

pub fn is_stand_in(value: &Value) -> bool {
    position(value).is_some()
}

fn position(value: &Value) -> Option<usize> {
    value.get(KEY)?.as_u64()?.try_into().ok()
}
