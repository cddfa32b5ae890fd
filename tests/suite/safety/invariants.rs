//! The invariants of `docs/architecture.md` that no other test holds.

use std::os::unix::fs::PermissionsExt;

use tfuplift::internals::{Error, Step};

use super::faults::{commit, rehearsed};
use super::{DISKS, assert_plans_nothing, disks, migrate_with, wrapped};
use crate::support::{Stack, Tf, files_in, run, script};

#[test]
fn only_harmless_commands_run_whatever_the_environment_says() {
    let stack = disks()
        .with_env("TF_CLI_ARGS_plan", "-destroy")
        .with_env("TF_CLI_ARGS_state_push", "-force");
    let log = r#"echo "$* $TF_CLI_ARGS_plan $TF_CLI_ARGS_state_push" >>"$WORK/log""#;
    let binaries = [Tf::V0_11, Tf::V0_12].map(|tf| wrapped(&stack, tf, log));
    for verb in ["migrate", "undo"] {
        run(&mut stack.tfuplift_command(verb, &["--yes"], &binaries)).exits(0);
    }
    let log = std::fs::read_to_string(stack.root().join("bin/log")).unwrap();
    assert_eq!(
        log.lines()
            .filter(|line| line.starts_with("state push"))
            .count(),
        2
    );
    for line in log.lines() {
        let harmless = [
            "version",
            "init",
            "plan",
            "show",
            "state pull",
            "state push",
            "providers schema",
        ];
        assert!(
            harmless.iter().any(|command| line.starts_with(command)),
            "{line}"
        );
        assert!(
            !line.contains("-force") && !line.contains("-destroy"),
            "{line}"
        );
        assert!(!line.contains("-lock"), "{line}");
    }
}

#[test]
fn a_rehearsal_writes_only_to_its_own_folder() {
    let stack = Stack::new(&["random"]);
    stack
        .write("m/main.tf", DISKS)
        .write("main.tf", "module \"1m\" {\n  source = \"./m\"\n}\n")
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    let everything = || {
        (
            stack.files(),
            ["modules", "plugins"].map(|name| files_in(&stack.dir().join(".terraform").join(name))),
        )
    };
    let before = everything();
    stack.tfuplift("rehearse", &[]).exits(0).says("Safe");
    stack.tfuplift("migrate", &[]).exits(2).says("--yes");
    stack
        .tfuplift("migrate", &["--yes", "--read-only"])
        .exits(1);
    assert_eq!(everything(), before);
    assert_eq!(
        std::fs::metadata(stack.dir().join(".tfuplift"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o700
    );
    assert_eq!(stack.read(".tfuplift/.gitignore"), "*\n");
}

#[test]
fn whatever_changed_since_the_rehearsal_stops_the_commit() {
    let source = Stack::new(&["random"]);
    source.write("data/boot.sh", "a").write(
        "main.tf",
        format!("{DISKS}output \"o\" {{\n  value = \"${{file(\"data/boot.sh\")}}\"\n}}\n"),
    );
    source.init(Tf::V0_11).apply(Tf::V0_11);
    let changes: [&dyn Fn(&Stack); 6] = [
        &|stack| _ = stack.write("main.tf", stack.read("main.tf") + "# edited\n"),
        &|stack| _ = stack.write("new.tf", "# new\n"),
        &|stack| _ = stack.write("new.auto.tfvars", "a = 1\n"),
        &|stack| _ = stack.write("data/boot.sh", "longer"),
        &|stack| {
            _ = stack
                .terraform(Tf::V0_11, &["taint", "random_id.other"])
                .exits(0)
        },
        &|stack| {
            _ = stack
                .terraform(Tf::V0_11, &["workspace", "new", "staging"])
                .exits(0)
        },
    ];
    for (number, change) in changes.iter().enumerate() {
        let stack = source.sibling(&number.to_string());
        let rehearsal = rehearsed(stack.copy_from(source.dir()), &[]);
        change(&stack);
        let files = stack.files();
        let error = commit(&rehearsal, drop).unwrap_err();
        assert!(
            matches!(
                error,
                Error::FileChanged(_) | Error::StateChanged(_) | Error::WorkspacesChanged(_)
            ),
            "{error}"
        );
        assert_eq!(stack.files(), files);
    }
}

#[test]
fn the_originals_are_on_disk_before_the_first_write() {
    let stack = disks();
    let (dir, state) = (stack.dir().to_owned(), stack.read("terraform.tfstate"));
    let (sender, seen) = std::sync::mpsc::channel();
    let check = move |step| {
        if step == Step::Guard {
            let backups = files_in(&dir.join(".tfuplift/journal/0001/before"));
            sender
                .send(
                    backups
                        .into_values()
                        .map(|bytes| String::from_utf8(bytes).unwrap())
                        .collect::<Vec<_>>(),
                )
                .unwrap();
        }
    };
    commit(&rehearsed(&stack, &[]), check).unwrap();
    assert_eq!(seen.recv().unwrap(), [DISKS, &state]);
}

#[test]
fn a_0_11_that_pushes_without_the_lock_is_refused() {
    let stack = disks();
    let old = stack.root().join("old");
    script(&old, "echo 'Terraform v0.11.11'");
    migrate_with(&stack, old).exits(1).says("0.11.12 or later");
}

#[test]
fn data_at_risk_needs_its_exact_address() {
    let key = "resource \"tls_private_key\" \"1-ca\" {\n  algorithm = \"ECDSA\"\n  ecdsa_curve = \"P224\"\n}\n";
    let stack = Stack::applied(&["tls"], key);
    let files = stack.write("main.tf", key.replace("P224", "P256")).files();
    let options = |allow| {
        [
            "--yes",
            "--rename",
            "tls_private_key.1-ca=ca",
            "--allow",
            allow,
        ]
    };
    stack
        .tfuplift("migrate", &options("*"))
        .exits(2)
        .says("Data at risk")
        .says("ecdsa_curve")
        .says("already planned");
    assert_eq!(stack.files(), files);
    stack
        .tfuplift("migrate", &options("tls_private_key.ca"))
        .exits(0);
}

#[test]
fn a_protected_type_holds_data() {
    let stack = disks();
    stack.write("main.tf", DISKS.replace("= 2", "= 1"));
    stack
        .tfuplift("rehearse", &["--allow", "random_id.*"])
        .exits(0);
    stack
        .tfuplift(
            "rehearse",
            &["--allow", "random_id.*", "--protect", "random_id"],
        )
        .exits(2)
        .says("Data at risk");
}

#[test]
fn a_failed_plan_is_never_safe() {
    let stack = disks();
    let binaries = [
        Tf::V0_11.path(),
        wrapped(
            &stack,
            Tf::V0_12,
            r#"[ "$1" = show ] && { echo '{"format_version": "9.0"}'; exit; }"#,
        ),
    ];
    run(&mut stack.tfuplift_command("migrate", &["--yes", "--allow", "*"], &binaries))
        .exits(1)
        .says("Verdict: Failed");
    assert_eq!(stack.read("main.tf"), DISKS);
}

#[test]
fn old_files_that_the_target_accepts_are_the_first_next_step() {
    let first_step = |stack: Stack, args: &[&str]| {
        stack.tfuplift("rehearse", args).exits(0).json()["next_steps"][0].to_string()
    };
    assert!(first_step(disks(), &["--json"]).contains("tfuplift verify"));
    let valid = Stack::applied(&["random"], &DISKS.replace("1-disk", "disk"));
    assert!(
        first_step(valid, &["--json", "--rename", "random_id.disk=volume"])
            .contains("could plan to destroy")
    );
}

#[test]
fn a_change_that_only_the_copys_folder_causes_is_checked_in_the_real_one() {
    let stack = Stack::applied(
        &["random"],
        r#"resource "random_id" "upload" {
  byte_length = 4
  keepers { file = "${path.module}/payload.zip" }
}
resource "random_id" "user" {
  byte_length = 4
  keepers { upload = "${random_id.upload.hex}" }
}
"#,
    );
    let record = stack
        .tfuplift("migrate", &["--yes", "--json"])
        .exits(0)
        .json();
    let workspace = &record["workspaces"][0];
    let rows = workspace["migrated"]["planned"]["rows"].as_array().unwrap();
    assert_eq!(
        rows.iter()
            .map(|row| row["origin"].as_str().unwrap())
            .collect::<Vec<_>>(),
        ["rehearsal-folder"; 2]
    );
    assert_eq!(
        workspace["in_place"]["planned"]["rows"],
        serde_json::json!([])
    );
    assert_plans_nothing(&stack, Tf::V0_12);
}

#[test]
fn the_check_in_the_real_folder_leaves_a_local_state_alone() {
    let upload = "resource \"random_id\" \"1a\" {\n  byte_length = 4\n  keepers { at = \"${path.cwd}\" }\n}\n";
    let stack = Stack::applied(&["random"], upload);
    let (ids, state) = (stack.object_ids(), stack.read("terraform.tfstate"));
    stack.write("terraform.tfstate.d/staging/terraform.tfstate", state);
    stack.write(
        "backend.tf",
        "terraform {\n  backend \"local\" {\n    path = \"./terraform.tfstate\"\n  }\n}\n",
    );
    stack
        .tfuplift("migrate", &["--yes"])
        .exits(0)
        .says("(staging) in its real folder: No changes");
    assert_eq!(stack.object_ids(), ids);
}

#[test]
fn after_files_only_the_last_commit_checks_the_real_folder() {
    let upload = "resource \"random_id\" \"1a\" {\n  byte_length = 4\n  keepers { at = \"${path.cwd}\" }\n}\n";
    let stack = Stack::applied(&["random"], upload);
    let checks = |args: &[&str]| {
        let text = stack.tfuplift("migrate", args).exits(0).text();
        text.contains("in its real folder: No changes")
    };
    assert!(!checks(&["--yes", "--files-only"]));
    assert!(checks(&["--yes"]));

    // No state has to follow this file, so no further commit comes.
    stack.init(Tf::V0_12).apply(Tf::V0_12);
    stack.write("old.tf", "locals = {\n  a = 1\n}\n");
    assert!(checks(&[
        "--yes",
        "--files-only",
        "--allow",
        "stale-checkout"
    ]));
}

#[test]
fn a_state_that_would_keep_the_old_names_blocks_the_commit() {
    for name in ["states/prod.tfstate", "terraform.tfstate.backup"] {
        let stack = disks();
        stack
            .write(name, stack.read("terraform.tfstate"))
            .write("terraform.tfstate", "");
        stack
            .tfuplift("migrate", &["--yes"])
            .exits(2)
            .says(name)
            .says("--allow other-state");
    }
}

#[test]
fn giving_up_data_holds_for_one_object_and_one_run() {
    let stack = disks();
    stack
        .terraform(Tf::V0_11, &["workspace", "new", "prod"])
        .exits(0);
    stack
        .apply(Tf::V0_11)
        .tfuplift("migrate", &["--yes"])
        .exits(0);
    stack.write(
        "main.tf",
        stack.read("main.tf").replace(
            "\"other\" {\n  byte_length = 4",
            "\"other\" {\n  byte_length = 8",
        ),
    );
    let rehearse = |allow: &[&str]| {
        let allow = allow.iter().flat_map(|address| ["--allow", address]);
        stack.tfuplift(
            "rehearse",
            &allow.chain(["--protect", "random_id"]).collect::<Vec<_>>(),
        )
    };
    rehearse(&["random_id.other", "random_id.other@stack/default"])
        .exits(2)
        .says("random_id.other@stack/prod");
    rehearse(&[
        "random_id.other@stack/default",
        "random_id.other@stack/prod",
    ])
    .exits(0);
    rehearse(&[]).exits(2);
}

#[test]
fn an_earlier_rewrite_is_still_ours_to_answer_for() {
    let stack = Stack::new(&["random"]);
    stack.write(
        "m/main.tf",
        "output \"at\" {\n  value = \"${path.module}\"\n}\n",
    );
    stack.write(
        "main.tf",
        "module \"m\" {\n  source = \"./m\"\n}\noutput \"at\" {\n  value = \"${module.m.at}\"\n}\n",
    );
    stack
        .init(Tf::V0_11)
        .apply(Tf::V0_11)
        .tfuplift("rewrite", &["--allow", "absolute-path"])
        .exits(0);
    stack
        .tfuplift("migrate", &["--yes"])
        .exits(2)
        .says("output.at");
}

#[test]
fn an_emptied_workspace_loses_the_module_that_0_12_cannot_load() {
    let stack = Stack::new(&["random"]);
    stack
        .write("m/main.tf", DISKS)
        .write("main.tf", "module \"1m\" {\n  source = \"./m\"\n}\n")
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    stack
        .terraform(Tf::V0_11, &["workspace", "new", "old"])
        .exits(0);
    stack
        .apply(Tf::V0_11)
        .terraform(Tf::V0_11, &["destroy", "-auto-approve"])
        .exits(0);
    stack.tfuplift("migrate", &["--yes"]).exits(0);
    stack.tfuplift("scan", &[]).exits(0);
    assert_eq!(stack.in_workspace("old").planned(Tf::V0_12, &[]).len(), 3);
}

#[test]
fn a_change_can_be_accepted_in_one_workspace_alone() {
    let stack = disks();
    stack
        .terraform(Tf::V0_11, &["workspace", "new", "prod"])
        .exits(0);
    stack
        .apply(Tf::V0_11)
        .write("main.tf", DISKS.replace("count       = 2", "count = 1"));
    let [default, prod] =
        ["default", "prod"].map(|name| format!("random_id.id-1-disk[1]@stack/{name}"));
    let report = stack
        .tfuplift("rehearse", &["--json", "--allow", &prod])
        .exits(2)
        .json();
    assert_eq!(
        [&report["blockers"], &report["accepted"]].map(|rows| rows.as_array().unwrap().len()),
        [1, 1]
    );
    stack.tfuplift("runbook", &[]).says(&format!("`{default}`"));
    stack
        .tfuplift("rehearse", &["--allow", &prod, "--allow", &default])
        .exits(0);
}
