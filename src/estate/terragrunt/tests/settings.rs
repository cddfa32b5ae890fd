//! What the settings of a unit mean, and what stops it.

use super::*;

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
