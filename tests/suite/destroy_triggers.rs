//! A destroy-time provisioner gets its values as triggers, in the files and the state together.

use crate::safety::assert_plans_nothing;
use crate::support::{Ran, Stack, Tf, run};

fn migrate(stack: &Stack, args: &[&str]) -> Ran {
    let binaries = [Tf::V0_11.path(), Tf::V0_12.path(), Tf::V1_15.path()];
    run(&mut stack.tfuplift_command(
        "migrate",
        &[&["--yes", "--to", "1.15"], args].concat(),
        &binaries,
    ))
}

/// The lines that the provisioners write when 1.15 destroys the stack.
fn destroyed(stack: &Stack) -> Vec<String> {
    stack
        .terraform(Tf::V1_15, &["destroy", "-auto-approve"])
        .exits(0);
    let mut lines: Vec<String> = stack.read("log").lines().map(str::to_owned).collect();
    lines.sort();
    lines
}

const FOR_0_11: &str = r#"
variable "zones" { default = ["east", "west"] }
variable "blank" { default = "" }

resource "null_resource" "1st" {
  count    = 2
  triggers { own = "x" }

  provisioner "local-exec" {
    when    = "destroy"
    command = "echo ${element(var.zones, count.index)}${var.blank} >> log"
  }
}

module "after" {
  source = "./after"
  id     = "${null_resource.1st.0.id}"
}
"#;
const AFTER: &str = r#"
variable "id" {}

resource "null_resource" "one" {
  count = 1

  provisioner "local-exec" {
    when    = "destroy"
    command = "echo ${var.id} >> log"
  }
}
"#;

#[test]
fn files_alone_are_stopped_or_guarded_until_the_state_has_the_values() {
    let stack = Stack::new(&["null"]);
    stack
        .write("main.tf", FOR_0_11)
        .write("after/main.tf", AFTER);
    stack.init(Tf::V0_11).apply(Tf::V0_11);
    let ids = stack.object_ids();
    let state = stack.local_state();
    let first = state["modules"][0]["resources"]["null_resource.1st.0"]["primary"]["id"]
        .as_str()
        .unwrap();

    stack
        .tfuplift("rewrite", &["--to", "1.15"])
        .exits(2)
        .says("the next plan replaces it");
    migrate(&stack, &["--files-only"]).exits(0);
    stack
        .try_init(Tf::V1_15, &[])
        .exits(1)
        .says("run_tfuplift_migrate_first");
    migrate(&stack, &[])
        .exits(0)
        .says("module.after.null_resource.one[0]: at_destroy_id");
    assert_plans_nothing(&stack, Tf::V1_15);
    assert_eq!(stack.object_ids(), ids);
    assert_eq!(destroyed(&stack), [first, "east", "west"]);
}

const FOR_0_12: &str = r#"
variable "own" { default = "old" }
variable "spare" { default = 1 }
variable "folder" { default = null }
variable "values" { default = { A = "a" } }

locals {
  triggers = { own = var.own }
}

resource "random_password" "p" { length = 12 }

resource "null_resource" "each" {
  for_each = { k = "v" }
  triggers = local.triggers

  provisioner "local-exec" {
    when        = destroy
    command     = "echo ${each.value} $A ${length(random_password.p.result)} >> log"
    environment = var.values
    working_dir = var.folder
  }
}

resource "null_resource" "spare" {
  count = var.spare

  provisioner "local-exec" {
    when    = destroy
    command = "echo ${var.own} >> log"
  }
}
"#;

#[test]
fn values_of_every_kind_are_kept_and_pending_changes_stay_in_the_plan() {
    let stack = Stack::new(&["null", "random"]);
    stack
        .write("main.tf", FOR_0_12)
        .init(Tf::V0_12)
        .apply(Tf::V0_12);

    migrate(&stack, &["--var", "own=new", "--var", "spare=0"])
        .exits(2)
        .says("triggers.own")
        .says("no lasting value for the trigger at_destroy_own of null_resource.spare[0]");
    assert_eq!(stack.read("main.tf"), FOR_0_12);

    migrate(&stack, &[]).exits(0);
    assert_plans_nothing(&stack, Tf::V1_15);
    assert_eq!(destroyed(&stack), ["old", "v a 12"]);
}

#[test]
fn a_module_without_a_state_gets_no_trigger_unasked() {
    let module = Stack::new(&["null"]);
    module.copy_from(crate::support::fixture(
        "reported/destroy-provisioner-variable",
    ));
    let files = module.files();
    module
        .tfuplift("rewrite", &["--to", "1.15"])
        .exits(2)
        .says("the next plan replaces it");
    assert_eq!(module.files(), files);
    module
        .tfuplift(
            "rewrite",
            &["--to", "1.15", "--allow", "destroy-provisioner"],
        )
        .exits(0);
    assert!(
        module
            .read("main.tf")
            .contains("self.triggers.at_destroy_zone")
    );
}
