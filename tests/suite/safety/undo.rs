//! What undo restores, and when it refuses.

use std::os::unix::fs::PermissionsExt;

use super::{DISKS, assert_plans_nothing, disks, stops};
use crate::support::{Consul, Stack, Tf, command, run};

#[test]
fn files_keep_their_mode_and_line_ends_and_come_back_byte_for_byte() {
    let windows = DISKS.trim().replace('\n', "\r\n");
    let stack = Stack::applied(&["random"], &windows);
    let path = stack.dir().join("main.tf");
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o440)).unwrap();
    let mode = || std::fs::metadata(&path).unwrap().permissions().mode() & 0o777;

    stack.tfuplift("migrate", &["--yes"]).exits(0);
    let migrated = stack.read("main.tf");
    assert_eq!(
        (migrated.matches('\n').count(), mode()),
        (migrated.matches("\r\n").count(), 0o440)
    );

    stack
        .tfuplift("undo", &[])
        .exits(2)
        .says("--yes")
        .says(", in terraform.tfstate")
        .says("Revert their merge first");
    stack.tfuplift("undo", &["--yes"]).exits(0);
    assert_eq!((stack.read("main.tf"), mode()), (windows, 0o440));
    stack
        .tfuplift("undo", &["--yes"])
        .exits(0)
        .says("no migration or rewrite to undo");
}

#[test]
fn undo_discards_neither_an_edit_nor_an_apply() {
    let stack = disks();
    stack.tfuplift("migrate", &["--yes"]).exits(0);
    let migrated = stack.read("main.tf");
    stack
        .write("main.tf", migrated.clone() + "# mine\n")
        .tfuplift("undo", &["--yes"])
        .exits(2)
        .says("later edits of");
    let files = stack
        .write("main.tf", migrated)
        .init(Tf::V0_12)
        .apply(Tf::V0_12)
        .files();
    stack
        .tfuplift("undo", &["--yes"])
        .exits(2)
        .says("later apply");
    assert_eq!(stack.files(), files);
}

#[test]
fn undo_does_not_strand_a_state_that_came_after_the_commit() {
    let stack = Stack::new(&["random"]);
    stack
        .write("main.tf", DISKS)
        .tfuplift("migrate", &["--yes", "--allow", "no-state"])
        .exits(0)
        .says("has no state");
    stack
        .init(Tf::V0_12)
        .apply(Tf::V0_12)
        .tfuplift("undo", &["--yes"])
        .exits(2)
        .says("strand");
}

#[test]
fn a_copied_checkout_undoes_itself_and_not_the_original() {
    let stack = disks();
    stack.tfuplift("migrate", &["--yes"]).exits(0);
    let files = stack.files();
    run(command("cp")
        .arg("-R")
        .arg(stack.dir())
        .arg(stack.root().join("copy")))
    .exits(0);
    let copy = stack.sibling("copy");
    copy.tfuplift("undo", &["--yes"]).exits(0);
    assert_eq!(
        (copy.read("main.tf").as_str(), stack.files()),
        (DISKS, files)
    );
}

#[test]
fn undo_waits_until_git_no_longer_has_the_new_files() {
    let stack = disks();
    let git = |args: &[&str]| {
        let author = [
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.invalid",
        ];
        run(command("git")
            .current_dir(stack.dir())
            .args(author)
            .args(args))
        .exits(0);
    };
    git(&["init", "-q"]);
    git(&["add", "main.tf"]);
    git(&["commit", "-qm", "0.11"]);
    stack.tfuplift("migrate", &["--yes"]).exits(0);
    git(&["add", "main.tf", "versions.tf"]);
    git(&["commit", "-qm", "0.12"]);

    stops(&stack, "undo", &[])
        .says("Git has the new main.tf at HEAD")
        .says("--allow merged");
    git(&["revert", "--no-edit", "HEAD"]);
    stack.tfuplift("undo", &["--yes"]).exits(0);
    stack.init(Tf::V0_11).plan(Tf::V0_11, &[]).exits(0);
}

#[test]
fn undo_moves_nothing_back_under_files_that_keep_the_new_names() {
    let stack = disks();
    let by_hand = DISKS.replace("1-disk", "prefix_1-disk")
        + "terraform {\n  required_version = \">= 0.12\"\n}\n";
    stack
        .write("main.tf", &by_hand)
        .tfuplift("migrate", &["--yes"])
        .exits(0);
    stops(&stack, "undo", &[]).says("the files keep the new name");
    stack
        .tfuplift("undo", &["--yes", "--allow", "new-names-stay"])
        .exits(0);
}

#[test]
fn undo_restores_a_state_that_0_11_has_emptied() {
    let consul = Consul::start();
    let stack = Stack::applied(&["random"], &(consul.backend("app") + DISKS));
    let (stale, ids) = (
        stack.sibling("stale"),
        Stack::ids_in(&stack.pull(Tf::V0_11)),
    );
    stale.copy_from(stack.dir()).init(Tf::V0_11);
    stack
        .tfuplift("migrate", &["--yes"])
        .exits(0)
        .says("`state rm` empties the new state");
    stack.init(Tf::V0_12).apply(Tf::V0_12);
    stale
        .terraform(Tf::V0_11, &["state", "rm", "random_id.other"])
        .exits(0);
    assert_eq!(Stack::ids_in(&stack.pull(Tf::V0_12)), [""; 0]);

    stops(&stack, "migrate", &[]).says("has lost all its resources");
    stops(&stack, "undo", &[]).says("--allow emptied-state");
    stack
        .tfuplift("undo", &["--yes", "--allow", "emptied-state"])
        .exits(0);
    assert_eq!(Stack::ids_in(&stale.pull(Tf::V0_11)), ids);
    stack.tfuplift("migrate", &["--yes"]).exits(0);
    assert_plans_nothing(&stack, Tf::V0_12);
}

#[test]
fn undo_does_not_bring_back_what_was_destroyed_on_purpose() {
    let stack = disks();
    stack.tfuplift("migrate", &["--yes"]).exits(0);
    stack
        .init(Tf::V0_12)
        .terraform(Tf::V0_12, &["destroy", "-auto-approve"])
        .exits(0);
    stops(&stack, "undo", &[]).says("undo would discard a later apply");
}
