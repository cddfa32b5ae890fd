//! Upgrades of the providers that need no cloud.

use super::*;
use crate::support::script;

const OLD: [&str; 5] = [
    "local@1.4.0",
    "null@2.1.2",
    "random@2.3.0",
    "template@2.2.0",
    "tls@2.2.0",
];
const CURRENT: [&str; 5] = [
    "cloudinit@2.4.0",
    "local@2.9.0",
    "null@3.3.0",
    "random@3.9.0",
    "tls@4.3.0",
];

fn applied(name: &str, tf: Tf) -> Stack {
    let stack = Stack::new(&[OLD, CURRENT].concat());
    init(
        stack.copy_from(fixture(&format!("upgrades/{name}"))),
        tf,
        &OLD,
    );
    stack.apply(tf);
    stack
}

#[test]
fn certificates_are_kept_and_undo_brings_the_old_state_back() {
    let stack = applied("certificates", Tf::V0_11);
    let (files, ids, outputs) = (stack.files(), stack.object_ids(), stack.outputs());
    let report = upgrade(&stack, Tf::V1_15);
    assert!(edits(&report, "settled").contains(&"tls_locally_signed_cert.node".to_owned()));
    assert!(!report.to_string().contains("PRIVATE KEY"));
    assert_eq!(
        (stack.object_ids(), stack.outputs()),
        (ids.clone(), outputs)
    );
    assert_eq!(upgrade(&stack, Tf::V1_15)["status"], "nothing-to-do");
    assert_at_rest(&stack, Tf::V1_15, &CURRENT);

    tfuplift(&stack, "undo", Tf::V1_15, &["--yes"]).exits(0);
    assert_eq!(
        stack.files()[Path::new("main.tf")],
        files[Path::new("main.tf")]
    );
    assert_eq!(stack.object_ids(), ids);
}

#[test]
fn an_edit_that_is_not_applied_yet_is_never_settled() {
    let stack = applied("certificates", Tf::V0_11);
    let original = stack.read("main.tf");
    let rehearse_with = |old: &str, new: &str| {
        stack.write("main.tf", original.replace(old, new));
        let args = ["--providers", "latest", "--json"];
        tfuplift(&stack, "rehearse", Tf::V1_15, &args)
            .exits(2)
            .json()
    };
    let report = rehearse_with("node.example.com", "other.example.com");
    let (request, certificate) = ("tls_cert_request.node", "tls_locally_signed_cert.node");
    assert_eq!(
        report["blockers"],
        serde_json::json!([request, certificate])
    );
    assert!(!report.to_string().contains("may never make it"));

    // The new provider would only store the other key, where the old one makes a request with it.
    let report = rehearse_with("tls_private_key.node.private", "tls_private_key.ca.private");
    assert!(report.to_string().contains("may never make it"));
}

#[test]
fn templates_render_the_same_text_without_their_provider() {
    let stack = applied("templates", Tf::V1_15);
    let (ids, outputs) = (stack.object_ids().len(), stack.outputs());
    upgrade(&stack, Tf::V1_15);
    assert!(
        !stack
            .read("terraform.tfstate")
            .contains("hashicorp/template")
    );
    assert!(!stack.read(".terraform.lock.hcl").contains("template"));
    assert_at_rest(&stack, Tf::V1_15, &CURRENT);
    stack.apply(Tf::V1_15);
    assert_eq!((stack.object_ids().len(), stack.outputs()), (ids, outputs));
}

#[test]
fn opentofu_gets_the_same() {
    let stack = applied("certificates", Tf::V0_11);
    upgrade(&stack, Tf::Tofu);
    assert_at_rest(&stack, Tf::Tofu, &CURRENT);
}

#[test]
fn reviewed_files_are_guarded_until_the_state_follows() {
    let stack = applied("certificates", Tf::V0_11);
    tfuplift(&stack, "migrate", Tf::V1_15, &["--yes"]).exits(0);
    init(&stack, Tf::V1_15, &OLD);
    let (state, args) = (
        stack.read("terraform.tfstate"),
        ["--providers", "latest", "--files-only", "--yes"],
    );
    tfuplift(&stack, "migrate", Tf::V1_15, &args)
        .exits(0)
        .says("tls=2.2.0..4.3.0");
    assert_eq!(stack.read("terraform.tfstate"), state);
    stack
        .plan(Tf::V1_15, &[])
        .exits(1)
        .says("run_tfuplift_migrate_first");
    tfuplift(&stack, "migrate", Tf::V1_15, &["--yes", "--allow", "*"])
        .exits(2)
        .says("with its --provider options");
    tfuplift(
        &stack,
        "migrate",
        Tf::V1_15,
        &["--provider", "tls=2.2.0..4.3.0", "--yes"],
    )
    .exits(0)
    .says("Plan today: No changes");
    assert_at_rest(&stack, Tf::V1_15, &CURRENT);
}

#[test]
fn options_that_cannot_be_honoured_are_refused() {
    let stack = applied("certificates", Tf::V0_11);
    let files = stack.files();
    for (target, args, reason) in [
        (
            Tf::V1_15,
            &["--providers", "latest", "--no-refresh"][..],
            "--no-refresh would mislead",
        ),
        (
            Tf::V0_12,
            &["--providers", "latest"],
            "Terraform 1.0 or later",
        ),
        (
            Tf::V1_15,
            &["--provider", "tsl=4"],
            "no stack uses a provider named \"tsl\"",
        ),
        (
            Tf::V1_15,
            &["--provider", "tls=2.0.0"],
            "cannot read the state of a later release",
        ),
        (
            Tf::V1_15,
            &["--provider", "tls=9"],
            "has no tls 9, only 2.2.0, 4.3.0",
        ),
        (
            Tf::V1_15,
            &["--provider", "tls=new"],
            "is not a provider version",
        ),
    ] {
        tfuplift(&stack, "migrate", target, &[args, &["--yes"]].concat())
            .exits(1)
            .says(reason);
    }
    assert_eq!(stack.files(), files);
}

#[test]
fn a_workspace_that_the_new_provider_would_harm_is_not_left_behind() {
    let stack = applied("certificates", Tf::V0_11);
    tfuplift(&stack, "migrate", Tf::V1_15, &["--yes"]).exits(0);
    init(&stack, Tf::V1_15, &OLD);
    stack
        .terraform(Tf::V1_15, &["workspace", "new", "dev"])
        .exits(0);
    let files = stack.apply(Tf::V1_15).files();
    let args = ["--providers", "latest", "--only", "*dev", "--yes"];
    tfuplift(&stack, "migrate", Tf::V1_15, &args)
        .exits(2)
        .says("has to follow the new files and providers");
    assert_eq!(stack.files(), files);
}

#[test]
fn the_locked_version_is_todays_even_if_it_is_not_at_hand() {
    let stack = Stack::new(&["tls@2.2.0", "tls@4.3.0"]);
    stack.write(
        "main.tf",
        "resource \"tls_private_key\" \"a\" {\n  algorithm = \"ECDSA\"\n}\n",
    );
    init(&stack, Tf::V1_15, &["tls@3.1.0"]);
    std::fs::remove_dir_all(stack.apply(Tf::V1_15).dir().join(".terraform")).unwrap();
    let report = tfuplift(
        &stack,
        "rehearse",
        Tf::V1_15,
        &["--providers", "latest", "--json"],
    )
    .json();
    assert_eq!(report["providers"][0]["today"], "3.1.0");
}

#[test]
fn the_files_of_a_state_that_is_not_settled_with_them_are_not_written() {
    let stack = applied("certificates", Tf::V0_11);
    let (files, args) = (stack.files(), ["--providers", "latest", "--yes"]);
    tfuplift(&stack, "rewrite", Tf::V1_15, &args)
        .exits(2)
        .says("has to follow the new providers");
    assert_eq!(stack.files(), files);
    std::fs::remove_file(stack.dir().join("terraform.tfstate")).unwrap();
    tfuplift(&stack, "migrate", Tf::V1_15, &args)
        .exits(2)
        .says("--allow no-state");
}

#[test]
fn a_wrapper_that_hides_the_exit_code_of_a_plan_hides_no_change() {
    let stack = applied("certificates", Tf::V0_11);
    let (wrapper, real) = (stack.root().join("wrapped/terraform"), Tf::V1_15.path());
    script(
        &wrapper,
        &format!(
            "'{}' \"$@\"; code=$?; [ $code = 2 ] || exit $code",
            real.display()
        ),
    );
    let args = ["--to", "1.15", "--providers", "latest", "--yes"];
    run(&mut stack.tfuplift_command("migrate", &args, &[Tf::V0_11.path(), wrapper])).exits(0);
    assert_at_rest(&stack, Tf::V1_15, &CURRENT);
}

#[test]
fn an_unreadable_file_is_named_and_not_the_provider_that_it_uses() {
    let stack = Stack::new(&["tls@2.2.0", "tls@4.3.0"]);
    stack.write("main.tf", "resource \"tls_private_key\" \"a\" {{\n");
    let said = tfuplift(&stack, "scan", Tf::V1_15, &["--provider", "tls=4"]);
    said.exits(2).says("[unreadable]").says("main.tf:1");
}
