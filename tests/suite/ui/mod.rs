//! The terminal UI, driven by keys.

mod afterwards;
mod dashboard;
mod demo_estate;
mod discovery;
mod estate;
mod inputs;
mod journey;
mod live_use;
mod plans;
mod providers;
mod recording;
mod terminal;
mod tidy;

use std::path::PathBuf;

pub use self::terminal::{CLEAR, ENTER, Terminal};
use crate::support::{Stack, Tf, script};

/// Opens the UI on a stack. It finds no binary but `binaries`, so that every machine shows the same.
fn open_with(stack: &Stack, args: &[&str], binaries: &[PathBuf]) -> Terminal {
    let cache = stack.root().join("cache");
    let alone = stack
        .with_env("HOME", "")
        .with_env("TFUPLIFT_CACHE_DIR", cache.to_str().unwrap())
        .with_env("PATH", "/usr/bin:/bin");
    Terminal::start(&alone.tfuplift_command("--source=auto", args, binaries))
}

fn open(stack: &Stack, args: &[&str]) -> Terminal {
    open_with(
        stack,
        args,
        &[Tf::V0_11, Tf::V0_12].map(|tf| nearby(stack, tf)),
    )
}

/// The next steps name this machine's folder of providers.
fn above_next_steps(ui: &Terminal) -> String {
    let screen = ui.screen();
    let above = screen
        .lines()
        .take_while(|line| !line.contains("Next steps"));
    Vec::from_iter(above).join("\n")
}

/// The binary under a path that is the same, seen from the stack, on every machine.
fn nearby(stack: &Stack, tf: Tf) -> PathBuf {
    let path = stack
        .root()
        .join(format!("bin/terraform-{}", tf.binary().release));
    script(&path, &format!("exec '{}' \"$@\"", tf.path().display()));
    path
}
