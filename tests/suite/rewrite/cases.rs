//! The text that each stack in `tests/cases` is rewritten to.

use std::collections::BTreeSet;
use std::path::Path;

use tfuplift::propose::providers::{self, Availability, ProviderOffer};
use tfuplift::propose::{Decisions, Fix, Inputs, Proposal};
use tfuplift::stack::{self, LoadOptions, Schemas};
use tfuplift::version::Release;

use crate::support::{Stack, Tf};

const PROVIDERS: [(&str, &str); 5] =
    [("null", "2.1.2"), ("random", "2.3.0"), ("template", "1.0.0"), ("template", "2.2.0"), ("tls", "2.2.0")];

fn real_schemas() -> Schemas {
    let names = ["null", "random", "template", "tls"];
    let stack = Stack::new(&names);
    stack.write("main.tf", names.map(|name| format!("provider \"{name}\" {{}}\n")).concat()).init(Tf::V0_12);
    let printed = stack.terraform(Tf::V0_12, &["providers", "schema", "-json"]).exits(0).json();
    let mut schemas = Schemas::default();
    names.iter().for_each(|name| schemas.add(name, &printed["provider_schemas"][name].to_string()).unwrap());
    schemas
}

fn propose(dir: &Path, schemas: &Schemas) -> Proposal {
    let stack =
        stack::Stack::load(&[dir.to_owned()], &LoadOptions { roots_are_run: true, ..LoadOptions::default() })
            .unwrap();
    let offers = PROVIDERS.map(|(name, version)| ProviderOffer {
        name: name.into(),
        version: version.parse().unwrap(),
        in_use: false,
    });
    let target = Release::V0_12;
    let providers = &providers::choose(&stack, &BTreeSet::new(), &offers, Availability::OnlyThese, target);
    tfuplift::propose::propose(
        &stack,
        &Inputs { target, states: &[], schemas, providers, decisions: &Decisions::default() },
    )
}

#[test]
fn each_case_is_rewritten_to_its_right_result_and_only_once() {
    let schemas = real_schemas();
    for case in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap() {
        let case = case.unwrap();
        let name = case.file_name().into_string().unwrap();
        let stack = Stack::new(&[]);
        let dir = stack.copy_from(case.path()).dir().canonicalize().unwrap();
        let proposal = propose(&dir, &schemas);
        assert!(
            proposal.findings.iter().all(|finding| finding.fix != Fix::Manual),
            "{name}: {:?}",
            proposal.findings
        );
        let mut shown = String::new();
        for file in &proposal.files {
            let (path, text) = (file.path.strip_prefix(&dir).unwrap(), file.after.as_ref().unwrap());
            stack.write(path, text);
            if !path.ends_with("versions.tf") {
                shown += &format!("==> {}\n{}", path.display(), text.replace('\r', "␍"));
            }
        }
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name.as_str(), shown);
        });
        stack.terraform(Tf::V0_12, &["fmt", "-check", "-diff", "-recursive"]).exits(0);
        assert_eq!(propose(&dir, &schemas).files, [], "{name} changes again");
    }
}
