//! The estate's file has to list every state that the changed files serve, and each of them once.

use super::{Repository, tfuplift_in};
use crate::safety::DISKS;
use crate::support::{Stack, Tf};

#[test]
fn a_state_that_the_file_leaves_out_lists_twice_or_misses_stops_the_commit() {
    let repository = Repository::local();
    let (root, file) = (&repository.root, "stacks/app/env/prod.backend");
    let (listed, settings) = (root.read("tfuplift.toml"), root.read(file));

    root.write(
        "tfuplift.toml",
        listed.trim_end().rsplit_once("\n\n").unwrap().0,
    );
    repository
        .stops(2, &[])
        .says("stacks/app/env/prod.backend names another state");

    root.write("tfuplift.toml", listed)
        .write(file, settings.replace("app-prod", "app-dev"));
    repository.stops(1, &[]).says("are the same state");

    root.write(file, settings.replace("app-prod", "app-prdo"));
    repository
        .stops(2, &[])
        .says("holds no state for stacks/app:prod");

    root.write(file, &settings);
    repository
        .stops(1, &["--only", "*app:dev", "--backend-config", "path=other"])
        .says("would lead stacks/app:dev to another state");

    root.write("stacks/new/main.tf", "module \"d\" {\n  source  = \"../../modules/disks\"\n  size    = 1\n  network = \"a\"\n}\n");
    repository
        .stops(2, &[])
        .says("Give that stack an entry in tfuplift.toml");
}

#[test]
fn each_workspace_needs_an_entry_and_can_be_chosen_by_its_name() {
    let stack = Stack::new(&["random"]);
    stack.write("main.tf", DISKS).init(Tf::V0_11);
    for name in ["dev", "prod"] {
        stack
            .terraform(Tf::V0_11, &["workspace", "new", name])
            .exits(0);
        stack.apply(Tf::V0_11);
    }
    let entry = "[[deployment]]\nstack = \".\"\n";

    stack.write("tfuplift.toml", format!("{entry}workspace = \"dev\"\n"));
    tfuplift_in(&stack, "migrate", &["--yes"])
        .exits(2)
        .says("The workspace prod has no entry");
    stack.write("tfuplift.toml", format!("{entry}workspace = \"prdo\"\n"));
    tfuplift_in(&stack, "migrate", &["--yes"])
        .exits(1)
        .says("no workspace \"prdo\"");

    stack.write("tfuplift.toml", entry);
    tfuplift_in(
        &stack,
        "migrate",
        &["--yes", "--to", "1.15", "--only", "*:dev"],
    )
    .exits(0)
    .says("Left behind: .:prod.");
    tfuplift_in(&stack, "migrate", &["--yes"])
        .exits(0)
        .says("0 files and 1 state");
    assert_eq!(
        stack.in_workspace("prod").planned(Tf::V1_15, &[]),
        [].into()
    );
}
