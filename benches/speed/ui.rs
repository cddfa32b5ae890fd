//! The terminal UI, through a pseudo-terminal.

use std::time::Duration;

use crate::inputs;
use crate::measure::{cpu_ticks, median, seconds};
use crate::support::{Stack, Tf, script};
use crate::terminal::Terminal;

const ROWS: usize = 10_000;
const DEPLOYMENTS: usize = 500;
const ENVIRONMENTS: [&str; 5] = ["dev", "test", "staging", "prod", "recovery"];

pub fn until(ui: &mut Terminal, text: &str) {
    while !ui.screen().contains(text) {
        assert!(ui.read(Duration::from_secs(600)), "{}", ui.screen());
    }
}

pub fn open(stack: &Stack, binaries: &[std::path::PathBuf]) -> Terminal {
    Terminal::start(&stack.tfuplift_command("--no-refresh", &[], binaries))
}

fn keys(ui: &mut Terminal, what: &str, keys: &[&str]) {
    let to_frame = |key: &&str| {
        while ui.read(Duration::from_millis(20)) {}
        seconds(|| {
            assert!(
                ui.press(key).read(Duration::from_secs(5)),
                "{key:?} drew nothing"
            )
        }) * 1e3
    };
    let times: Vec<f64> = keys
        .iter()
        .cycle()
        .take(keys.len() * 5)
        .map(to_frame)
        .collect();
    let worst = times.iter().copied().fold(0.0, f64::max);
    println!(
        "  key to frame with {what}: {:.1} ms, at worst {worst:.1} ms",
        median(times)
    );
}

pub fn findings() {
    let (stack, binaries) = (
        inputs::resources(ROWS * 2, 0),
        [Tf::V0_11.path(), Tf::V0_12.path()],
    );
    let mut ui = open(&stack, &binaries);
    let first = seconds(|| until(&mut ui, "tfuplift"));
    let listed = first + seconds(|| until(&mut ui, "Names to change"));
    println!(
        "  first frame: {:.0} ms; {ROWS} findings listed: {:.0} ms",
        first * 1e3,
        listed * 1e3
    );
    ui.shows("Press 2 to read").press("2").shows("⋯").press("1");
    keys(
        &mut ui,
        &format!("{ROWS} findings"),
        &[
            "j", "\x04", "G", "g", "/", "7", "\x7f", "\r", "m", "x", "\x03", "2", "\x04", "3", "1",
        ],
    );
    let before = cpu_ticks(ui.process_id());
    std::thread::sleep(Duration::from_secs(3));
    println!(
        "  CPU ticks in three idle seconds: {}",
        cpu_ticks(ui.process_id()) - before
    );
}

/// Terraform needs many minutes for a plan of this size, so a stand-in prints one.
pub fn plan() {
    let stack = inputs::resources(ROWS, 0);
    let change = |index| {
        let change = serde_json::json!({"actions": ["delete"], "before": {"id": format!("{index}")}, "after": null});
        let name = format!("gone-{index}");
        serde_json::json!({"address": format!("null_resource.{name}"), "mode": "managed", "type": "null_resource", "name": name, "change": change})
    };
    let plan = serde_json::json!({"format_version": "0.1", "planned_values": {}, "resource_changes": (0..ROWS).map(change).collect::<Vec<_>>()});
    let file = stack
        .write("../plan.json", plan.to_string())
        .root()
        .join("plan.json");
    let binaries = [Tf::V0_11, Tf::V0_12].map(|tf| {
        let path = stack.root().join(format!("{tf:?}"));
        let init = r#"mkdir .terraform; echo '{"backend": {"type": "local"}}' >.terraform/terraform.tfstate"#;
        let (plan, real) = (file.display(), tf.path());
        script(
            &path,
            &format!(
                "case $1 in init) {init};; plan) ;; show) cat '{plan}';; *) exec '{}' \"$@\";; esac",
                real.display()
            ),
        );
        path
    });
    let mut ui = open(&stack, &binaries);
    ui.shows("Press 2 to read")
        .press("4")
        .shows("changes to accept");
    keys(
        &mut ui,
        &format!("{ROWS} plan rows"),
        &["j", "\x04", "G", "g", " ", "/", "7", "\x7f", "\r", "5", "4"],
    );
}

/// A hundred stacks in five environments.
pub fn dashboard() {
    let (source, mut file) = (inputs::resources(10, 0), String::new());
    let estate = source.sibling("estate");
    for number in 0..DEPLOYMENTS / ENVIRONMENTS.len() {
        let stack = format!("stacks/service-{number}");
        estate.write(format!("{stack}/main.tf"), source.read("main.tf"));
        for env in ENVIRONMENTS {
            let state = source.read("terraform.tfstate");
            estate.write(format!("{stack}/{env}.tfstate"), state);
            file += &format!(
                "[[deployment]]\nstack = \"{stack}\"\nname = \"{env}\"\nstate = \"{env}.tfstate\"\n"
            );
        }
    }
    estate.write("tfuplift.toml", file);
    let mut ui = open(&estate, &[Tf::V0_11.path(), Tf::V0_12.path()]);
    let listed = seconds(|| until(&mut ui, "upstream first"));
    let read = listed + seconds(|| until(&mut ui, "Press p to plan"));
    println!(
        "  {DEPLOYMENTS} deployments listed: {:.0} ms; their states read: {read:.1} s",
        listed * 1e3
    );
    let presses = [
        "j", "\x04", "G", "g", " ", "\x01", "\x01", "/", "7", "\x7f", "\r", "o", "o",
    ];
    keys(&mut ui, &format!("{DEPLOYMENTS} deployments"), &presses);
}
