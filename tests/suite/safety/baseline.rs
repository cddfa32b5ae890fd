//! The verdict knows where a change comes from, or says that it does not.

use super::stops;
use crate::support::{Stack, Tf, run};

const WORKERS: &str = "variable \"workers\" {\n  default = 1\n}\n\n\
                       resource \"random_id\" \"worker\" {\n  count       = \"${var.workers}\"\n  byte_length = 4\n}\n";
const MARK: &str = "terraform {\n  required_version = \">= 0.12\"\n}\n";

#[test]
fn files_that_someone_else_upgraded_get_no_trust() {
    let stack = Stack::applied(&["random"], WORKERS);
    stack.write(
        "main.tf",
        WORKERS.replace("default = 1", "default = 3") + MARK,
    );
    stops(&stack, "migrate", &[]).says("create  random_id.worker[1]  (cause unknown)");
    // 0.12 can plan these files, but that is no plan of today: it has never applied them.
    let binaries = [Tf::V0_11.path(), Tf::V0_12.path(), Tf::V1_15.path()];
    run(&mut stack.tfuplift_command("rehearse", &["--to", "1.15"], &binaries))
        .exits(2)
        .says("(cause unknown)");
}

#[test]
fn the_journal_gives_the_old_files_after_a_rewrite() {
    let stack = Stack::applied(&["random"], WORKERS);
    stack
        .write("main.tf", WORKERS.replace("default = 1", "default = 2"))
        .tfuplift("rewrite", &[])
        .exits(0);
    stack
        .tfuplift("rehearse", &[])
        .exits(0)
        .says("Terraform 0.11.14 →")
        .says("random_id.worker[1]    (already planned)");

    let rewritten = stack.read("main.tf");
    stack.write("main.tf", rewritten.replace("default = 2", "default = 3"));
    stops(&stack, "migrate", &[]).says("create  random_id.worker[2]  (the migration)");

    // A second run keeps the first one's knowledge of what was planned already.
    stack
        .write("main.tf", rewritten)
        .tfuplift("migrate", &["--yes"])
        .exits(0);
    stack
        .tfuplift("migrate", &["--yes"])
        .exits(0)
        .says("(already planned)")
        .says("Nothing to write");
}

/// The demo cluster with its migrated `kubernetes.tf` marked as kOps marks its own, and its state still at 0.11.
fn regenerated_cluster() -> Stack {
    let (rewritten, cluster) = (cluster(), cluster());
    rewritten
        .tfuplift("migrate", &["--yes", "--no-refresh"])
        .exits(0);
    let text = rewritten
        .read("kubernetes.tf")
        .replace("\">= 0.12\"", "\">= 0.12.0\"");
    cluster
        .write("kubernetes.tf", text)
        .write("provider.tf", rewritten.read("provider.tf"));
    cluster
}

fn cluster() -> Stack {
    let stack = Stack::new(&["aws"]);
    stack.copy_from(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/demo"));
    stack
}

#[test]
fn only_the_file_that_kops_generated_is_trusted_and_it_gets_no_pin() {
    let stack = regenerated_cluster();
    let vpc = |name: &str| {
        format!("resource \"aws_vpc\" \"{name}\" {{\n  cidr_block = \"10.9.0.0/16\"\n}}\n")
    };
    let generated = stack.read("kubernetes.tf") + &vpc("generated");
    stack
        .write("kubernetes.tf", &generated)
        .write("own.tf", vpc("own"));
    let stopped = stops(&stack, "migrate", &["--no-refresh"])
        .says("aws_vpc.own  (cause unknown)")
        .says("(regenerated)");
    assert!(!stopped.stdout.contains("--allow aws_vpc.generated"));

    stack
        .tfuplift(
            "migrate",
            &["--yes", "--no-refresh", "--allow", "aws_vpc.own"],
        )
        .exits(0);
    assert_eq!(stack.read("kubernetes.tf"), generated);
    assert!(
        stack
            .read("provider-pins/versions.tf")
            .contains("aws = \"~> 2.70.0\"")
    );
    assert!(
        stack
            .init(Tf::V0_12)
            .terraform(Tf::V0_12, &["providers"])
            .stdout
            .contains("provider.aws ~> 2.70.0")
    );
}

#[test]
fn a_name_of_the_operators_own_for_a_kops_volume_is_data_at_risk() {
    let stack = cluster();
    let scan = stack.tfuplift("scan", &["--json"]).exits(2).json();
    let mut keys = scan["renames"]
        .as_array()
        .unwrap()
        .iter()
        .map(|rename| rename["key"].as_str().unwrap());
    let rename = format!(
        "{}=mine",
        keys.find(|key| key.starts_with("aws_ebs_volume.")).unwrap()
    );
    stops(
        &stack,
        "migrate",
        &["--no-refresh", "--rename", &rename, "--allow", "*"],
    )
    .says("Verdict: Data at risk")
    .says("The next `kops update` writes aws_ebs_volume.ebs-")
    .says("--allow aws_ebs_volume.mine");
}

#[test]
fn an_update_names_its_attributes_in_the_report_and_the_runbook() {
    let stack = regenerated_cluster();
    stack.write(
        "kubernetes.tf",
        stack
            .read("kubernetes.tf")
            .replacen("\"gp2\"", "\"standard\"", 1),
    );
    stops(&stack, "migrate", &["--no-refresh"])
        .says("Needs review  update  aws_ebs_volume.")
        .says("changes type");
    stack.tfuplift("runbook", &[]).exits(0).says("changes type");
}
