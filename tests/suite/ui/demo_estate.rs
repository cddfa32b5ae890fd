//! `tfuplift demo estate`.

use std::process::Command;

use tfuplift::internals::unpack_demo_estate;

use super::estate::row;
use super::{ENTER, Terminal};
use crate::support::{Stack, Tf, files_in, plugins, run, script, tfuplift};

fn demo() -> Command {
    let mut demo = tfuplift();
    demo.args(["demo", "estate", "--plugin-dir"])
        .arg(plugins(&["aws"]));
    for tf in [Tf::V0_11, Tf::V0_12] {
        demo.arg("--terraform").arg(tf.path());
    }
    demo
}

#[test]
fn it_unpacks_whole() {
    let stack = Stack::new(&[]);
    unpack_demo_estate(stack.dir()).unwrap();
    let mut assets = files_in(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/demo-estate").as_ref());
    assets.retain(|path, _| !path.ends_with("README.md"));
    assert!(
        stack.files() == assets,
        "src/demo.rs does not embed all of assets/demo-estate"
    );
}

#[test]
fn without_a_terminal_it_commits_all_but_the_volume_at_risk() {
    run(&mut demo())
        .exits(0)
        .says("Data at risk: 1 volume would be destroyed and recreated empty")
        .says("leaves out stacks/archive")
        .says("and 6 states");
}

#[test]
fn an_edit_saves_the_volume_at_risk() {
    let scratch = Stack::new(&[]);
    let editor = scratch.dir().join("editor");
    script(
        &editor,
        r#"grep -v 'encrypted = true' "$2" >"$0.new"; cp "$0.new" "$2""#,
    );
    let mut ui = Terminal::start(
        demo()
            .args(["--only", "*/archive", "--only", "*/network:*"])
            .env("VISUAL", editor)
            .current_dir(scratch.dir()),
    );
    ui.shows("Press p to plan")
        .press("p")
        .shows("1 at risk · 2 safe");
    assert!(row(&ui, "stacks/archive").ends_with("Data at risk 1 volume"));
    ui.shows("or s to select")
        .press(ENTER)
        .shows("1 change to accept");
    ui.press("e")
        .shows("Stale")
        .press("p")
        .shows("then 5 to go on");
    ui.escape_to("All are ready")
        .press("C")
        .shows("Press enter to commit");
    ui.press(ENTER)
        .press("commit")
        .press(ENTER)
        .shows("Press esc");
    ui.escape_to("3 migrated");
    assert_eq!(ui.press("q").exit_code(), 0);
}
