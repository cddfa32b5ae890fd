//! Modules from git repositories: downloaded, vendored, and rewritten in a checkout.

use std::path::Path;

use serde_json::Value;

use crate::support::{Ran, Stack, Tf, command, run};

const DISK: &str = "resource \"random_id\" \"NAME\" {\n  byte_length = 4\n}\n";

#[track_caller]
fn git(dir: &Path, args: &[&str]) -> Ran {
    let mut git = command("git");
    git.current_dir(dir)
        .args(["-c", "user.name=t", "-c", "user.email=t@example.com"])
        .args(args);
    run(&mut git).exits(0)
}

fn commit_and_tag(repository: &Stack, tag: &str) {
    git(repository.dir(), &["add", "-A"]);
    git(repository.dir(), &["commit", "-qm", tag]);
    git(repository.dir(), &["tag", tag]);
}

/// A repository beside the stack, tagged `v1`. Its module `pool` calls `disks`, which has a resource of this name.
fn repository(stack: &Stack, resource: &str) -> Stack {
    let repository = stack.sibling("storage");
    repository
        .write("pool/main.tf", call("disks", "../disks"))
        .write("disks/main.tf", DISK.replace("NAME", resource));
    git(repository.dir(), &["init", "-q"]);
    commit_and_tag(&repository, "v1");
    repository
}

fn call(name: &str, source: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"{source}\"\n}}\n")
}

fn pool_at(repository: &Stack, reference: &str) -> String {
    let dir = repository.dir().display();
    format!("git::file://{dir}//pool?ref={reference}")
}

/// Asserts that each deployment of a `--json` report has both plans, and that neither changes anything.
#[track_caller]
fn assert_both_plans_are_empty(report: &Value) {
    let deployments = report["workspaces"].as_array().unwrap();
    assert!(!deployments.is_empty());
    for deployment in deployments {
        for plan in ["today", "migrated"] {
            let headline = &deployment[plan]["planned"]["headline"];
            assert_eq!(headline, "No changes", "{report:#}");
        }
    }
}

#[test]
fn a_stack_with_a_git_module_and_a_local_one_has_both_plans_without_a_download() {
    let stack = Stack::new(&["random"]);
    let remote = repository(&stack, "data");
    stack
        .write("own/main.tf", DISK.replace("NAME", "1st"))
        .write(
            "main.tf",
            call("1pool", &pool_at(&remote, "v1")) + &call("own", "./own"),
        )
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    std::fs::remove_dir_all(remote.dir()).unwrap();

    let report = stack.tfuplift("rehearse", &["--json"]).exits(0).json();

    assert_both_plans_are_empty(&report);
}
