//! The commit's confirmation, and what follows the commit: next steps, verification and undo.

use super::{CLEAR, ENTER, open};
use crate::support::{Stack, Tf};

const KEPT: &str = "resource \"random_id\" \"1-disk\" {\n  byte_length = 4\n}\n";
const DROPPED: &str = "resource \"random_id\" \"old\" {\n  byte_length = 2\n}\n";

#[test]
fn a_commit_names_its_state_and_is_verified_then_and_in_a_later_sitting() {
    let stack = Stack::applied(&["random"], &format!("{KEPT}{DROPPED}"));
    stack.write("main.tf", KEPT);
    let state = || {
        format!(
            "terraform.tfstate · serial {}",
            stack.local_state()["serial"]
        )
    };
    let id =
        stack.local_state()["modules"][0]["resources"]["random_id.1-disk"]["primary"]["id"].clone();
    let id = id.as_str().unwrap();
    let args = ["--protect", "random_id", "--allow", "random_id.old"];

    let mut ui = open(&stack, &args);
    ui.shows(&state())
        .shows("Press 2 to read")
        .press(ENTER)
        .press(CLEAR)
        .press("mine\r");
    ui.shows("mine")
        .press(ENTER)
        .shows("ctrl-r restore")
        .press("\x12")
        .shows("the proposed name");
    ui.press("6")
        .press(ENTER)
        .shows("nothing to verify before a commit");
    ui.press("4").shows("then 5 to go on");
    ui.press("5")
        .press(ENTER)
        .shows("Type commit")
        .shows("can destroy 1 object, 1 with data");
    let (before, screen) = (state(), ui.screen());
    assert!(!screen.contains("mine"), "{screen}");
    let row = screen
        .lines()
        .position(|line| line.contains("This writes"))
        .unwrap();
    let colour = |row: usize, column| {
        ui.parser
            .screen()
            .cell(row as u16, column)
            .unwrap()
            .fgcolor()
    };
    assert_eq!(
        colour(row, 1),
        colour(row + 2, 20),
        "the frame has the warning's colour"
    );
    assert_ne!(colour(row, 1), vt100::Color::Default);

    ui.press("commit\r").shows("Press 6 to verify");
    assert_ne!(state(), before);
    ui.shows(&state())
        .press("6")
        .shows("VERIFIED  As rehearsed");
    assert_eq!(ui.screen().matches(id).count(), 2, "{}", ui.screen());
    assert_eq!(ui.press("q").exit_code(), 0);

    let mut ui = open(&stack, &args);
    ui.shows("Next steps")
        .shows("Verified. Press 6")
        .shows("DESTROYS")
        .press("6")
        .shows("EARLIER RESULT")
        .press(ENTER)
        .shows("VERIFIED  As rehearsed");
    let files = stack.read("main.tf");
    stack.write("main.tf", files.replace("= 4", "= 8"));
    ui.press(ENTER)
        .shows("NOT VERIFIED")
        .shows("Do not apply")
        .press("w\r")
        .shows("Wrote RUNBOOK.md");
    assert!(stack.read("RUNBOOK.md").contains("Not verified"));
    let screen = ui.press("5").shows("Not verified: do not apply").screen();
    assert!(
        screen.contains("NOT VERIFIED") && !screen.contains("has its id"),
        "{screen}"
    );
    stack.write("main.tf", files);
    ui.press("z")
        .shows("Type undo")
        .press("undo\r")
        .shows("Undone")
        .shows(&state());
    ui.press("6").shows("Commit first");

    // Once the loss has been applied and verified, step 5 no longer warns of it.
    ui.press("4")
        .shows("then 5 to go on")
        .press("5\rcommit\r")
        .shows("Press 6 to verify");
    stack.init(Tf::V0_12).apply(Tf::V0_12);
    ui.press("6").shows("Press w to write the runbook");
    let screen = ui
        .press("5")
        .shows("Press 6 for the result; w writes the runbook.")
        .screen();
    for outdated in [
        "DESTROYS",
        "random_id.old",
        "tfuplift verify",
        "tfuplift undo",
    ] {
        assert!(!screen.contains(outdated), "{screen}");
    }
    ui.press("z")
        .shows("too late to undo")
        .press("6")
        .shows("VERIFIED  As rehearsed");
}

#[test]
fn an_obstacle_to_an_undo_is_accepted_by_typing_its_name_and_for_that_undo_alone() {
    let stack = Stack::applied(&["random"], KEPT);
    let by_hand = KEPT.replace("1-disk", "prefix_1-disk")
        + "terraform {\n  required_version = \">= 0.12\"\n}\n";
    stack.write("main.tf", &by_hand);
    stack.tfuplift("migrate", &["--yes"]).exits(0);
    let has_old_name = || stack.read("terraform.tfstate").contains("random_id.1-disk");
    let mut ui = open(&stack, &[]);

    ui.shows("z undoes").press("z").shows("Type undo");
    ui.press("undo\r").shows("Type new-names-stay");
    ui.escape_to("z undoes");
    assert!(!has_old_name());

    ui.press("z").shows("Type undo").press("undo\r");
    ui.shows("Type new-names-stay").press("new-names-stay\r");
    ui.shows("Undone");
    assert!(has_old_name());
}

#[test]
fn what_was_accepted_for_a_commit_does_not_let_an_undo_pass() {
    let main = "resource \"random_id\" \"disk\" {\n  byte_length = \"${2 + 2}\"\n}\n";
    let stack = Stack::new(&["random"]);
    stack.write("main.tf", main).init(Tf::V0_11);
    let mut estate = String::new();
    for name in ["dev", "stage", "prod"] {
        let state = format!("-state={name}.tfstate");
        stack
            .terraform(Tf::V0_11, &["apply", "-auto-approve", &state])
            .exits(0);
        estate += &format!(
            "[[deployment]]\nstack = \".\"\nname = \"{name}\"\nstate = \"{name}.tfstate\"\n"
        );
    }
    stack
        .write("tfuplift.toml", estate)
        .write("prod.tfstate", "{broken");
    let dev = ["--yes", "--only", "*:dev", "--allow", "unread-state"];
    stack.tfuplift("migrate", &dev).exits(0);
    let mut ui = open(&stack, &[]);

    ui.shows("stage")
        .press("j")
        .press(ENTER)
        .shows("Press 4 to confirm");
    ui.press("4")
        .shows("then 5 to go on")
        .press("5")
        .shows("could not be read");
    ui.press(" ")
        .shows("Type unread-state")
        .press("unread-state\r");
    ui.shows("Press enter to commit")
        .press("z")
        .shows("Type undo");
    ui.press("undo\r").shows("may have been migrated");

    assert_ne!(stack.read("main.tf"), main);
    ui.press("unread-state\r").shows("Undone");
    assert_eq!(stack.read("main.tf"), main);
}
