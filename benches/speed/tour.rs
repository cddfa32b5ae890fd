//! Every command and every screen in the order of a migration, on a small and a large stack.

use crate::inputs;
use crate::measure::{median, quietly, seconds};
use crate::support::{Stack, Tf, tfuplift};
use crate::ui::{open, until};

const MODULES: [usize; 2] = [1, 100];

pub fn commands() {
    let steps: [(&str, &[&str]); 13] = [
        ("scan", &[]),
        ("discover", &[]),
        ("status", &[]),
        ("rewrite", &["--diff"]),
        ("rewrite", &["--diff", "--tidy"]),
        ("rehearse", &[]),
        ("migrate", &["--yes", "--files-only"]),
        ("undo", &["--yes"]),
        ("migrate", &["--yes"]),
        ("verify", &[]),
        ("runbook", &[]),
        ("undo", &["--yes"]),
        ("rehearse", &["--to", "1.15"]),
    ];
    let binaries = [Tf::V0_11, Tf::V0_12, Tf::V1_15].map(Tf::path);
    let stacks = MODULES.map(inputs::applied_modules);
    for (verb, args) in steps {
        let time = |stack: &Stack| {
            let mut command = stack.tfuplift_command(verb, args, &binaries);
            seconds(|| quietly(&mut command))
        };
        let [small, large] = stacks.each_ref().map(time);
        println!("  {verb} {}: {small:.3} s, {large:.3} s", args.join(" "));
    }
    for words in [
        &["versions"][..],
        &["install", "0.12"],
        &["completions", "zsh"],
        &["man"],
    ] {
        let time = median((0..5).map(|_| seconds(|| quietly(tfuplift().args(words)))));
        println!("  {}: {time:.3} s", words.join(" "));
    }
}

pub fn screens() {
    let steps = [
        ("findings", "", "Press 2 to read"),
        ("changes", "2", "Press 3 to choose"),
        ("search", "/triggers\r", "1 of"),
        ("Terraform", "3", "Providers and route"),
        ("plan", "4", "then 5 to go on"),
        ("commit's summary", "5", "Press enter to commit"),
        ("commit", "\rcommit\r", "COMMITTED"),
        ("verify", "6", "VERIFIED"),
        ("runbook", "w\r", "Wrote"),
    ];
    for count in MODULES {
        let stack = inputs::applied_modules(count);
        let mut ui = open(&stack, &[Tf::V0_11.path(), Tf::V0_12.path()]);
        for (screen, keys, text) in steps {
            let time = seconds(|| until(ui.press(keys), text));
            println!("  {count} modules, {screen}: {time:.3} s");
        }
    }
}
