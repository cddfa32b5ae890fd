//! Can a migration lose anything?

mod backends;
mod faults;
mod invariants;
mod secrets;
mod shared_modules;
mod stored;
mod undo;

use std::path::PathBuf;

use crate::support::{Ran, Stack, Tf, run, script};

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
    let (path, real, work) = (stack.root().join(format!("bin/{tf:?}")), tf.path(), stack.root().join("bin"));
    script(
        &path,
        &format!("REAL='{}' WORK='{}'\n{snippet}\nexec \"$REAL\" \"$@\"", real.display(), work.display()),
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

#[track_caller]
pub fn assert_plans_nothing(stack: &Stack, tf: Tf) {
    assert_eq!(stack.planned(tf, &[]), [].into());
}
