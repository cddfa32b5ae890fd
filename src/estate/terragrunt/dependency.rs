//! A `dependency` block: the unit that it names, and that unit's outputs.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::builtins::Caller;
use super::files::{self, folder_of};
use super::form::UNIT_FILE;
use super::section::{Block, Problem, merged_deeply};
use crate::syntax::SyntaxError;

/// The folder of the unit that a block of the unit in `dir` names. `None` if the block is switched off.
pub fn folder(block: &Block, dir: &Path) -> Result<Option<PathBuf>, Problem> {
    if block.section.flag("enabled")? == Some(false) {
        return Ok(None);
    }
    let Some(path) = block.section.text("config_path")? else {
        return Err(Problem::at(&block.location, "this has no config_path"));
    };
    Ok(Some(unit_folder(dir, &path)))
}

/// The unit that `path` names by its folder or its file.
pub fn unit_folder(dir: &Path, path: &str) -> PathBuf {
    let path = files::join(dir, path);
    let folder = if path.ends_with(UNIT_FILE) {
        folder_of(&path)
    } else {
        &path
    };
    files::real(folder)
}

/// What `dependency.NAME.outputs` is during a plan.
pub fn outputs(block: &Block, caller: &Caller) -> Result<Value, Problem> {
    let section = &block.section;
    let allowed = section.texts("mock_outputs_allowed_terraform_commands")?;
    let mut mocks = Map::new();
    if allowed.is_empty() || allowed.iter().any(|command| command == "plan") {
        mocks = section.map("mock_outputs")?;
    }
    let upstream = folder(block, &caller.dir)?;
    let Some(upstream) =
        upstream.filter(|_| !matches!(section.flag("skip_outputs"), Ok(Some(true))))
    else {
        return Ok(mocks.into());
    };
    let message = format!(
        "the outputs of {} are not known, as its state was not read",
        files::relative(&caller.dir, &upstream)
    );
    let unread = SyntaxError::new(block.location.clone(), message);
    let Some(all) = &caller.world.outputs else {
        return Err(Problem::NeedsOutputs(unread));
    };
    let real = all.get(&upstream).ok_or(unread)?.clone();
    let strategy = section.text("mock_outputs_merge_strategy_with_state")?;
    let merges = section.flag("mock_outputs_merge_with_state")? == Some(true);
    Ok(match strategy.as_deref() {
        Some("deep_map_only") => merged_deeply(without_lists_of(mocks, &real), real.into()),
        _ if real.is_empty() || merges || strategy.as_deref() == Some("shallow") => {
            mocks.extend(real);
            mocks.into()
        }
        _ => real.into(),
    })
}

/// A real list replaces a mocked one, and is not appended to it.
fn without_lists_of(mocks: Map<String, Value>, real: &Map<String, Value>) -> Value {
    let mut kept = Map::new();
    for (key, mock) in mocks {
        match (mock, real.get(&key)) {
            (Value::Object(mock), Some(Value::Object(real))) => {
                kept.insert(key, without_lists_of(mock, real));
            }
            (mock, None) => {
                kept.insert(key, mock);
            }
            (_, Some(_)) => {}
        }
    }
    kept.into()
}
