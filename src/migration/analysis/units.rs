//! What Terragrunt's units add to an analysis: their files, their conversion and their dependencies.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::selection::first_id;
use super::stack::Stack;
use super::states::StateReader;
use crate::config::{ModuleGraph, Schemas};
use crate::estate::terragrunt::{Conversion, Converter, Form, Outputs, Unit, Variables, real};
use crate::estate::{Estate, EstateEntry};
use crate::migration::backend::{Connection, Settings, Snapshot};
use crate::migration::{DeploymentId, Error, Options};
use crate::plan::learn_secrets;
use crate::propose::{FileChange, Finding, Proposal, Resolution, rules};
use crate::syntax::{SourceFile, SyntaxError, hcl2};
use std::sync::Arc;

/// The entries of `stacks` that are units.
pub fn of_stacks<'a>(estate: &'a Estate, stacks: &[Stack]) -> Vec<(&'a EstateEntry, &'a Unit)> {
    let dirs: HashSet<&Path> = stacks.iter().map(|stack| &*stack.dir).collect();
    let units = estate.units();
    units
        .filter(|(entry, _)| dirs.contains(&*entry.stack))
        .collect()
}

/// Converts every unit of `stacks` that is in the old form, chosen or not, since their variable files are rewritten.
pub fn convert(proposal: &mut Proposal, estate: &Estate, stacks: &[Stack], graph: &ModuleGraph) {
    let own = of_stacks(estate, stacks);
    if own.is_empty() {
        return;
    }
    let all: Vec<&Unit> = estate.units().map(|(_, unit)| unit).collect();
    let converter = Converter::new(&estate.root, &all, graph);
    let usable = own.iter().map(|(_, unit)| *unit);
    let conversion = converter.convert(&Vec::from_iter(
        usable.filter(|unit| unit.usable_settings().is_ok()),
    ));
    // Where the states are read, a unit that cannot be read fails by itself.
    let unread = stacks.iter().flat_map(|stack| &stack.unread);
    let failed: HashSet<&str> = unread
        .filter(|one| one.error.is_some())
        .map(|one| &*one.id.entry)
        .collect();
    let problems = &mut Vec::new();
    for (entry, unit) in &own {
        let block = graph
            .root(&entry.stack)
            .and_then(|root| graph[root.module].outline.backend.as_ref());
        if !failed.contains(&*entry.label) {
            problems.extend(unit.backend(block).err());
        }
        problems.extend(conversion.failures.get(&unit.dir).cloned());
        if unit.form == Form::Old && conversion.files.contains_key(&unit.file) {
            proposal.findings.push(converted(unit));
            problems.extend(undeclared_variable(unit, entry, graph));
        }
    }
    for problem in problems.drain(..) {
        let finding = Finding::new(
            &rules::TERRAGRUNT,
            Resolution::Manual,
            problem.location,
            problem.message,
        );
        proposal
            .findings
            .push(finding.remedy("Until then, leave the unit out with --only."));
    }
    proposal
        .findings
        .sort_by(|a, b| a.location.cmp(&b.location));
    proposal.findings.dedup();
    // A unit whose module is not known stands as a stack without files, and must get none.
    let without_module: HashSet<&Path> = own
        .iter()
        .filter(|(_, unit)| unit.module().is_none())
        .map(|(_, unit)| &*unit.dir)
        .collect();
    proposal.files.retain(|file| {
        !file
            .path
            .parent()
            .is_some_and(|dir| without_module.contains(dir))
    });
    add_files(proposal, conversion, &all);
}

fn add_files(proposal: &mut Proposal, conversion: Conversion, all: &[&Unit]) {
    let old_units = all.iter().filter(|unit| unit.form == Form::Old);
    let old_files = old_units.flat_map(|unit| &unit.read_files);
    let old_texts: BTreeMap<PathBuf, &str> = old_files
        .map(|file| (real(&file.path), &*file.text))
        .collect();
    // The translation of a variable file drops the settings, so it stands only where they were converted.
    let translated = proposal
        .files
        .extract_if(.., |file| old_texts.contains_key(&file.path));
    let translated: BTreeMap<_, _> = translated.map(|file| (file.path, file.after)).collect();
    let mut changes = BTreeMap::new();
    for (path, after) in conversion.files {
        let path = real(&path);
        let change = FileChange {
            before: old_texts.get(&path).map(|text| (*text).to_owned()),
            after: after.map(|rest| {
                translated
                    .get(&path)
                    .and_then(Option::as_deref)
                    .map_or(rest, without_gaps)
            }),
            path: path.clone(),
        };
        changes.insert(path, change);
    }
    proposal.files.extend(changes.into_values());
    proposal.files.sort_by(|a, b| a.path.cmp(&b.path));
}

/// The translation has a blank line for each line of the settings that it left out.
fn without_gaps(text: &str) -> String {
    let source = SourceFile::new("", text);
    let (values, blank_line) = (
        hcl2::parse(&source).unwrap_or_default().attributes,
        source.line_end().repeat(2),
    );
    let (mut kept, mut offset) = (String::new(), 0);
    for line in text.split_inclusive('\n') {
        let is_in_value = values
            .iter()
            .any(|one| one.span().start < offset && offset < one.span().end);
        if is_in_value
            || !line.trim().is_empty()
            || !kept.is_empty() && !kept.ends_with(&blank_line)
        {
            kept += line;
        }
        offset += line.len();
    }
    kept.strip_suffix(&blank_line)
        .map_or(kept.clone(), |rest| rest.to_owned() + source.line_end())
}

/// Every file that a unit's settings were read from, once.
pub fn files(options: &Options) -> impl Iterator<Item = &SourceFile> {
    let units = options.listed().filter_map(|entry| entry.unit.as_ref());
    let files = units.flat_map(|unit| &unit.read_files);
    BTreeMap::from_iter(files.map(|file| (&file.path, &**file))).into_values()
}

fn converted(unit: &Unit) -> Finding {
    let message = "only Terragrunt 0.18 and earlier read these settings, and they do not run 0.12";
    Finding::new(
        &rules::TERRAGRUNT,
        Resolution::Automatic,
        unit.location(),
        message,
    )
    .remedy("They move to terragrunt.hcl. The variables stay where they are.")
}

fn undeclared_variable(
    unit: &Unit,
    entry: &EstateEntry,
    graph: &ModuleGraph,
) -> Option<SyntaxError> {
    let declared = &graph[graph.root(&entry.stack)?.module].outline.variables;
    let mut given = unit.settings.as_ref().ok()?.arguments.variables.iter();
    let name = given.find_map(|given| match given {
        Variables::One(name, _) if declared.iter().all(|variable| variable.name != *name) => {
            Some(name)
        }
        _ => None,
    })?;
    let message = format!(
        "this unit is given -var {name}, which its module does not declare, and 0.12 rejects that; \
         set TF_VAR_{name} in env_vars instead"
    );
    Some(SyntaxError::new(unit.location(), message))
}

/// Each deployment of `stacks` with those that its `dependencies` name.
pub fn dependencies(estate: &Estate, stacks: &[Stack]) -> Vec<(DeploymentId, DeploymentId)> {
    let mut by_label: BTreeMap<&str, Vec<&DeploymentId>> = BTreeMap::new();
    for stack in stacks {
        let read = stack.deployments.iter().map(|one| &one.id);
        for id in read.chain(stack.unread.iter().map(|one| &one.id)) {
            by_label.entry(&id.entry).or_default().push(id);
        }
    }
    let ids = |entry: &EstateEntry| by_label.get(&*entry.label).into_iter().flatten().copied();
    let mut by_folder: BTreeMap<&Path, Vec<&DeploymentId>> = BTreeMap::new();
    for (entry, unit) in estate.units() {
        by_folder.entry(&unit.dir).or_default().extend(ids(entry));
    }
    let mut pairs = Vec::new();
    for (entry, unit) in estate.units() {
        let folders = unit
            .settings
            .iter()
            .flat_map(|settings| &settings.dependencies);
        for first in folders.filter_map(|dir| by_folder.get(&**dir)).flatten() {
            pairs.extend(ids(entry).map(|id| (id.clone(), (*first).clone())));
        }
    }
    pairs
}

/// The outputs that the `dependency` blocks of `stacks` use. Reads the states that those stacks do not have.
pub fn outputs(reader: &StateReader, stacks: &[Stack]) -> Result<Outputs, Error> {
    let (mut outputs, Some(estate)) = (Outputs::new(), &reader.options.estate) else {
        return Ok(Outputs::new());
    };
    let all_settings = of_stacks(estate, stacks)
        .into_iter()
        .flat_map(|(_, unit)| &unit.settings);
    let waiting = all_settings.filter(|settings| settings.needs_outputs);
    let wanted: BTreeSet<&PathBuf> = waiting
        .flat_map(|settings| &settings.dependencies)
        .collect();
    let upstream: Vec<_> = estate
        .units()
        .filter(|(_, unit)| wanted.contains(&unit.dir))
        .collect();
    for (entry, unit) in &upstream {
        // Which of a unit's several entries is meant cannot be told.
        let is_alone = upstream
            .iter()
            .filter(|(_, other)| other.dir == unit.dir)
            .count()
            == 1;
        let mut deployments = stacks.iter().flat_map(|stack| &stack.deployments);
        let state = match deployments.find(|one| one.id == first_id(entry)) {
            _ if !is_alone => continue,
            Some(deployment) => deployment.snapshot.state.clone(),
            None => match pull(reader, entry, unit) {
                Ok(snapshot) => snapshot.state,
                Err(Error::Interrupted) => return Err(Error::Interrupted),
                // The units that need it fail by themselves.
                Err(_) => continue,
            },
        };
        learn_secrets(&state, &Schemas::default(), &reader.context.secrets);
        let values = state
            .outputs()
            .iter()
            .map(|(name, output)| (name.clone(), output.value.clone()));
        outputs.insert(unit.dir.clone(), values.collect());
    }
    Ok(outputs)
}

/// The state of a unit that is not migrated, and whose module need not be at hand.
fn pull(reader: &StateReader, entry: &EstateEntry, unit: &Unit) -> Result<Snapshot, Error> {
    let (graph, context) = (reader.graph, reader.context);
    let binaries = reader.access.pulls_with().ok_or(Error::NotRead)?;
    let root = graph.root(&entry.stack);
    let block = unit
        .backend_for_reading(root.and_then(|root| graph[root.module].outline.backend.as_ref()))?;
    let entry = Arc::new(EstateEntry {
        unit: None,
        ..entry.clone()
    });
    let settings = Settings::resolve(
        &entry,
        block.as_ref(),
        &reader.options.backend_config,
        context,
    )?;
    Connection::open(&entry, &settings, binaries, context)?.pull(&first_id(&entry).workspace)
}
