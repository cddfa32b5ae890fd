//! Any text in Terraform's languages: the parsers of 0.11 and 0.12, and the whole rewrite behind them, must not panic.
#![no_main]

use std::sync::LazyLock;

use tfuplift::fuzzing::{SourceFile, hcl1, hcl2, hil, layout};
use tfuplift::internals::{Decisions, Inputs, LoadOptions, ModuleGraph, Release, propose};

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

/// Reads `text.tpl` as a template of 0.11.
const RENDERS_A_TEMPLATE: &str = r#"data "template_file" "a" {
  template = "${file("${path.module}/text.tpl")}"
}
"#;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let file = SourceFile::new("main.tf", text);
    let _ = (hcl1::parse(&file), hil::parse(text));
    let _ = hcl2::parse_template(&file);
    if hcl2::parse(&file).is_ok() {
        layout::format(text);
    }
    // A module call would lead out of the folder. `resource` holds the same letters.
    if !text.replace("resource", "").contains("source") {
        rewrite([text, "", ""]);
    }
    rewrite([
        &(RENDERS_A_TEMPLATE.to_owned() + &formats(text)),
        text,
        text,
    ]);
});

/// An output whose `format` has the first line of `text` as its pattern.
fn formats(text: &str) -> String {
    let line = text.lines().next().unwrap_or_default();
    let pattern = line.replace(['"', '\\', '$', '{', '}'], "");
    format!(
        "output \"a\" {{\n  value = \"${{format(\"{pattern}\", 1, \"b\", 2.5, path.cwd)}}\"\n}}\n"
    )
}

fn rewrite(texts: [&str; 3]) {
    for (name, text) in ["main.tf", "terraform.tfvars", "text.tpl"]
        .iter()
        .zip(texts)
    {
        std::fs::write(FOLDER.path().join(name), text).unwrap();
    }
    let stack = ModuleGraph::load(&[FOLDER.path().to_owned()], &LoadOptions::default()).unwrap();
    let (schemas, providers) = &Default::default();
    let decisions = &Decisions {
        tidy: true,
        ..Decisions::default()
    };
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
}
