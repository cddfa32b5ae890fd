//! What undo restores, and when it refuses.

use std::os::unix::fs::PermissionsExt;

use super::{DISKS, disks};
use crate::support::{Stack, Tf, command, run};

#[test]
fn files_keep_their_mode_and_line_ends_and_come_back_byte_for_byte() {
    let windows = DISKS.trim().replace('\n', "\r\n");
    let stack = Stack::applied(&["random"], &windows);
    let path = stack.dir().join("main.tf");
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o440)).unwrap();
    let mode = || std::fs::metadata(&path).unwrap().permissions().mode() & 0o777;

    stack.tfuplift("migrate", &["--yes"]).exits(0);
    let migrated = stack.read("main.tf");
    assert_eq!((migrated.matches('\n').count(), mode()), (migrated.matches("\r\n").count(), 0o440));

    stack.tfuplift("undo", &[]).exits(2).says("--yes").says("Revert their merge first");
    stack.tfuplift("undo", &["--yes"]).exits(0);
    assert_eq!((stack.read("main.tf"), mode()), (windows, 0o440));
    stack.tfuplift("undo", &["--yes"]).exits(0).says("no migration or rewrite to undo");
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
    let files = stack.write("main.tf", migrated).init(Tf::V0_12).apply(Tf::V0_12).files();
    stack.tfuplift("undo", &["--yes"]).exits(2).says("later apply");
    assert_eq!(stack.files(), files);
}

#[test]
fn undo_does_not_strand_a_state_that_came_after_the_commit() {
    let stack = Stack::new(&["random"]);
    stack.write("main.tf", DISKS).tfuplift("migrate", &["--yes"]).exits(0).says("has no state");
    stack.init(Tf::V0_12).apply(Tf::V0_12).tfuplift("undo", &["--yes"]).exits(2).says("strand");
}

#[test]
fn a_copied_checkout_undoes_itself_and_not_the_original() {
    let stack = disks();
    stack.tfuplift("migrate", &["--yes"]).exits(0);
    let files = stack.files();
    run(command("cp").arg("-R").arg(stack.dir()).arg(stack.root().join("copy"))).exits(0);
    let copy = stack.sibling("copy");
    copy.tfuplift("undo", &["--yes"]).exits(0);
    assert_eq!((copy.read("main.tf").as_str(), stack.files()), (DISKS, files));
}
