//! Learns the secrets of an analysis, before any part of it is shown.

use rayon::prelude::*;

use super::model::{Analysis, sources};
use crate::config::flow;
use crate::plan::learn_secrets;
use crate::secrets::Secrets;

/// `given` are the values of `--var` and `TF_VAR_`.
pub fn learn(analysis: &Analysis, given: &[(String, String)], secrets: &Secrets) {
    let (graph, schemas) = (&analysis.graph, &analysis.providers.schemas);
    for (name, value) in given {
        secrets.learn_setting(name, value);
    }
    let broken = graph
        .problems
        .iter()
        .map(|problem| problem.location.file.text.as_str());
    let texts: Vec<&str> = sources(graph).map(|(_, text)| text).chain(broken).collect();
    let (literals, ()) = rayon::join(
        || flow::secret_literals(graph, schemas, given),
        || {
            texts
                .into_par_iter()
                .for_each(|text| secrets.learn_source(text))
        },
    );
    for literal in &literals {
        secrets.learn(literal);
    }
    for (name, value) in given {
        if literals.contains(value) {
            secrets.learn_secret_setting(name);
        }
    }
    for deployment in analysis.deployments() {
        let schemas = analysis.providers.schemas_of(&deployment.id.stack);
        learn_secrets(deployment.state(), schemas, secrets);
    }
}
