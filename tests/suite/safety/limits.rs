//! Input that doubles at each step is refused, and does not fill the memory.

use crate::support::{Ran, Stack, command, run};

/// Runs with an address space in which anything that keeps doubling aborts.
fn bounded(stack: &Stack, verb: &str) -> Ran {
    let script = r#"ulimit -v 4000000; exec "$0" "$1" "$2""#;
    run(command("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_tfuplift"), verb])
        .arg(stack.dir()))
}

#[track_caller]
fn assert_refused(stack: &Stack, cause: &str) {
    let files = stack.files();
    bounded(stack, "scan").exits(2).says(cause);
    bounded(stack, "rewrite")
        .exits(2)
        .says("Nothing was written");
    assert_eq!(stack.files(), files);
}

fn nested_locals(depth: usize) -> Stack {
    let step = |n| {
        format!(
            "  l{} = {{ a = \"${{local.l{n}}}\", b = \"${{local.l{n}}}\" }}\n",
            n + 1
        )
    };
    let steps: String = (0..depth).map(step).collect();
    let stack = Stack::new(&[]);
    let output = format!("output \"o\" {{\n  value = \"${{jsonencode(local.l{depth})}}\"\n}}\n");
    stack.write(
        "main.tf",
        format!("locals {{\n  l0 = [true]\n{steps}}}\n\n{output}"),
    );
    stack
}

#[test]
fn locals_that_repeat_each_other_are_rewritten_up_to_the_limit_and_refused_past_it() {
    let within = nested_locals(12);
    bounded(&within, "rewrite").exits(0);
    assert!(within.read("main.tf").contains("[\"1\"]"));
    assert_refused(&nested_locals(40), "this value repeats others so often");
}

#[test]
fn nested_calls_whose_rewrite_repeats_an_argument_are_refused() {
    let nested = (0..40).fold("var.n".to_owned(), |inner, _| {
        format!("substr(var.n, 0, {inner})")
    });
    let stack = Stack::new(&[]);
    stack.write(
        "main.tf",
        format!("variable \"n\" {{}}\n\nlocals {{\n  a = \"${{{nested}}}\"\n}}\n"),
    );
    assert_refused(&stack, "this expression would grow");
}

#[test]
fn modules_that_each_call_the_next_twice_are_refused() {
    let stack = Stack::new(&[]);
    let calls = |next: &str| {
        ["a", "b"]
            .map(|name| format!("module \"{name}\" {{\n  source = \"{next}\"\n}}\n"))
            .concat()
    };
    stack
        .write("main.tf", calls("./m0"))
        .write("m40/main.tf", "");
    for level in 0..40 {
        stack.write(
            format!("m{level}/main.tf"),
            calls(&format!("../m{}", level + 1)),
        );
    }
    assert_refused(&stack, "called over 50000 times");
}
