//! `tfuplift.toml`, as people write it and get it wrong.

use super::tfuplift_in;
use crate::safety::DISKS;
use crate::support::{Stack, Tf};

#[test]
fn a_mistake_is_named_with_its_line() {
    let root = Stack::new(&[]);
    root.write("app/main.tf", DISKS);
    for (second_line, said) in [
        ("stak = \"app\"", "unknown field `stak`"),
        ("stack = \"gone\"", "cannot open this stack's folder"),
        (
            "env = { TF_WORKSPACE = \"a\" }\nstack = \"app\"",
            "TF_WORKSPACE would not be passed on",
        ),
        (
            "var = { zones = [\"a\"] }\nstack = \"app\"",
            "write this value in quotes",
        ),
        (
            "state = \"a.tfstate\"\nworkspace = \"a\"\nstack = \"app\"",
            "give `state` or `workspace`, not both",
        ),
        (
            "env = \"CONSUL_HTTP_TOKEN=hunter2hunter2\"\nstack = \"app\"",
            "string \"CONSUL_HTTP_TOKEN=(sensitive)",
        ),
        ("stack = \"app\"\nname = \"a*\"", "must not hold * or ?"),
        (
            "name = \"a:b\"\nstack = \"app\"",
            "must not be empty or hold a colon",
        ),
    ] {
        root.write("tfuplift.toml", format!("[[deployment]]\n{second_line}\n"));
        tfuplift_in(&root, "scan", &[])
            .exits(1)
            .says(said)
            .says("tfuplift.toml:2");
    }
    root.write(
        "tfuplift.toml",
        "[[deployment]]\nstack = \"app\"\n[[deployment]]\nstack = \"./app/\"\n",
    );
    tfuplift_in(&root, "scan", &[])
        .exits(1)
        .says("app is listed twice")
        .says("tfuplift.toml:4");
    std::fs::remove_file(root.dir().join("tfuplift.toml")).unwrap();
    tfuplift_in(&root, "rehearse", &[])
        .exits(1)
        .says("tfuplift discover > tfuplift.toml");
}

#[test]
fn the_teams_target_and_names_hold_in_a_file_that_windows_saved() {
    let app = Stack::applied(&["random"], DISKS);
    let text = "\u{feff}to = \"1.15\"\n\n[rename]\n\"random_id.1-disk\" = \"data\"\n\n[[deployment]]\nstack = \".\"\n";
    app.write("tfuplift.toml", text.replace('\n', "\r\n"));

    tfuplift_in(&app, "migrate", &["--yes"])
        .exits(0)
        .says("Terraform 1.15");

    assert!(app.read("main.tf").contains("\"data\""));
    assert_eq!(app.planned(Tf::V1_15, &[]), [].into());
    tfuplift_in(&app, "status", &[]).exits(0);
}

#[test]
fn a_commit_from_before_the_file_is_still_undone() {
    let app = Stack::applied(&["random"], DISKS);
    app.tfuplift("migrate", &["--yes"]).exits(0);
    app.write("../tfuplift.toml", "[[deployment]]\nstack = \"stack\"\n");

    app.tfuplift("undo", &["--yes"]).exits(0);

    assert_eq!(app.read("main.tf"), DISKS);
    app.plan(Tf::V0_11, &[]).exits(0);
}

#[test]
fn a_broken_file_fails_only_its_own_stack() {
    let app = Stack::applied(&["random"], DISKS);
    app.write("../broken/main.tf", "resource \"a\" {").write(
        "../tfuplift.toml",
        "[[deployment]]\nstack = \"stack\"\n[[deployment]]\nstack = \"broken\"\n",
    );
    let root = app.sibling("");

    tfuplift_in(&root, "rehearse", &[])
        .exits(2)
        .says("broken/main.tf:1")
        .says("Safe: No changes");
    tfuplift_in(&root, "migrate", &["--yes", "--only", "stack"]).exits(0);
}

#[test]
fn a_module_is_rewritten_with_the_values_of_every_environment() {
    let root = Stack::new(&[]);
    let call = "variable \"zones\" {\n  default = []\n}\n\nmodule \"m\" {\n  source = \"../m\"\n  zones  = \"${var.zones}\"\n}\n";
    root.write("m/main.tf", "variable \"zones\" {\n  default = []\n}\n")
        .write("a/main.tf", call)
        .write("b/main.tf", call)
        .write("vars/one", "zones = [\"x\"]\n\ntags {\n  a = \"b\"\n}\n")
        .write("tfuplift.toml", "[[deployment]]\nstack = \"a\"\n[[deployment]]\nstack = \"b\"\nvar-file = [\"../vars/one\"]\n");
    let before = root.files();

    tfuplift_in(&root, "rewrite", &[]).exits(0);

    assert!(root.read("vars/one").contains("tags = {"));
    assert!(!root.read("b/main.tf").contains("\"${var.zones}\""));
    tfuplift_in(&root, "scan", &[]).exits(0);
    tfuplift_in(&root, "undo", &["--yes"]).exits(0);
    assert_eq!(root.files(), before);
}
