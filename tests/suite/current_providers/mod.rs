//! Upgrades to current providers, with the real ones.

mod aws;
mod catalogue;
mod local;
mod settled;

use std::path::Path;

use serde_json::Value;

use crate::support::{Ran, Stack, Tf, fixture, launchers, run};

/// Initialises afresh, with only these providers at hand.
#[track_caller]
fn init(stack: &Stack, tf: Tf, providers: &[&str]) {
    let plugins = stack
        .root()
        .join(format!("plugins-{tf:?}-{}", providers.join("+")));
    launchers(&plugins, tf.binary().release, providers);
    let _ = std::fs::remove_dir_all(stack.dir().join(".terraform"));
    let plugins = format!("-plugin-dir={}", plugins.display());
    stack
        .terraform(tf, &["init", "-no-color", "-input=false", &plugins])
        .exits(0);
}

/// Runs `tfuplift VERB` with 0.11 and `target`.
fn tfuplift(stack: &Stack, verb: &str, target: Tf, args: &[&str]) -> Ran {
    let release = target.binary().release.to_string();
    let args = [&["--to", &release], args].concat();
    run(&mut stack.tfuplift_command(verb, &args, &[Tf::V0_11.path(), target.path()]))
}

/// Migrates to the latest providers, and gives the report.
#[track_caller]
fn upgrade(stack: &Stack, target: Tf) -> Value {
    tfuplift(
        stack,
        "migrate",
        target,
        &["--providers", "latest", "--yes", "--json"],
    )
    .exits(0)
    .json()
}

/// With only `providers` at hand, the plan has no change, no move and no warning.
#[track_caller]
fn assert_at_rest(stack: &Stack, tf: Tf, providers: &[&str]) {
    init(stack, tf, providers);
    let said = stack.plan(tf, &[]).exits(0).says("No changes").text();
    assert!(
        !said.contains("Warning") && !said.contains("has moved"),
        "{said}"
    );
    assert!(!stack.read("terraform.tfstate").contains("attributes_flat"));
}

/// The subjects of a report's state edits of one kind.
fn edits(report: &Value, kind: &str) -> Vec<String> {
    let all = report["workspaces"][0]["edits"].as_array().unwrap().iter();
    all.filter(|edit| edit["kind"] == kind)
        .map(|edit| edit["subject"].as_str().unwrap().to_owned())
        .collect()
}
