//! No secret and no control character reaches a report.

use crate::support::{Stack, Tf, files_in};

#[test]
fn secrets_reach_no_output_and_no_record() {
    let main_tf = r#"variable "token" {}
variable "region" {}

resource "random_password" "1-db" {
  length  = 24
  special = false
}

resource "null_resource" "user" {
  triggers {
    url      = "postgres://app/${random_password.1-db.result}/v1"
    token    = "${var.token}/v1"
    packed   = "${base64encode(var.token)}/v1"
    region   = "${var.region}/v1"
    password = "written-in-the-file-7Q"
  }
}
"#;
    let stack = Stack::new(&["random", "null"]);
    stack.write("main.tf", main_tf).init(Tf::V0_11).apply_with(
        Tf::V0_11,
        &["-var=token=t0ps3cret", "-var=region=north-pole"],
    );
    let state = stack.local_state();
    let password =
        state["modules"][0]["resources"]["random_password.1-db"]["primary"]["attributes"]["result"]
            .as_str()
            .unwrap();
    stack.write("main.tf", main_tf.replace("/v1", "/v2"));
    let vars = ["--var", "token=t0ps3cret", "--var", "region=north-pole"];

    let mut shown = vec![
        stack.tfuplift("scan", &[]).exits(2).text(),
        stack.tfuplift("scan", &["--json"]).exits(2).text(),
        stack
            .tfuplift("rewrite", &["--diff"])
            .says("password")
            .text(),
        stack
            .tfuplift("rehearse", &vars)
            .exits(2)
            .says("triggers.url")
            .says("north-pole/v2")
            .text(),
        stack
            .tfuplift("rehearse", &[&vars[..], &["--json"]].concat())
            .exits(2)
            .text(),
        stack
            .tfuplift("migrate", &[&vars[..], &["--yes", "--allow", "*"]].concat())
            .exits(0)
            .text(),
        stack.tfuplift("runbook", &[]).exits(0).text(),
        stack.tfuplift("runbook", &["--json"]).exits(0).text(),
    ];
    let records = files_in(&stack.dir().join(".tfuplift/journal"))
        .into_iter()
        .filter(|(path, _)| path.components().count() == 2);
    shown.extend(
        records
            .map(|(_, bytes)| String::from_utf8(bytes).unwrap())
            .chain([stack.read(".tfuplift/rehearsal.json")]),
    );
    for text in shown {
        for secret in [
            password,
            "t0ps3cret",
            "dDBwczNjcmV0",
            "written-in-the-file-7Q",
        ] {
            assert!(!text.contains(secret), "{secret} is in:\n{text}");
        }
    }
}

#[test]
fn secrets_in_collections_and_under_plain_names_reach_no_output() {
    let main_tf = r#"variable "db_passwords" {
  default = { dev = "hush-default" }
}
variable "word" { default = "hush-word" }
variable "given" { type = "map" }
variable "inherited" { type = "list" }

resource "null_resource" "1st" {
  triggers {
    all = "${var.db_passwords["prod"]} ${var.word} ${var.given["login"]} ${var.inherited[0]} ${var.given["size"]}/v1"
  }

  connection {
    password = "${coalesce(var.word, var.given["login"], var.inherited[0])}"
  }
}
"#;
    let given = r#"given={login = "hush-given", size = "large"}"#;
    let stack = Stack::new(&["null"]).with_env("TF_VAR_inherited", r#"["hush-inherited"]"#);
    stack.write("main.tf", main_tf).write(
        "terraform.tfvars",
        "db_passwords { prod = \"hush-file\" }\n",
    );
    stack
        .init(Tf::V0_11)
        .apply_with(Tf::V0_11, &["-var", given]);
    stack.write("main.tf", main_tf.replace("/v1", "/v2"));
    for (verb, option, evidence) in [
        ("scan", None, "1st"),
        ("rewrite", Some("--diff"), "prod = \"(sensitive)\""),
        ("rehearse", None, "large/v2"),
        ("rehearse", Some("--json"), "large/v2"),
        ("runbook", None, "1st"),
    ] {
        let args: Vec<&str> = ["--var", given].into_iter().chain(option).collect();
        let text = stack.tfuplift(verb, &args).says(evidence).text();
        assert!(!text.contains("hush"), "{verb}: {text}");
    }
}

#[test]
fn the_line_of_a_syntax_error_shows_no_secret() {
    let stack = Stack::new(&["null"]);
    stack.write(
        "main.tf",
        "locals {\n  passwords = {\n    prod = \"hush-broken\" ]\n  }\n}\n",
    );
    for verb in ["scan", "rehearse"] {
        let text = stack
            .tfuplift(verb, &[])
            .says("prod = \"(sensitive)\"")
            .text();
        assert!(!text.contains("hush"), "{verb}: {text}");
    }
}

#[test]
fn control_characters_are_shown_as_text() {
    let main_tf = "resource \"null_resource\" \"1a\" {\n  triggers {\n    a = \"${1} \u{1b}[31m v1\"\n  }\n}\n";
    let stack = Stack::applied(&["null"], main_tf).with_env("CLICOLOR_FORCE", "1");
    stack.write("main.tf", main_tf.replace("v1", "v2")).write(
        "odd\u{1b}]0;name.tf",
        "output \"1o\" {\n  value = \"a\"\n}\n",
    );
    for (verb, args) in [
        ("scan", &[][..]),
        ("rewrite", &["--diff"]),
        ("rehearse", &[]),
        ("runbook", &[]),
    ] {
        let text = stack.tfuplift(verb, args).says("odd").text();
        assert!(
            !text.contains("\u{1b}]") && !text.contains("\u{1b}[31m v"),
            "{verb}: {text:?}"
        );
    }
}
