//! Files that several stacks use.

use super::{DISKS, assert_plans_nothing, in_checkout, stops};
use crate::support::{Stack, Tf, files_in};

const CALL: &str = "module \"disks\" {\n  source = \"../modules/disks\"\n}\n";

fn repository() -> Stack {
    let stack = in_checkout(&["random"]);
    stack.write("../modules/disks/main.tf", DISKS);
    stack
}

fn applied<'a>(stack: &'a Stack, main_tf: &str) -> &'a Stack {
    stack
        .write("main.tf", main_tf)
        .init(Tf::V0_11)
        .apply(Tf::V0_11)
}

#[test]
fn stacks_that_share_a_module_migrate_and_undo_together() {
    let repository = repository();
    let (east, west) = (repository.sibling("east"), repository.sibling("west"));
    repository.write(
        "../modules/wrapper/main.tf",
        CALL.replace("../modules/", "../"),
    );
    applied(&east, CALL);
    applied(&west, &CALL.replace("modules/disks", "modules/wrapper"));
    let files = files_in(&repository.root());

    east.tfuplift("migrate", &["--yes", "--allow", "*"])
        .exits(2)
        .says("The stack ../west also uses");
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
    repository.write(
        "../modules/disks/examples/basic/main.tf",
        "module \"disks\" {\n  source = \"../..\"\n}\n",
    );
    applied(&east, CALL).tfuplift("rehearse", &[]).exits(0);
    std::os::unix::fs::symlink("../modules/disks/main.tf", west.dir().join("disks.tf")).unwrap();
    east.tfuplift("rehearse", &[]).exits(2).says("../west");
}

#[test]
fn a_neighbour_is_found_in_a_hidden_folder_and_outside_any_checkout() {
    let east = Stack::new(&["random"]).sibling("east");
    applied(
        east.write("m/main.tf", DISKS),
        "module \"disks\" {\n  source = \"./m\"\n}\n",
    );
    east.write(
        "../.deploy/west/main.tf",
        "module \"disks\" {\n  source = \"../../east/m\"\n}\n",
    );
    east.tfuplift("rehearse", &[])
        .exits(2)
        .says("../.deploy/west");
}

const KEY: &str = "variable \"strong\" {\n  default = \"false\"\n}\n\nvariable \"rules\" {\n  default = []\n}\n\n\
                   resource \"random_id\" \"key\" {\n  byte_length = 4\n\n  keepers {\n    strong = \"${var.strong}\"\n  }\n}\n";
const KEY_CALL: &str = "module \"key\" {\n  source = \"../modules/key\"\n  strong = true\n  rules  = [{ port = \"80\" }]\n}\n";

#[test]
fn rewrite_stops_for_the_stacks_that_call_the_module_and_takes_their_arguments_as_evidence() {
    let live = repository().sibling("live");
    let module = live.sibling("modules/key");
    module.write("main.tf", KEY);
    applied(&live, KEY_CALL);

    stops(&module, "rewrite", &[])
        .says("The stack ../../live also uses")
        .says("tfuplift rewrite");
    let diff = module
        .tfuplift("rewrite", &["--diff"])
        .exits(2)
        .says("list(map(string))");
    assert!(!diff.stdout.contains("live/"), "{}", diff.stdout);

    module.tfuplift("rewrite", &["../../live"]).exits(0);
    assert_plans_nothing(&live, Tf::V0_12);
}

#[test]
fn a_module_that_was_rewritten_first_still_gets_the_text_that_0_11_passed() {
    let live = repository().sibling("live");
    let elsewhere = Stack::new(&["random"]);
    live.write("../modules/key/main.tf", KEY);
    applied(&live, KEY_CALL);
    elsewhere
        .write("main.tf", KEY)
        .tfuplift("rewrite", &[])
        .exits(0);
    live.sibling("modules/key").copy_from(elsewhere.dir());

    live.tfuplift("migrate", &["--yes"]).exits(0);
    assert_plans_nothing(&live, Tf::V0_12);
}

#[test]
fn an_environment_that_is_called_test_is_a_stack() {
    let stack = in_checkout(&["random"]);
    let call = "module \"disks\" {\n  source = \"../modules/disks\"\n}\n";
    stack
        .write("../modules/disks/main.tf", super::DISKS)
        .write("main.tf", call)
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    stops(stack.write("../test/main.tf", call), "migrate", &[]).says("The stack ../test also uses");
}

#[test]
fn rewrite_leaves_a_value_that_may_change_in_a_deployed_stack_to_migrate() {
    let stack = Stack::new(&["random"]);
    let keeper = "resource \"random_id\" \"a\" {\n  byte_length = 4\n  keepers = { file = \"${path.module}/x\" }\n}\n";
    stack
        .write("m/main.tf", keeper)
        .write("main.tf", "module \"m\" {\n  source = \"./m\"\n}\n")
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    stops(&stack, "rewrite", &[]).says("only a plan shows what that changes");
    stack
        .tfuplift("rewrite", &["--allow", "absolute-path"])
        .exits(0);
}
