//! The rehearsal compares what no plan shows, and leads from a failure or a change to the operator's line.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{Ran, Stack, Tf, command, fixture, run};

fn tfuplift(stack: &Stack, verb: &str, target: Tf, args: &[&str]) -> Ran {
    let release = target.binary().release.to_string();
    let binaries = [Tf::V0_11.path(), Tf::V0_12.path(), target.path()];
    run(&mut stack.tfuplift_command(verb, &[&["--to", &release], args].concat(), &binaries))
}

/// The values before and after, by `ADDRESS PATH`, of all that needs review.
fn differences(ran: &Ran) -> BTreeMap<String, [Value; 2]> {
    let (report, mut found) = (ran.json(), BTreeMap::new());
    let rows = report["workspaces"][0]["migrated"]["planned"]["rows"]
        .as_array()
        .unwrap();
    for row in rows.iter().filter(|row| row["risk"] == "needs-review") {
        assert_eq!(row["origin"], "migration");
        for change in row["attributes"].as_array().unwrap() {
            let name = format!(
                "{} {}",
                row["address"].as_str().unwrap(),
                change["path"].as_str().unwrap()
            );
            found.insert(name, [change["before"].clone(), change["after"].clone()]);
        }
    }
    found
}

fn texts(before: &str, after: &str) -> [Value; 2] {
    [json!({"text": before}), json!({"text": after})]
}

/// A stack with provisioners of many kinds, and resources that have yet to be created.
fn legacy_stack() -> Stack {
    let stack = Stack::new(&["null", "random", "template"]);
    stack
        .copy_from(fixture("fixtures/unplanned/legacy"))
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    // These come after the apply, so that no connection is ever made.
    for name in ["pending.tf", "remote_override.tf"] {
        stack.write(name, stack.read(&format!("{name}.later")));
    }
    stack
}

fn only_an_edit_of_the_new_files_differs(target: Tf) {
    let stack = legacy_stack();
    tfuplift(&stack, "migrate", target, &["--files-only", "--yes"])
        .exits(0)
        .says("Verdict: Safe");
    stack.write(
        "main.tf",
        stack.read("main.tf").replace("\"blue", "\"green"),
    );

    let ran = tfuplift(&stack, "rehearse", target, &["--json"]).exits(2);
    let found = differences(&ran);
    assert_eq!(
        Vec::from_iter(found.keys()),
        [
            "data.template_file.deferred vars.name",
            "module.outer.module.inner.null_resource.json provisioner.local-exec.command",
            "module.outer.null_resource.overridden provisioner.local-exec.command",
            "null_resource.new triggers.name",
            "null_resource.remote connection.host",
            "null_resource.remote connection.password",
            "null_resource.script provisioner.local-exec.command",
            "output.new new",
            "random_id.id-1-disk[0] provisioner.local-exec.command",
            "random_id.id-1-disk[0] provisioner.local-exec.environment.WHEN",
            "random_id.id-1-disk[1] provisioner.local-exec.command",
            "random_id.id-1-disk[1] provisioner.local-exec.environment.WHEN",
        ]
    );
    assert_eq!(
        found["module.outer.null_resource.overridden provisioner.local-exec.command"],
        texts("echo hello in-BLUE-default", "echo hello in-GREEN-default")
    );
    assert_eq!(
        found["null_resource.new triggers.name"],
        texts("blue-known-after-apply", "green-known-after-apply")
    );
    // The password is the first seven characters of a secret.
    assert_eq!(
        found["null_resource.remote connection.password"],
        [json!("sensitive"), json!("sensitive")]
    );
    assert!(!ran.text().contains("blue-Zq") && !ran.text().contains("green-Z"));
    ran.says("provisioner.local-exec.command at outer/override.tf:3");
}

#[test]
fn provisioners_connections_and_unknown_values_are_compared_with_0_12() {
    only_an_edit_of_the_new_files_differs(Tf::V0_12);
}

#[test]
fn provisioners_connections_and_unknown_values_are_compared_with_1_15() {
    only_an_edit_of_the_new_files_differs(Tf::V1_15);
}

#[test]
fn each_instance_is_compared_and_a_new_failure_is_reported() {
    let stack = Stack::new(&["null", "random"]);
    stack
        .copy_from(fixture("fixtures/unplanned/modern"))
        .init(Tf::V0_12)
        .apply(Tf::V0_12);
    for args in [
        &["init"][..],
        &["add", "main.tf"],
        &["commit", "-m", "Start"],
    ] {
        let author = ["-c", "user.name=t", "-c", "user.email=t@example.com"];
        run(command("git")
            .current_dir(stack.dir())
            .args(author)
            .args(args))
        .exits(0);
    }
    stack.write(
        "main.tf",
        stack.read("main.tf").replace("\"blue\"", "\"green\""),
    );

    let ran = tfuplift(&stack, "rehearse", Tf::V1_15, &["--from", "HEAD", "--json"]).exits(2);
    let mut found = differences(&ran);
    let small = found.remove("random_id.disk[\"small\"] provisioner.local-exec.command");
    assert_eq!(
        small,
        Some(texts("echo small 1 2 blue", "echo small 1 2 green"))
    );
    assert_eq!(
        Vec::from_iter(found.keys()),
        ["null_resource.all provisioner.local-exec.command"]
    );
    ran.says("cannot evaluate provisioner.local-exec.command at main.tf:21");

    let allowed = [
        "--from",
        "HEAD",
        "--yes",
        "--allow",
        "random_id.*",
        "--allow",
        "null_resource.all",
    ];
    tfuplift(&stack, "migrate", Tf::V1_15, &allowed).exits(0);
    assert!(!stack.local_state().to_string().contains("tfuplift"));
}

/// The rewrite spreads the first lines out. 0.11 counts bytes, so it gives `local.short` one letter less.
const SHORTENED: &str = r#"variable "name" { default = "éclair" }
variable "sizes" { type = "map" }
variable "unused" { type = "list" default = [] }

locals {
  short = "${substr(var.name, 0, 3)}"
}

resource "null_resource" "disk" {
  triggers {
    script = <<EOT
echo start
echo ${lookup(var.sizes, local.short)}
EOT
  }
}

resource "null_resource" "greeting" {
  provisioner "local-exec" {
    command = "echo ${local.short}"
  }
}
"#;

#[test]
fn a_failure_and_a_change_cite_the_operator_s_line_and_the_finding_behind_them() {
    let stack = Stack::new(&["null"]);
    stack
        .write("main.tf", SHORTENED)
        .write("terraform.tfvars", "sizes = { \"éc\" = \"1\" }\n");
    stack.init(Tf::V0_11).apply(Tf::V0_11);
    let cause = "A possible cause is at main.tf:6: ";

    let failed = tfuplift(&stack, "rehearse", Tf::V0_12, &[]);
    assert_ne!(failed.code, 0);
    failed
        .says("plan failed: main.tf:13: ")
        .says("main.tf:13: echo ${lookup(var.sizes, local.short)}")
        .says(cause);

    stack.write(
        "terraform.tfvars",
        "sizes = { \"éc\" = \"1\", \"écl\" = \"1\" }\n",
    );
    tfuplift(&stack, "rehearse", Tf::V0_12, &[])
        .exits(2)
        .says(&format!(
            "provisioner.local-exec.command at main.tf:20. {cause}"
        ))
        .says("\"echo éc\" → \"echo écl\"");
}

#[test]
fn nothing_is_offered_for_acceptance_beside_a_failed_init() {
    let stack = Stack::applied(&["null"], "resource \"null_resource\" \"a\" {}\n");
    stack.write(
        "broken.tf",
        "module \"m\" {\n  source = \"./m\"\n  \"a b\" = 1\n}\n",
    );
    stack.write("m/main.tf", "");
    let ran = tfuplift(&stack, "rehearse", Tf::V0_12, &[])
        .says("init failed: broken.tf:3: ")
        .says("allows no argument called a b");
    assert!(!ran.text().contains("--allow"), "{}", ran.text());
}

#[test]
fn a_changed_provisioner_that_cannot_be_compared_is_named_and_needs_review_if_it_destroys() {
    // `bcrypt` gives another value each time.
    let main = r#"variable "word" { default = "a" }

resource "null_resource" "hashed" {
  provisioner "local-exec" {
    command = "${replace(bcrypt(var.word, 4), "/.+/", "true")}"
  }
}

resource "null_resource" "compared" {
  provisioner "local-exec" {
    command = "${replace(var.word, "/.+/", "true")}"
  }
}
"#;
    let stack = Stack::applied(&["null"], main);
    tfuplift(&stack, "rehearse", Tf::V0_12, &[])
        .exits(0)
        .says("1 argument could not be compared. Read their diff: null_resource.hashed.");

    stack.write(
        "main.tf",
        main.replace("    command", "    when = \"destroy\"\n    command"),
    );
    let ran = tfuplift(&stack, "rehearse", Tf::V0_12, &["--json"]).exits(2);
    assert_eq!(
        Vec::from_iter(differences(&ran).keys()),
        ["null_resource.hashed provisioner.local-exec.command"]
    );
    tfuplift(
        &stack,
        "rehearse",
        Tf::V0_12,
        &["--allow", "null_resource.hashed"],
    )
    .exits(0);
}
