//! The text that a case is rewritten to, and the findings that say why.

use std::fmt::Write;
use std::path::Path;
use std::sync::LazyLock;

use tfuplift::internals::{
    Availability, Decisions, Inputs, LoadOptions, ModuleGraph, Proposal, ProviderOffer, Release,
    Resolution, Schemas, choose_providers,
};

use crate::support::{Stack, Tf};

const PROVIDERS: [(&str, &str); 5] = [
    ("null", "2.1.2"),
    ("random", "2.3.0"),
    ("template", "1.0.0"),
    ("template", "2.2.0"),
    ("tls", "2.2.0"),
];

static REAL_SCHEMAS: LazyLock<Schemas> = LazyLock::new(|| {
    let names = ["null", "random", "template", "tls"];
    let stack = Stack::new(&names);
    stack
        .write(
            "main.tf",
            names
                .map(|name| format!("provider \"{name}\" {{}}\n"))
                .concat(),
        )
        .init(Tf::V0_12);
    let printed = stack
        .terraform(Tf::V0_12, &["providers", "schema", "-json"])
        .exits(0)
        .json();
    let mut schemas = Schemas::default();
    for name in names {
        schemas
            .add(name, &printed["provider_schemas"][name].to_string())
            .unwrap();
    }
    schemas
});

fn propose(dir: &Path, target: Release) -> Proposal {
    let loading = LoadOptions {
        roots_are_run: true,
        ..LoadOptions::default()
    };
    let stack = ModuleGraph::load(&[dir.to_owned()], &loading).unwrap();
    let offers = PROVIDERS.map(|(name, version)| ProviderOffer {
        name: name.into(),
        version: version.parse().unwrap(),
        in_use: false,
    });
    let providers = &choose_providers(&stack, &offers, Availability::OnlyThese, target);
    let (schemas, decisions) = (&*REAL_SCHEMAS, &Decisions::default());
    tfuplift::internals::propose(
        &stack,
        &Inputs {
            target,
            states: &[],
            backends: &Default::default(),
            schemas,
            providers,
            decisions,
        },
    )
}

fn findings(proposal: &Proposal, dir: &Path) -> Vec<String> {
    let mut lines = Vec::new();
    for rename in &proposal.renames {
        lines.push(format!("{} becomes {}", rename.key, rename.new));
    }
    for finding in &proposal.findings {
        let at = &finding.location;
        let place = format!(
            "{}:{}:{}",
            at.path().strip_prefix(dir).unwrap().display(),
            at.line(),
            at.column()
        );
        let (rule, resolution) = (finding.rule.name, finding.fix);
        lines.push(format!(
            "{place} {rule} ({resolution:?}): {}\n    {}",
            finding.message, finding.remedy
        ));
    }
    lines
}

pub fn check(case: &Path) {
    let name = case.file_name().unwrap().to_str().unwrap();
    let stack = Stack::new(&[]);
    let dir = stack.copy_from(case).dir().canonicalize().unwrap();
    let proposal = propose(&dir, Release::V0_12);
    let found = findings(&proposal, &dir);
    assert!(
        proposal
            .findings
            .iter()
            .all(|finding| finding.fix != Resolution::Manual),
        "{found:#?}"
    );
    let mut further = findings(&propose(&dir, "1.15".parse().unwrap()), &dir);
    further.retain(|line| !found.contains(line));
    let found = format!(
        "==> 0.12\n{}\n==> 1.15, besides\n{}",
        found.join("\n"),
        further.join("\n")
    );

    let mut shown = String::new();
    for file in &proposal.files {
        let (path, text) = (
            file.path.strip_prefix(&dir).unwrap(),
            file.after.as_ref().unwrap(),
        );
        stack.write(path, text);
        if !path.ends_with("versions.tf") {
            write!(shown, "==> {}\n{}", path.display(), text.replace('\r', "␍")).unwrap();
        }
    }
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, shown);
        insta::assert_snapshot!(format!("{name}.findings"), found);
    });
    stack
        .terraform(Tf::V0_12, &["fmt", "-check", "-diff", "-recursive"])
        .exits(0);
    assert_eq!(propose(&dir, Release::V0_12).files, [], "it changes again");
}
