//! Files that several stacks use.

use super::{DISKS, assert_plans_nothing};
use crate::support::{Stack, Tf, files_in};

const CALL: &str = "module \"disks\" {\n  source = \"../modules/disks\"\n}\n";

fn repository() -> Stack {
    let stack = Stack::new(&["random"]);
    stack.write("../.git/HEAD", "").write("../modules/disks/main.tf", DISKS);
    stack
}

fn applied<'a>(stack: &'a Stack, main_tf: &str) -> &'a Stack {
    stack.write("main.tf", main_tf).init(Tf::V0_11).apply(Tf::V0_11)
}

#[test]
fn stacks_that_share_a_module_migrate_and_undo_together() {
    let repository = repository();
    let (east, west) = (repository.sibling("east"), repository.sibling("west"));
    repository.write("../modules/wrapper/main.tf", CALL.replace("../modules/", "../"));
    applied(&east, CALL);
    applied(&west, &CALL.replace("modules/disks", "modules/wrapper"));
    let files = files_in(&repository.root());

    east.tfuplift("migrate", &["--yes", "--allow", "*"]).exits(2).says("The stack ../west also uses");
    assert_eq!(files_in(&repository.root()), files);

    east.tfuplift("migrate", &["../west", "--yes"]).exits(0);
    assert_plans_nothing(&east, Tf::V0_12);
    assert_plans_nothing(&west, Tf::V0_12);

    west.tfuplift("undo", &["--yes"]).exits(0);
    for stack in [east, west] {
        stack.init(Tf::V0_11).plan(Tf::V0_11, &[]).exits(0);
    }
}

#[test]
fn a_linked_file_is_shared_too_and_an_example_is_no_stack() {
    let repository = repository();
    let (east, west) = (repository.sibling("east"), repository.sibling("west"));
    repository
        .write("../modules/disks/examples/basic/main.tf", "module \"disks\" {\n  source = \"../..\"\n}\n");
    applied(&east, CALL).tfuplift("rehearse", &[]).exits(0);
    std::os::unix::fs::symlink("../modules/disks/main.tf", west.dir().join("disks.tf")).unwrap();
    east.tfuplift("rehearse", &[]).exits(2).says("../west");
}

#[test]
fn a_neighbour_is_found_in_a_hidden_folder_and_outside_any_checkout() {
    let east = Stack::new(&["random"]).sibling("east");
    applied(east.write("m/main.tf", DISKS), "module \"disks\" {\n  source = \"./m\"\n}\n");
    east.write("../.deploy/west/main.tf", "module \"disks\" {\n  source = \"../../east/m\"\n}\n");
    east.tfuplift("rehearse", &[]).exits(2).says("../.deploy/west");
}

#[test]
fn an_output_that_a_stack_of_the_same_migration_reads_is_not_renamed_in_silence() {
    let repository = repository();
    let (net, app) = (repository.sibling("net"), repository.sibling("app"));
    applied(&net, "output \"1vpc\" {\n  value = \"a\"\n}\n");
    let reads = "data \"terraform_remote_state\" \"net\" {\n  backend = \"local\"\n  config { path = \"../net/terraform.tfstate\" }\n}\n\
                 output \"vpc\" {\n  value = \"${data.terraform_remote_state.net.1vpc}\"\n}\n";
    applied(&app, reads);
    net.tfuplift("migrate", &["../app", "--yes"]).exits(2).says("../app/main.tf reads the output 1vpc");
    net.tfuplift("migrate", &["../app", "--yes", "--allow", "renamed-output"]).exits(0);
}
