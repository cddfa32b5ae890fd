//! Which state each `terraform_remote_state` reads, for each deployment.

use super::{Repository, tfuplift_in};
use crate::support::{RemoteService, Stack, Tf};

#[test]
fn a_reader_is_rehearsed_against_the_moved_state_also_without_a_refresh() {
    let repository = Repository::local();
    for target in ["0.12", "1.15"] {
        repository
            .tfuplift("rehearse", &["--to", target, "--no-refresh"])
            .exits(0)
            .says("Verdict: Safe");
    }
    repository
        .stops(1, &["--only", "stacks/app:*"])
        .says("It reads the state of stacks/network:dev, which this commit does not move");
}

fn read_of(name: &str, arguments: &str) -> String {
    format!(
        "data \"terraform_remote_state\" \"{name}\" {{\n  backend = \"local\"\n{arguments}\n}}\n"
    )
}

fn path(path: &str) -> String {
    format!("config {{\n path = \"{path}\"\n}}")
}

/// Stacks that were never applied, each with one entry. `more` is added to the file.
fn estate(stacks: &[(&str, String)], more: &str) -> Stack {
    let root = Stack::new(&[]);
    let mut listed = String::new();
    for (name, text) in stacks {
        root.write(format!("{name}/main.tf"), text);
        listed += &format!("[[deployment]]\nstack = \"{name}\"\n");
    }
    root.write("tfuplift.toml", listed + more);
    root
}

fn reads(root: &Stack) -> Vec<String> {
    let status = tfuplift_in(root, "status", &["--json"]).json();
    let rows = status["deployments"].as_array().unwrap().iter();
    rows.map(|row| format!("{} {}", row["id"].as_str().unwrap(), row["reads"]).replace('"', ""))
        .collect()
}

#[test]
fn settings_are_followed_through_variables_locals_functions_and_modules() {
    let through_module = r#"
variable "env" {}

variable "folders" {
  default = {
    dev = "b"
  }
}

locals {
  folder = "${var.env == "dev" ? lookup(var.folders, var.env) : lower("C")}"
}

module "1-read" {
  source = "../reader"
  file   = "${format("../%s/terraform.tfstate", local.folder)}"
}
"#;
    let empty = "output \"a\" {\n  value = \"a\"\n}\n";
    let stacks = [
        ("c", read_of("b", &path("../b/terraform.tfstate"))),
        ("b", empty.to_owned()),
    ];
    let more = "[[deployment]]\nstack = \"a\"\nname = \"dev\"\nstate = \"dev.tfstate\"\nvar = { env = \"dev\" }\n\
                [[deployment]]\nstack = \"a\"\nname = \"prod\"\nstate = \"prod.tfstate\"\nvar-file = [\"prod.tfvars\"]\n";
    let root = estate(&stacks, more);
    root.write("a/main.tf", through_module)
        .write("a/prod.tfvars", "env = \"prod\"\n")
        .write(
            "reader/main.tf",
            format!(
                "variable \"file\" {{}}\n{}",
                read_of("it", &path("${var.file}"))
            ),
        );

    assert_eq!(reads(&root), ["b []", "a:dev [b]", "c [b]", "a:prod [c]"]);
}

#[test]
fn cycles_and_reads_that_lead_nowhere_known_are_named() {
    let computed = read_of(
        "later",
        &path("../${substr(\"ab\", 0, 1)}/terraform.tfstate"),
    );
    let root = estate(
        &[
            ("a", read_of("b", &path("../b/terraform.tfstate"))),
            ("b", read_of("a", &path("../a/terraform.tfstate"))),
            (
                "c",
                computed + &read_of("other", &path("../elsewhere/terraform.tfstate")),
            ),
        ],
        "",
    );
    for folder in ["a", "b", "elsewhere"] {
        let stack = root.sibling("maker");
        stack
            .write("main.tf", "output \"a\" {\n  value = \"a\"\n}\n")
            .init(Tf::V0_11)
            .apply(Tf::V0_11);
        root.write(
            format!("{folder}/terraform.tfstate"),
            stack.read("terraform.tfstate"),
        );
        std::fs::remove_dir_all(stack.dir()).unwrap();
    }

    tfuplift_in(&root, "rehearse", &[])
        .says("These read each other's states, so none of them comes first: a, b.")
        .says("which state `data.terraform_remote_state.later` reads, so that was read as it is now: c.")
        .says("`data.terraform_remote_state.other` reads a state that the estate does not list");
}

#[test]
fn a_reader_of_a_remote_workspace_is_linked_to_its_source() {
    let service = RemoteService::start(&["net", "db-prod"]);
    let backend = |line: &str| service.backend(&format!("workspaces {{\n{line}\n}}\n"));
    let reader = |line: &str, more: &str| {
        let config =
            format!("config = {{\norganization = \"org\"\nworkspaces = {{\n{line}\n}}\n}}\n{more}");
        read_of("it", &config).replace("\"local\"", "\"remote\"")
    };
    let stacks = [
        ("a", reader("name = \"net\"", "")),
        ("b", reader("prefix = \"db-\"", "workspace = \"prod\"")),
        ("c", reader("name = \"db-prod\"", "")),
        ("d", reader("name = \"other\"", "")),
        ("net", backend("name = \"net\"")),
    ];
    let root = estate(
        &stacks,
        "[[deployment]]\nstack = \"db\"\nworkspace = \"prod\"\n",
    );
    root.write("db/main.tf", backend("prefix = \"db-\""));

    let mut found = reads(&service.serve(&root));

    found.sort();
    assert_eq!(
        found[..4],
        ["a [net]", "b [db:prod]", "c [db:prod]", "d []"]
    );
}
