//! The pg backend, on a real PostgreSQL. It came in 0.12, so no journey starts at 0.11.

use super::{DISK_FOR_0_12, init_again, migrate, tfuplift};
use crate::safety::DISKS;
use crate::support::{Postgres, Stack, Tf};

const WORKSPACES: [&str; 2] = ["prod", "staging"];

fn applied(server: &Postgres) -> Stack {
    let stack = Stack::new(&["random"]);
    stack
        .write("backend.tf", server.backend())
        .write("main.tf", DISK_FOR_0_12);
    stack
        .try_init(Tf::V0_12, &[])
        .says("No existing workspaces");
    for name in WORKSPACES {
        stack
            .terraform(Tf::V0_12, &["workspace", "new", name])
            .exits(0);
        init_again(&stack, Tf::V0_12, &[]).exits(0);
        stack.apply(Tf::V0_12);
    }
    stack
}

#[test]
fn all_workspaces_go_to_1_x_unless_one_is_locked() {
    let server = Postgres::start();
    let stack = applied(&server);
    let states = |tf| WORKSPACES.map(|name| stack.in_workspace(name).pull(tf));
    let (files, before) = (stack.files(), states(Tf::V0_12));

    let refused = server.while_locked(|| migrate(&stack, Tf::V1_15, &[]));
    refused.exits(1).says("locked").says("rolled back");
    assert_eq!((stack.files(), states(Tf::V0_12)), (files, before.clone()));

    let said = migrate(&stack, Tf::V1_15, &[]).exits(0).text();
    assert!(!said.contains(Postgres::PASSWORD), "{said}");
    // Only 0.11 could push over the new state.
    assert!(said.contains("Undo cannot bring"), "{said}");
    init_again(&stack, Tf::V1_15, &[]).exits(0);
    for name in WORKSPACES {
        stack.in_workspace(name).plan(Tf::V1_15, &[]).exits(0);
    }
    let after = states(Tf::V1_15);
    assert_eq!(
        after.each_ref().map(Stack::ids_in),
        before.each_ref().map(Stack::ids_in)
    );

    let files = stack.files();
    tfuplift(&stack, Tf::V1_15, "undo", &["--yes"]).exits(1);
    assert_eq!((stack.files(), states(Tf::V1_15)), (files, after));
}

#[test]
fn a_state_that_came_from_0_11_and_was_never_applied_goes_to_tofu() {
    let server = Postgres::start();
    let stack = Stack::applied(&["random"], &DISKS.replace("1-disk", "disk"));
    let ids = stack.object_ids();
    stack.tfuplift("migrate", &["--yes"]).exits(0);
    stack
        .write("backend.tf", server.backend())
        .init_with(Tf::V0_12, &["-force-copy"]);
    migrate(&stack, Tf::Tofu, &[]).exits(0);
    stack.init(Tf::Tofu).plan(Tf::Tofu, &[]).exits(0);
    assert_eq!(Stack::ids_in(&stack.pull(Tf::Tofu)), ids);
}

#[test]
fn the_error_is_that_of_a_release_that_has_the_backend() {
    let server = Postgres::start();
    let stack = Stack::new(&["random"]);
    let backend = server.backend().replace("/postgres?", "/mistyped?");
    stack.write("main.tf", backend + DISK_FOR_0_12);
    let ran = tfuplift(&stack, Tf::V1_15, "rehearse", &["--to", "1.15"]);
    let said = ran.exits(1).says("\"mistyped\" does not exist").text();
    assert!(!said.contains(Postgres::PASSWORD), "{said}");
}
