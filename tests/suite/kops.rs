//! What kOps generates before and after a migration.

use crate::support::{Stack, Tf, command, fixture, run, script};

/// A cluster's file with the marks by which kOps' own are known.
fn generated(is_for_0_11: bool, vpc: &str, rule: &str) -> String {
    let (equals, floor) = if is_for_0_11 {
        (" =", "0.9.3")
    } else {
        ("", "0.12.0")
    };
    format!(
        r#"locals{equals} {{
  cluster_name = "8.example.com"
}}
output "cluster_name" {{
  value = "8.example.com"
}}
resource "null_resource" "{vpc}" {{
  triggers = {{
    KubernetesCluster = "8.example.com"
  }}
}}
resource "null_resource" "{rule}" {{
  triggers = {{
    port = "443"
  }}
}}
terraform{equals} {{
  required_version = ">= {floor}"
}}
"#
    )
}

#[test]
fn a_migrated_cluster_is_rehearsed_again_after_any_kops_update() {
    let stack = Stack::new(&["null"]);
    let regenerate =
        |is_for_0_11, vpc, rule| stack.write("kubernetes.tf", generated(is_for_0_11, vpc, rule));
    regenerate(true, "8-example-com", "https")
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    let ids = stack.object_ids();
    stack
        .tfuplift("migrate", &["--yes"])
        .exits(0)
        .says("Use kOps 1.22.0 or later: an older `kops update` brings back the old names. That kOps needs Terraform 0.15");

    for is_applied in [false, true] {
        if is_applied {
            stack.init(Tf::V0_12).apply(Tf::V0_12);
        }
        regenerate(true, "8-example-com", "https")
            .tfuplift("rehearse", &[])
            .exits(2)
            .says("a kOps older than 1.22.0 has regenerated them")
            .says("To rewrite these again, add --allow stale-checkout");
        let old_names = regenerate(false, "8-example-com", "https").tfuplift("rehearse", &[]);
        let old_names = old_names
            .exits(0)
            .says("A kOps older than 1.22.0 seems to have brought the old names back");
        assert!(!old_names.text().contains("failed"), "{}", old_names.text());
        regenerate(false, "prefix_8-example-com", "from-anywhere")
            .tfuplift("rehearse", &[])
            .exits(0)
            .says("→ null_resource.from-anywhere");
        regenerate(true, "8-example-com", "https")
            .tfuplift("migrate", &["--yes", "--allow", "stale-checkout"])
            .exits(0);
    }
    assert_eq!(stack.object_ids(), ids);
    stack.plan(Tf::V0_12, &[]).exits(0);
}

#[test]
fn the_volumes_get_a_command_for_snapshots_and_name_the_oldest_kops() {
    let stack = Stack::new(&["aws"]);
    stack.copy_from(fixture("../assets/demo"));
    let mut volumes = stack.object_ids();
    volumes.retain(|id| id.starts_with("vol-"));
    let rehearsed = stack.tfuplift("rehearse", &["--no-refresh"]).exits(0);
    let runbook = stack
        .tfuplift("runbook", &[])
        .says("Use kOps 1.18.3 or later")
        .says("Set `KOPS_TERRAFORM_0_12_RENAMED=ebs`")
        .stdout;
    assert!(
        runbook.contains("### 2. Rehearse") && runbook.contains("### 3. Snapshot 6 volumes"),
        "{runbook}"
    );
    let line = runbook
        .lines()
        .find(|line| line.contains("create-snapshot"))
        .unwrap();
    rehearsed.says(&format!(
        "Snapshot 6 volumes first; tfuplift does not. Run `{line}`"
    ));

    let bin = stack.root().join("bin");
    script(&bin.join("aws"), r#"echo "$@""#);
    let calls = run(command("/bin/sh").args(["-c", line]).env("PATH", bin)).exits(0);
    let call = |id| format!("ec2 create-snapshot --volume-id {id} --region us-east-1\n");
    assert_eq!(calls.stdout, volumes.iter().map(call).collect::<String>());
}
