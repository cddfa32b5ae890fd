//! What is particular to one backend. The journeys that all share are in `safety/backends.rs`.

mod http;
mod pg;
mod relative_paths;
mod remote;
mod schemas;

use crate::support::{Ran, Stack, Tf, registry_plugins, run};

const DISK_FOR_0_12: &str = r#"
resource "random_id" "disk" {
  count       = 2
  byte_length = count.index + 4
}
"#;

/// Runs tfuplift with 0.11, 0.12 and `target`.
fn tfuplift(stack: &Stack, target: Tf, verb: &str, args: &[&str]) -> Ran {
    let binaries = [Tf::V0_11, Tf::V0_12, target].map(Tf::path);
    run(&mut stack.tfuplift_command(verb, args, &binaries))
}

fn migrate(stack: &Stack, target: Tf, args: &[&str]) -> Ran {
    let release = target.binary().release.to_string();
    tfuplift(
        stack,
        target,
        "migrate",
        &[&["--yes", "--to", &release], args].concat(),
    )
}

/// `init` over what the last one left in `.terraform`, as in an operator's checkout.
fn init_again(stack: &Stack, tf: Tf, args: &[&str]) -> Ran {
    let plugins = registry_plugins(tf.binary().release, &["random"]);
    let plugins = format!("-plugin-dir={}", plugins.display());
    stack.terraform(
        tf,
        &[&["init", "-no-color", "-input=false", &plugins], args].concat(),
    )
}
