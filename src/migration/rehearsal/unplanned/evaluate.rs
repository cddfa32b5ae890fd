//! Has a side's binary evaluate probes.

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value as Json;

use super::excerpt::Excerpt;
use super::files::{BlockKind, Blocks, PROBE, RESULTS, Written};
use super::side::{Probe, Reads, Side};
use crate::config::{Dialect, is_config};
use crate::migration::id::DEFAULT_WORKSPACE;
use crate::migration::rehearsal::mirror;
use crate::migration::{Error, disk};
use crate::terraform::{Invocation, LOCK_FILE};
use crate::version::Version;

/// When a run fails as a whole, each half of its probes gets another, up to this many in all.
const MOST_RUNS: usize = 24;
const FIRST_WITH_TRY: Version = Version::new(0, 12, 20);

#[derive(Clone)]
pub enum Evaluated {
    Value(Json),
    /// The expression itself fails.
    Fails,
}

/// The results by position in `probes`. One that could not be had is absent.
pub fn evaluate(side: &Side, probes: &[&Probe]) -> Result<HashMap<usize, Evaluated>, Error> {
    let (mut results, mut numbered) = (HashMap::new(), Vec::new());
    for (number, probe) in probes.iter().enumerate() {
        match &probe.expression.literal {
            // An output of 0.11 cannot be one of these.
            Some(bare @ (Json::Bool(_) | Json::Number(_))) => {
                results.insert(number, Evaluated::Value(bare.clone()));
            }
            _ => numbered.push((number, *probe)),
        }
    }
    let (mut pending, mut runs) = (vec![&numbered[..]], 0);
    while let Some(batch) = pending.pop()
        && !batch.is_empty()
        && runs < MOST_RUNS
    {
        runs += 1;
        match (run(side, batch, runs), batch) {
            (Ok(found), _) => results.extend(found),
            (Err(Error::Terraform { failure, .. }), [(number, _)]) => {
                if failure
                    .location
                    .is_some_and(|(file, _)| file.contains(PROBE))
                {
                    results.insert(*number, Evaluated::Fails);
                }
            }
            (Err(Error::Terraform { .. }), _) => {
                let (first, second) = batch.split_at(batch.len() / 2);
                pending.extend([second, first]);
            }
            (Err(other), _) => return Err(other),
        }
    }
    Ok(results)
}

fn run(
    side: &Side,
    probes: &[(usize, &Probe)],
    number: usize,
) -> Result<Vec<(usize, Evaluated)>, Error> {
    let blocks = blocks(side, probes);
    let base = side.copy.base();
    remove_configuration(&side.folder)?;
    let files = blocks.files(side.dialect);
    for (name, text) in &files {
        let path = side.folder.join(name);
        mirror::own_parents(&base, &path)?;
        fs_err::write(path, text)?;
    }
    let [data, state] =
        ["data", "tfstate"].map(|end| side.copy.scratch().join(format!("excerpt-{number}.{end}")));
    // In any other workspace 0.11 ignores -state.
    let run = |call: Invocation| {
        side.planner
            .run_in(DEFAULT_WORKSPACE, call.data_dir(&data).quiet())
    };
    let refresh = Invocation::refresh(&side.folder, &state).env("TF_WARN_OUTPUT_ERRORS", "1");
    let refresh = side.planner.with_variables(refresh, &base)?;
    let got = blocks
        .has_calls()
        .then(|| run(Invocation::get(&side.folder)))
        .transpose();
    let refreshed = got.and_then(|_| run(refresh));
    for (name, _) in &files {
        fs_err::remove_file(side.folder.join(name))?;
    }
    refreshed?;
    let state = disk::read_if_present(&state)?.unwrap_or_default();
    let mut state = serde_json::from_slice(&state).unwrap_or_default();
    remove_from_texts(&mut state, &base.to_string_lossy());
    Ok(results(&state, side.dialect))
}

/// Without the folder of the copy, an absolute path is as it would be in the real stack.
fn remove_from_texts(value: &mut Json, base: &str) {
    let inside: Vec<&mut Json> = match value {
        Json::String(text) => {
            *text = text.replace(base, "");
            return;
        }
        Json::Array(values) => values.iter_mut().collect(),
        Json::Object(entries) => entries.values_mut().collect(),
        _ => return,
    };
    for value in inside {
        remove_from_texts(value, base);
    }
}

fn blocks(side: &Side, probes: &[(usize, &Probe)]) -> Blocks {
    let mut excerpt = Excerpt::new(side);
    let has_try = side.planner.toolchain.terraform.version >= FIRST_WITH_TRY;
    for (number, probe) in probes {
        let Some(value) = excerpt.write(probe, &mut Reads::default()) else {
            continue;
        };
        let (name, module, blocks) = (
            format!("{PROBE}{number}"),
            &probe.module,
            &mut excerpt.blocks,
        );
        match value {
            _ if side.dialect == Dialect::Legacy => {
                blocks
                    .block(module, BlockKind::Output, &name)
                    .insert("value".to_owned(), value);
            }
            // A heredoc has to end its line.
            Written::Native(text) if has_try => {
                blocks.add_result(module, &name, &format!("try([\n{text}\n], [])"))
            }
            _ => {
                blocks.add_local(module, &name, value);
                blocks.add_result(module, &name, &format!("[local.{name}]"));
            }
        }
    }
    excerpt.blocks
}

/// Leaves the variable files, and whatever an expression may read. Nothing else uses the copy any more.
fn remove_configuration(folder: &Path) -> Result<(), Error> {
    for entry in fs_err::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_read = is_config(&name)
            || name.ends_with(".tofu")
            || name.ends_with(".tofu.json")
            || name == LOCK_FILE;
        if is_read && !entry.file_type()?.is_dir() {
            fs_err::remove_file(entry.path())?;
        }
    }
    Ok(())
}

fn results(state: &Json, dialect: Dialect) -> Vec<(usize, Evaluated)> {
    let number = |name: &str| name.strip_prefix(PROBE)?.parse::<usize>().ok();
    let mut found = Vec::new();
    if dialect == Dialect::Legacy {
        let modules = state["modules"].as_array().into_iter().flatten();
        for (name, output) in modules
            .filter_map(|module| module["outputs"].as_object())
            .flatten()
        {
            // An output that has failed is absent.
            if let Some(number) = number(name) {
                found.push((number, Evaluated::Value(output["value"].clone())));
            }
        }
        return found;
    }
    for (name, list) in state["outputs"][RESULTS]["value"]
        .as_object()
        .into_iter()
        .flatten()
    {
        if let Some(number) = number(name) {
            found.push((
                number,
                list.get(0)
                    .cloned()
                    .map_or(Evaluated::Fails, Evaluated::Value),
            ));
        }
    }
    found
}
