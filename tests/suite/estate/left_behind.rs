//! `--only` leaves a deployment behind only where the new files cannot harm it.

use super::{ALL, PROD, Repository, tfuplift_in, two_states};
use crate::support::{Stack, Tf, run};

const GUARD: &str = "tfuplift-state-not-moved.tf";

/// Writes the files alone, and moves the states from a clone that has them. Gives that clone.
fn reviewed_and_moved(repository: &Repository) -> Repository {
    repository
        .tfuplift("migrate", &["--yes", "--files-only"])
        .exits(0);
    let later = repository.committed_and_cloned("later");
    later
        .tfuplift("migrate", &["--yes", "--from", "HEAD~1"])
        .exits(0);
    later
}

#[test]
fn a_state_that_0_12_would_destroy_is_not_left_behind() {
    Repository::local()
        .stops(2, &["--only", "*:dev"])
        .says("stacks/app:prod cannot be left behind: its state has module.disks.random_id.1-disk");
}

#[test]
fn a_stack_that_shares_a_changing_module_is_rewritten_and_guarded() {
    let repository = Repository::local();
    let network = repository.stack("network");

    tfuplift_in(&network, "migrate", &["--yes"])
        .exits(0)
        .says("Left behind: stacks/app:dev, stacks/app:prod.");

    repository.plan(Tf::V0_12, PROD[0]).exits(0);
    repository
        .plan(Tf::V0_12, PROD[1])
        .exits(1)
        .says("The state has not been moved yet");
    repository
        .stops(2, &["--only", "stacks/app:dev"])
        .says("stacks/app:prod cannot be left behind");
    // The journal of this checkout has the baseline.
    repository
        .tfuplift("migrate", &["--yes"])
        .exits(0)
        .says("1 file and 2 states");
    repository.assert_settled(Tf::V0_12, &ALL);
}

#[test]
fn the_command_after_a_review_moves_only_what_was_chosen() {
    let repository = Repository::local();
    let root = &repository.root;
    let binaries = [Tf::V0_11, Tf::V0_12, Tf::V1_15].map(Tf::path);
    let tfuplift = |verb, args: &[&str]| run(&mut root.tfuplift_command(verb, args, &binaries));
    let dev = ["--yes", "--to", "1.15", "--only", "*:dev"];
    let pull_request = tfuplift("migrate", &[&dev[..], &["--files-only"]].concat());
    let pull_request = pull_request.exits(0).stdout;
    assert!(pull_request.contains("Left behind"), "{pull_request}");
    for text in [pull_request, root.read(&format!("stacks/app/{GUARD}"))] {
        assert!(text.contains("--to 1.15 --only '*:dev'"), "{text}");
    }

    tfuplift("migrate", &dev).exits(0);
    tfuplift("verify", &[])
        .exits(0)
        .says("Not migrated yet, and so not planned: stacks/app:prod");
}

#[test]
fn dev_first_and_then_the_rest_is_undone_one_commit_at_a_time() {
    let repository = Repository::local();
    let root = &repository.root;
    let binaries = [Tf::V0_11, Tf::V0_12, Tf::V1_15].map(Tf::path);
    let tfuplift = |verb, args: &[&str]| run(&mut root.tfuplift_command(verb, args, &binaries));
    tfuplift("migrate", &["--yes", "--to", "1.15", "--only", "*:dev"])
        .exits(0)
        .says("`tfuplift status` lists all that is left")
        .says("add `-reconfigure` to `init`");
    tfuplift("migrate", &["--yes", "--to", "1.15"]).exits(0);
    let runbook = tfuplift("runbook", &[]).exits(0).stdout;
    for part in [
        "For the commit of `stacks/network:prod`, `stacks/app:prod`:",
        "Then check that the old release",
    ] {
        assert_eq!(runbook.matches(part).count(), 1, "{runbook}");
    }

    tfuplift("undo", &["--yes"]).exits(2);
    tfuplift("undo", &["--yes", "--allow", "new-names-stay"]).exits(0);
    tfuplift("verify", &[])
        .exits(0)
        .says("Not migrated yet, and so not planned: stacks/app:prod, stacks/network:prod");
    tfuplift("undo", &["--yes"]).exits(0);
    repository.assert_settled(Tf::V0_11, &ALL);
}

#[test]
fn undo_does_not_take_the_files_from_a_state_that_has_followed_them() {
    let repository = Repository::local();
    reviewed_and_moved(&repository);

    repository
        .tfuplift("undo", &["--yes"])
        .exits(2)
        .says("undo would strand");
}

#[test]
fn a_state_whose_plan_is_safe_stays_as_it_is() {
    let stack = two_states("${var.env}");
    let prod = stack.read("prod.tfstate");

    let only_dev = ["--yes", "--only", "*:dev"];
    tfuplift_in(&stack, "migrate", &only_dev)
        .exits(0)
        .says("A plan shows that the new files do no harm there");

    assert_eq!(stack.read("prod.tfstate"), prod);
    for name in ["dev", "prod"] {
        let args = [format!("-state={name}.tfstate"), format!("-var=env={name}")];
        stack
            .init(Tf::V0_12)
            .plan(Tf::V0_12, &[&args[0], &args[1]])
            .exits(0);
    }
}

#[test]
fn a_change_that_only_the_other_state_would_get_stops_it() {
    // 0.11 counts the bytes of a text and 0.12 its characters, and no rewrite can keep that.
    let stack =
        two_states(r#"${var.env == "prod" ? substr(replace(var.env, "p", "é"), 0, 2) : "a"}"#);

    tfuplift_in(&stack, "migrate", &["--yes", "--only", "*:dev"])
        .exits(2)
        .says(".:prod cannot be left behind: the new files would replace random_id.disk");
}

#[test]
fn an_only_that_matches_nothing_and_a_revision_that_does_not_exist_are_errors() {
    let stack = two_states("x");
    tfuplift_in(&stack, "rehearse", &["--only", "*:dev", "--only", "*:prdo"])
        .exits(1)
        .says("matches \"*:prdo\"");
    tfuplift_in(&stack, "rehearse", &["--from", "v1"])
        .exits(1)
        .says("--from: git rev-parse");
}

#[test]
fn the_old_files_are_read_through_gits_filters() {
    let stack = Stack::new(&["random"]);
    let main = "variable \"size\" {}\n\nresource \"random_id\" \"1a\" {\n  byte_length = \"${var.size}\"\n}\n";
    stack
        .write("main.tf", main)
        .write("terraform.tfvars", "size = 4\n")
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    stack
        .write(".gitignore", ".terraform*\n*.tfstate*\n")
        .write(".gitattributes", "*.tf filter=cipher\n");
    let repository = Repository {
        root: stack,
        s3: None,
    };
    repository.git(&["init", "-q"]);
    for way in ["clean", "smudge"] {
        repository.git(&[
            "config",
            &format!("filter.cipher.{way}"),
            "tr a-zA-Z n-za-mN-ZA-M",
        ]);
    }
    repository.git(&["add", "-A"]);
    repository.git(&["commit", "-qm", "0.11"]);
    repository
        .tfuplift("migrate", &["--yes", "--files-only"])
        .exits(0);
    std::fs::remove_dir_all(repository.root.dir().join(".tfuplift")).unwrap();

    repository
        .tfuplift("migrate", &["--yes", "--from", "HEAD"])
        .exits(0)
        .says("Plan today: No changes");

    repository
        .tfuplift("migrate", &["--yes", "--files-only"])
        .exits(0)
        .says("No file needs to change");
}

#[test]
fn a_rename_gets_its_guard_also_where_no_state_was_seen() {
    let stack = Stack::new(&["random"]);
    stack.write("main.tf", crate::safety::DISKS);

    tfuplift_in(
        &stack,
        "migrate",
        &["--yes", "--files-only", "--allow", "no-state"],
    )
    .exits(0);

    assert!(stack.read(GUARD).contains("tfuplift migrate --to 0.12"));
    stack.terraform(Tf::V0_12, &["fmt", "-check"]).exits(0);
}

#[test]
fn an_entry_that_cannot_be_read_does_not_keep_the_others_from_being_undone() {
    let repository = Repository::local();
    std::fs::remove_file(repository.root.dir().join("stacks/app/env/prod.backend")).unwrap();
    let before = repository.files();
    let accept = ["--yes", "--allow", "unread-state"];
    repository
        .tfuplift(
            "migrate",
            &[&accept[..], &["--to", "1.15", "--only", "*:dev"]].concat(),
        )
        .exits(0);

    repository
        .tfuplift("undo", &["--yes"])
        .exits(2)
        .says("stacks/app:prod cannot be read");
    repository.tfuplift("undo", &accept).exits(0);

    assert_eq!(repository.files(), before);
}

#[test]
fn a_workspace_is_not_called_unharmed_by_a_plan_without_its_variables() {
    let stack = Stack::new(&["random"]);
    let main = "variable \"size\" {\n  default = 4\n}\n\nresource \"random_id\" \"disk\" {\n  byte_length = \"${var.size}\"\n}\n";
    stack
        .write("main.tf", main)
        .write("prod.tfvars", "size = 8\n")
        .write("tfuplift.toml", "[[deployment]]\nstack = \".\"\n")
        .init(Tf::V0_11);
    for (name, size) in [("dev", "-var=size=4"), ("prod", "-var=size=8")] {
        stack
            .terraform(Tf::V0_11, &["workspace", "new", name])
            .exits(0);
        stack.apply_with(Tf::V0_11, &[size]);
    }

    tfuplift_in(&stack, "migrate", &["--yes", "--only", "*:dev"])
        .exits(2)
        .says("The workspace prod was planned without prod.tfvars")
        .says("--allow pending-change");
}

#[test]
fn files_that_were_renamed_by_hand_are_guarded_and_leave_nobody_behind() {
    let repository = Repository::local();
    repository
        .tfuplift("migrate", &["--yes", "--files-only"])
        .exits(0);
    for stack in ["network", "app"] {
        std::fs::remove_file(repository.stack(stack).dir().join(GUARD)).unwrap();
    }
    let later = repository.committed_and_cloned("later");

    later
        .stops(2, &["--only", "*:dev", "--from", "HEAD~1"])
        .says("stacks/app:prod cannot be left behind");

    later
        .tfuplift("migrate", &["--yes", "--files-only"])
        .exits(0)
        .says("--from REF");
    later
        .plan(Tf::V0_12, PROD[1])
        .exits(1)
        .says("has not been moved yet");
}

#[test]
fn a_commit_of_all_tracked_files_takes_the_guards_along() {
    let repository = Repository::local();
    let files_only = ["--yes", "--files-only"];
    repository.tfuplift("migrate", &files_only).exits(0);
    repository.tfuplift("undo", &["--yes"]).exits(0);
    assert_eq!(repository.git(&["status", "--porcelain"]), "");

    repository.tfuplift("migrate", &files_only).exits(0);
    repository.git(&["commit", "-qam", "files"]);

    assert!(
        repository
            .git(&["ls-tree", "HEAD", "stacks/app/"])
            .contains(GUARD)
    );
}

#[test]
fn undo_stops_once_git_has_the_new_files_without_their_guard() {
    let repository = Repository::local();
    let later = reviewed_and_moved(&repository);
    later.git(&["commit", "-qam", "moved"]);

    later
        .tfuplift("undo", &["--yes"])
        .exits(2)
        .says("without their guard at HEAD");

    later.git(&["revert", "--no-edit", "HEAD"]);
    later.tfuplift("undo", &["--yes"]).exits(0);
}

#[test]
fn the_later_command_names_only_the_reviewed_stack_and_keeps_the_decisions() {
    let root = Stack::new(&["random"]).sibling("repo");
    for name in ["repo/a", "repo/b"] {
        let own = root.sibling(name);
        own.write("main.tf", crate::safety::DISKS)
            .init(Tf::V0_11)
            .apply(Tf::V0_11);
    }
    root.write(
        "tfuplift.toml",
        "[[deployment]]\nstack = \"a\"\n[[deployment]]\nstack = \"b\"\n",
    );

    let args = [
        "--yes",
        "--files-only",
        "--only",
        "a",
        "--protect",
        "random_id",
    ];
    tfuplift_in(&root, "migrate", &args).exits(0);

    let guard = root.read(&format!("a/{GUARD}"));
    assert!(
        guard.contains("tfuplift migrate ./a --to 0.12 --protect random_id"),
        "{guard}"
    );
}
