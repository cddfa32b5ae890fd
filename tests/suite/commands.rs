//! The command line's contract: exit codes, documents, and the commands that need no stack.

use std::process::Stdio;

use crate::safety::{DISKS, disks};
use crate::support::{Stack, Tf, plugins, run, tfuplift};

#[test]
fn the_demo_runs_the_real_journey_without_a_terminal() {
    let mut demo = tfuplift();
    demo.arg("demo")
        .arg("--terraform")
        .arg(Tf::V0_11.path())
        .arg("--terraform")
        .arg(Tf::V0_12.path());
    run(demo.arg("--plugin-dir").arg(plugins(&["aws"])))
        .exits(0)
        .says("Plan today: No changes")
        .says("Plan without the moves: 6 volumes would be destroyed and recreated empty")
        .says("Plan migrated: No changes")
        .says("Verdict: Safe (without refresh)")
        .says("KOPS_TERRAFORM_0_12_RENAMED=ebs");
}

#[test]
fn usage_errors_exit_1_and_quote_no_value() {
    for args in [
        &["--frobnicate"][..],
        &["scan", "--to", "soon"],
        &["scan", "no-such-folder"],
        &["scna"],
        &[],
    ] {
        run(tfuplift().args(args)).exits(1).says("error");
    }
    assert!(
        !run(tfuplift().args(["scan", "--var", "hunter2"]))
            .exits(1)
            .text()
            .contains("hunter2")
    );
}

#[test]
fn help_completions_and_the_manual_page_name_the_commands() {
    run(tfuplift().arg("--help"))
        .exits(0)
        .says("Examples:")
        .says("rehearse");
    run(tfuplift().args(["completions", "zsh"]))
        .exits(0)
        .says("rehearse");
    run(tfuplift().arg("man"))
        .exits(0)
        .says(".TH tfuplift")
        .says("rehearse");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let stack = Stack::new(&[] as &[&str]);
    stack.write(
        "main.tf",
        (0..2000)
            .map(|n| format!("resource \"null_resource\" \"{n}\" {{}}\n"))
            .collect::<String>(),
    );
    for args in [&["scan"][..], &["scan", "--json"]] {
        let mut child = tfuplift()
            .args(args)
            .arg(stack.dir())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(2), Vec::new()));
    }
}

#[test]
fn every_document_carries_its_format() {
    let stack = disks();
    let document = |verb: &str, args: &[&str], code| {
        stack
            .tfuplift(verb, &[args, &["--json"]].concat())
            .exits(code)
            .json()
    };
    let scan = document("scan", &[], 2);
    assert_eq!(
        (&scan["renames"][0]["key"], &scan["renames"][0]["line"]),
        (&"random_id.1-disk".into(), &2.into())
    );
    let (error, unconfirmed) = (document("runbook", &[], 1), document("migrate", &[], 2));
    assert_eq!(
        (&unconfirmed["verdict"], &unconfirmed["status"]),
        (&"safe".into(), &"rehearsed".into())
    );
    let migrated = document("migrate", &["--yes"], 0);
    assert_eq!(migrated["status"], "committed");
    for document in [
        scan,
        error,
        migrated,
        document("undo", &["--yes"], 0),
        document("rewrite", &[], 2),
    ] {
        assert_eq!(document["format"], 1, "{document}");
    }
}

#[test]
fn rewrite_refuses_a_rename_that_needs_a_move_and_can_be_undone() {
    let stack = Stack::new(&["random"]);
    stack
        .write("main.tf", DISKS)
        .tfuplift("rewrite", &[])
        .exits(2)
        .says("need the state moved");
    let text = "variable \"1a\" {}\n\noutput \"a\" {\n  value = \"${var.1a}\"\n}\n";
    let files = stack.write("main.tf", text).files();
    stack
        .tfuplift("rewrite", &["--diff"])
        .exits(0)
        .says("-  value = \"${var.1a}\"");
    assert_eq!(stack.files(), files);
    stack.tfuplift("rewrite", &[]).exits(0);
    stack
        .tfuplift("rewrite", &[])
        .exits(0)
        .says("Nothing to rewrite");
    stack.tfuplift("undo", &["--yes"]).exits(0);
    assert_eq!(stack.files(), files);
}

#[test]
fn the_runbooks_command_repeats_the_decisions() {
    let stack = Stack::new(&["random"]).sibling("it's a $stack");
    stack
        .write("main.tf", DISKS)
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    stack
        .tfuplift(
            "rehearse",
            &[
                "--rename",
                "random_id.1-disk=primary",
                "--protect",
                "random_id",
            ],
        )
        .exits(0);
    let runbook = stack
        .tfuplift("runbook", &[])
        .exits(0)
        .says("Rehearsed, not committed")
        .stdout;
    assert!(
        stack
            .object_ids()
            .iter()
            .all(|id| runbook.matches(id.as_str()).count() == 2),
        "{runbook}"
    );
    assert_eq!(
        stack.tfuplift("runbook", &["--json"]).json()["workspaces"][0]["state_mv"][0],
        serde_json::json!(["random_id.1-disk", "random_id.primary"])
    );

    let line = runbook
        .lines()
        .find(|line| line.starts_with("tfuplift migrate"));
    let line = line
        .unwrap()
        .replace("$PLUGIN_DIR", stack.plugins().to_str().unwrap());
    let words = shlex::split(&line).unwrap();
    run(tfuplift()
        .args(&words[1..])
        .arg("--yes")
        .current_dir(stack.dir()))
    .exits(0);
    assert!(stack.read("main.tf").contains("\"primary\""));
    stack
        .tfuplift("runbook", &[])
        .exits(0)
        .says("Status: Committed");
}

#[test]
fn a_missing_binary_or_provider_says_how_to_get_it() {
    let stack = disks();
    let empty = stack.sibling("empty");
    let bare = stack
        .with_env("PATH", "")
        .with_env("HOME", "")
        .with_env("TFUPLIFT_CACHE_DIR", empty.dir().to_str().unwrap());
    run(&mut bare.tfuplift_command("rehearse", &[], &[Tf::V0_12.path()]))
        .exits(1)
        .says("tfuplift install 0.11");
    let mut rehearse = tfuplift();
    rehearse
        .arg("rehearse")
        .arg(stack.dir())
        .arg("--plugin-dir")
        .arg(empty.dir());
    run(rehearse
        .arg("--terraform")
        .arg(Tf::V0_11.path())
        .arg("--terraform")
        .arg(Tf::V0_12.path()))
    .says("provider random");
}

#[test]
fn the_default_target_never_takes_files_back() {
    let stack = Stack::new(&["random"]);
    stack.write(
        "main.tf",
        "terraform {\n  required_version = \"~> 1.5\"\n}\n",
    );
    stack
        .tfuplift("rewrite", &[])
        .exits(0)
        .says("Nothing to rewrite for 1.5");
}
