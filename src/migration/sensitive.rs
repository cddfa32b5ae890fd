//! Learns the secrets of a survey, before any part of it is shown.

use rayon::prelude::*;

use super::analysis::sources;
use super::{Analysis, Context};
use crate::config::flow;
use crate::plan::learn_secrets;

pub fn learn(analysis: &Analysis, context: &Context) {
    let (stack, schemas, secrets) = (
        &analysis.stack,
        &analysis.provisions.schemas,
        &context.secrets,
    );
    let given = given_variables(analysis, context);
    for (name, value) in &given {
        secrets.learn_setting(name, value);
    }
    let broken = stack
        .problems
        .iter()
        .map(|problem| problem.location.file.text.as_str());
    let texts: Vec<&str> = sources(stack).map(|(_, text)| text).chain(broken).collect();
    let (literals, ()) = rayon::join(
        || flow::secret_literals(stack, schemas, &given),
        || {
            texts
                .into_par_iter()
                .for_each(|text| secrets.learn_source(text))
        },
    );
    for literal in &literals {
        secrets.learn(literal);
    }
    for (name, _) in given.iter().filter(|(_, value)| literals.contains(value)) {
        secrets.learn_secret_setting(name);
    }
    for (_, workspace) in analysis.workspaces() {
        learn_secrets(workspace.state(), schemas, secrets);
    }
}

/// The values of `--var` and `TF_VAR_`.
fn given_variables(analysis: &Analysis, context: &Context) -> Vec<(String, String)> {
    let mut given = analysis.options.vars.clone();
    for (name, value) in context.runner.environment().vars() {
        if let Some(name) = name.to_str().and_then(|name| name.strip_prefix("TF_VAR_")) {
            given.push((name.to_owned(), value.to_string_lossy().into_owned()));
        }
    }
    given
}
