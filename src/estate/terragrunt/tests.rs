use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};

use super::*;
use crate::config::{LoadOptions, ModuleGraph};

const ROOT: &str = r#"terragrunt = {
  remote_state {
    backend = "s3"
    config {
      bucket = "states-${get_env("STAGE", "dev")}"
      key = "${path_relative_to_include()}/terraform.tfstate"
      lock_table = "locks"
      encrypt = true
      s3_bucket_tags { owner = "ops" }
    }
  }
}
"#;
const INCLUDE: &str = r#"include { path = "${find_in_parent_folders()}" }"#;

struct Repository {
    _folder: tempfile::TempDir,
    top: PathBuf,
    world: World,
}

/// Old settings with the module `modules/app`.
fn old_unit(in_terraform: &str, beside: &str) -> String {
    format!(
        "terragrunt = {{\n{INCLUDE}\nterraform {{\nsource = \"../../modules//app\"\n{in_terraform}\n}}\n{beside}\n}}\n"
    )
}

impl Repository {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        for (name, text) in [("modules/app/main.tf", "")].iter().chain(files) {
            let path = top.join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Self {
            _folder: folder,
            top,
            world: World::default(),
        }
    }

    fn of_old(unit: &str) -> Self {
        Self::with(&[
            ("live/terraform.tfvars", ROOT),
            ("live/app/terraform.tfvars", unit),
        ])
    }

    fn unit(&self) -> Unit {
        Unit::read(&self.top.join("live/app"), &self.world).unwrap()
    }

    fn settings(&self) -> Settings {
        self.unit().settings.unwrap()
    }

    fn shown(&self, text: impl ToString) -> String {
        text.to_string()
            .replace(&format!("{}/", self.top.display()), "")
    }

    fn error(&self) -> String {
        self.shown(self.unit().settings.err().unwrap())
    }

    fn variables(&self) -> Vec<String> {
        let shown = |given: &Variables| match given {
            Variables::File(path) => self.shown(path.display()),
            Variables::One(name, value) => format!("{name}={value}"),
        };
        self.settings()
            .arguments
            .variables
            .iter()
            .map(shown)
            .collect()
    }

    /// Converts `live/app` alone. Gives each new text by its path, or the failure.
    fn convert(&self) -> Result<Value, String> {
        let (all, unit) = (Unit::find(&self.top, &self.world), self.unit());
        let roots = Vec::from_iter(unit.module().map(PathBuf::from));
        let graph = ModuleGraph::load(&roots, &LoadOptions::default()).unwrap();
        let converter = Converter::new(&self.top, &Vec::from_iter(&all), &graph, &[]);
        let Conversion {
            files, failures, ..
        } = converter.convert(&[&unit]);
        if let Some(failure) = failures.values().next() {
            return Err(self.shown(failure));
        }
        let entry = |(path, text): (PathBuf, Option<String>)| (self.shown(path.display()), text);
        Ok(files.into_iter().map(entry).collect())
    }
}

#[test]
fn an_included_backend_is_resolved_for_the_unit_without_terragrunts_own_settings() {
    let mut repository = Repository::of_old(&old_unit("", ""));
    repository.world.env = Arc::new([("STAGE".into(), "prod".into())].into());
    assert_eq!(
        repository.unit().state_setting_from_env().unwrap(),
        "backend's bucket"
    );
    assert_eq!(
        Value::from(repository.settings().remote_state.unwrap().config),
        json!({"bucket": "states-prod", "key": "app/terraform.tfstate", "dynamodb_table": "locks", "encrypt": true})
    );
    assert_eq!(
        repository.unit().module().unwrap(),
        repository.top.join("modules/app")
    );
}

#[test]
fn extra_arguments_merge_by_name_and_keep_their_order() {
    let root = r#"terragrunt = { terraform {
      extra_arguments "shared" {
        commands = ["${get_terraform_commands_that_need_vars()}"]
        optional_var_files = [
          "${get_tfvars_dir()}/${find_in_parent_folders("account.tfvars", "ignore")}",
          "${get_tfvars_dir()}/${find_in_parent_folders("region.tfvars", "ignore")}",
        ]
        arguments = ["-var", "a=1", "-lock-timeout=20m"]
      }
      extra_arguments "replaced" { commands = ["plan"], arguments = ["-var=b=root"] }
      extra_arguments "other" { commands = ["destroy"], arguments = ["-target=x"] }
    } }"#;
    let own = r#"extra_arguments "replaced" {
      commands = ["plan", "apply"]
      required_var_files = ["own.tfvars"]
      env_vars = { TF_VAR_c = "3" }
    }"#;
    let repository = Repository::with(&[
        ("live/terraform.tfvars", root),
        ("live/account.tfvars", ""),
        ("live/app/own.tfvars", ""),
        ("live/app/terraform.tfvars", &old_unit(own, "")),
    ]);
    assert_eq!(
        repository.variables(),
        ["a=1", "live/account.tfvars", "live/app/own.tfvars"]
    );
    assert_eq!(repository.settings().arguments.env["TF_VAR_c"], "3");
    let root = repository.convert().unwrap()["live/root.hcl"].take();
    let found = r#"find_in_parent_folders("region.tfvars", "${get_terragrunt_dir()}/ignore"),"#;
    assert!(root.as_str().unwrap().contains(found), "{root}");
}

#[test]
fn what_cannot_be_honoured_fails_the_unit_with_its_place() {
    let arguments =
        |list: &str| format!("extra_arguments \"x\" {{\ncommands = [\"plan\"]\n{list}\n}}");
    for (inside, place, cause) in [
        (
            arguments(r#"arguments = ["-var", "a=${run_cmd("date")}"]"#),
            7,
            "run_cmd()",
        ),
        (
            arguments(r#"arguments = ["-var=a=${get_aws_account_id()}"]"#),
            7,
            "TFUPLIFT_AWS_ACCOUNT_ID",
        ),
        (arguments(r#"arguments = ["-target=a.b"]"#), 7, "-target"),
        (
            arguments(r#"arguments = ["${upper("a")}"]"#),
            7,
            "only a call",
        ),
        (
            arguments(r#"required_var_files = ["absent.tfvars"]"#),
            7,
            "does not exist",
        ),
        (
            arguments(r#"env_vars { TF_CLI_ARGS = "-x" }"#),
            7,
            "TF_CLI_ARGS",
        ),
        ("sorce = 1".to_owned(), 5, "no setting sorce"),
        ("source = \"b\"".to_owned(), 5, "second time"),
    ] {
        let error = Repository::of_old(&old_unit(&inside, "")).error();
        let start = format!("live/app/terraform.tfvars:{place}:");
        assert!(
            error.starts_with(&start) && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn a_file_that_cannot_be_parsed_is_still_a_unit() {
    let error = Repository::of_old(&format!("\u{feff}{}", old_unit("", ""))).error();
    assert!(error.contains("byte-order mark"), "{error}");
}

#[test]
fn only_hooks_that_can_change_a_plan_are_named() {
    let hooks = r#"
      before_hook "fetch" { commands = ["plan"], execute = ["./fetch.sh"] }
      before_hook "greet" { commands = ["plan"], execute = ["echo", "hello"] }
      after_hook "copy" { commands = ["init-from-module"], execute = ["cp", "a", "."] }
      after_hook "tell" { commands = ["apply"], execute = ["${run_cmd("x")}"] }"#;
    let settings = Repository::of_old(&old_unit(hooks, "iam_role = \"arn\"")).settings();
    let lines = settings.unrehearsed.iter().map(|one| one.location.line());
    assert_eq!(Vec::from_iter(lines), [6, 8, 11]);
}

#[test]
fn the_conversion_keeps_comments_and_leaves_the_variables() {
    let unit = r#"# The application.

terragrunt = {
  # Shared settings.
  include = { path = "${get_tfvars_dir()}/${find_in_parent_folders()}" } // Inline.

  terraform {
    source = "../../modules//app"
    extra_arguments "wait" {
      commands = ["${get_terraform_commands_that_need_locking()}", "console"]
      arguments = [
        "-lock-timeout=20m", # Others may be slow.
        "-var", "a=%{x} \"${get_env("A", "")}",
      ]
    }
  }
  dependencies { paths = ["../vpc"] }
  prevent_destroy = true
  skip = true
}

# How many.
size = 1
"#;
    let expected = r#"# The application.

# Shared settings.
include {
  path = find_in_parent_folders("root.hcl")
} // Inline.

terraform {
  source = "../../modules//app"
  extra_arguments "wait" {
    commands = flatten([get_terraform_commands_that_need_locking(), "console"])
    arguments = [
      "-lock-timeout=20m", # Others may be slow.
      "-var", "a=%%{x} \"${get_env("A", "")}",
    ]
  }
}
dependencies {
  paths = ["../vpc"]
}
prevent_destroy = true
exclude {
  if      = true
  no_run  = true
  actions = ["all"]
}
"#;
    for line_end in ["\n", "\r\n"] {
        let files = Repository::of_old(&unit.replace('\n', line_end))
            .convert()
            .unwrap();
        let text = |path: &str| files[path].as_str().unwrap();
        assert_eq!(
            text("live/app/terragrunt.hcl"),
            expected.replace('\n', line_end)
        );
        assert_eq!(
            text("live/app/terraform.tfvars"),
            "# How many.\nsize = 1\n".replace('\n', line_end)
        );
        assert_eq!(files.get("live/terraform.tfvars"), Some(&Value::Null));
    }
}

#[test]
fn an_included_file_stays_while_another_unit_needs_it() {
    let unit = old_unit("", "");
    let repository = Repository::with(&[
        ("live/terraform.tfvars", ROOT),
        ("live/app/terraform.tfvars", &unit),
        ("live/other/terraform.tfvars", &unit),
    ]);
    let files = repository.convert().unwrap();
    let paths = Vec::from_iter(files.as_object().unwrap().keys());
    assert_eq!(
        paths,
        [
            "live/app/terraform.tfvars",
            "live/app/terragrunt.hcl",
            "live/root.hcl"
        ]
    );
}

#[test]
fn an_existing_file_is_used_only_if_it_means_the_same() {
    let repository = Repository::of_old(&old_unit("", ""));
    let root = repository.convert().unwrap()["live/root.hcl"].take();
    let (root, path) = (root.as_str().unwrap(), repository.top.join("live/root.hcl"));
    std::fs::write(&path, format!("# Edited.\n{root}")).unwrap();
    assert_eq!(repository.convert().unwrap().get("live/root.hcl"), None);
    std::fs::write(&path, root.replace("states-", "other-")).unwrap();
    let error = repository.convert().unwrap_err();
    assert!(
        error.starts_with("live/root.hcl: ") && error.contains("another backend"),
        "{error}"
    );
}

#[test]
fn a_setting_that_later_releases_read_differently_is_replaced_or_stops_the_conversion() {
    let own = r#"remote_state { backend = "consul", config { path = "a/${path_relative_to_include()}" } }"#;
    let files = Repository::of_old(&old_unit("", own)).convert().unwrap();
    assert!(
        files["live/app/terragrunt.hcl"]
            .as_str()
            .unwrap()
            .contains(r#"path = "a/.""#)
    );
    let own = own.replace(
        "path_relative_to_include()",
        r#"find_in_parent_folders("modules")"#,
    );
    let error = Repository::of_old(&old_unit("", &own))
        .convert()
        .unwrap_err();
    assert!(error.contains("another backend"), "{error}");
}

#[test]
fn an_overlay_stands_in_for_the_files_on_disk() {
    let mut repository = Repository::with(&[("live/app/terragrunt.hcl", "broken {")]);
    for (path, text) in [
        ("live/app/terragrunt.hcl", None),
        ("live/app/terraform.tfvars", Some(old_unit("", ""))),
        ("live/terraform.tfvars", Some(ROOT.to_owned())),
    ] {
        let path = repository.top.join(path);
        repository
            .world
            .overlay
            .insert(path, text.map(String::into_bytes));
    }
    assert_eq!(
        Unit::find(&repository.top, &repository.world),
        [repository.unit()]
    );
    assert_eq!(repository.settings().remote_state.unwrap().backend, "s3");
}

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

#[test]
fn a_plan_gets_only_its_own_environment() {
    let block = |command: &str, variables: &str| {
        format!(
            "extra_arguments \"{command}\" {{\ncommands = [\"{command}\"]\nenv_vars {{ {variables} }}\n}}\n"
        )
    };
    let shared = block("init", "TF_VAR_a = 1, A = 1") + &block("plan", "TF_VAR_b = 2, B = 2");
    let repository =
        Repository::of_old(&old_unit(&(shared.clone() + &block("apply", "B = 3")), ""));
    assert_eq!(
        json!(repository.settings().arguments.env),
        json!({"TF_VAR_b": "2", "B": "2"})
    );
    let repository = Repository::of_old(&old_unit(&(shared + &block("apply", "TF_VAR_b = 3")), ""));
    assert!(
        repository
            .error()
            .contains("apply gets variables that plan does not")
    );
}

#[test]
fn a_hook_is_converted_only_if_its_arguments_name_the_same_files() {
    let convert = |argument: &str| {
        let hook = format!(
            r#"after_hook "a" {{ commands = ["apply"], execute = ["cat", "{argument}"] }}"#
        );
        Repository::of_old(&old_unit(&hook, "")).convert()
    };
    assert!(convert(r#"${get_tfvars_dir()}/${find_in_parent_folders("modules")}"#).is_ok());
    let error = convert(r#"/srv/${find_in_parent_folders("modules")}"#).unwrap_err();
    assert!(error.contains("a hook with other arguments"), "{error}");
}

#[test]
fn what_the_working_copy_needs_is_added_to_a_file_or_stops_the_unit() {
    let call =
        "module \"m\" { source = \"../../modules/app\" }\nterraform {\n  backend \"s3\" {}\n}\n";
    let convert = |main: &str, settings: &str| {
        Repository::with(&[
            ("live/app/main.tf", main),
            ("live/app/terragrunt.hcl", settings),
        ])
        .convert()
    };
    let files = convert(
        call,
        "a   = 1\r\nterraform { include_in_copy = [\".env\"] }\r\n",
    )
    .unwrap();
    let expected = r#"a   = 1
terraform {
  include_in_copy = [".env", "live/app/.env"]

  # Terragrunt runs Terraform in a copy of the folder before the two slashes.
  source = "../..//live/app"
}
"#;
    assert_eq!(
        files["live/app/terragrunt.hcl"],
        expected.replace('\n', "\r\n")
    );
    assert_eq!(convert(call, expected).unwrap(), json!({}));

    let from_env = "terraform { source = get_env(\"SOURCE\", \".\") }";
    assert!(
        convert(call, from_env)
            .unwrap_err()
            .contains("make it ../..//live/app")
    );
    let relative = "remote_state {\nbackend = \"local\"\nconfig = { path = \"a.tfstate\" }\n}";
    let error = convert(&call.replace("s3", "local"), relative).unwrap_err();
    assert!(error.contains("state into its cache"), "{error}");
}
