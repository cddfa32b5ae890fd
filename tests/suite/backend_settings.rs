//! An S3 backend whose settings the target spells differently, and whose lock changes.
//!
//! No test names a role: 0.11 ignores `sts_endpoint`, and would ask AWS. 1.10 rejects `session_name` in the same way.

use serde_json::json;

use crate::safety::{DISKS, wrapped};
use crate::support::{Moto, Ran, Stack, Tf, registry_plugins, run};

const TO: [&str; 2] = ["--to", "1.15"];
const UPGRADE: [&str; 5] = ["--yes", "--to", "1.15", "--provider", "random=2.3.0"];

fn applied(moto: &Moto) -> Stack {
    let backend = moto
        .backend("app")
        .replace("    bucket", "    session_name = \"ci\"\n    bucket");
    let stack = Stack::new(&["random@2.2.1"]);
    stack
        .write("../.git/HEAD", "")
        .write("backend.tf", backend)
        .write("main.tf", DISKS)
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    stack.with_providers(&["random@2.2.1", "random@2.3.0"])
}

fn tfuplift(stack: &Stack, verb: &str, args: &[&str]) -> Ran {
    run(&mut stack.tfuplift_command(verb, args, &[Tf::V0_11.path(), Tf::V1_15.path()]))
}

/// Runs the `init` that the next steps name, and gives what that and `plan` print.
fn reconfigure_and_plan(stack: &Stack) -> String {
    let plugins = registry_plugins(
        Tf::V1_15.binary().release,
        &["random@2.2.1", "random@2.3.0"],
    );
    let plugins = format!("-plugin-dir={}", plugins.display());
    let init = [
        "init",
        "-reconfigure",
        "-no-color",
        "-input=false",
        &plugins,
    ];
    let init = stack.terraform(Tf::V1_15, &init).exits(0).text();
    // A plugin folder always draws this one.
    init.replace("Warning: Incomplete lock file", "") + &stack.plan(Tf::V1_15, &[]).exits(0).text()
}

/// 0.11 compares the state with the digest in the table.
#[track_caller]
fn assert_0_11_plans_nothing(stack: &Stack) {
    let stack = stack.with_providers(&["random@2.2.1"]);
    stack.init(Tf::V0_11).plan(Tf::V0_11, &[]).exits(0);
}

#[test]
fn a_rejected_setting_goes_in_one_commit_and_comes_back_with_undo() {
    let moto = Moto::start();
    let stack = applied(&moto).with_providers(&["random@2.2.1"]);
    let files = stack.files();
    tfuplift(&stack, "migrate", &UPGRADE[..3])
        .exits(0)
        .says("-reconfigure");
    let backend = stack.read("backend.tf");
    assert!(!backend.contains("session_name") && backend.contains("dynamodb_table"));
    tfuplift(&stack, "status", &TO).exits(0);
    tfuplift(&stack, "undo", &["--yes"]).exits(0);
    assert_eq!(stack.files(), files);
    assert_0_11_plans_nothing(&stack);
}

#[test]
fn an_upgrade_leaves_no_warning_and_undo_respects_the_new_lock() {
    let moto = Moto::start();
    let stack = applied(&moto);
    let old = stack.read("backend.tf");
    tfuplift(&stack, "migrate", &UPGRADE)
        .exits(0)
        .says("KEY.tflock");
    assert!(stack.read("backend.tf").contains("use_lockfile"));
    // `.terraform` still has the old spelling.
    tfuplift(&stack, "status", &TO).exits(0);
    tfuplift(&stack, "migrate", &UPGRADE)
        .exits(0)
        .says("Nothing to write");
    let printed = reconfigure_and_plan(&stack);
    assert!(!printed.contains("Warning"), "{printed}");

    moto.put("app.tflock");
    tfuplift(&stack, "undo", &["--yes"])
        .exits(1)
        .says("state lock");
    assert!(stack.read("backend.tf").contains("use_lockfile"));
    moto.delete("app.tflock");
    tfuplift(&stack, "undo", &["--yes"]).exits(0);
    assert_eq!(stack.read("backend.tf"), old);
    // Now it has the new one.
    tfuplift(&stack, "status", &TO).exits(2).says("migrate");
    assert_0_11_plans_nothing(&stack);
}

#[test]
fn the_commit_holds_both_locks_and_leaves_the_digest_right() {
    let moto = Moto::start();
    let stack = applied(&moto);
    let files = stack.files();
    let item = json!({"LockID": {"S": "tfstate/app"}, "Info": {"S": "{}"}});
    moto.dynamodb("PutItem", &json!({"TableName": "locks", "Item": item}));
    tfuplift(&stack, "migrate", &UPGRADE)
        .exits(1)
        .says("state lock");
    moto.dynamodb(
        "DeleteItem",
        &json!({"TableName": "locks", "Key": {"LockID": item["LockID"]}}),
    );
    moto.put("app.tflock");
    tfuplift(&stack, "migrate", &UPGRADE)
        .exits(1)
        .says("state lock");
    assert_eq!(stack.files(), files);
    assert_0_11_plans_nothing(&stack);
}

#[test]
fn a_killed_commit_is_finished_and_can_be_undone() {
    let moto = Moto::start();
    let stack = applied(&moto);
    let snippet = r#"if [ "$1 $2" = "state push" ] && grep -q use_lockfile backend.tf.json; then "$REAL" "$@"; kill -9 $PPID; exit; fi"#;
    let binaries = [Tf::V0_11.path(), wrapped(&stack, Tf::V1_15, snippet)];
    run(&mut stack.tfuplift_command("migrate", &UPGRADE, &binaries)).exits(-1);
    tfuplift(&stack, "migrate", &UPGRADE)
        .exits(0)
        .says("It is now finished");
    assert!(stack.read("backend.tf").contains("use_lockfile"));
    tfuplift(&stack, "undo", &["--yes"]).exits(0);
    assert_0_11_plans_nothing(&stack);
}

#[test]
fn the_table_stays_for_whatever_still_needs_it() {
    let moto = Moto::start();
    let stack = applied(&moto);
    let reader = "data \"terraform_remote_state\" \"app\" {\n  backend = \"s3\"\n  config = {\n    \
                  bucket = \"tfstate\"\n    key = \"app\"\n    dynamodb_table = \"locks\"\n  }\n}\n";
    let other = stack.sibling("other");
    for (text, stays) in [
        (reader.to_owned(), true),
        (moto.backend("app"), true),
        (reader.replace("dynamodb_table", "lock_table"), true),
        (
            moto.backend("app").replace("dynamodb_table", "lock_table"),
            true,
        ),
        (moto.backend("db"), false),
    ] {
        other.write("main.tf", text);
        let printed = tfuplift(&stack, "rehearse", &[&UPGRADE[1..], &["--json"]].concat()).text();
        assert_eq!(printed.contains("KEY.tflock"), !stays, "{printed}");
    }
    other.write("main.tf", "");
    tfuplift(
        &stack,
        "migrate",
        &[&UPGRADE[..], &["--files-only"]].concat(),
    )
    .exits(0);
    let backend = stack.read("backend.tf");
    assert!(backend.contains("dynamodb_table") && backend.contains("use_path_style"));
}

#[test]
fn a_setting_from_backend_config_is_respelled_for_the_push_and_named_to_the_operator() {
    let moto = Moto::start();
    let stack = Stack::applied(&["random@2.2.1"], &(moto.backend("app") + DISKS));
    let given = ["--backend-config", "session_name=ci"];
    tfuplift(&stack, "scan", &[&TO[..], &given].concat())
        .says("1.15 rejects session_name, which comes from");
    tfuplift(&stack, "migrate", &[&UPGRADE[..3], &given].concat())
        .exits(0)
        .says("assume_role.session_name");
}

#[test]
fn nothing_is_pushed_without_a_lock() {
    let moto = Moto::start();
    let stack = applied(&moto);
    let backend = stack
        .read("backend.tf")
        .replace("dynamodb_table = \"locks\"", "use_lockfile = true");
    // 0.11 has to push first, since no later release reads this name.
    stack
        .write("main.tf", "module \"1st\" {\n  source = \"./m\"\n}\n")
        .write("m/main.tf", DISKS)
        .with_providers(&["random@2.2.1"])
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    let files = stack.write("backend.tf", backend).files();
    tfuplift(&stack, "migrate", &UPGRADE)
        .exits(1)
        .says("0.11 lacks use_lockfile");
    assert_eq!(stack.files(), files);
}

#[test]
fn removed_settings_in_the_block_go_in_one_commit_that_holds_the_lock() {
    let moto = Moto::start();
    let removed =
        "skip_requesting_account_id = true\n    skip_get_ec2_platforms = true\n    lock_table";
    let backend = moto.backend("app").replace("dynamodb_table", removed);
    let stack = Stack::applied(&["random@2.2.1"], &(backend + DISKS));
    let files = stack.files();
    let binaries = [Tf::V0_11.path(), Tf::V0_13.path()];
    let tfuplift =
        |verb: &str, args: &[&str]| run(&mut stack.tfuplift_command(verb, args, &binaries));
    let key = json!({"LockID": {"S": "tfstate/app"}});
    let item = json!({"LockID": key["LockID"], "Info": {"S": "{}"}});
    moto.dynamodb("PutItem", &json!({"TableName": "locks", "Item": item}));
    tfuplift("migrate", &["--yes", "--to", "0.13"])
        .exits(1)
        .says("state lock");
    moto.dynamodb("DeleteItem", &json!({"TableName": "locks", "Key": key}));

    tfuplift("migrate", &["--yes", "--to", "0.13"])
        .exits(0)
        .says("-reconfigure");
    // `.terraform` still has the removed settings.
    tfuplift("status", &["--to", "0.13"]).exits(0);
    stack.init(Tf::V0_13).plan(Tf::V0_13, &[]).exits(0);
    tfuplift("undo", &["--yes"]).exits(0);
    assert_eq!(stack.files(), files);
    assert_0_11_plans_nothing(&stack);
}

#[test]
fn settings_from_init_or_an_estate_file_are_adapted_and_named_to_the_operator() {
    let moto = Moto::start();
    for (key, is_listed) in [("cached", false), ("listed", true)] {
        let stack = Stack::new(&["random@2.2.1"]);
        stack
            .write("main.tf", moto.backend(key) + DISKS)
            .write(
                "ci.conf",
                "session_name = \"ci\"\nskip_get_ec2_platforms = true\n",
            )
            .init_with(Tf::V0_11, &["-backend-config=ci.conf"])
            .apply(Tf::V0_11);
        if is_listed {
            stack.write(
                "tfuplift.toml",
                "[[deployment]]\nstack = \".\"\nbackend-config = [\"ci.conf\"]\n",
            );
            std::fs::remove_dir_all(stack.dir().join(".terraform")).unwrap();
        }
        tfuplift(&stack, "scan", &TO).says("1.15 rejects skip_get_ec2_platforms");
        let said = tfuplift(&stack, "migrate", &UPGRADE[..3]).exits(0).text();
        let said = Vec::from_iter(said.split_whitespace()).join(" ");
        assert!(
            said.contains("`skip_get_ec2_platforms` has to be removed"),
            "{said}"
        );
        stack.init(Tf::V1_15).plan(Tf::V1_15, &[]).exits(0);
    }
}
