//! The estate's file has to list every state that the changed files serve, and each of them once.

use super::{Repository, tfuplift_in, two_states};
use crate::safety::DISKS;
use crate::support::{Consul, Stack, Tf};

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

#[test]
fn an_entry_that_leads_to_no_state_stops_the_commit_also_where_no_name_changes() {
    let stack = two_states("${var.env}");
    std::fs::remove_file(stack.dir().join("prod.tfstate")).unwrap();

    tfuplift_in(&stack, "migrate", &["--yes"])
        .exits(2)
        .says("holds no state for .:prod, but it is listed");

    tfuplift_in(&stack, "migrate", &["--yes", "--allow", "no-state"]).exits(0);
    tfuplift_in(&stack, "status", &[])
        .exits(0)
        .says("2 of 2 deployments, 1 of them without any state");
}

#[test]
fn the_environment_can_lead_an_entry_to_a_backend_with_workspaces_of_its_own() {
    let servers = [Consul::start(), Consul::start()];
    let addresses = servers.each_ref().map(Consul::address);
    let stack = Stack::new(&["random"]);
    let backend = "terraform {\n  backend \"consul\" {\n    path = \"app\"\n  }\n}\n";
    stack.write("main.tf", format!("{backend}{DISKS}"));
    for address in &addresses {
        let there = stack.with_env("CONSUL_HTTP_ADDR", address);
        there.init(Tf::V0_11);
        there
            .terraform(Tf::V0_11, &["workspace", "new", "eu"])
            .exits(0);
        there.apply(Tf::V0_11);
        std::fs::remove_dir_all(stack.dir().join(".terraform")).unwrap();
    }
    let entry = |name: &str, address: &str, more: &str| {
        format!(
            "[[deployment]]\nstack = \".\"\nname = \"{name}\"\nenv = {{ CONSUL_HTTP_ADDR = \"{address}\", TEAM = \"{name}\" }}\n{more}"
        )
    };
    let dev = entry("dev", addresses[0], "workspace = \"eu\"\n");

    stack.write(
        "tfuplift.toml",
        format!("{dev}{}", entry("prod", addresses[1], "")),
    );
    tfuplift_in(&stack, "status", &[])
        .exits(2)
        .says(".:dev/eu")
        .says(".:prod/eu");

    // Here the environments differ too, but both lead to one backend.
    stack.write(
        "tfuplift.toml",
        format!("{dev}{}", entry("rest", addresses[0], "")),
    );
    tfuplift_in(&stack, "status", &[])
        .exits(1)
        .says("are the same state");
    let default = entry("rest", addresses[0], "workspace = \"default\"\n");
    stack.write("tfuplift.toml", format!("{dev}{default}"));
    tfuplift_in(&stack, "rehearse", &["--allow", "no-state"]).exits(0);
}

#[test]
fn a_listed_copy_of_a_state_is_moved_too() {
    let stack = Stack::applied(&["random"], DISKS);
    stack.write("copy.tfstate", stack.read("terraform.tfstate")).write(
        "tfuplift.toml",
        "[[deployment]]\nstack = \".\"\nworkspace = \"default\"\n[[deployment]]\nstack = \".\"\nname = \"copy\"\nstate = \"copy.tfstate\"\n",
    );

    tfuplift_in(&stack, "migrate", &["--yes"])
        .exits(0)
        .says("and 2 states");

    stack
        .init(Tf::V0_12)
        .plan(Tf::V0_12, &["-state=copy.tfstate"])
        .exits(0);
}

/// The stacks `a` and `b`, which call one module.
fn two_stacks() -> Stack {
    let root = Stack::new(&["random"]).sibling("repo");
    root.write("m/main.tf", DISKS).write(
        "tfuplift.toml",
        "[[deployment]]\nstack = \"a\"\n[[deployment]]\nstack = \"b\"\n",
    );
    for name in ["repo/a", "repo/b"] {
        root.sibling(name)
            .write("main.tf", "module \"m\" {\n  source = \"../m\"\n}\n")
            .init(Tf::V0_11)
            .apply(Tf::V0_11);
    }
    root
}

#[test]
fn accepting_other_states_of_one_stack_accepts_none_of_another() {
    let root = two_stacks();
    for name in ["repo/a", "repo/b"] {
        root.sibling(name)
            .apply_with(Tf::V0_11, &["-state=prod.tfstate"]);
    }
    tfuplift_in(
        &root,
        "migrate",
        &["--yes", "--only", "a", "--allow", "other-state"],
    )
    .exits(0);

    tfuplift_in(&root, "migrate", &["--yes"])
        .exits(2)
        .says("b/prod.tfstate is another state");
}

#[test]
fn a_state_that_cannot_be_read_hides_no_other() {
    let stack = two_states("${var.env}");
    stack.apply_with(Tf::V0_11, &["-state=staging.tfstate", "-var=env=staging"]);
    stack.write("prod.tfstate", "{broken");

    let args = ["--yes", "--only", "*:dev", "--allow", "unread-state"];
    let ran = tfuplift_in(&stack, "migrate", &args)
        .exits(2)
        .says("staging.tfstate is another state")
        .says("Left behind: .:prod. The state could not be read");
    assert!(!ran.stdout.contains("prod.tfstate"), "{}", ran.stdout);
}

#[test]
fn a_stack_whose_workspaces_cannot_be_read_is_chosen_by_a_glob_for_one_of_them() {
    let root = two_stacks();
    let a = root.sibling("repo/a");
    a.terraform(Tf::V0_11, &["workspace", "new", "dev"])
        .exits(0);
    root.write("b/terraform.tfstate.d/dev/terraform.tfstate", "{broken");

    tfuplift_in(&root, "status", &["--only", "*:dev"])
        .exits(2)
        .says("not read");
    tfuplift_in(&root, "status", &["--only", "b:dev"])
        .exits(1)
        .says("terraform.tfstate.d/dev");
    tfuplift_in(&root, "status", &["--only", "*a*"]).exits(2);
}

#[test]
fn a_stack_that_calls_a_guarded_stack_is_not_migrated_alone() {
    let root = two_stacks();
    let b = root.sibling("repo/b");
    b.write("main.tf", "module \"a\" {\n  source = \"../a\"\n}\n")
        .init(Tf::V0_11)
        .apply(Tf::V0_11);

    tfuplift_in(&root, "migrate", &["--yes", "--only", "b"])
        .exits(2)
        .says("b calls the stack a as a module");
}

#[test]
fn a_guard_follows_the_files_to_a_later_target() {
    let root = two_stacks();
    for target in ["0.12", "1.15"] {
        tfuplift_in(&root, "migrate", &["--yes", "--only", "a", "--to", target]).exits(0);
        let guard = root.read("b/tfuplift-state-not-moved.tf");
        assert!(guard.contains(&format!("--to {target}")), "{guard}");
    }
}
