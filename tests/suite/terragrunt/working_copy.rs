//! Terragrunt 1.0 runs Terraform in a copy, also for a unit without a `source`.

use super::*;

#[test]
fn a_unit_without_a_source_keeps_its_local_state_and_its_modules() {
    let top = Stack::new(&PROVIDERS);
    top.write(
        "modules/disks/main.tf",
        DISKS.replace("backend \"consul\" {}", ""),
    );
    let unit = top.sibling("stack/live/app");
    unit.write("main.tf", "variable \"size\" {}\n\nmodule \"disks\" {\n  source = \"../../modules/disks\"\n  size = \"${var.size}\"\n}\n");
    unit.write(
        "terraform.tfvars",
        "terragrunt = {\n  prevent_destroy = true\n}\n\nsize = 1\n",
    );
    unit.init(Tf::V0_11).apply(Tf::V0_11);
    fs::create_dir(top.dir().join(".git")).unwrap();

    unit.tfuplift("migrate", &["--yes"]).exits(0);
    run_terragrunt(&unit, Tf::V0_12, &["plan"])
        .exits(0)
        .says("No changes");
    unit.write("terraform.tfvars", "size = 2\n");
    run_terragrunt(&unit, Tf::V0_12, &["apply", "-auto-approve"])
        .exits(0)
        .says("1 added, 0 changed, 0 destroyed");
    assert_eq!(unit.object_ids().len(), 2);
}
