//! The same journeys on the local backend, on Consul, on S3 with a lock table, and on the http backend.

use std::process::Stdio;

use serde_json::Value;

use super::{DISKS, assert_plans_nothing, before_first_push, migrate_with, wrapped};
use crate::support::{Consul, HttpStates, Moto, Stack, Tf, command, run};

/// Gives the `terraform` block that keeps a state under a name.
type Backend<'a> = &'a dyn Fn(&Stack, &str) -> String;

macro_rules! on_every_backend {
    ($($journey:ident),* $(,)?) => {
        mod local {
            $(#[test] fn $journey() { super::$journey(&super::local_backend) })*
        }
        mod consul {
            $(#[test] fn $journey() {
                let server = super::Consul::start();
                super::$journey(&|_, name| server.backend(name))
            })*
        }
        mod s3 {
            $(#[test] fn $journey() {
                let server = super::Moto::start();
                super::$journey(&|_, name| server.backend(name))
            })*
        }
    };
}

on_every_backend![
    migrates_once_fences_0_11_and_undoes,
    a_colleagues_write_survives,
    a_held_lock_changes_nothing,
    all_workspaces_move_together,
    a_kill_or_outage_at_any_call_is_recovered,
    a_format_4_state_behind_0_12_files_is_repaired,
    goes_on_to_1_x_and_back,
];

/// That backend has no workspaces.
mod http {
    macro_rules! journeys {
        ($($journey:ident),* $(,)?) => {
            $(#[test] fn $journey() {
                let server = super::HttpStates::start();
                super::$journey(&|_, name| server.backend(name))
            })*
        };
    }

    journeys![
        migrates_once_fences_0_11_and_undoes,
        a_colleagues_write_survives,
        a_format_4_state_behind_0_12_files_is_repaired,
        goes_on_to_1_x_and_back,
    ];
}

/// Outside the stack's folder, so that a colleague's checkout shares it.
fn local_backend(stack: &Stack, name: &str) -> String {
    let place = stack.root().join("states").join(name).display().to_string();
    format!("terraform {{\n  backend \"local\" {{\n    path = \"{place}.tfstate\"\n  }}\n}}\n")
}

fn applied(backend: Backend, name: &str, main_tf: &str) -> Stack {
    let stack = Stack::new(&["random"]);
    stack
        .write("backend.tf", backend(&stack, name))
        .write("main.tf", main_tf)
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    stack
}

/// Another checkout of the files as they are now.
fn colleague_of(stack: &Stack) -> Stack {
    let colleague = stack.sibling("colleague");
    colleague.copy_from(stack.dir()).init(Tf::V0_11);
    colleague
}

fn resources(state: &Value) -> &Value {
    &state["modules"][0]["resources"]
}

fn migrates_once_fences_0_11_and_undoes(backend: Backend) {
    let stack = applied(backend, "app", DISKS);
    let (colleague, files) = (colleague_of(&stack), stack.files());
    let before = colleague.pull(Tf::V0_11);

    stack
        .tfuplift("migrate", &["--yes"])
        .exits(0)
        .says("Committed");
    let (after, migrated) = (colleague.pull(Tf::V0_11), stack.files());
    assert_eq!(Stack::ids_in(&after), Stack::ids_in(&before));
    assert_eq!(
        resources(&after).as_object().unwrap().len(),
        3,
        "0.11 reads resources only in format 3"
    );
    colleague
        .plan(Tf::V0_11, &[])
        .exits(1)
        .says("future Terraform version");
    assert_plans_nothing(&stack, Tf::V0_12);

    stack
        .tfuplift("migrate", &["--yes"])
        .exits(0)
        .says("Nothing to write");
    assert_eq!(
        (colleague.pull(Tf::V0_11), stack.files()),
        (after, migrated)
    );

    stack.tfuplift("undo", &["--yes"]).exits(0);
    assert_eq!(stack.files(), files);
    assert_eq!(colleague.pull(Tf::V0_11)["modules"], before["modules"]);
    colleague.plan(Tf::V0_11, &[]).exits(0);
}

fn a_colleagues_write_survives(backend: Backend) {
    let stack = applied(backend, "app", DISKS);
    let (colleague, files) = (colleague_of(&stack), stack.files());
    let taint = format!(
        "(cd '{}' && \"$REAL\" taint random_id.other)",
        colleague.dir().display()
    );

    migrate_with(&stack, before_first_push(&stack, &taint))
        .exits(1)
        .says("someone else has written");

    let state = colleague.pull(Tf::V0_11);
    assert_eq!(
        resources(&state)["random_id.other"]["primary"]["tainted"],
        true
    );
    assert!(resources(&state)["random_id.1-disk.0"].is_object());
    assert_eq!(stack.files(), files);
}

fn a_held_lock_changes_nothing(backend: Backend) {
    let stack = applied(backend, "app", DISKS);
    let (colleague, files) = (colleague_of(&stack), stack.files());
    colleague.write(
        "more.tf",
        "resource \"random_id\" \"more\" {\n  byte_length = 4\n}\n",
    );
    let before = colleague.pull(Tf::V0_11);
    // `apply` holds the lock while it waits for its answer.
    let mut apply = command(Tf::V0_11.path());
    let mut apply = apply
        .arg("apply")
        .current_dir(colleague.dir())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut said = std::io::BufRead::lines(std::io::BufReader::new(apply.stdout.take().unwrap()));
    assert!(said.any(|line| line.unwrap().contains("Only 'yes' will be accepted")));

    let refused = stack.tfuplift("migrate", &["--yes"]);
    drop(apply.stdin.take());
    said.for_each(drop);
    apply.wait().unwrap();

    refused
        .exits(1)
        .says("locked by")
        .says("(apply) for")
        .says("rolled back");
    assert_eq!(
        (colleague.pull(Tf::V0_11)["modules"].clone(), stack.files()),
        (before["modules"].clone(), files)
    );
    stack.tfuplift("migrate", &["--yes"]).exits(0);
}

fn all_workspaces_move_together(backend: Backend) {
    let main_tf = "variable \"size\" {}\n\nresource \"random_id\" \"1-disk\" {\n  byte_length = \"${var.size}\"\n}\n";
    let stack = Stack::new(&["random"]);
    // 0.11's local backend cannot have both a `path` and workspaces.
    let block = Some(backend(&stack, "app"))
        .filter(|block| !block.contains("\"local\""))
        .unwrap_or_default();
    stack
        .write("backend.tf", block)
        .write("main.tf", main_tf)
        .init(Tf::V0_11);
    stack
        .write("vars/default.tfvars", "size = 4\n")
        .write("vars/staging.tfvars", "\"size\" = 010\n");
    stack.apply_with(Tf::V0_11, &["-var-file=vars/default.tfvars"]);
    stack
        .terraform(Tf::V0_11, &["workspace", "new", "staging"])
        .exits(0);
    stack.apply_with(Tf::V0_11, &["-var-file=vars/staging.tfvars"]);
    let listed = || {
        stack
            .terraform(Tf::V0_11, &["workspace", "list"])
            .exits(0)
            .stdout
    };
    let workspaces = listed();
    let options = [
        "--yes",
        "--var-file",
        "default=vars/default.tfvars",
        "--var-file",
        "staging=vars/staging.tfvars",
    ];

    stack
        .tfuplift("migrate", &["--yes", "--var-file", "vars/default.tfvars"])
        .exits(2)
        .says("(staging)");
    stack
        .tfuplift(
            "migrate",
            &["--yes", "--var-file", "stagin=vars/staging.tfvars"],
        )
        .exits(1)
        .says("no workspace");
    let second_fails = r#"[ "$1 $2" = "state push" ] && ! mkdir "$WORK/first" 2>/dev/null && mkdir "$WORK/second" && { echo "Error: outage" >&2; exit 1; }"#;
    let binaries = [wrapped(&stack, Tf::V0_11, second_fails), Tf::V0_12.path()];
    run(&mut stack.tfuplift_command("migrate", &options, &binaries))
        .exits(1)
        .says("rolled back");
    stack
        .in_workspace("default")
        .plan(Tf::V0_11, &["-var-file=vars/default.tfvars"])
        .exits(0);
    assert_eq!(
        (listed(), stack.read("main.tf").as_str()),
        (workspaces, main_tf)
    );

    stack
        .in_workspace("staging")
        .tfuplift("migrate", &options)
        .exits(0);
    for name in ["default", "staging"] {
        assert_eq!(
            stack
                .in_workspace(name)
                .planned(Tf::V0_12, &[&format!("-var-file=vars/{name}.tfvars")]),
            [].into()
        );
    }
    assert!(
        !stack
            .terraform(Tf::V0_12, &["workspace", "list"])
            .exits(0)
            .stdout
            .contains("mistyped")
    );
}

fn a_kill_or_outage_at_any_call_is_recovered(backend: Backend) {
    let faults = [
        ("kill -9 $PPID; exit 1", "-eq"),
        (r#""$REAL" "$@"; kill -9 $PPID; exit 1"#, "-eq"),
        (
            r#""$REAL" "$@" >/dev/null; echo "Error: timeout" >&2; exit 1"#,
            "-eq",
        ),
        (r#"echo "Error: outage" >&2; exit 1"#, "-ge"),
    ];
    let stack = applied(backend, "app", DISKS);
    let colleague = colleague_of(&stack);
    let ids = Stack::ids_in(&colleague.pull(Tf::V0_11));
    for (fault, when) in faults {
        for call in 1.. {
            let guard = stack.dir().join(tfuplift::internals::GUARD);
            let counted = format!(
                r#"if [ -e '{}' ]; then echo >>"$WORK/calls"; if [ $(wc -l <"$WORK/calls") {when} {call} ]; then touch "$WORK/hit"; {fault}; fi; fi"#,
                guard.display()
            );
            let _ = std::fs::remove_dir_all(stack.root().join("bin"));
            migrate_with(&stack, wrapped(&stack, Tf::V0_11, &counted));
            let was_hit = stack.root().join("bin/hit").exists();
            assert_ne!(
                colleague.plan(Tf::V0_11, &[]).code,
                2,
                "{fault} at call {call} lets the old files plan a change"
            );

            stack.tfuplift("migrate", &["--yes"]).exits(0);
            assert_eq!(
                Stack::ids_in(&colleague.pull(Tf::V0_11)),
                ids,
                "{fault} at call {call}"
            );
            assert!(!guard.exists() && stack.read("main.tf") != DISKS);
            stack.tfuplift("undo", &["--yes"]).exits(0);
            assert_eq!(stack.read("main.tf"), DISKS);
            if !was_hit {
                assert!(call > 2, "the commit was never reached");
                break;
            }
        }
    }
}

fn a_format_4_state_behind_0_12_files_is_repaired(backend: Backend) {
    let stack = applied(backend, "app", DISKS);
    stack.write(
        "main.tf",
        DISKS.replace("1-disk", "disk-1-disk")
            + "output \"o\" {\n  value = [for x in [1] : x]\n}\n",
    );
    stack
        .init(Tf::V0_12)
        .apply_with(Tf::V0_12, &["-target=random_id.other"]);
    let ids = Stack::ids_in(&stack.pull(Tf::V0_12));
    let never_pushes = wrapped(
        &stack,
        Tf::V0_11,
        r#"[ "$1 $2" = "state push" ] && touch "$WORK/pushed""#,
    );

    migrate_with(&stack, never_pushes).exits(0);

    assert!(
        !stack.root().join("bin/pushed").exists(),
        "0.11 pushed what it cannot read"
    );
    assert_eq!(Stack::ids_in(&stack.pull(Tf::V0_12)), ids);
    assert_plans_nothing(&stack, Tf::V0_12);
}

fn goes_on_to_1_x_and_back(backend: Backend) {
    let stack = Stack::new(&["random"]);
    stack
        .write("backend.tf", backend(&stack, "app"))
        .write("m/main.tf", DISKS);
    stack
        .write("main.tf", "module \"3tier\" {\n  source = \"./m\"\n}\n")
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    let binaries = [Tf::V0_11.path(), Tf::V0_12.path(), Tf::V1_15.path()];
    let tfuplift = |verb: &str, args: &[&str]| {
        run(&mut stack.tfuplift_command(verb, args, &binaries)).exits(0)
    };
    let ids = Stack::ids_in(&stack.pull(Tf::V0_11));

    for start in [Tf::V0_11, Tf::V0_12] {
        let files = stack.files();
        tfuplift("migrate", &["--yes", "--to", "1.15"]).says("0.11 to 0.13 refuse");
        assert_plans_nothing(&stack, Tf::V1_15);
        assert_eq!(Stack::ids_in(&stack.pull(Tf::V1_15)), ids);
        std::fs::remove_file(stack.dir().join(".terraform.lock.hcl")).unwrap();

        tfuplift("undo", &["--yes"]);
        assert_eq!(stack.files(), files);
        stack.init(start).plan(start, &[]).exits(0);
        if start == Tf::V0_11 {
            tfuplift("migrate", &["--yes"]);
            stack.init(Tf::V0_12).apply(Tf::V0_12);
        }
    }
}

#[test]
fn a_partial_configuration_comes_from_init_or_from_the_options() {
    let consul = Consul::start();
    let address = format!("address={}", consul.address());
    let stack = Stack::new(&["random"]);
    stack
        .write(
            "main.tf",
            format!("terraform {{\n  backend \"consul\" {{}}\n}}\n{DISKS}"),
        )
        .write("prod.conf", "path = \"app\"\n");
    stack
        .init_with(
            Tf::V0_11,
            &["-backend-config", &address, "-backend-config=prod.conf"],
        )
        .apply(Tf::V0_11);
    stack
        .tfuplift("rehearse", &[])
        .exits(2)
        .says("random_id.1-disk")
        .says("leaves address, path to -backend-config");

    std::fs::remove_dir_all(stack.dir().join(".terraform")).unwrap();
    let migrate = |more: &str| {
        stack.tfuplift(
            "migrate",
            &[
                "--yes",
                "--allow",
                "other-state",
                "--backend-config",
                &address,
                "--backend-config",
                more,
            ],
        )
    };
    migrate("path=mistyped").exits(2).says("holds no state");
    migrate("prod.conf")
        .exits(0)
        .says("other `-backend-config` values");
    stack
        .init_with(
            Tf::V0_12,
            &["-backend-config", &address, "-backend-config=prod.conf"],
        )
        .plan(Tf::V0_12, &[])
        .exits(0);
}

#[test]
fn a_block_that_init_has_not_seen_is_not_guessed_at() {
    let consul = Consul::start();
    let stack = applied(&|_, name| consul.backend(name), "app", DISKS);
    stack
        .write("backend.tf", consul.backend("elsewhere"))
        .tfuplift("rehearse", &[])
        .exits(1)
        .says("disagree on `path`");
    stack
        .write("backend.tf", "")
        .tfuplift("rehearse", &[])
        .exits(1)
        .says("is in the consul backend");
}
