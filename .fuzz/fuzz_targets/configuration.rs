//! Any text as a `.tf` file: the 0.11 parser, and the whole rewrite behind it, must not panic.
#![no_main]

use std::sync::LazyLock;

use tfuplift::internals::{LoadOptions, ModuleGraph, Inputs, propose, Release};

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A module call would lead out of the folder.
    if text.contains("source") {
        return;
    }
    std::fs::write(FOLDER.path().join("main.tf"), text).unwrap();
    let stack = ModuleGraph::load(&[FOLDER.path().to_owned()], &LoadOptions::default()).unwrap();
    let (schemas, providers, decisions) = &Default::default();
    let proposal = propose(
        &stack,
        &Inputs {
            target: Release::Tofu,
            states: &[],
            backends: &Default::default(),
            schemas,
            providers,
            decisions,
        },
    );
    for finding in proposal.findings {
        let _ = (finding.location.to_string(), finding.location.excerpt());
    }
});
