//! The files that a conversion writes.

use super::*;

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
