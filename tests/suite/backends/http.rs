//! The http backend, against a stand-in.

use super::{DISK_FOR_0_12, init_again, migrate, tfuplift};
use crate::safety::{DISKS, wrapped};
use crate::support::{HttpStates, Stack, Tf, run};

#[test]
fn a_held_lock_changes_nothing_and_a_plain_init_follows_the_commit() {
    let server = HttpStates::start();
    let stack = Stack::applied(&["random"], &(server.backend("app") + DISKS));
    let before = (stack.files(), stack.pull(Tf::V0_11));
    server.set_locked("app", true);
    migrate(&stack, Tf::V1_15, &[])
        .exits(1)
        .says("locked")
        .says("rolled back");
    assert_eq!((stack.files(), stack.pull(Tf::V0_11)), before);

    server.set_locked("app", false);
    migrate(&stack, Tf::V1_15, &[]).exits(0);
    server.set_locked("app", true);
    let binaries = [Tf::V0_11, Tf::V0_12, Tf::V1_15].map(Tf::path);
    let undo =
        crate::support::run(&mut stack.tfuplift_command("undo", &["--yes"], &binaries)).exits(1);
    let undo =
        undo.says("The undo failed: the files and the states are still as the commit left them.");
    assert!(!undo.text().contains("rolled back"), "{}", undo.text());
    server.set_locked("app", false);
    init_again(&stack, Tf::V1_15, &[]).exits(0);
    stack.plan(Tf::V1_15, &[]).exits(0);
}

#[test]
fn undo_works_with_settings_that_0_11_lacks() {
    let server = HttpStates::start();
    let retries = "    retry_max = 3\n    retry_wait_min = 1\n    retry_wait_max = 2\n    address";
    let stack = Stack::new(&["random"]);
    stack
        .write(
            "backend.tf",
            server.backend("app").replace("    address", retries),
        )
        .write("main.tf", DISK_FOR_0_12)
        .init(Tf::V0_12)
        .apply(Tf::V0_12);
    migrate(&stack, Tf::V1_15, &[]).exits(0);
    tfuplift(&stack, Tf::V1_15, "undo", &["--yes"]).exits(0);
    stack.plan(Tf::V0_12, &[]).exits(0);
}

#[test]
fn a_target_that_is_led_to_another_state_neither_rehearses_nor_overwrites_it() {
    let server = HttpStates::start();
    let applied = |name: &str| {
        let stack = Stack::new(&["random"]);
        let main_tf = server.backend(name) + DISK_FOR_0_12;
        stack
            .write("main.tf", main_tf)
            .init(Tf::V0_12)
            .apply(Tf::V0_12);
        stack
    };
    let (stack, other) = (applied("app"), applied("other"));
    let (old, states) = (Tf::V0_12, || {
        [&stack, &other].map(|one| one.pull(Tf::V0_12))
    });
    let before = states();
    // It stands for an environment variable that only the target knows.
    let misled = "[ -f backend.tf.json ] && sed -i.old 's|/app|/other|g' backend.tf.json";
    let binaries = [
        Tf::V0_11.path(),
        old.path(),
        wrapped(&stack, Tf::V0_13, misled),
    ];
    let migrate =
        || run(&mut stack.tfuplift_command("migrate", &["--yes", "--to", "0.13"], &binaries));
    migrate().exits(2).says("finds another state");

    // If the rehearsal could not compare them, the push does.
    let fails_once = r#"[ "$2" = pull ] && mkdir "$WORK/failed" 2>/dev/null && exit 1"#;
    wrapped(&stack, Tf::V0_13, &format!("{misled}\n{fails_once}"));
    migrate().exits(1).says("finds another state");
    assert_eq!(states(), before);
}
