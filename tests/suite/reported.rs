//! Each stack in `tests/reported`, a fault that operators have reported, keeps its objects and its values.
//!
//! A stack starts on 0.12 if it has a file `FROM`. `MAY_STOP` names a cause for which a finding is enough.

use crate::safety::assert_plans_nothing;
use crate::support::{Stack, Tf, fixture, run};

/// Declares a test for each case and target. A case's folder has dashes where its name here has underscores.
macro_rules! reported {
    (@target to_0_12) => { super::Tf::V0_12 };
    (@target to_1_15) => { super::Tf::V1_15 };
    ($($case:ident: [$($target:ident),*],)*) => {
        const LISTED: &[&str] = &[$(stringify!($case)),*];
        $(mod $case {
            $(#[test]
            fn $target() {
                super::check(stringify!($case), reported!(@target $target));
            })*
        })*
    };
}

reported! {
    alias_inherited_by_child: [to_0_12, to_1_15],
    assertion_by_bad_argument: [to_0_12, to_1_15],
    binary_base64: [to_0_12, to_1_15],
    binary_base64_digest: [to_0_12, to_1_15],
    configured_provider_also_passed: [to_0_12, to_1_15],
    count_of_tags_with_timestamp: [to_0_12, to_1_15],
    depends_on_inside_module: [to_1_15],
    destroy_provisioner_variable: [to_0_12, to_1_15],
    dotted_provider_block: [to_0_12, to_1_15],
    format_in_provisioner: [to_0_12, to_1_15],
    format_zero_precision: [to_0_12, to_1_15],
    hex_from_hash: [to_0_12, to_1_15],
    ipv6_negative_host: [to_0_12, to_1_15],
    lookup_default_on_map_of_maps: [to_0_12, to_1_15],
    newly_sensitive_argument: [to_0_12, to_1_15],
    off_template_with_missing_file: [to_0_12, to_1_15],
    output_depends_on_from_0_11: [to_0_12, to_1_15],
    sensitive_for_each: [to_1_15],
    substr_zero_in_provisioner: [to_1_15],
    yaml_numbers_after_0_12: [to_1_15],
    year_in_keeper: [to_0_12, to_1_15],
}

fn check(case: &str, target: Tf) {
    let folder = fixture("reported").join(case.replace('_', "-"));
    let main_tf = std::fs::read_to_string(folder.join("main.tf")).unwrap();
    let mut providers = vec!["null", "random", "template"];
    if main_tf.contains("provider \"aws\"") {
        providers.push("aws");
    }
    let origin = if folder.join("FROM").exists() {
        Tf::V0_12
    } else {
        Tf::V0_11
    };
    let stack = Stack::new(&providers);
    stack.copy_from(&folder).init(origin).apply(origin);
    let (ids, outputs) = (stack.object_ids(), stack.outputs());

    let release = target.binary().release.to_string();
    let binaries = [Tf::V0_11.path(), Tf::V0_12.path(), target.path()];
    let migration =
        run(&mut stack.tfuplift_command("migrate", &["--yes", "--to", &release], &binaries));
    if migration.code != 0 && folder.join("MAY_STOP").exists() {
        let cause = stack.read("MAY_STOP");
        migration.says(cause.trim());
        stack
            .tfuplift("scan", &["--to", &release])
            .says(cause.trim());
        assert_eq!(stack.read("main.tf"), main_tf);
        return;
    }
    migration.exits(0);
    assert_plans_nothing(&stack, target);
    stack.apply(target);
    assert_eq!((stack.object_ids(), stack.outputs()), (ids, outputs));
    // Each provisioner tests its own values.
    if main_tf.contains("provisioner") {
        stack
            .terraform(target, &["destroy", "-auto-approve"])
            .exits(0);
        stack.apply(target);
    }
}

#[test]
fn every_folder_is_listed() {
    let folders = std::fs::read_dir(fixture("reported")).unwrap();
    assert_eq!(folders.count(), LISTED.len());
}
