//! A `.tfuplift/` folder of format 1, as the first release wrote it, still opens.

use std::fs;

use serde_json::Value;

use super::assert_plans_nothing;
use crate::support::{Stack, Tf};

const JOURNAL: &str = ".tfuplift/journal/0001";

fn stored() -> Stack {
    let stack = Stack::new(&["random"]);
    stack.copy_from(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/fixtures/stored-format-1"
    ));
    fs::rename(
        stack.dir().join("tfuplift-folder"),
        stack.dir().join(".tfuplift"),
    )
    .unwrap();
    stack
}

fn saved(stack: &Stack, name: &str) -> String {
    stack.read(&format!("{JOURNAL}/{name}"))
}

#[test]
fn format_1_gives_its_runbook_and_undoes() {
    let stack = stored();
    stack
        .tfuplift("runbook", &[])
        .exits(0)
        .says("`random_id.1-disk` | `random_id.id-1-disk`");
    stack.tfuplift("undo", &["--yes"]).exits(0);

    let state: Value = serde_json::from_str(&saved(&stack, "before/state-0-default.json")).unwrap();
    assert_eq!(stack.local_state()["modules"], state["modules"]);
    assert_eq!(
        stack.read("main.tf"),
        saved(&stack, "before/0-main.tf.saved")
    );
    stack.init(Tf::V0_11).plan(Tf::V0_11, &[]).exits(0);
}

#[test]
fn format_1_finishes_a_commit_that_was_interrupted_after_its_push() {
    let stack = stored();
    let journal = stack.dir().join(JOURNAL);
    fs::rename(journal.join("DONE"), journal.join("WRITING")).unwrap();
    fs::remove_file(stack.dir().join("versions.tf")).unwrap();
    stack
        .write("main.tf", saved(&stack, "before/0-main.tf.saved"))
        .write("tfuplift-is-committing.tf", "=");

    stack
        .tfuplift("migrate", &["--yes"])
        .exits(0)
        .says("It is now finished.");
    assert_eq!(
        stack.read("main.tf"),
        saved(&stack, "after/0-main.tf.saved")
    );
    assert_plans_nothing(&stack, Tf::V0_12);
}

#[test]
fn a_damaged_record_does_not_stop_a_scan() {
    let stack = stored();
    stack
        .write(format!("{JOURNAL}/record.json"), "{")
        .tfuplift("scan", &[])
        .exits(0);
}
