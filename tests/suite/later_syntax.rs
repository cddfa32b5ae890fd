//! What is rewritten for targets after 0.12, as their binaries judge it.

use crate::support::{Stack, Tf, run};

/// Valid for 0.12, with everything in it that later releases dropped.
const ROOT: &str = r#"terraform {
  required_version = "~> 0.12.0"
  experiments      = [variable_validation]

  required_providers {
    random = ">= 2.1"
  }
}

variable "zones" {
  type    = "list"
  default = ["a", 1]
}

provider "null" {
  alias   = "other"
  version = "~> 2.1"
}

resource "random_password" "db" {
  length = 12
}

module "pool" {
  source = "./pool"
  secret = random_password.db.result
}

resource "null_resource" "node" {
  provider   = "null.other"
  depends_on = ["module.pool"]

  triggers = {
    zones = jsonencode(list(var.zones, list(true, "x")))
    sizes = jsonencode(map("small", 1, var.zones[0], "2"))
  }

  provisioner "local-exec" {
    when    = "destroy"
    command = "echo ${jsonencode(list(var.zones, list(true, "x")))}"
  }
}

output "url" {
  value = module.pool.url
}

output "disk" {
  value = module.pool.disk
}
"#;

const POOL: &str = r#"variable "secret" {}

resource "random_id" "disk" {
  byte_length = 4

  lifecycle {
    ignore_changes = ["*"]
  }
}

output "url" {
  value = "db://${var.secret}"
}

output "disk" {
  value = random_id.disk.hex
}
"#;

fn migrates(stack: &Stack, from: Tf, to: Tf) {
    let (ids, outputs) = (stack.object_ids(), stack.outputs());
    let target = to.binary().release.to_string();
    run(&mut stack.tfuplift_command(
        "migrate",
        &["--yes", "--to", &target],
        &[from.path(), to.path()],
    ))
    .exits(0);
    assert_eq!(stack.planned(to, &[]), [].into());
    assert!(
        !stack
            .terraform(to, &["validate", "-no-color"])
            .exits(0)
            .text()
            .contains("Warning")
    );
    stack
        .terraform(to, &["fmt", "-check", "-recursive"])
        .exits(0);
    stack.apply(to);
    assert_eq!((stack.object_ids(), stack.outputs()), (ids, outputs));
}

fn applied_with_0_12() -> Stack {
    let stack = Stack::new(&["null", "random"]);
    stack
        .write("main.tf", ROOT)
        .write("pool/main.tf", POOL)
        .init(Tf::V0_12)
        .apply(Tf::V0_12);
    stack
}

#[test]
fn a_0_12_stack_reaches_opentofu() {
    let stack = applied_with_0_12();
    migrates(&stack, Tf::V0_12, Tf::Tofu);
    assert_eq!(stack.read("main.tf").matches("sensitive").count(), 1);
    assert!(
        stack
            .read("pool/versions.tf")
            .contains("source = \"hashicorp/random\"")
    );
}

#[test]
fn a_0_13_stack_reaches_1_15() {
    let stack = applied_with_0_12();
    run(&mut stack.tfuplift_command(
        "migrate",
        &["--yes", "--to", "0.13"],
        &[Tf::V0_12.path(), Tf::V0_13.path()],
    ))
    .exits(0);
    assert!(stack.read("main.tf").contains("map(\"small\""));
    stack.init(Tf::V0_13).apply(Tf::V0_13);
    migrates(&stack, Tf::V0_13, Tf::V1_15);
}
