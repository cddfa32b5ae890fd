//! Learns the secrets of a survey, before any part of it is shown.

use rayon::prelude::*;

use super::survey::sources;
use super::{Context, Survey};
use crate::plan::learn_secrets;
use crate::secrets::is_secret_name;

pub fn learn(survey: &Survey, context: &Context) {
    let secrets = &context.secrets;
    for (name, value) in &survey.options.vars {
        secrets.learn_setting(name, value);
    }
    for (name, value) in context.runner.environment().vars() {
        if name.to_str().and_then(|name| name.strip_prefix("TF_VAR_")).is_some_and(is_secret_name) {
            secrets.learn(&value.to_string_lossy());
        }
    }
    let files: Vec<_> = sources(&survey.stack).collect();
    files.into_par_iter().for_each(|(_, text)| secrets.learn_source(text));
    for (_, workspace) in survey.workspaces() {
        learn_secrets(workspace.state(), &survey.provisions.schemas, secrets);
    }
}
