//! A case is applied with 0.11 and migrated. The target must then plan nothing, and keep ids and outputs.

use std::path::{Path, PathBuf};

use crate::safety::{DISKS, assert_plans_nothing, wrapped};
use crate::support::{CASE_PROVIDERS, Stack, Tf, run};

pub fn check(case: &Path, tf: Tf) {
    let stack = Stack::new(&CASE_PROVIDERS);
    assert_reaches(stack.copy_from(case).init(Tf::V0_11).apply(Tf::V0_11), tf);
}

fn assert_reaches(stack: &Stack, tf: Tf) {
    let (ids, mut outputs) = (stack.object_ids(), stack.outputs());
    let options = ["--yes", "--json", "--to", &tf.binary().release.to_string()];
    let binaries = [Tf::V0_11.path(), tf.path()];
    let report = run(&mut stack.tfuplift_command("migrate", &options, &binaries))
        .exits(0)
        .json();
    for rename in report["renames"].as_array().unwrap() {
        let old = rename["key"].as_str().unwrap().strip_prefix("output.");
        if let Some(value) = old.and_then(|old| outputs.remove(old)) {
            outputs.insert(rename["new"].as_str().unwrap().to_owned(), value);
        }
    }
    assert!(!stack.dir().join(".terraform.lock.hcl").exists());
    stack.tfuplift("scan", &[]).exits(0);
    assert_plans_nothing(stack, tf);
    stack.apply(tf);
    assert_eq!((stack.object_ids(), stack.outputs()), (ids, outputs));
}

#[test]
fn a_stack_can_stop_at_each_release_on_the_way() {
    let stack = Stack::applied(&["random"], DISKS);
    for tf in [Tf::V0_12, Tf::V0_13, Tf::Tofu] {
        assert_reaches(&stack, tf);
    }
    stack
        .tfuplift("rehearse", &["--to", "0.13"])
        .exits(1)
        .says("no older than tofu");
}

#[test]
fn a_failure_names_its_hop() {
    let stack = Stack::applied(&["random"], DISKS);
    let fails = r#"[ "$1" = plan ] && { echo "Error: no" >&2; exit 1; }"#;
    let rehearse = |binaries: &[PathBuf]| {
        run(&mut stack.tfuplift_command("rehearse", &["--to", "1.15"], binaries)).exits(1)
    };
    let mut binaries = [
        Tf::V0_11.path(),
        Tf::V0_12.path(),
        Tf::V0_13.path(),
        wrapped(&stack, Tf::V1_15, fails),
    ];
    rehearse(&binaries).says("On the way from 0.13 to 1.15");
    binaries[2] = wrapped(&stack, Tf::V0_13, fails);
    rehearse(&binaries).says("On the way from 0.12 to 0.13");
}

#[test]
fn new_sensitivity_marks_need_no_review() {
    let main_tf = "resource \"random_password\" \"db\" {\n  length = 9\n}\nresource \"null_resource\" \"user\" {\n  triggers {\n    a = \"${random_password.db.result}\"\n  }\n}\n";
    let stack = Stack::applied(&["random", "null"], main_tf);
    let mut rehearse = stack.tfuplift_command(
        "rehearse",
        &["--to", "1.15"],
        &[Tf::V0_11.path(), Tf::V1_15.path()],
    );
    run(&mut rehearse)
        .exits(0)
        .says("1 object, where a value is sensitive")
        .says("Verdict: Safe");
}
