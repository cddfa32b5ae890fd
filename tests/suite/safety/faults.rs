//! A crash or a failed write at every step of the commit.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use tfuplift::internals::{
    self, Access, Binaries, Context, Error, GUARD, Options, Rehearsal, Runner, Step, Store,
};

use super::{DISKS, assert_plans_nothing, before_first_push, disks, migrate_with, wrapped};
use crate::support::{Stack, Tf, environment, files_in};

fn context() -> Context {
    Context::new(Runner::new(environment()))
}

pub fn rehearsed(stack: &Stack, renames: &[(&str, &str)]) -> Rehearsal {
    let mut options = Options {
        roots: vec![stack.dir().to_owned()],
        terraform: vec![Tf::V0_11.path(), Tf::V0_12.path()],
        plugin_dir: Some(stack.plugins()),
        ..Options::default()
    };
    options.decisions.renames.extend(
        renames
            .iter()
            .map(|(old, new)| ((*old).into(), (*new).into())),
    );
    let binaries = Binaries::new(&options.terraform, &context()).unwrap();
    let analysis = internals::analyse(&options, Access::Everything(&binaries), &context()).unwrap();
    internals::rehearse(analysis.into(), &binaries, &context()).unwrap()
}

pub fn commit(
    rehearsal: &Rehearsal,
    on_step: impl Fn(Step) + Send + Sync + 'static,
) -> Result<(), Error> {
    internals::commit(rehearsal, &context().on_step(on_step)).map(drop)
}

/// Both versions accept the old files and the new, so only the guard keeps a plan in the gap from destroying.
fn valid_in_both() -> Stack {
    let stack = Stack::new(&["random"]);
    stack.write(
        "a.tf",
        "resource \"random_id\" \"a\" {\n  byte_length = 4\n}\n",
    );
    stack
        .write(
            "b.tf",
            "resource \"random_id\" \"b\" {\n  byte_length = 5\n}\n",
        )
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    stack
}

const RENAMES: [(&str, &str); 2] = [("random_id.a", "first"), ("random_id.b", "second")];
const MIGRATE: [&str; 5] = [
    "--yes",
    "--rename",
    "random_id.a=first",
    "--rename",
    "random_id.b=second",
];

#[test]
fn after_a_crash_at_any_step_no_plan_destroys_and_the_next_run_finishes() {
    let source = valid_in_both();
    for crash_at in 0.. {
        let stack = source.sibling(&format!("crash-{crash_at}"));
        stack.copy_from(source.dir()).init(Tf::V0_11);
        let (rehearsal, steps) = (rehearsed(&stack, &RENAMES), AtomicUsize::new(0));
        let crash = move |_| {
            if steps.fetch_add(1, Ordering::Relaxed) == crash_at {
                resume_unwind(Box::new(()));
            }
        };
        if catch_unwind(AssertUnwindSafe(|| commit(&rehearsal, crash).unwrap())).is_ok() {
            return assert!(crash_at >= 8, "only {crash_at} steps were announced");
        }
        for tf in [Tf::V0_11, Tf::V0_12] {
            assert_ne!(
                stack.plan(tf, &[]).code,
                2,
                "{tf:?} plans a change after a crash at step {crash_at}"
            );
        }
        let finished = stack.tfuplift("migrate", &MIGRATE).exits(0);
        assert_eq!(finished.text().contains("was interrupted"), crash_at > 0);
        assert_eq!(stack.object_ids(), source.object_ids());
        assert!(stack.read("b.tf").contains("second"));
        assert_plans_nothing(&stack, Tf::V0_12);
    }
}

#[test]
fn a_write_that_fails_at_any_file_rolls_everything_back() {
    let stack = valid_in_both();
    let configuration = |stack: &Stack| {
        stack
            .files()
            .into_iter()
            .filter(|(name, _)| !name.to_string_lossy().contains("tfstate"))
            .collect::<Vec<_>>()
    };
    let (files, modules) = (
        configuration(&stack),
        stack.local_state()["modules"].clone(),
    );
    for name in [GUARD, "a.tf", "b.tf", "versions.tf"] {
        // A folder in the place of the staged copy fails the write as a full disk would.
        let obstacle = stack.dir().join(format!(".{name}.tfuplift-new"));
        std::fs::create_dir(&obstacle).unwrap();
        assert!(
            matches!(
                commit(&rehearsed(&stack, &RENAMES), drop),
                Err(Error::RolledBack(_))
            ),
            "{name}"
        );
        std::fs::remove_dir(obstacle).unwrap();
        assert_eq!(
            (configuration(&stack), &stack.local_state()["modules"]),
            (files.clone(), &modules),
            "{name}"
        );
        stack.plan(Tf::V0_11, &[]).exits(0);
    }
}

#[test]
fn a_local_state_that_terraform_left_half_written_is_restored() {
    for kept in [0, 200] {
        let stack = disks();
        let (ids, state) = (stack.object_ids(), stack.dir().join("terraform.tfstate"));
        let tear = format!(
            "head -c {kept} '{0}' >\"$WORK/torn\"; cat \"$WORK/torn\" >'{0}'; kill -9 $PPID; exit 1",
            state.display()
        );
        migrate_with(&stack, before_first_push(&stack, &tear)).exits(-1);
        stack.tfuplift("scan", &[]).exits(1).says("was interrupted");

        stack
            .tfuplift("migrate", &["--yes"])
            .exits(0)
            .says("now finished");
        assert_eq!(stack.object_ids(), ids);
        assert_plans_nothing(&stack, Tf::V0_12);
    }
}

#[test]
fn an_interrupted_commit_gives_way_to_a_colleagues_later_write() {
    let stack = disks();
    migrate_with(&stack, before_first_push(&stack, "kill -9 $PPID; exit 1")).exits(-1);
    let elsewhere = stack.sibling("empty");
    let state = format!("-state={}", stack.dir().join("terraform.tfstate").display());
    elsewhere
        .terraform(Tf::V0_11, &["taint", &state, "random_id.other"])
        .exits(0);

    stack
        .tfuplift("migrate", &["--yes"])
        .exits(2)
        .says("now rolled back");
    assert_eq!(stack.read("main.tf"), DISKS);
    assert_eq!(
        stack.local_state()["modules"][0]["resources"]["random_id.other"]["primary"]["tainted"],
        true
    );
}

#[test]
fn a_push_that_loses_an_object_is_not_reported_as_done() {
    let stack = disks();
    let drop_one = r#"sed 's/"random_id.other"/"random_id.lost"/' "$3" >"$WORK/bad" && exec "$REAL" state push "$WORK/bad""#;
    migrate_with(&stack, before_first_push(&stack, drop_one))
        .exits(1)
        .says("does not hold what was pushed");
    assert_eq!(stack.read("main.tf"), DISKS);
}

#[test]
fn two_processes_cannot_commit_to_one_stack() {
    let stack = disks();
    let _held = Store::of(stack.dir()).lock().unwrap();
    stack
        .tfuplift("migrate", &["--yes"])
        .exits(1)
        .says("another tfuplift");
    assert_eq!(stack.read("main.tf"), DISKS);
}

#[test]
fn an_interrupted_plan_never_counts_and_leaves_nothing_behind() {
    let stack = disks();
    let (files, pid_file) = (stack.files(), stack.root().join("bin/pid"));
    // Like Terraform, it prints a plan's last words and exits 0 when it is interrupted.
    let hangs = r#"if [ "$1" = plan ]; then trap 'echo "No changes. Infrastructure is up-to-date."; exit 0' INT
        echo $$ >"$WORK/new"; mv "$WORK/new" "$WORK/pid"; while :; do sleep 0.05; done; fi"#;
    let binaries = [Tf::V0_11.path(), wrapped(&stack, Tf::V0_12, hangs)];
    let child = stack
        .tfuplift_command("migrate", &["--yes"], &binaries)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    assert!((0..3000).any(|_| pid_file.exists() || {
        std::thread::sleep(Duration::from_millis(20));
        false
    }));

    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let output = child.wait_with_output().unwrap();

    assert_eq!(
        (
            output.status.code(),
            String::from_utf8(output.stderr).unwrap().trim()
        ),
        (Some(1), "error: interrupted")
    );
    let plan = Pid::from_raw(
        std::fs::read_to_string(pid_file)
            .unwrap()
            .trim()
            .parse()
            .unwrap(),
    )
    .unwrap();
    assert!(
        rustix::process::test_kill_process(plan).is_err(),
        "the plan outlived us"
    );
    assert_eq!(
        (
            stack.files(),
            files_in(&stack.dir().join(".tfuplift/scratch")).len()
        ),
        (files, 0)
    );
}

/// Commits, and crashes before the step that `is_fatal` picks.
fn crash(stack: &Stack, is_fatal: fn(&Step) -> bool) {
    let rehearsal = rehearsed(stack, &[]);
    let crash = move |step| {
        if is_fatal(&step) {
            resume_unwind(Box::new(()));
        }
    };
    assert!(catch_unwind(AssertUnwindSafe(|| commit(&rehearsal, crash))).is_err());
}

#[test]
fn an_edit_during_a_commit_is_neither_lost_nor_left_to_destroy() {
    let stack = disks();
    crash(&stack, |step| *step == Step::Unguard);
    let written = stack.read("main.tf");
    stack
        .write("main.tf", written.clone() + "# mine\n")
        .tfuplift("undo", &["--yes"])
        .exits(1)
        .says("was edited during the commit");
    stack.plan(Tf::V0_12, &[]).exits(1);
    stack
        .write("main.tf", written)
        .tfuplift("migrate", &["--yes"])
        .exits(0);
    assert_plans_nothing(&stack, Tf::V0_12);

    let stack = disks();
    crash(&stack, |step| matches!(step, Step::Push(_)));
    stack
        .write("main.tf", format!("{DISKS}# mine\n"))
        .tfuplift("migrate", &["--yes"])
        .exits(0)
        .says("now rolled back");
    assert!(stack.read("main.tf").contains("# mine"));
    assert_plans_nothing(&stack, Tf::V0_12);
}

#[test]
fn a_commit_that_only_lacks_its_last_mark_survives_later_work() {
    let stack = disks();
    crash(&stack, |step| *step == Step::Unguard);
    std::fs::remove_file(stack.dir().join(GUARD)).unwrap();
    stack
        .write("main.tf", stack.read("main.tf") + "# mine\n")
        .init(Tf::V0_12)
        .apply(Tf::V0_12);
    stack
        .tfuplift("migrate", &["--yes"])
        .exits(0)
        .says("now finished");
    assert_plans_nothing(&stack, Tf::V0_12);
}

#[test]
fn recovery_writes_nothing_unconfirmed() {
    let stack = disks();
    crash(&stack, |step| matches!(step, Step::Push(_)));
    let files = stack.files();
    for verb in ["undo", "migrate"] {
        stack.tfuplift(verb, &[]).exits(1).says("--yes");
    }
    assert_eq!(stack.files(), files);
}
