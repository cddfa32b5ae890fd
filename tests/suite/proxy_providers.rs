//! Empty `provider` blocks of child modules, with the real binaries.

use crate::support::{Stack, Tf, run};

const ROOT: &str = r#"
provider "random" {
  alias = "west"
}

module "passed" {
  source = "./passed"

  providers = {
    "random"      = "random.west"
    "random.copy" = "random.west"
  }
}

module "alone" {
  source = "./alone"
}
"#;
const ALONE: &str = r#"provider "random" {
  version = ">= 2.0"
}

resource "random_id" "a" {
  byte_length = 4
}
"#;
const COPY: &str = r#"
provider "random" {
  alias = "copy"
}

resource "random_id" "b" {
  provider    = "random.copy"
  byte_length = 4
}
"#;

#[test]
fn the_target_plans_no_change_and_has_no_warning() {
    let stack = Stack::new(&["random@2.2.1"]);
    stack
        .write("main.tf", ROOT)
        .write("alone/main.tf", ALONE)
        .write("passed/main.tf", format!("{ALONE}{COPY}"))
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    let ids = stack.object_ids();
    let stack = stack.with_providers(&["random@2.2.1", "random@2.3.0"]);
    let args = ["--yes", "--to", "1.15", "--provider", "random=2.3.0"];
    let migrate = || {
        run(&mut stack.tfuplift_command("migrate", &args, &[Tf::V0_11.path(), Tf::V1_15.path()]))
    };
    migrate().exits(0);
    assert!(
        stack
            .read("passed/versions.tf")
            .contains("configuration_aliases = [random.copy]")
    );
    let plan = stack.init(Tf::V1_15).plan(Tf::V1_15, &[]).exits(0).text();
    assert!(!plan.contains("Warning"), "{plan}");
    assert_eq!(stack.object_ids(), ids);
    migrate().exits(0).says("Nothing to write");
}
