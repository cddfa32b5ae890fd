//! A stack's outputs keep their types and names for the stacks that read them, or those are named.

use super::{in_checkout, stops};
use crate::support::{Stack, Tf};

const OUTPUTS: &str = r#"
variable "size" {
  default = 3
}

resource "random_id" "a" {
  count       = 2
  byte_length = 4
}

output "is_prod" {
  value = "${var.size > 2}"
}

output "size" {
  value = "${var.size}"
}

output "lengths" {
  value = "${random_id.a.*.byte_length}"
}

output "facts" {
  value = "${map("count", length(random_id.a.*.id))}"
}

output "literal" {
  value = {
    bare     = 2
    computed = "${1 + 1}"
  }
}
"#;

fn modern_reader(state: &str, output: &str) -> String {
    format!(
        "data \"terraform_remote_state\" \"up\" {{\n  backend = \"local\"\n  config  = {{ path = \"{state}\" }}\n}}\n\n\
         locals {{\n  read = data.terraform_remote_state.up.outputs[\"{output}\"]\n}}\n"
    )
}

#[test]
fn each_output_is_stored_with_the_type_that_0_11_gave_it() {
    let stack = Stack::applied(&["random"], OUTPUTS);
    let before = stack.local_state()["modules"][0]["outputs"].clone();
    stack.tfuplift("migrate", &["--yes"]).exits(0);
    let after = stack.init(Tf::V0_12).apply(Tf::V0_12).local_state()["outputs"].clone();
    for (name, output) in before.as_object().unwrap() {
        assert_eq!(after[name]["value"], output["value"], "{name}");
    }
}

#[test]
fn an_output_that_changes_its_type_or_vanishes_names_its_readers() {
    let up = in_checkout(&[]);
    up.write(
        "main.tf",
        "output \"port\" {\n  value = \"80\"\n}\noutput \"host\" {\n  value = \"a\"\n}\n",
    )
    .apply(Tf::V0_11);
    up.write(
        "main.tf",
        "terraform {\n  required_version = \">= 0.12\"\n}\noutput \"port\" {\n  value = 80\n}\n",
    );
    up.write(
        "../down/port.tf",
        modern_reader("../stack/terraform.tfstate", "port"),
    );
    up.write(
        "../side/host.tf",
        modern_reader("${path.module}/../stack/terraform.tfstate", "host"),
    );
    stops(&up, "migrate", &[])
        .says("another type than the state has. It is read at ../down/port.tf:7")
        .says("no longer have this output. It is read at ../side/host.tf:7");
}

#[test]
fn a_renamed_output_stops_for_its_readers_and_not_for_those_of_other_states() {
    let net = in_checkout(&[]);
    net.write("main.tf", "output \"1vpc\" {\n  value = \"a\"\n}\n")
        .apply(Tf::V0_11);
    net.write("../other/main.tf", "")
        .write("../other/terraform.tfstate", "");
    net.write(
        "../unrelated/main.tf",
        modern_reader("../other/terraform.tfstate", "1vpc"),
    );
    net.tfuplift("rehearse", &[]).exits(0);

    let legacy = "data \"terraform_remote_state\" \"net\" {\n  backend = \"local\"\n  config { path = \"../${var.name}/terraform.tfstate\" }\n}\n\
                  output \"vpc\" {\n  value = \"${data.terraform_remote_state.net.1vpc}\"\n}\n";
    net.write("../app/main.tf", legacy).write(
        "../web/main.tf",
        modern_reader("../stack/terraform.tfstate", "1vpc"),
    );
    for verb in ["migrate", "rewrite"] {
        stops(&net, verb, &[])
            .says("../app/main.tf:6 reads the output 1vpc")
            .says("../web/main.tf:7 reads");
    }
    net.tfuplift("migrate", &["--yes", "--allow", "renamed-output"])
        .exits(0);
}

#[test]
fn an_output_that_is_removed_after_a_rewrite_is_missed_by_its_reader() {
    let stack = in_checkout(&["random"]);
    let resource = "resource \"random_id\" \"a\" {\n  byte_length = 4\n}\n";
    stack
        .write("main.tf", resource)
        .write(
            "outputs.tf",
            "output \"id_of\" {\n  value = \"${random_id.a.hex}\"\n}\n",
        )
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    let reader = format!(
        "data \"terraform_remote_state\" \"up\" {{\n  backend = \"local\"\n  config {{\n    path = \"{}\"\n  }}\n}}\n\
         output \"id\" {{\n  value = \"${{data.terraform_remote_state.up.id_of}}\"\n}}\n",
        stack.dir().join("terraform.tfstate").display()
    );
    stack.write("../reader/main.tf", reader);
    stack.tfuplift("rewrite", &[]).exits(0);
    stops(stack.write("outputs.tf", ""), "migrate", &[])
        .says("no longer have this output")
        .says("../reader/main.tf");
}
