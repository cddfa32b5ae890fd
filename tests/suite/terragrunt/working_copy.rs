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

#[test]
fn a_stored_path_module_is_a_real_replacement_for_a_unit() {
    let repository = Repository::new("");
    let main = "resource \"random_id\" \"a\" {\n  byte_length = 4\n\n  keepers {\n    script = \"${path.module}/init.sh\"\n  }\n}\n";
    let top = &repository.top;
    top.write("live/app/terraform.tfvars", IN_PLACE)
        .write("live/app/main.tf", main);
    repository.apply_in_place(Tf::V0_11, "app");
    repository
        .tfuplift("migrate", "", &["--yes"])
        .exits(2)
        .says("the migration causes it")
        .says("write that value out");

    top.write(
        "live/app/main.tf",
        main.replace("${path.module}", &repository.path("live/app")),
    );
    repository.tfuplift("migrate", "", &["--yes"]).exits(0);
    repository.plans_nothing(Tf::V0_12, "app");
}

#[test]
fn a_workspace_that_the_copy_would_not_have_selected_stops_the_commit() {
    let repository = Repository::new("");
    let unit = repository.top.sibling("stack/live/app");
    unit.write("terraform.tfvars", IN_PLACE)
        .write("main.tf", ONE_ID);
    unit.init(Tf::V0_11);
    unit.terraform(Tf::V0_11, &["workspace", "new", "prod"])
        .exits(0);
    unit.apply(Tf::V0_11);
    repository
        .tfuplift("migrate", "", &["--yes"])
        .exits(2)
        .says("TF_WORKSPACE=prod");

    repository
        .tfuplift("migrate", "", &["--yes", "--allow", "unrehearsed"])
        .exits(0);
    repository
        .terragrunt(
            Tf::V0_12,
            "app",
            &["run", "--", "workspace", "select", "prod"],
        )
        .exits(0);
    repository.plans_nothing(Tf::V0_12, "app");
}

#[test]
fn hidden_files_that_a_unit_reads_are_copied() {
    let repository = Repository::new("");
    let main = r#"resource "random_id" "a" {
  byte_length = 4

  keepers {
    own    = "${file("${path.module}/.ssh/id.pub")}"
    shared = "${file("../keys/.token")}"
  }
}
"#;
    let top = &repository.top;
    top.write("live/app/terraform.tfvars", IN_PLACE)
        .write("live/app/main.tf", main)
        .write("live/app/.ssh/id.pub", "key")
        .write("live/keys/.token", "token")
        .write("live/other/.ssh/id.pub", "other key");
    repository.apply_in_place(Tf::V0_11, "app");
    repository.tfuplift("migrate", "", &["--yes"]).exits(0);
    repository.plans_nothing(Tf::V0_12, "app");
    assert!(!top.read("live/app/terragrunt.hcl").contains("other/"));
    repository.tfuplift("status", "", &[]).exits(0);
}

#[test]
fn units_of_the_current_form_keep_their_modules_and_their_local_state() {
    let repository = Repository::new("");
    let top = &repository.top;
    let call = "module \"m\" {\n  source = \"../../modules/m\"\n}\n";
    top.write("modules/m/main.tf", ONE_ID)
        .write("live/app/main.tf", call)
        .write("live/app/size.tf", "variable \"size\" {}\n")
        .write("live/app/.size.auto.tfvars", "size = 5\n")
        .write("live/app/terragrunt.hcl", "# Ours.\ninputs = {}\n");
    let unit = repository.apply_in_place(Tf::V0_12, "app");
    let before = unit.read("terragrunt.hcl");
    repository
        .tfuplift("migrate", "", &["--yes", "--to", "1.15"])
        .exits(0);
    assert!(unit.read("terragrunt.hcl").starts_with(&before));
    repository.plans_nothing(Tf::V1_15, "app");
    repository.tfuplift("status", "", &[]).exits(0);

    unit.write("more.tf", ONE_ID);
    repository
        .terragrunt(Tf::V1_15, "app", &["apply", "-auto-approve"])
        .exits(0);
    assert_eq!(unit.object_ids().len(), 2);
}

#[test]
fn vendored_modules_lie_in_the_folder_that_terragrunt_copies() {
    let repository = Repository::new("");
    let (top, theirs) = (&repository.top, repository.top.sibling("theirs"));
    let dir = theirs.dir().display().to_string();
    theirs.write("pool/main.tf", ONE_ID.replace("\"a\"", "\"2-pool\""));
    for args in [
        &["init", "-q"][..],
        &["add", "-A"],
        &["commit", "-qm", "One"],
        &["tag", "v1"],
    ] {
        repository.git(&[&["-C", &dir], args].concat());
    }
    let call = format!("module \"pool\" {{\n  source = \"git::file://{dir}//pool?ref=v1\"\n}}\n");
    top.write("modules/disks/main.tf", format!("{DISKS}\n{call}"))
        .write(
            "live/dev/disks/terraform.tfvars",
            old_unit("disks", "", "") + "size = 1\n",
        )
        .write("live/app/main.tf", &call)
        .write("live/app/terraform.tfvars", IN_PLACE);
    repository.apply("dev/disks", "disks", &[]);
    repository.apply_in_place(Tf::V0_11, "app");

    repository
        .tfuplift("migrate", "", &["--yes", "--vendor"])
        .exits(0);
    for unit in ["dev/disks", "app"] {
        repository.plans_nothing(Tf::V0_12, unit);
    }
}

#[test]
fn no_allowance_passes_a_unit_whose_state_would_go_to_the_cache() {
    let repository = Repository::new("");
    let main = format!("terraform {{\n  backend \"local\" {{}}\n}}\n\n{ONE_ID}");
    let state =
        "remote_state {\n  backend = \"local\"\n  config  = { path = \"terraform.tfstate\" }\n}\n";
    let top = &repository.top;
    top.write("live/app/main.tf", main)
        .write("live/app/terragrunt.hcl", state);
    repository.apply_in_place(Tf::V0_12, "app");
    let before = repository.files();
    let args = ["--yes", "--to", "1.15", "--allow", "terragrunt"];
    repository
        .tfuplift("migrate", "", &args)
        .says("state into its cache");
    assert_eq!(repository.files(), before);

    let absolute = state.replace(
        "terraform.tfstate",
        "${get_terragrunt_dir()}/terraform.tfstate",
    );
    top.write("live/app/terragrunt.hcl", absolute);
    repository.tfuplift("migrate", "", &args[..3]).exits(0);
    repository.plans_nothing(Tf::V1_15, "app");
}
