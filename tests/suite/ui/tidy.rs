//! A key turns tidying on and off, and the choice outlasts the session.

use super::open;
use crate::support::Stack;

#[test]
fn idioms_are_tidied_by_keyboard() {
    let stack = Stack::new(&[]);
    let main = "output \"a\" {\n  value = \"${format(\"%s\", \"b\")}\"\n}\n";
    stack.write("main.tf", main);
    let mut ui = open(&stack, &[]);
    ui.shows("Press 2 to read").press("2");
    ui.shows("value = format(").press("t");
    ui.shows("value = \"b\"");
    assert_eq!(ui.press("q").exit_code(), 0);

    let mut ui = open(&stack, &[]);
    ui.shows("old-idiom").press("2");
    ui.shows("value = \"b\"").press("t");
    ui.shows("value = format(");
}
