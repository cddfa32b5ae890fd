//! Two checkouts of one stack: a run undoes only its own writes, and a stale checkout is stopped.

use super::{DISKS, assert_plans_nothing, stops, wrapped};
use crate::support::{Consul, Stack, Tf, run};

fn two_checkouts(consul: &Consul, main_tf: &str) -> (Stack, Stack) {
    let one = Stack::applied(&["random"], &(consul.backend("app") + main_tf));
    let two = one.sibling("two");
    two.copy_from(one.dir()).init(Tf::V0_11);
    (one, two)
}

/// The whole migration of one checkout happens just before the other's first `state STEP` under its guard.
fn race(step: &str, losers_options: &[&str]) {
    let consul = Consul::start();
    let (winner, loser) = two_checkouts(&consul, DISKS);
    let migrate =
        winner.tfuplift_command("migrate", &["--yes"], &[Tf::V0_11.path(), Tf::V0_12.path()]);
    let words = [migrate.get_program()]
        .into_iter()
        .chain(migrate.get_args());
    let migrate = shlex::try_join(words.map(|word| word.to_str().unwrap())).unwrap();
    let guard = loser.dir().join("tfuplift-is-committing.tf");
    let snippet = format!(
        "if [ \"$1 $2\" = 'state {step}' ] && [ -e '{}' ] && mkdir \"$WORK/once\" 2>/dev/null; then\n\
         env -u TF_WORKSPACE {migrate} >/dev/null </dev/null || exit 9\nfi",
        guard.display()
    );
    let (binaries, files) = (
        [wrapped(&loser, Tf::V0_11, &snippet), Tf::V0_12.path()],
        loser.files(),
    );

    let options = [&["--yes"], losers_options].concat();
    run(&mut loser.tfuplift_command("migrate", &options, &binaries))
        .exits(1)
        .says("someone else has written");
    assert_eq!(loser.files(), files);
    loser
        .tfuplift("undo", &["--yes"])
        .exits(0)
        .says("Nothing changed");
    assert_plans_nothing(&winner, Tf::V0_12);
}

#[test]
fn a_commit_whose_push_is_refused_leaves_the_winners_state() {
    race("push", &[]);
}

#[test]
fn of_two_commits_with_different_names_only_one_succeeds() {
    race("pull", &["--rename", "random_id.1-disk=other-name"]);
}

#[test]
fn files_for_0_11_against_a_migrated_state_are_a_stale_checkout() {
    let consul = Consul::start();
    let (one, two) = two_checkouts(&consul, DISKS);
    one.tfuplift("migrate", &["--yes", "--rename", "random_id.1-disk=mine"])
        .exits(0);
    stops(&two, "migrate", &["--allow", "*"]).says("This checkout is stale");
    one.init(Tf::V0_12).apply(Tf::V0_12);
    stops(&two, "migrate", &["--allow", "*"]).says("This checkout is stale");
}

#[test]
fn a_shared_state_is_not_moved_unasked_under_old_files_that_the_target_accepts() {
    let consul = Consul::start();
    let (one, _) = two_checkouts(&consul, &DISKS.replace("1-disk", "disk"));
    let rename = ["--rename", "random_id.disk=volume"];
    stops(&one, "migrate", &rename).says("--allow other-checkouts");
    one.tfuplift(
        "migrate",
        &[&rename[..], &["--yes", "--allow", "other-checkouts"]].concat(),
    )
    .exits(0);
}

#[test]
fn a_checkout_is_stale_also_if_both_releases_read_its_root() {
    let consul = Consul::start();
    let one = Stack::new(&["random"]);
    one.write(
        "main.tf",
        consul.backend("app") + "module \"m\" {\n  source = \"./m\"\n}\n",
    )
    .write("m/main.tf", DISKS)
    .init(Tf::V0_11)
    .apply(Tf::V0_11);
    let two = one.sibling("two");
    two.write("main.tf", one.read("main.tf"))
        .write("m/main.tf", DISKS);
    one.tfuplift(
        "migrate",
        &["--yes", "--rename", "module.m.random_id.1-disk=mine"],
    )
    .exits(0);
    stops(&two, "migrate", &["--allow", "*"]).says("This checkout is stale");
}

#[test]
fn a_rename_in_a_stack_that_is_in_use_with_0_12_is_not_taken_for_a_stale_checkout() {
    let stack = Stack::new(&["random"]);
    stack
        .write("main.tf", DISKS.replace("1-disk", "disk"))
        .init(Tf::V0_12)
        .apply(Tf::V0_12);
    stack
        .tfuplift("migrate", &["--yes", "--rename", "random_id.disk=volume"])
        .exits(0);
    assert_plans_nothing(&stack, Tf::V0_12);
}

#[test]
fn one_old_file_among_new_ones_is_stale_before_and_after_the_first_apply() {
    let disk = "resource \"random_id\" \"disk\" {\n  byte_length = \"${2 * 2}\"\n}\n";
    let new_syntax =
        "variable \"a\" {\n  default = 1\n}\n\noutput \"a\" {\n  value = \"${var.a}\"\n}\n";
    let cluster = "locals = {\n  a = 1\n}\n\noutput \"cluster_name\" {\n  value = \"a\"\n}\n";
    let old_files = [
        (
            "kubernetes.tf",
            format!("{cluster}{DISKS}"),
            "has regenerated them",
        ),
        ("main.tf", DISKS.to_owned(), "This checkout is stale"),
        ("main.tf", disk.to_owned(), "This checkout is stale"),
    ];
    for (name, text, why) in old_files {
        let stack = Stack::new(&["random"]);
        stack
            .write(
                "other.tf",
                new_syntax.to_owned() + &DISKS.replace("1-disk", "2-disk").replace("other", "b"),
            )
            .write(name, &text)
            .init(Tf::V0_11)
            .apply(Tf::V0_11);
        stack.tfuplift("migrate", &["--yes"]).exits(0);
        let migrated = stack.read(name);
        stops(stack.write(name, &text), "migrate", &[]).says(why);
        stack.write(name, migrated).init(Tf::V0_12).apply(Tf::V0_12);
        stops(stack.write(name, &text), "migrate", &[]).says(why);
    }
}
