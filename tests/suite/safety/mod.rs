//! Can a migration lose anything?

mod backends;
mod baseline;
mod checkouts;
mod faults;
mod invariants;
mod limits;
mod next_init;
mod other_states;
mod outputs;
mod secrets;
mod shared_modules;
mod stored;
mod undo;
mod variables;

use std::path::PathBuf;

use crate::support::{Ran, Stack, Tf, files_in, run, script};

pub const DISKS: &str = r#"
resource "random_id" "1-disk" {
  count       = 2
  byte_length = 4
}

resource "random_id" "other" {
  byte_length = 4
}
"#;

pub fn disks() -> Stack {
    Stack::applied(&["random"], DISKS)
}

/// A stand-in for `tf` that first runs `snippet`, in which `$REAL` is the binary and `$WORK` a scratch folder.
pub fn wrapped(stack: &Stack, tf: Tf, snippet: &str) -> PathBuf {
    let (path, real, work) = (
        stack.root().join(format!("bin/{tf:?}")),
        tf.path(),
        stack.root().join("bin"),
    );
    script(
        &path,
        &format!(
            "REAL='{}' WORK='{}'\n{snippet}\nexec \"$REAL\" \"$@\"",
            real.display(),
            work.display()
        ),
    );
    path
}

/// A 0.11 that runs `snippet` before its first push.
pub fn before_first_push(stack: &Stack, snippet: &str) -> PathBuf {
    let once = r#"[ "$1 $2" = "state push" ] && mkdir "$WORK/pushed" 2>/dev/null"#;
    wrapped(stack, Tf::V0_11, &format!("if {once}; then\n{snippet}\nfi"))
}

pub fn migrate_with(stack: &Stack, terraform_0_11: PathBuf) -> Ran {
    run(&mut stack.tfuplift_command("migrate", &["--yes"], &[terraform_0_11, Tf::V0_12.path()]))
}

/// An empty stack in a folder that counts as a checkout.
pub fn in_checkout(providers: &[&str]) -> Stack {
    let stack = Stack::new(providers);
    stack.write("../.git/HEAD", "");
    stack
}

/// Runs a command that must stop for the operator, and checks that it changed no file of the repository.
#[track_caller]
pub fn stops(stack: &Stack, verb: &str, args: &[&str]) -> Ran {
    let files = files_in(&stack.root());
    let ran = stack.tfuplift(verb, &[&["--yes"], args].concat()).exits(2);
    assert_eq!(files_in(&stack.root()), files);
    ran
}

#[track_caller]
pub fn assert_plans_nothing(stack: &Stack, tf: Tf) {
    assert_eq!(stack.planned(tf, &[]), [].into());
}
