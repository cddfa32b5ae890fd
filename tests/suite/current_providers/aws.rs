//! Stacks on each major release of the aws provider reach the current one, against an emulator.

use super::*;
use crate::support::Moto;

const CURRENT: &str = "aws@6.46.0";

/// A stack of the fixture's files, whose provider talks to `moto`.
fn stack(moto: &Moto, name: &str, old: &str, settings: &str) -> Stack {
    let stack = Stack::new(&[old, CURRENT]);
    stack
        .copy_from(fixture(&format!("upgrades/{name}")))
        .write("provider.tf", moto.provider(settings));
    stack
}

/// Applies with the old provider, upgrades, and checks that nothing is lost and nothing is left to do.
#[track_caller]
fn reaches_current(stack: &Stack, today: Tf, target: Tf, old: &str) -> Value {
    init(stack, today, &[old]);
    stack.apply(today);
    let (outputs, objects) = (stack.outputs(), stack.object_ids().len());
    let report = upgrade(stack, target);
    assert_eq!(report["verdict"], "safe");
    assert_at_rest(stack, target, &[CURRENT]);
    assert_eq!(stack.outputs(), outputs);
    assert_eq!(
        stack.object_ids().len(),
        objects + edits(&report, "imported").len()
    );
    report
}

#[test]
fn from_0_11_and_aws_2() {
    let moto = Moto::start();
    let settings = "s3_force_path_style = true\n  skip_get_ec2_platforms = true";
    let stack = stack(&moto, "aws-2", "aws@2.70.0", settings);
    let report = reaches_current(&stack, Tf::V0_11, Tf::V1_15, "aws@2.70.0");
    assert_eq!(edits(&report, "imported").len(), 4);
    assert_eq!(edits(&report, "new-id"), ["aws_db_instance.orders"]);
    assert!(
        stack
            .read("buckets.tf")
            .contains("# Restores depend on old versions.")
    );
}

#[test]
fn from_aws_3_with_repeated_and_dynamic_settings() {
    let moto = Moto::start();
    let stack = stack(&moto, "aws-3", "aws@3.74.1", "s3_force_path_style = true");
    let report = reaches_current(&stack, Tf::V1_15, Tf::V1_15, "aws@3.74.1");
    let imported = edits(&report, "imported");
    assert!(imported.contains(
        &"module.bucket[\"logs\"].aws_s3_bucket_lifecycle_configuration.this[0]".to_owned()
    ));
    assert!(!imported.iter().any(|address| address.starts_with("module.bucket[\"plain\"].aws_s3_bucket_versioning")));
    assert_eq!(edits(&report, "retyped"), ["aws_s3_object.readme"]);
}

#[test]
fn from_aws_4_on_a_terraform_without_import_blocks() {
    let moto = Moto::start();
    let stack = stack(&moto, "aws-4", "aws@4.67.0", "s3_use_path_style = true");
    let report = reaches_current(&stack, Tf::V1_3, Tf::V1_3, "aws@4.67.0");
    assert_eq!(
        edits(&report, "imported"),
        ["aws_s3_bucket_versioning.assets"]
    );
}

#[test]
fn from_aws_5_and_back() {
    let moto = Moto::start();
    let stack = stack(&moto, "aws-5", "aws@5.100.0", "s3_use_path_style = true");
    reaches_current(&stack, Tf::V1_15, Tf::V1_15, "aws@5.100.0");
    tfuplift(&stack, "undo", Tf::V1_15, &["--yes"]).exits(0);
    init(&stack, Tf::V1_15, &["aws@5.100.0"]);
    stack.plan(Tf::V1_15, &[]).exits(0);
}

#[test]
fn a_pending_change_that_the_new_provider_would_drop_needs_review() {
    let moto = Moto::start();
    let stack = Stack::new(&["aws@3.74.1", CURRENT]);
    let bucket = |inside: &str| {
        format!("resource \"aws_s3_bucket\" \"a\" {{\n  bucket = \"example-a\"\n{inside}}}\n")
    };
    let rule =
        "  lifecycle_rule {\n    enabled = true\n    expiration {\n      days = 1\n    }\n  }\n";
    stack
        .write("provider.tf", moto.provider("s3_force_path_style = true"))
        .write("main.tf", bucket(rule));
    init(&stack, Tf::V1_15, &["aws@3.74.1"]);
    stack.apply(Tf::V1_15).write("main.tf", bucket(""));
    tfuplift(
        &stack,
        "migrate",
        Tf::V1_15,
        &["--providers", "latest", "--yes"],
    )
    .exits(2)
    .says("changes lifecycle_rule")
    .says("may never make it");
}
