//! A variable keeps its 0.11 meaning wherever its value comes from.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{in_checkout, stops};
use crate::support::{Stack, Tf};

const DECLARED: &str = r#"
variable "key" {
  default = {
    # The usual one.
    curve = "P384"
    size  = 4
  }
}

variable "keep" {
  default = false
}

variable "typed" {
  type    = "string"
  default = "false"
}

variable "flags" {
  default = {
    on = true
  }
}

locals {
  key = "taken"
}

module "child" {
  source = "./child"
  keep   = "${var.keep}"
  prod   = "${var.typed == "true"}"
  key    = { passed = "yes" }
}

output "all" {
  value = "${jsonencode(var.key)} ${var.keep} ${var.typed} ${var.keep == "true"} ${var.keep == 1} ${true == var.keep} ${jsonencode(var.flags)} ${local.key} ${module.child.all}"
}
"#;
const CHILD: &str = r#"
variable "keep" {
  default = true
}

variable "prod" {
  default = true
}

variable "key" {
  default = { own = "yes" }
}

output "all" {
  value = "${var.keep} ${var.prod} ${jsonencode(var.key)}"
}
"#;
const MAP: &str = "variable \"key\" {\n  default = { curve = \"P384\" }\n}\n\noutput \"key\" {\n  value = \"${jsonencode(var.key)}\"\n}\n";

/// The outputs under several ways of giving values, none of which tfuplift is told of.
fn outputs_from_anywhere(stack: &Stack, tf: Tf) -> Vec<BTreeMap<String, Value>> {
    let elsewhere = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &elsewhere,
        "key = { owner = \"ops\" }\nkeep = true\ntyped = true\nflags = { off = false, text = \"true\" }\n",
    )
    .unwrap();
    let environment = [
        ("keep", "true"),
        ("typed", "true"),
        ("key", "{ size = 8 }"),
        ("flags", "{ on = false }"),
    ];
    let environment = environment
        .iter()
        .fold(stack.clone(), |stack, (name, value)| {
            stack.with_env(&format!("TF_VAR_{name}"), value)
        });
    let _ = std::fs::remove_file(stack.dir().join("terraform.tfstate"));
    stack.init(tf);
    vec![
        stack
            .apply_with(tf, &["-var-file", elsewhere.path().to_str().unwrap()])
            .outputs(),
        environment.apply(tf).outputs(),
        stack
            .apply_with(
                tf,
                &[
                    "-var",
                    "keep=1",
                    "-var",
                    "typed=0",
                    "-var",
                    "key={ curve = \"P224\" }",
                ],
            )
            .outputs(),
        stack.apply(tf).outputs(),
    ]
}

#[test]
fn merged_defaults_and_bare_booleans_hold_for_values_that_were_never_seen() {
    let stack = Stack::new(&[]);
    stack
        .write("main.tf", DECLARED)
        .write("child/main.tf", CHILD);
    let before = outputs_from_anywhere(&stack, Tf::V0_11);
    stack.tfuplift("migrate", &["--yes"]).exits(0);
    assert_eq!(stack.read("main.tf").matches("# The usual one.").count(), 1);
    for tf in [Tf::V0_12, Tf::V1_15] {
        assert_eq!(
            outputs_from_anywhere(&stack, tf),
            before,
            "{}",
            stack.read("main.tf")
        );
    }
}

#[test]
fn they_hold_in_json_and_under_an_override_file() {
    let json = r#"{"variable": {"key": {"default": {"curve": "P384"}}, "keep": {"default": "false"}, "typed": {"default": ""}, "flags": {"default": {}}},
                   "output": {"all": {"value": "${jsonencode(var.key)} ${var.keep}"}}}"#;
    let stack = Stack::new(&[]);
    stack.write("main.tf.json", json);
    stack.write(
        "override.tf",
        "variable \"key\" {\n  default = { curve = \"P521\", kind = \"own\" }\n}\n",
    );
    let before = outputs_from_anywhere(&stack, Tf::V0_11);
    stack.tfuplift("migrate", &["--yes"]).exits(0);
    assert_eq!(
        outputs_from_anywhere(&stack, Tf::V0_12),
        before,
        "{}",
        stack.read("main.tf.json")
    );
}

#[test]
fn a_folder_that_may_be_a_stack_or_a_module_merges_only_as_a_stack() {
    let both = Stack::new(&[]);
    both.write("main.tf", MAP).tfuplift("rewrite", &[]).exits(0);
    let given = both
        .apply_with(Tf::V0_12, &["-var", "key={ owner = \"ops\" }"])
        .outputs();
    assert_eq!(given["key"], r#"{"curve":"P384","owner":"ops"}"#);

    let caller = both.sibling("caller");
    let call = "module \"m\" {\n  source = \"../stack\"\n  key = { owner = \"ops\" }\n}\noutput \"key\" {\n  value = module.m.key\n}\n";
    assert_eq!(
        caller
            .write("main.tf", call)
            .init(Tf::V0_12)
            .apply(Tf::V0_12)
            .outputs()["key"],
        r#"{"owner":"ops"}"#
    );
}

#[test]
fn every_variable_file_of_the_stack_follows_a_rename_unless_another_stack_may_use_it() {
    let counted = "variable \"size\" {\n  default = 1\n}\n\nvariable \"count\" {\n  default = 1\n}\n\noutput \"n\" {\n  value = \"${var.count}\"\n}\n";
    let east = in_checkout(&[]).sibling("east");
    east.write("main.tf", counted)
        .apply(Tf::V0_11)
        .write("../west/main.tf", counted)
        .write("../west/terraform.tfstate", "");
    for name in [
        "env/deep/prod.tfvars",
        "../vars/east.tfvars",
        "../vars/west.tfvars",
        "../common.tfvars",
    ] {
        east.write(name, "count = 3\n");
    }
    stops(&east, "migrate", &[]).says("../common.tfvars must change, and the stack ../west");
    stops(&east, "rewrite", &[]).says("../common.tfvars must change");

    east.write("../common.tfvars", "size  =  3\n")
        .tfuplift("migrate", &["--yes"])
        .exits(0);
    for name in ["env/deep/prod.tfvars", "../vars/east.tfvars"] {
        assert_eq!(
            east.apply_with(Tf::V0_12, &["-var-file", name]).outputs()["n"],
            "3"
        );
    }
    assert_eq!(
        [
            east.read("../vars/west.tfvars"),
            east.read("../common.tfvars")
        ],
        ["count = 3\n", "size  =  3\n"]
    );
}

#[test]
fn a_value_that_0_12_would_drop_stops_the_commit() {
    let stack = Stack::new(&[]);
    stack
        .write(
            "main.tf",
            MAP.to_owned() + "variable \"count\" {\n  default = 1\n}\n",
        )
        .apply(Tf::V0_11);
    stops(&stack.with_env("TF_VAR_count", "3"), "migrate", &[]).says("TF_VAR_count is set");

    stack.write("env/prod.tfvars", "key = { size = 1 }\n");
    let prod = ["--var-file", "env/prod.tfvars", "--allow", "output.key"];
    stops(&stack.with_env("TF_VAR_key", "{ a = 1 }"), "migrate", &prod)
        .says("0.11 merged TF_VAR_key");
    stops(
        &stack,
        "migrate",
        &[&prod[..], &["--var", "key={ a = 1 }"]].concat(),
    )
    .says("0.11 merged --var key");

    stack.write("env/common.tfvars", "key = { size = 2, owner = \"ops\" }\n");
    stops(&stack, "migrate", &[]).says("if common.tfvars and prod.tfvars are given together");
}

#[test]
fn a_workspace_is_not_rehearsed_without_the_file_of_its_name() {
    let stack = Stack::new(&[]);
    stack
        .write("main.tf", MAP)
        .write("env/prod.tfvars", "key = { curve = \"P384\" }\n");
    stack
        .terraform(Tf::V0_11, &["workspace", "new", "prod"])
        .exits(0);
    stops(stack.apply(Tf::V0_11), "migrate", &[]).says("--var-file 'prod=env/prod.tfvars'");
    stack
        .tfuplift("migrate", &["--yes", "--var-file", "prod=env/prod.tfvars"])
        .exits(0);
}

#[test]
fn a_renamed_variable_follows_in_files_that_only_seem_to_be_for_another_stack() {
    let stack = in_checkout(&["random"]);
    stack.write("main.tf", "variable \"count\" {\n  default = 1\n}\n");
    stack
        .write("../prod/main.tf", "")
        .write("../global/main.tf", "");
    let files = [
        "../vars/prod.tfvars",
        "../global/live.tfvars",
        "env/prod.vars",
    ];
    for file in files {
        stack.write(file, "count = 3\n");
    }
    stack
        .tfuplift("migrate", &["--yes", "--rename", "var.count=size"])
        .exits(0);
    for file in files {
        assert_eq!(stack.read(file), "size = 3\n", "{file}");
    }
}

#[test]
fn a_module_that_nothing_calls_keeps_its_meaning_as_a_stack() {
    let stack = in_checkout(&["random"]);
    let app = stack.sibling("modules/app");
    let keeper = "resource \"random_id\" \"a\" {\n  byte_length = 4\n  keepers = { b = \"${lookup(var.m, \"b\", \"none\")}\" }\n}\n";
    app.write(
        "main.tf",
        "variable \"m\" {\n  default = { a = \"1\", b = \"2\" }\n}\n".to_owned() + keeper,
    );
    let state = format!("-state={}", stack.root().join("elsewhere.json").display());
    let values = "-var=m={ a = \"9\" }";
    app.init(Tf::V0_11)
        .terraform(Tf::V0_11, &["apply", "-auto-approve", &state, values])
        .exits(0);
    std::fs::remove_dir_all(app.dir().join(".terraform")).unwrap();
    app.tfuplift("rewrite", &[]).exits(0);
    app.init(Tf::V0_12)
        .plan(Tf::V0_12, &[&state, values])
        .exits(0);
}

#[test]
fn the_files_of_two_environments_are_not_taken_for_layers_of_one_map() {
    let stack = Stack::new(&["random"]);
    stack
        .write("main.tf", "variable \"tags\" {\n  default = {}\n}\n")
        .write("dev.tfvars", "tags = { a = \"1\" }\n")
        .write("prod.tfvars", "tags = { b = \"1\" }\n");
    stack
        .tfuplift("migrate", &["--yes", "--var-file", "prod.tfvars"])
        .exits(0);
}

#[test]
fn a_heredoc_that_is_merged_into_a_file_with_windows_line_ends_keeps_its_value() {
    let stack = Stack::new(&["random"]);
    let keeper = "resource \"random_id\" \"a\" {\n  byte_length = 4\n  keepers = \"${var.m}\"\n}\n";
    stack
        .write(
            "main.tf",
            "variable \"m\" {\n  type = \"map\"\n}\n".to_owned() + keeper,
        )
        .write("terraform.tfvars", "m = {\n  a = <<EOF\none\ntwo\nEOF\n}\n")
        .write("z.auto.tfvars", "m = {\r\n  b = \"2\"\r\n}\r\n")
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    stack.tfuplift("migrate", &["--yes"]).exits(0);
    super::assert_plans_nothing(&stack, Tf::V0_12);
}
