//! The S3 backend's settings, in its block and in `terraform_remote_state`.

use super::{Case, MODERN, Resolution, assert_becomes, said};
use crate::propose::{BackendUse, TableNeed};

fn backend(settings: &str) -> String {
    format!("terraform {{\n  backend \"s3\" {{\n{settings}  }}\n}}\n")
}

/// A stack whose provider is upgraded, and whose backend is known to have these further settings.
fn upgraded(
    target: &str,
    file: (&str, &str),
    given: &[&str],
    table_need: Option<TableNeed>,
) -> Case {
    let resource = ("null.tf", "resource \"null_resource\" \"a\" {}\n");
    let mut case = Case::new(target, &[MODERN, resource, file]);
    case.offers = vec!["null 2.1.2", "null 3.3.0"];
    case.upgrades
        .named
        .insert("null".into(), "3.3.0".parse().unwrap());
    let given = given.iter().map(ToString::to_string).collect();
    case.backends
        .insert(case.root.clone(), BackendUse { given, table_need });
    case
}

fn rewritten(target: &str, name: &str, text: &str) -> String {
    let mut case = upgraded(target, (name, text), &[], None);
    case.rewrite();
    case.read(name)
}

#[test]
fn what_is_rejected_is_rewritten_with_its_comments_and_a_warning_alone_is_not() {
    let before = backend(
        r#"    endpoint = "s3.test"

    # Who we are.
    role_arn = "arn" # not the admin
    key      = "k"
    // For the audit log.
    session_name                 = "ci"
    external_id                  = ""
    assume_role_duration_seconds = 900
    assume_role_policy           = <<EOF
{}
EOF
"#,
    );
    let after = backend(
        r#"    endpoint = "s3.test"

    assume_role = {
      # Who we are.
      role_arn = "arn" # not the admin
      // For the audit log.
      session_name = "ci"
      duration     = "900s"
      policy       = <<EOF
{}
EOF
    }
    key = "k"
"#,
    );
    assert_becomes("1.10", &before, &after);
    assert_becomes("1.9", &before, &before);
    assert_becomes("tofu", &before, &before);
}

#[test]
fn an_upgrade_ends_the_warnings_that_the_target_has() {
    let with_lock = |lock: &str| {
        backend(&format!(
            "    endpoints = {{\n      s3 = \"https://s3.test\"\n    }}\n\n    shared_credentials_files = [\"c\"]\n\n    {lock}\n"
        ))
    };
    let table = "dynamodb_table = \"locks\" # shared";
    let before = backend(&format!(
        "    endpoint = \"s3.test\"\n\n    shared_credentials_file = \"c\"\n\n    {table}\n"
    ));
    assert_eq!(rewritten("1.5", "main.tf", &before), before);
    assert_eq!(rewritten("1.10", "main.tf", &before), with_lock(table));
    assert_eq!(rewritten("tofu", "main.tf", &before), with_lock(table));
    assert_eq!(
        rewritten("1.11", "main.tf", &before),
        with_lock("use_lockfile = true # shared")
    );
}

#[test]
fn json_is_rewritten_too() {
    let file =
        |settings: &str| format!(r#"{{"terraform": {{"backend": {{"s3": {{{settings}}}}}}}}}"#);
    let before = file(
        r#""external_id": "", "role_arn": "arn", "force_path_style": true, "session_name": "ci", "assume_role_tags": {"a": "b"}"#,
    );
    let after = file(
        r#""assume_role": {"role_arn": "arn", "session_name": "ci", "tags": {"a": "b"}}, "use_path_style": true"#,
    );
    let json = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    assert_eq!(
        json(&rewritten("1.15", "main.tf.json", &before)),
        json(&after)
    );
}

#[test]
fn a_computed_value_of_a_reader_may_still_be_empty() {
    let reader = |config: &str| {
        format!(
            "data \"terraform_remote_state\" \"a\" {{\n  backend = \"s3\"\n\n  config = {config}\n}}\n"
        )
    };
    let before = reader(
        r#"{ role_arn = var.role, dynamodb_table = "locks", external_id = var.id, key = "k" }"#,
    );
    let after = reader(
        r#"{ assume_role = length(compact([var.role])) == 0 ? null : {
    role_arn    = var.role
    external_id = one(compact([var.id]))
  }, key = "k" }"#,
    );
    assert_eq!(rewritten("1.15", "main.tf", &before), after);
}

#[test]
fn what_depends_on_more_than_the_block_is_left_to_the_operator() {
    let text = backend("    external_id    = \"x\"\n    dynamodb_table = \"locks\"\n");
    let case = upgraded(
        "1.15",
        ("main.tf", &text),
        &["role_arn"],
        Some(TableNeed::LeftBehind),
    );
    let proposal = case.propose();
    assert!(
        proposal
            .files
            .iter()
            .all(|file| !file.path.ends_with("main.tf"))
    );
    assert_eq!(
        said(&proposal, "backend-setting", Resolution::Manual),
        ["3: 1.15 rejects external_id"]
    );
    assert_eq!(
        said(&proposal, "backend-setting", Resolution::Note),
        [
            "4: 1.15 warns about dynamodb_table, which stays because some states of these files are left behind"
        ]
    );
}

#[test]
fn a_removed_setting_goes_from_the_first_release_that_rejects_it() {
    let block = |kind: &str, settings: &str| backend(settings).replace("s3", kind);
    #[rustfmt::skip]
    let cases = [
        ("gcs", "    bucket  = \"b\"\n    project = \"p\"\n    region  = \"r\"\n", "    bucket = \"b\"\n", &["0.12", "tofu"][..], &[][..]),
        ("azurerm", "    arm_client_id = \"i\" # CI\n", "    client_id = \"i\" # CI\n", &["0.15", "tofu"], &["0.13"]),
        ("s3", "    key = \"k\"\n\n    skip_requesting_account_id = true\n", "    key = \"k\"\n", &["0.13", "1.5"], &["0.12", "1.6"]),
        ("s3", "    dynamodb_table = \"a\"\n    lock_table     = \"b\"\n", "    dynamodb_table = \"a\"\n", &["0.13"], &["0.12"]),
        ("s3", "    dynamodb_table = \"\"\n    lock_table     = \"b\"\n", "    dynamodb_table = \"b\"\n", &["0.13"], &["0.12"]),
    ];
    for (kind, before, after, rejecting, accepting) in cases {
        let (before, after) = (block(kind, before), block(kind, after));
        for target in rejecting {
            assert_becomes(target, &before, &after);
        }
        for target in accepting {
            assert_becomes(target, &before, &before);
        }
    }
}

#[test]
fn a_setting_that_names_the_place_is_left_to_the_operator() {
    let text = backend("    path = \"p\"\n").replace("s3", "gcs");
    assert_eq!(
        said(
            &assert_becomes("1.15", &text, &text),
            "removed-backend-setting",
            Resolution::Manual
        ),
        ["3: 0.15 removed the setting path"]
    );
}

#[test]
fn a_lock_table_never_becomes_a_lock_file_at_once_and_a_reader_loses_it() {
    let text = backend("    lock_table = \"locks\"\n");
    let proposal = upgraded("1.15", ("main.tf", &text), &[], None).propose();
    let file = proposal
        .files
        .iter()
        .find(|file| file.path.ends_with("main.tf"));
    assert_eq!(
        file.unwrap().after,
        Some(backend("    dynamodb_table = \"locks\"\n"))
    );
    let reader = |config: &str| {
        format!(
            "data \"terraform_remote_state\" \"a\" {{\n  backend = \"s3\"\n\n  config = {{\n    key = \"k\"\n{config}  }}\n}}\n"
        )
    };
    assert_becomes(
        "0.13",
        &reader("\n    lock_table = \"locks\"\n"),
        &reader(""),
    );
}
