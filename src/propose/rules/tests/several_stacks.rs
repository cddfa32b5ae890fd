//! Stacks with providers of their own, and what they share.

use super::versions::state;
use super::*;
use crate::config::Schemas;
use crate::propose::providers::{Availability, ProviderChoices, StackProviders};
use crate::propose::{Inputs, propose};

const CALL: &str = "module \"m\" {\n  source = \"SOURCE\"\n}\n";

fn pin(name: &str, constraint: &str) -> String {
    format!("provider \"{name}\" {{\n  version = \"{constraint}\"\n}}\n")
}

/// The root and the stack `b`, which both call `m`.
fn two_stacks(target: &str, a: &str, b: &str, shared: &str) -> Case {
    let a = CALL.replace("SOURCE", "./m") + a;
    let b = CALL.replace("SOURCE", "../m") + b;
    let files = [("main.tf", &*a), ("b/main.tf", &b), ("m/main.tf", shared)];
    Case {
        other_stacks: vec!["b"],
        offers: vec![
            "local 1.3.0",
            "local 1.4.0",
            "null 2.1.2",
            "aws 2.20.0",
            "aws 2.70.0",
        ],
        state: Some(state("0.11.14", "")),
        ..Case::new(target, &files)
    }
}

#[test]
fn each_root_is_pinned_to_its_own_versions_and_providers() {
    let b = "resource \"null_resource\" \"n\" {}\n";
    let shared = "resource \"local_file\" \"f\" {}\n";
    let mut case = two_stacks("0.12", &pin("local", "< 1.4"), b, shared);
    case.rewrite();
    assert!(case.read("main.tf").contains("\"< 1.4\""));
    assert_eq!(case.read("versions.tf"), MODERN.1);
    assert!(
        case.read("b/versions.tf")
            .contains("local = \"~> 1.4.0\"\n    null  = \"~> 2.1.2\"\n")
    );
}

#[test]
fn a_shared_pin_is_widened_for_all_and_each_root_keeps_its_version() {
    let (a, b) = (pin("aws", ">= 1.0"), pin("aws", ">= 2.50"));
    let mut case = two_stacks("0.12", &a, &b, &pin("aws", "2.20.0"));
    case.rewrite();
    assert_eq!(case.read("m/main.tf"), pin("aws", ">= 2.20.0, < 2.71"));
    assert!(case.read("versions.tf").contains("aws = \"~> 2.20.0\""));
    assert!(case.read("b/versions.tf").contains("aws = \"~> 2.70.0\""));
}

#[test]
fn pins_stay_out_of_a_file_that_stacks_with_other_versions_link_to() {
    let common = "terraform {\n  required_providers {\n    local = \">= 1.0\"\n  }\n}\n";
    let mut case = two_stacks("0.13", &pin("local", "~> 1.3, != 1.4.0"), "", "");
    case.write("common/versions.tf", common);
    for (link, target) in [("versions.tf", "common"), ("b/versions.tf", "../common")] {
        std::os::unix::fs::symlink(format!("{target}/versions.tf"), case.root.join(link)).unwrap();
    }
    case.write("m/main.tf", MODERN.1);
    case.rewrite();
    assert!(!case.read("common/versions.tf").contains("~>"));
    assert!(
        case.read("provider-pins/versions.tf")
            .contains("\"~> 1.3.0\"")
    );
    assert!(
        case.read("b/provider-pins/versions.tf")
            .contains("\"~> 1.4.0\"")
    );
}

#[test]
fn a_shared_module_cannot_name_two_sources() {
    let from = |namespace: &str| {
        format!(
            "terraform {{\n  required_providers {{\n    acme = {{ source = \"{namespace}/acme\" }}\n  }}\n}}\n"
        )
    };
    let shared = format!("resource \"acme_app\" \"a\" {{}}\n{}", MODERN.1);
    let proposal = two_stacks("0.13", &from("one"), &from("two"), &shared).propose();
    assert_eq!(
        said(&proposal, "provider-conflict", Resolution::Manual),
        ["1: provider acme is one/acme in the stack .., but two/acme in the stack ../b"]
    );
    assert_eq!(
        said(&proposal, "provider-source", Resolution::Manual),
        [""; 0]
    );
    let mut agreed = two_stacks("0.13", &from("one"), &from("one"), &shared);
    agreed.rewrite();
    assert!(agreed.read("m/main.tf").contains("source = \"one/acme\""));
}

#[test]
fn only_the_stack_on_version_1_has_its_templates_translated() {
    let template = "data \"template_file\" \"t\" {\n  template = \"${file(\"t.tpl\")}\"\n}\n";
    let [a, b] = ["1.0.0", "2.2.0"].map(|version| pin("template", version) + template);
    let mut case = two_stacks("0.12", &a, &b, MODERN.1);
    case.write("t.tpl", "$$5");
    case.write("b/t.tpl", "$$5");
    case.rewrite();
    assert_eq!([case.read("t.tpl"), case.read("b/t.tpl")], ["$5", "$$5"]);
}

#[test]
fn each_stack_is_read_by_its_own_schemas_and_a_shared_module_must_suit_both() {
    let schemas = |body: &str| {
        let mut schemas = Schemas::default();
        let json = format!(r#"{{"resource_schemas": {{"local_file": {{"block": {body}}}}}}}"#);
        schemas.add("local", &json).unwrap();
        schemas
    };
    let old = schemas(r#"{"attributes": {"mode": {"type": ["map", "string"], "optional": true}}}"#);
    let new = schemas(
        r#"{"block_types": {"mode": {"nesting_mode": "list", "block": {"attributes": {"a": {"type": "string", "optional": true}}}}}}"#,
    );
    let file = "resource \"local_file\" \"f\" {\n  count = 2\n\n  mode {\n    a = \"b\"\n  }\n}\n";
    let [a, b] = ["1.3.0", "1.4.0"].map(|version| pin("local", version) + file);
    let case = two_stacks("0.12", &a, &b, file);
    let graph = case.load();
    let mut providers = ProviderChoices::new(Availability::OnlyThese);
    for (root, schemas) in graph.roots.iter().zip([Some(old), None]) {
        let stack = StackProviders::choose(
            &graph,
            root,
            &[],
            &[],
            Availability::OnlyThese,
            case.target,
            crate::propose::providers::UpgradeInputs::of(&case.upgrades),
        );
        providers.add(&graph, root, StackProviders { schemas, ..stack });
    }
    let inputs = Inputs {
        target: case.target,
        states: &[],
        backends: &Default::default(),
        schemas: &new,
        providers: &providers,
        decisions: &case.decisions,
    };
    let proposal = propose(&graph, &inputs);
    let after = |name: &str| {
        let mut files = proposal.files.iter();
        let changed = files.find(|file| file.path == case.root.join(name));
        changed.map_or_else(|| case.read(name), |file| file.after.clone().unwrap())
    };
    assert!(after("main.tf").contains("mode = {") && after("b/main.tf").contains("mode {"));
    assert_eq!(
        said(&proposal, "provider-conflict", Resolution::Manual),
        [
            "4: as it is written, mode suits local 1.3.0 of the stack .., but not local 1.4.0 of the stack ../b"
        ]
    );
}
