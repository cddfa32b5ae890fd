//! `--record`.

use super::open_with;
use crate::support::Stack;

#[test]
fn a_recording_never_overwrites_a_file() {
    let main_tf = "resource \"null_resource\" \"1a\" {}\n";
    let stack = Stack::new(&["null"]);
    stack.write("main.tf", main_tf);
    let path = stack.dir().join("main.tf");
    let mut ui = open_with(&stack, &["--record", path.to_str().unwrap()], &[]);
    assert_eq!(ui.exit_code(), 1);
    let written = String::from_utf8_lossy(&ui.bytes);
    assert!(
        written.contains("main.tf already exists; name a new file"),
        "{written}"
    );
    assert!(!written.contains("\x1b[?1049h"), "the UI was started");
    assert_eq!(stack.read("main.tf"), main_tf);
}
