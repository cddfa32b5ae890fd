//! States and stacks that a migration of some units must not harm.

use super::*;

#[test]
fn a_state_that_the_environment_chooses_stops_the_commit_until_each_is_listed() {
    let repository = Repository::of_disks();
    let top = &repository.top;
    fs::remove_dir_all(repository.path("live/prod")).unwrap();
    let values = disk_values(1, UNITS[0]);
    top.write("live/prod/disks/terraform.tfvars", &values);
    repository.apply(UNITS[1], "disks", &[]);
    fs::remove_dir_all(repository.path("live/prod")).unwrap();
    let root = top.read("live/terraform.tfvars");
    top.write(
        "live/terraform.tfvars",
        root.replace(
            "${path_relative_to_include()}",
            "${get_env(\"STAGE\", \"dev\")}/disks",
        ),
    );
    repository
        .tfuplift("migrate", "", &["--yes"])
        .exits(2)
        .says("comes from get_env");

    let entry = |name| {
        format!(
            "[[deployment]]\nstack = \"live/dev/disks\"\nname = \"{name}\"\nenv = {{ STAGE = \"{name}\" }}\n"
        )
    };
    top.write("tfuplift.toml", entry("dev") + &entry("prod"));
    repository
        .tfuplift("migrate", "", &["--yes"])
        .exits(0)
        .says("live/dev/disks:prod");
    top.write(
        "live/root.hcl",
        top.read("live/root.hcl").replace("\"dev\"", "\"prod\""),
    );
    repository.plans_nothing(Tf::V0_12, UNITS[0]);
}

#[test]
fn a_required_version_in_one_units_own_file_protects_no_other_unit() {
    let repository = Repository::of_disks();
    let own = "terraform {\n  required_version = \">= 0.11\"\n}\n";
    repository.top.write("live/dev/disks/version.tf", own);
    let ran = repository.tfuplift("migrate", "live/dev", &["--yes", "--to", "1.15"]);
    ran.exits(2).says("live/prod/disks cannot be left behind");
}

#[test]
fn plain_stacks_beside_units_are_named_and_cannot_change_a_units_module() {
    let top = Stack::new(&PROVIDERS);
    let call = |path| format!("module \"disks\" {{\n  source = \"{path}\"\n  size = 1\n}}\n");
    let state = "remote_state {\n  backend = \"local\"\n  generate = { path = \"backend.tf\", if_exists = \"overwrite\" }\n  \
                 config = { path = \"${get_terragrunt_dir()}/terraform.tfstate\" }\n}\n";
    fs::create_dir(top.dir().join(".git")).unwrap();
    top.write(
        "modules/disks/main.tf",
        DISKS.replace("backend \"consul\" {}", ""),
    )
    .write("modules/app/main.tf", call("../disks"))
    .write(
        "live/app/terragrunt.hcl",
        format!("terraform {{\n  source = \"../../modules//app\"\n}}\n{state}"),
    );
    let plain = top.sibling("stack/plain");
    plain
        .write("main.tf", call("../modules/disks"))
        .init(Tf::V0_11)
        .apply(Tf::V0_11);

    plain
        .tfuplift("migrate", &["--yes"])
        .exits(2)
        .says("modules/app also uses");
    top.tfuplift("migrate", &["--yes"])
        .exits(2)
        .says("they are not migrated: plain");
    top.tfuplift("rewrite", &["--diff"])
        .says("plain/main.tf")
        .says("modules/disks/main.tf");
}
