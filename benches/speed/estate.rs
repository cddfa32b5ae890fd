//! Repositories of many deployments.

use crate::inputs;
use crate::measure::{median, peak_megabytes, quietly, seconds};
use crate::support::{Stack, Tf, tfuplift};

fn ours(root: &Stack, verb: &str, args: &[&str]) -> std::process::Command {
    root.tfuplift_command(verb, args, &[Tf::V0_11.path(), Tf::V0_12.path()])
}

/// Eight workspaces of the demo cluster, beside one `init` and eight plans with each binary.
pub fn workspaces() {
    let names: Vec<String> = (1..8).map(|number| format!("w{number}")).collect();
    let [old, new, stack] = [(); 3].map(|()| {
        let stack = inputs::demo();
        for name in &names {
            stack.write(
                format!("terraform.tfstate.d/{name}/terraform.tfstate"),
                stack.read("terraform.tfstate"),
            );
        }
        stack
    });
    quietly(&mut ours(&new, "migrate", &["--yes", "--no-refresh"]));
    let bare = || {
        for (tf, stack) in [(Tf::V0_11, &old), (Tf::V0_12, &new)] {
            stack.init(tf);
            for name in names.iter().map(String::as_str).chain(["default"]) {
                stack
                    .in_workspace(name)
                    .plan(tf, &["-refresh=false", "-out=p"])
                    .exits(0);
            }
        }
    };
    let bare = median((0..3).map(|_| seconds(bare)));
    let whole = median(
        (0..3).map(|_| seconds(|| quietly(&mut ours(&stack, "rehearse", &["--no-refresh"])))),
    );
    println!(
        "  8 workspaces: {whole:.2} s, against {bare:.2} s for the plans one after another: {:.2}",
        whole / bare
    );
}

pub fn deployments() {
    for count in [5, 50, 500] {
        let root = inputs::estate(count / 5, 5);
        let commands: [(&str, &[&str]); 5] = [
            ("scan", &[]),
            ("rehearse", &[]),
            ("migrate", &["--yes"]),
            ("status", &[]),
            ("undo", &["--yes"]),
        ];
        for (verb, args) in commands {
            let mut memory = 0.0;
            let time = seconds(|| memory = peak_megabytes(&mut ours(&root, verb, args)));
            println!("  {count} deployments, {verb}: {time:.2} s, {memory:.0} MB");
        }
    }
}

pub fn discover() {
    let root = inputs::estate(1_000, 2);
    let time =
        median((0..5).map(|_| seconds(|| quietly(tfuplift().arg("discover").arg(root.dir())))));
    println!("  1,000 stacks with two environments each: {time:.2} s");
}
