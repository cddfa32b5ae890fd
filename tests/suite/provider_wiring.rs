//! Each object keeps its provider's configuration where 0.11 let a module inherit an alias.

use std::collections::BTreeMap;

use crate::safety::assert_plans_nothing;
use crate::support::{Stack, Tf, run};

const ROOT: &str = r#"
provider "null" { alias = "1st" }
provider "null" { alias = "far" }
provider "null" { alias = "other" }

module "middle" {
  source    = "./middle"
  providers = { "null.far" = "null.other" }
}
"#;
const MIDDLE: &str = r#"
provider "null" {}
module "leaf" { source = "../leaf" }
"#;
const LEAF: &str = r#"
resource "null_resource" "first" { provider = "null.1st" }
resource "null_resource" "far" { provider = "null.far" }
resource "null_resource" "plain" {}
"#;

fn keeps_each_configuration(target: Tf) {
    let stack = Stack::new(&["null"]);
    stack
        .write("main.tf", ROOT)
        .write("middle/main.tf", MIDDLE)
        .write("leaf/main.tf", LEAF);
    stack.init(Tf::V0_11).apply(Tf::V0_11);
    // 0.11 ignores the entry of `providers`, since the module does not declare that alias.
    assert!(
        !stack
            .read("terraform.tfstate")
            .contains("provider.null.other")
    );

    let release = target.binary().release.to_string();
    let args = [
        "--yes",
        "--to",
        &release,
        "--rename",
        "provider.null.1st=first",
    ];
    run(&mut stack.tfuplift_command("migrate", &args, &[Tf::V0_11.path(), target.path()])).exits(0);
    assert_plans_nothing(&stack, target);
    // An apply records the configuration that the new files choose.
    let state = stack.apply(target).local_state();
    let mut providers = BTreeMap::new();
    for resource in state["resources"].as_array().unwrap() {
        providers.insert(
            resource["name"].as_str().unwrap(),
            resource["provider"].as_str().unwrap(),
        );
    }
    assert!(providers["first"].ends_with(".first"), "{providers:?}");
    assert!(providers["far"].ends_with(".far"), "{providers:?}");
    assert!(
        providers["plain"].starts_with("module.middle.provider"),
        "{providers:?}"
    );
}

#[test]
fn inherited_aliases_reach_0_13() {
    keeps_each_configuration(Tf::V0_13);
}

#[test]
fn inherited_aliases_reach_opentofu() {
    keeps_each_configuration(Tf::Tofu);
}
