//! Every case is applied with 0.11 and migrated. The target must then plan nothing, and keep ids and outputs.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::safety::{DISKS, assert_plans_nothing, wrapped};
use crate::support::{Stack, Tf, run};

const PROVIDERS: [&str; 6] = ["local", "null", "random", "template@1.0.0", "template", "tls"];

fn assert_reaches(stack: &Stack, tf: Tf) {
    let values = || {
        let mut values: Vec<String> = stack.outputs().into_values().map(|value| value.to_string()).collect();
        values.sort();
        (stack.object_ids(), values)
    };
    let before = values();
    let target = tf.binary().release.to_string();
    run(&mut stack.tfuplift_command("migrate", &["--yes", "--to", &target], &[Tf::V0_11.path(), tf.path()]))
        .exits(0);
    assert!(!stack.dir().join(".terraform.lock.hcl").exists());
    stack.tfuplift("scan", &[]).exits(0);
    assert_plans_nothing(stack, tf);
    stack.apply(tf);
    assert_eq!(values(), before, "{}", stack.dir().display());
}

fn every_case_reaches(tf: Tf) {
    let listed = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap();
    let cases: Vec<PathBuf> =
        listed.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    assert!(cases.len() >= 28);
    cases.par_iter().for_each(|case| {
        let stack = Stack::new(&PROVIDERS).sibling(case.file_name().unwrap().to_str().unwrap());
        assert_reaches(stack.copy_from(case).init(Tf::V0_11).apply(Tf::V0_11), tf);
    });
}

#[test]
fn every_case_reaches_0_12() {
    every_case_reaches(Tf::V0_12);
}

#[test]
fn every_case_reaches_1_15() {
    every_case_reaches(Tf::V1_15);
}

#[test]
fn every_case_reaches_opentofu() {
    every_case_reaches(Tf::Tofu);
}

#[test]
fn a_stack_can_stop_at_each_release_on_the_way() {
    let stack = Stack::applied(&["random"], DISKS);
    for tf in [Tf::V0_12, Tf::V0_13, Tf::Tofu] {
        assert_reaches(&stack, tf);
    }
    stack.tfuplift("rehearse", &["--to", "0.13"]).exits(1).says("no older than tofu");
}

#[test]
fn a_failure_names_its_hop() {
    let stack = Stack::applied(&["random"], DISKS);
    let fails = r#"[ "$1" = plan ] && { echo "Error: no" >&2; exit 1; }"#;
    let rehearse = |binaries: &[PathBuf]| {
        run(&mut stack.tfuplift_command("rehearse", &["--to", "1.15"], binaries)).exits(1)
    };
    let mut binaries =
        [Tf::V0_11.path(), Tf::V0_12.path(), Tf::V0_13.path(), wrapped(&stack, Tf::V1_15, fails)];
    rehearse(&binaries).says("At the hop from 0.13 to 1.15");
    binaries[2] = wrapped(&stack, Tf::V0_13, fails);
    rehearse(&binaries).says("At the hop from 0.12 to 0.13");
}

#[test]
fn new_sensitivity_marks_need_no_review() {
    let main_tf = "resource \"random_password\" \"db\" {\n  length = 9\n}\nresource \"null_resource\" \"user\" {\n  triggers {\n    a = \"${random_password.db.result}\"\n  }\n}\n";
    let stack = Stack::applied(&["random", "null"], main_tf);
    let mut rehearse =
        stack.tfuplift_command("rehearse", &["--to", "1.15"], &[Tf::V0_11.path(), Tf::V1_15.path()]);
    run(&mut rehearse).exits(0).says("update  null_resource.user").says("Verdict: Safe");
}
