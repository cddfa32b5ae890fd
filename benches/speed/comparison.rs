//! The stacks in `tests/cases`, upgraded with tfuplift and with `terraform 0.12upgrade`.

use std::collections::BTreeSet;
use std::path::Path;

use crate::support::{CASE_PROVIDERS, Stack, Tf, fixture};

#[derive(Debug, Default)]
struct Tally {
    empty_plans: usize,
    plans_with_changes: usize,
    failures: usize,
}

pub fn cases() {
    let (mut ours, mut official) = (Tally::default(), Tally::default());
    for case in std::fs::read_dir(fixture("cases")).unwrap() {
        let case = case.unwrap().path();
        let stack = applied(&case);
        stack.tfuplift("migrate", &["--yes"]);
        ours.add_plan_of(&stack);
        let stack = applied(&case);
        upgrade_each_module(&stack);
        official.add_plan_of(&stack);
    }
    println!("  tfuplift: {ours:?}\n  0.12upgrade: {official:?}");
}

fn applied(case: &Path) -> Stack {
    let stack = Stack::new(&CASE_PROVIDERS);
    stack.copy_from(case).init(Tf::V0_11).apply(Tf::V0_11);
    stack
}

/// `0.12upgrade` works on one folder, and wants `init` before it. The children come first.
fn upgrade_each_module(stack: &Stack) {
    let files = stack.files().into_keys();
    let sources = files.filter(|path| path.extension().is_some_and(|kind| kind == "tf"));
    let folders = BTreeSet::from_iter(sources.map(|path| path.parent().unwrap().to_owned()));
    for folder in folders.iter().rev() {
        let module = stack.sibling(stack.dir().join(folder).to_str().unwrap());
        module.try_init(Tf::V0_12, &["-backend=false"]);
        module.terraform(Tf::V0_12, &["0.12upgrade", "-yes"]);
    }
}

impl Tally {
    fn add_plan_of(&mut self, stack: &Stack) {
        if stack.try_init(Tf::V0_12, &[]).code != 0 || stack.plan(Tf::V0_12, &[]).code == 1 {
            self.failures += 1;
        } else if stack.planned(Tf::V0_12, &[]).is_empty() {
            self.empty_plans += 1;
        } else {
            self.plans_with_changes += 1;
        }
    }
}
