//! Finds the literals of a configuration that are secret, by following values back from where secrets are used.
//!
//! `legacy` and `modern` read each dialect into the `value`s of a `scope`. `uses` finds the places that
//! take a secret, and `trace` follows each back to its literals.

mod legacy;
mod modern;
mod scope;
#[cfg(test)]
mod tests;
mod trace;
mod uses;
mod value;

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use self::scope::{Declarations, Scope};
use self::trace::Tracer;
use self::value::{Name, Value};
use super::{ConfigFile, Module, ModuleGraph, Schemas};
use crate::syntax::{SourceFile, hcl1, hcl2};

/// The secret literals in a stack's files and in `given`, the names and values of `--var` and `TF_VAR_`.
pub fn secret_literals(
    graph: &ModuleGraph,
    schemas: &Schemas,
    given: &[(String, String)],
) -> BTreeSet<String> {
    let given: Vec<(String, Value)> = given
        .iter()
        .map(|(name, text)| (name.clone(), read_given(text)))
        .collect();
    let declarations: Vec<Vec<Declarations>> = graph
        .modules
        .par_iter()
        .map(|module| read_module(graph, module, &given))
        .collect();
    let (scopes, uses): (Vec<_>, Vec<_>) = declarations
        .par_iter()
        .map(|files| (Scope::new(files), uses::find(files, schemas)))
        .unzip();
    let mut tracer = Tracer::new(graph, &scopes);
    for (module, uses) in graph.modules.iter().zip(uses) {
        for (value, evidence) in uses {
            tracer.trace(module.id, value, evidence);
        }
    }
    tracer.into_literals()
}

/// What each of a module's files declares. A root module also has the values of its variables.
fn read_module(
    graph: &ModuleGraph,
    module: &Module,
    given: &[(String, Value)],
) -> Vec<Declarations> {
    let read = |(number, file): (usize, &ConfigFile)| match &file.legacy {
        Some(body) => legacy::read(body, file.text()),
        None => hcl2::parse(&file.source)
            .map(|body| modern::read(&body, file.text(), number))
            .unwrap_or_default(),
    };
    let mut files: Vec<Declarations> = module.files.par_iter().enumerate().map(read).collect();
    if let Some(root) = graph.root_of(module.id) {
        let in_files = root
            .variable_files
            .iter()
            .flat_map(|file| read_settings(&file.source, file.body.as_deref()));
        let mut variables = Declarations::default();
        for (name, value) in in_files.chain(given.iter().cloned()) {
            variables.define(Name::Variable(name), value);
        }
        files.push(variables);
    }
    files
}

/// The entries of a variable file. `legacy` is its tree, if 0.11's parser reads it.
fn read_settings(source: &Arc<SourceFile>, legacy: Option<&hcl1::Body>) -> Vec<(String, Value)> {
    match legacy {
        Some(body) => legacy::settings(body, &source.text),
        None => hcl2::parse(source)
            .map(|body| modern::settings(&body, &source.text))
            .unwrap_or_default(),
    }
}

/// Terraform takes a value from the command line for a string, a list or a map, as the variable's type asks.
fn read_given(text: &str) -> Value {
    let mut readings = vec![Value::Text(text.to_owned())];
    if text.trim_start().starts_with(['[', '{']) {
        let source = SourceFile::new("", format!("value = {text}\n"));
        let settings = read_settings(&source, hcl1::parse(&source).ok().as_ref());
        readings.extend(settings.into_iter().map(|(_, value)| value));
    }
    Value::any(readings)
}
