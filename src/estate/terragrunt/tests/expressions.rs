//! The expressions of `terragrunt.hcl`, and what they depend on.

use super::*;

#[test]
fn the_current_form_has_includes_locals_and_dependencies() {
    let root = r#"
locals {
  stage  = read_terragrunt_config(find_in_parent_folders("stage.hcl")).locals.name
  unused = run_cmd("date")
}
remote_state = {
  backend  = "consul"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${local.stage}/${path_relative_to_include()}" }
}
generate "provider" {
  path      = "provider.tf"
  if_exists = "skip"
  contents  = <<-EOF
    # ${local.stage}
      # indented
  EOF
}
inputs = { stage = local.stage, size = 1 }
"#;
    let unit = r#"
include "root" { path = find_in_parent_folders("root.hcl") }
terraform { source = "${get_parent_terragrunt_dir()}/../modules//app" }
dependency "vpc" { config_path = "../vpc" }
inputs = { size = 2, subnets = dependency.vpc.outputs.subnets[*].id }
"#;
    let mut repository = Repository::with(&[
        ("live/root.hcl", root),
        (
            "live/stage.hcl",
            "\u{feff}locals {\r\n  name = basename(get_terragrunt_dir())\r\n}\r\n",
        ),
        ("live/app/terragrunt.hcl", unit),
    ]);
    let (settings, vpc) = (repository.settings(), repository.top.join("live/vpc"));
    assert!(settings.needs_outputs && settings.dependencies.contains(&vpc));
    assert_eq!(settings.remote_state.unwrap().config["path"], "live/app");
    assert_eq!(settings.generated[0].contents, "# live\n  # indented\n");
    repository.world.outputs = Some(Arc::default());
    assert!(
        repository
            .error()
            .contains("the outputs of ../vpc are not known")
    );
    let outputs = json!({"subnets": [{"id": "a"}]})
        .as_object()
        .cloned()
        .unwrap();
    repository.world.outputs = Some(Arc::new([(vpc, outputs)].into()));
    let inputs = json!(repository.settings().inputs);
    assert_eq!(
        inputs,
        json!({"size": "2", "stage": "live", "subnets": "[\"a\"]"})
    );
}

#[test]
fn try_does_not_hide_what_only_tfuplift_cannot_work_out() {
    let with = |value: &str| {
        Repository::with(&[(
            "live/app/terragrunt.hcl",
            &format!("inputs = {{\n a = {value}\n}}"),
        )])
    };
    assert_eq!(
        with(r#"try({}.absent, get_env("UNSET"), 1)"#)
            .settings()
            .inputs["a"],
        "1"
    );
    for hidden in [
        r#"try(run_cmd("date"), 1)"#,
        r#"try(yamldecode("a: 2001-01-02"), 1)"#,
    ] {
        assert!(
            with(hidden)
                .error()
                .starts_with("live/app/terragrunt.hcl:2:10: ")
        );
    }
}

/// The values are those that `terraform console` gives.

#[test]
fn yaml_is_read_as_terraform_reads_it_or_not_at_all() {
    for (text, expected) in [
        ("012345678901", json!(12_345_678_901_u64)),
        ("001234567012", json!(1_234_567_012)),
        ("0755", json!(755)),
        ("[yes, n, on, ~]", json!([true, false, true, null])),
        ("[1.10, 0x1F, 1e3, 0o17]", json!([1.1, 31, 1000, 15])),
        (
            "['007', 12:30, '2001-01-02', 'no']",
            json!(["007", "12:30", "2001-01-02", "no"]),
        ),
        (
            "{a: &a {x: 1}, b: {<<: *a, z: 2}}",
            json!({"a": {"x": 1}, "b": {"x": 1, "z": 2}}),
        ),
        ("{5: five}", json!({"5": "five"})),
        ("1_000", json!("1_000")),
        ("inf", json!("inf")),
    ] {
        assert_eq!(yaml::decode(text), Some(expected), "{text}");
    }
    for text in ["{yes: key}", "a: 2001-01-02", "a: ["] {
        assert_eq!(yaml::decode(text), None, "{text}");
    }
}

#[test]
fn every_way_in_which_the_environment_chooses_a_state_is_found() {
    let state =
        |config: &str| format!("remote_state {{\nbackend = \"s3\"\nconfig = {{ {config} }}\n}}");
    let extra = |line: &str| {
        format!(
            "terraform {{\nextra_arguments \"a\" {{\ncommands = [\"init\", \"plan\"]\n{line}\n}}\n}}"
        )
    };
    let generated = r#"generate "backend" {
      path     = "backend.tf"
      contents = "terraform {\n backend \"s3\" {\n key = \"${local.stage}\"\n }\n}\n"
    }"#;
    for (settings, expected) in [
        (
            state("bucket = get_aws_account_id()"),
            Some("backend's bucket"),
        ),
        (
            state("endpoint = upper(local.stage)"),
            Some("backend's endpoint"),
        ),
        (
            state(r#"key = local.stage == "prod" ? "a" : "b""#),
            Some("backend's key"),
        ),
        (
            state(r#"key = lookup({ prod = "a" }, local.stage, "b")"#),
            Some("backend's key"),
        ),
        (
            state(r#"key = try({ prod = "a" }[local.stage], "b")"#),
            Some("backend's key"),
        ),
        (generated.to_owned(), Some("backend's key")),
        (
            extra(r#"arguments = ["-backend-config", "key=${local.stage}"]"#),
            Some("backend's key"),
        ),
        (
            extra(r#"arguments = ["-backend-config=${local.stage}.conf"]"#),
            Some("file for -backend-config"),
        ),
        (
            extra(r#"arguments = ["-state=/${local.stage}"]"#),
            Some("file for -state"),
        ),
        (
            extra("env_vars = { TF_WORKSPACE = local.stage }"),
            Some("TF_WORKSPACE"),
        ),
        (
            state(r#"key = "a", profile = local.stage, encrypt = local.stage == "a""#),
            None,
        ),
        (
            extra(r#"arguments = local.stage == "prod" ? ["-backend-config=key=p"] : []"#),
            Some("choice of arguments"),
        ),
        (
            extra(r#"arguments = [local.stage == "prod" ? "-state=/p" : "-no-color"]"#),
            Some("choice of arguments"),
        ),
        (extra(r#"arguments = ["-var", "a=${local.stage}"]"#), None),
        (extra(r#"arguments = ["-var-file", local.stage]"#), None),
    ] {
        let text = format!("locals {{ stage = get_env(\"STAGE\", \"dev\") }}\n{settings}\n");
        let mut repository = Repository::with(&[("live/app/terragrunt.hcl", &text)]);
        repository.world.env = Arc::new([("TFUPLIFT_AWS_ACCOUNT_ID".into(), "1".into())].into());
        assert_eq!(
            repository.unit().state_setting_from_env().as_deref(),
            expected,
            "{settings}"
        );
    }
}

#[test]
fn a_local_of_another_file_does_not_wait_for_that_files_dependency() {
    let common = r#"
locals {
  source = "../../modules//app"
  unused = run_cmd("date")
}
dependency "vpc" { config_path = "../vpc" }
inputs = { vpc = dependency.vpc.outputs.id }
"#;
    let with = |source: &str| {
        let unit = format!(
            "include \"common\" {{\npath = \"../common.hcl\"\nexpose = true\n}}\n\
             locals {{ common = read_terragrunt_config(\"../common.hcl\") }}\nterraform {{ source = {source} }}\n"
        );
        Repository::with(&[
            ("live/common.hcl", common),
            ("live/app/terragrunt.hcl", &unit),
        ])
    };
    for source in ["include.common.locals.source", "local.common.locals.source"] {
        let repository = with(source);
        assert_eq!(
            repository.unit().module().unwrap(),
            repository.top.join("modules/app")
        );
        assert!(repository.settings().needs_outputs);
    }
    for source in [
        r#"try(local.common.locals.unused.a, "")"#,
        "jsonencode(include.common.locals)",
    ] {
        assert!(with(source).error().contains("run_cmd()"), "{source}");
    }
}
