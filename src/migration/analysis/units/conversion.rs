//! Adds the units' new settings to a proposal, with their findings.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::gaps::without_gaps;
use super::listing::of_stacks;
use crate::config::ModuleGraph;
use crate::estate::terragrunt::{Conversion, Converter, Form, Unit, Variables, Vendored, real};
use crate::estate::{Estate, EstateEntry};
use crate::migration::analysis::stack::Stack;
use crate::propose::{FileChange, Finding, Proposal, Resolution, Subject, rules};
use crate::syntax::SyntaxError;

/// Converts every unit of `stacks`, chosen or not, since their variable files are rewritten.
pub fn convert(proposal: &mut Proposal, estate: &Estate, stacks: &[Stack], graph: &ModuleGraph) {
    let own = of_stacks(estate, stacks);
    if own.is_empty() {
        return;
    }
    let all: Vec<&Unit> = estate.units().map(|(_, unit)| unit).collect();
    let mut vendored = Vec::new();
    for package in &proposal.packages {
        // A copy in a checkout is fetched with it.
        if package.copy.starts_with(&estate.root) {
            vendored.push(Vendored {
                download: &package.download,
                copy: &package.copy,
            });
        }
    }
    let converter = Converter::new(&estate.root, &all, graph, &vendored);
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
    for (entry, unit) in &own {
        let block = graph.backend_of(&entry.stack);
        if !failed.contains(&*entry.label) {
            proposal
                .findings
                .extend(unit.backend(block).err().map(manual));
        }
        if let Some(failure) = conversion.failures.get(&unit.dir) {
            proposal.findings.push(Finding {
                subject: Some(Subject::FailedUnit(unit.dir.clone())),
                ..manual(failure.clone())
            });
        }
        if conversion.files.contains_key(&unit.file) {
            proposal.findings.push(converted(unit));
            if unit.form == Form::Old {
                proposal
                    .findings
                    .extend(undeclared_variable(unit, entry, graph).map(manual));
            }
        }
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
            before: match old_texts.get(&path) {
                Some(text) => Some((*text).to_owned()),
                None => std::fs::read_to_string(&path).ok(),
            },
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
    proposal.origins = conversion.origins;
    proposal.files.extend(changes.into_values());
    proposal.files.sort_by(|a, b| a.path.cmp(&b.path));
}

fn manual(problem: SyntaxError) -> Finding {
    Finding::new(
        &rules::TERRAGRUNT,
        Resolution::Manual,
        problem.location,
        problem.message,
    )
    .remedy("Until then, leave the unit out with --only.")
}

fn converted(unit: &Unit) -> Finding {
    let (message, remedy) = match unit.form {
        Form::Old => (
            "only Terragrunt 0.18 and earlier read these settings, and they do not run 0.12",
            "They move to terragrunt.hcl. The variables stay where they are.",
        ),
        Form::Current => (
            "Terragrunt 1.0 runs this unit in a copy, which would lack some of its files or lose its state",
            "The settings now say what to copy, and keep a local state where it is.",
        ),
    };
    Finding::new(
        &rules::TERRAGRUNT,
        Resolution::Automatic,
        unit.location(),
        message,
    )
    .remedy(remedy)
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
