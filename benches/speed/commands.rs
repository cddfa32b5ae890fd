//! The headless commands.

use std::path::Path;

use crate::inputs;
use crate::measure::{median, peak_megabytes, quietly, seconds};
use crate::support::{Stack, Tf, files_in, tfuplift};

const SAMPLES: usize = 5;

fn ours(stack: &Stack, verb: &str, args: &[&str]) -> std::process::Command {
    stack.tfuplift_command(verb, args, &[Tf::V0_11.path(), Tf::V0_12.path()])
}

pub fn rehearse() {
    let (old, new, stack) = (inputs::demo(), inputs::demo(), inputs::demo());
    quietly(&mut ours(&new, "migrate", &["--yes", "--no-refresh"]));
    let bare = || {
        old.init(Tf::V0_11)
            .plan(Tf::V0_11, &["-refresh=false", "-out=p"])
            .exits(0);
        new.init(Tf::V0_12)
            .plan(Tf::V0_12, &["-refresh=false", "-out=p"])
            .exits(0);
    };
    let bare = median((0..SAMPLES).map(|_| seconds(bare)));
    let whole = median(
        (0..SAMPLES).map(|_| seconds(|| quietly(&mut ours(&stack, "rehearse", &["--no-refresh"])))),
    );
    println!(
        "  demo cluster: {whole:.2} s, against {bare:.2} s for init and plan with both binaries: {:.2}",
        whole / bare
    );
}

pub fn verify() {
    let stack = inputs::demo();
    quietly(&mut ours(&stack, "migrate", &["--yes", "--no-refresh"]));
    let whole = median(
        (0..SAMPLES).map(|_| seconds(|| quietly(&mut ours(&stack, "verify", &["--no-refresh"])))),
    );
    let bare = || {
        stack
            .init(Tf::V0_12)
            .plan(Tf::V0_12, &["-refresh=false", "-out=p"])
            .exits(0);
    };
    let bare = median((0..SAMPLES).map(|_| seconds(bare)));
    println!(
        "  demo cluster: {whole:.2} s, against {bare:.2} s for init and plan: {:.2}",
        whole / bare
    );
}

pub fn rewrite() {
    let module = || {
        let stack = inputs::demo();
        let valid_names = stack
            .read("kubernetes.tf")
            .replace("volume\" \"", "volume\" \"v")
            .replace("route\" \"", "route\" \"r");
        std::fs::remove_file(
            stack
                .write("kubernetes.tf", valid_names)
                .dir()
                .join("terraform.tfstate"),
        )
        .unwrap();
        stack
    };
    let timed = |work: &dyn Fn(&Stack)| {
        median(
            (0..SAMPLES)
                .map(|_| module())
                .map(|stack| seconds(|| work(&stack))),
        )
    };
    let official = timed(&|stack| {
        drop(
            stack
                .init(Tf::V0_12)
                .terraform(Tf::V0_12, &["0.12upgrade", "-yes"])
                .exits(0),
        )
    });
    let own = timed(&|stack| quietly(&mut ours(stack, "rewrite", &[])));
    println!(
        "  demo cluster: {:.0} ms, against {official:.2} s for init and 0.12upgrade: {:.0}x",
        own * 1e3,
        official / own
    );
}

pub fn migrate() {
    const MOVES_TIMED: usize = 10;
    let (by_hand, stack) = (inputs::resources(1000, 0), inputs::resources(1000, 0));
    by_hand.init(Tf::V0_11);
    let one_move = median((0..MOVES_TIMED).map(|index| {
        let [from, to] = [
            format!("null_resource.{}-disk", index * 2 + 1),
            format!("null_resource.n{index}"),
        ];
        seconds(|| {
            by_hand
                .terraform(Tf::V0_11, &["state", "mv", &from, &to])
                .exits(0)
        })
    }));
    let whole = seconds(|| quietly(&mut ours(&stack, "migrate", &["--yes", "--no-refresh"])));
    let undo = seconds(|| quietly(&mut ours(&stack, "undo", &["--yes"])));
    println!(
        "  500 renames in 1,000: {whole:.1} s, against {:.0} s for the moves alone: {:.1}x",
        one_move * 500.0,
        one_move * 500.0 / whole
    );
    println!("  undoing them: {undo:.2} s");
}

fn scan_of(folder: &Path) -> std::process::Command {
    let mut scan = tfuplift();
    scan.arg("scan").arg(folder).arg("--json");
    scan
}

/// `TFUPLIFT_BENCH_TREE` names a tree of your own modules to scan too.
pub fn scan() {
    let demo = inputs::demo();
    for folder in [demo.dir().to_owned()]
        .into_iter()
        .chain(std::env::var_os("TFUPLIFT_BENCH_TREE").map(Into::into))
    {
        let sources = files_in(&folder)
            .into_iter()
            .filter(|(name, _)| name.extension().is_some_and(|extension| extension == "tf"));
        let lines: usize = sources
            .map(|(_, bytes)| bytes.iter().filter(|byte| **byte == b'\n').count())
            .sum();
        let time = median((0..SAMPLES).map(|_| seconds(|| quietly(&mut scan_of(&folder)))));
        println!("  {lines} lines: {:.0} ms", time * 1e3);
    }
}

pub fn growth() {
    type Generator = fn(usize) -> Stack;
    let kinds: [(&str, usize, Generator); 3] = [
        ("resources", 5000, |count| inputs::resources(count, 0)),
        ("modules", 500, inputs::modules),
        ("references", 5000, inputs::references),
    ];
    for (what, count, generate) in kinds {
        let [small, large] = [count, count * 10].map(generate).map(|stack| {
            let time = median((0..SAMPLES).map(|_| seconds(|| quietly(&mut scan_of(stack.dir())))));
            (time, peak_megabytes(&mut scan_of(stack.dir())))
        });
        let (time, memory) = (large.0 / small.0, large.1 / small.1);
        println!(
            "  {} {what}: {:.2} s and {:.0} MB; {time:.1}x and {memory:.1}x those of a tenth",
            count * 10,
            large.0,
            large.1
        );
    }
}

pub fn memory() {
    println!(
        "  migrating the demo cluster: {:.0} MB",
        peak_megabytes(&mut ours(
            &inputs::demo(),
            "migrate",
            &["--yes", "--no-refresh"]
        ))
    );
    let stack = inputs::resources(200, 9000);
    let size = stack.read("terraform.tfstate").len() as f64 / f64::from(1 << 20);
    for (verb, args) in [("scan", &[][..]), ("migrate", &["--yes", "--no-refresh"])] {
        let peak = peak_megabytes(&mut ours(&stack, verb, args));
        println!(
            "  {verb} with a state of {size:.0} MB: {peak:.0} MB, {:.1}x its size",
            peak / size
        );
    }
}
