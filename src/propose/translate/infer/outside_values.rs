//! Values that a stack is given in a way that neither the configuration nor a variable file can keep.

use std::collections::BTreeSet;
use std::path::Path;

use super::declarations::Declarations;
use super::variables::{VariableKind, maps};
use crate::config::outline::Variable;
use crate::config::reference::Symbol;
use crate::config::{Loading, Root, VariableFile};
use crate::propose::{Finding, Resolution, rules};
use crate::secrets::is_environment;
use crate::syntax::SourceFile;
use crate::syntax::hcl1::{self, Body, Item, Kind, Value};

/// Variable files of these names are usually given together with another.
const COMMON_NAMES: [&str; 8] = [
    "all", "base", "common", "default", "defaults", "global", "globals", "shared",
];

type Keys = BTreeSet<String>;

pub fn findings(declarations: &Declarations) -> Vec<Finding> {
    let mut findings = Vec::new();
    for root in &declarations.group.roots {
        for declared in &declarations.graph[root.module].outline.variables {
            let Some(variable) = declarations.variable(root.module, &declared.name) else {
                continue;
            };
            if variable.kind == VariableKind::Map
                && let Some(finding) =
                    merged_outside_files(root, declared).or_else(|| maybe_merged(root, declared))
            {
                findings.push(finding);
            }
            let new = declarations
                .names
                .of(root.module, Symbol::Variable(&declared.name));
            if let Some(finding) = set_under_old_name(root, declared, new) {
                findings.push(finding);
            }
        }
    }
    findings
}

/// 0.12 would ignore the value and take the default.
fn set_under_old_name(root: &Root, declared: &Variable, new: &str) -> Option<Finding> {
    let old = &declared.name;
    let is_set = |wanted: &str| root.environment_vars.iter().any(|(name, _)| name == wanted);
    if !is_set(old) || is_set(new) {
        return None;
    }
    let message = format!("TF_VAR_{old} is set, and the variable is renamed to {new}");
    let finding = Finding::new(
        &rules::OUTSIDE_REFERENCE,
        Resolution::Manual,
        declared.location.clone(),
        message,
    );
    Some(finding.about(format_args!("TF_VAR_{old}")).remedy(format!(
        "Set TF_VAR_{new} to the same value, here and wherever else TF_VAR_{old} is set."
    )))
}

/// 0.11 merged `TF_VAR_` with any other value, and `-var` with the named files. 0.12 takes the last alone.
fn merged_outside_files(root: &Root, declared: &Variable) -> Option<Finding> {
    let name = &declared.name;
    let given = |pairs: &[(String, String)]| -> Vec<Keys> {
        let texts = pairs.iter().filter(|(given, _)| given == name);
        texts
            .filter_map(|(_, text)| keys_in(&parse(text)?, "value"))
            .collect()
    };
    let in_files = |is_wanted: fn(&Loading) -> bool| -> Vec<Keys> {
        let files = root
            .variable_files
            .iter()
            .filter(|file| is_wanted(&file.loading));
        files.filter_map(|file| keys_of(file, name)).collect()
    };
    let (environment, options) = (given(&root.environment_vars), given(&root.vars));
    let mut explicit = in_files(|loading| matches!(loading, Loading::Named(_)));
    explicit.extend(options.iter().cloned());
    let loses_keys =
        |earlier: &[Keys], last: &Keys| earlier.iter().any(|keys| !keys.is_subset(last));
    // Where a named file or `-var` set the map, 0.11 ignored the files that it loads by itself.
    let winners = if explicit.is_empty() {
        in_files(Loading::is_automatic)
    } else {
        explicit
    };
    let source = if !winners.is_empty()
        && loses_keys(&environment, &winners.iter().flatten().cloned().collect())
    {
        format!("TF_VAR_{name}")
    } else if options
        .last()
        .is_some_and(|last| loses_keys(&winners, last))
    {
        format!("--var {name}")
    } else {
        return None;
    };
    let message = format!(
        "0.11 merged {source} with another value of the map, and 0.12 takes only one of them"
    );
    let finding = Finding::new(
        &rules::MAP_MERGE,
        Resolution::Manual,
        declared.location.clone(),
        message,
    );
    Some(
        finding
            .about(source)
            .remedy("Give the whole map in one place, wherever Terraform runs for this stack."),
    )
}

/// Two files that set one map, which look as if they were given together, though no option says so.
fn maybe_merged(root: &Root, declared: &Variable) -> Option<Finding> {
    let mut settings = Vec::new();
    for file in root
        .variable_files
        .iter()
        .filter(|file| !file.loading.is_automatic())
    {
        if let Some(keys) = keys_of(file, &declared.name) {
            settings.push((file, keys));
        }
    }
    for (first, first_keys) in &settings {
        for (second, second_keys) in &settings {
            let is_unnamed =
                first.loading == Loading::Unnamed || second.loading == Loading::Unnamed;
            let are_layers = is_more_general(&first.source.path, &second.source.path)
                || !second_keys.is_empty() && first_keys.is_disjoint(second_keys);
            let are_alternatives = is_for_one_environment(first) && is_for_one_environment(second);
            if is_unnamed && are_layers && !are_alternatives && !first_keys.is_subset(second_keys) {
                let (first, second) = (first.source.name(), second.source.name());
                let message = format!(
                    "if {first} and {second} are given together, 0.11 merged their values of {}, and 0.12 takes \
                     only the last",
                    declared.name
                );
                let finding = Finding::new(
                    &rules::MAP_MERGE,
                    Resolution::Manual,
                    declared.location.clone(),
                    message,
                );
                return Some(finding.about(format_args!("files:{}", declared.location)).remedy(
                    "Name both with --var-file, in your usual order, or write the whole map in the last one. \
                     If they are never given together, add --allow map-merge.",
                ));
            }
        }
    }
    None
}

/// `dev.tfvars` and `prod.tfvars` are never given together.
fn is_for_one_environment(file: &VariableFile) -> bool {
    let stem = file.source.name().strip_suffix(".tfvars");
    stem.is_some_and(is_environment)
}

/// By its name, or because it lies in a folder above the other.
fn is_more_general(file: &Path, other: &Path) -> bool {
    let is_common = |path: &Path| {
        path.file_prefix()
            .is_some_and(|stem| COMMON_NAMES.iter().any(|name| stem == *name))
    };
    let is_above = file
        .parent()
        .is_some_and(|dir| other.starts_with(dir) && other.parent() != Some(dir));
    is_above || is_common(file) && !is_common(other)
}

fn keys_of(file: &VariableFile, variable: &str) -> Option<Keys> {
    keys_in(file.body.as_ref()?, variable)
}

fn keys_in(body: &Body, name: &str) -> Option<Keys> {
    let items: Vec<&Item> = body.all(name).collect();
    let entries = maps(&items).into_iter().flat_map(|map| &map.items);
    (!items.is_empty()).then(|| entries.map(|entry| entry.key.name.clone()).collect())
}

/// A list or map as `-var` and `TF_VAR_` take it, under the name `value`.
fn parse(text: &str) -> Option<Body> {
    hcl1::parse(&SourceFile::new("", format!("value = {text}\n"))).ok()
}

pub fn has_bare_boolean(text: &str) -> bool {
    fn holds_one(value: &Value) -> bool {
        match &value.kind {
            Kind::Bool(_) => true,
            Kind::List(values) => values.iter().any(holds_one),
            Kind::Object(body) => body.items.iter().any(|item| holds_one(&item.value)),
            Kind::Int(_) | Kind::Float(_) | Kind::Text(_) => false,
        }
    }
    parse(text).is_some_and(|body| body.get("value").is_some_and(holds_one))
}
