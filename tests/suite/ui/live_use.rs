//! What happens in a sitting besides the straight road.

use insta::assert_snapshot;
use rustix::process::{Pid, Signal, kill_process};

use super::{CLEAR, ENTER, Terminal, nearby, open, open_with};
use crate::safety::{DISKS, assert_plans_nothing, before_first_push, disks, migrate_with, wrapped};
use crate::support::{Stack, Tf, script};

fn commit(ui: &mut Terminal) {
    ui.press("5")
        .shows("Press enter to commit")
        .press(ENTER)
        .press("commit")
        .press(ENTER)
        .shows("COMMITTED");
}

#[test]
fn a_filter_a_selection_and_a_prefix_survive_quitting() {
    let stack = Stack::new(&["null"]);
    stack.write(
        "main.tf",
        ["1-db", "2-db", "3-web"]
            .map(|name| format!("resource \"null_resource\" \"{name}\" {{}}\n"))
            .concat(),
    );
    let mut ui = open(&stack, &[]);
    ui.shows("Press 2 to read")
        .press("/-db")
        .press(ENTER)
        .press("\x01")
        .shows("2 selected");
    ui.press("Pold_")
        .shows("1-db becomes old_1-db")
        .press(ENTER)
        .shows("old_2-db");
    assert_eq!(ui.press("q").exit_code(), 0);

    let mut ui = open(&stack, &[]);
    let screen = ui.shows("Press 2 to read").screen();
    assert!(
        screen.contains("old_2-db") && !screen.contains("old_3-web"),
        "{screen}"
    );
    ui.press("\x1b[<65;5;5M").shows("▸ main.tf");
}

#[test]
fn an_edit_is_read_on_return_and_makes_the_plan_stale() {
    let stack = disks();
    let editor = stack.root().join("editor");
    script(
        &editor,
        r#"printf '# line %s\nvariable "9th" { default = 1 }\n' "$1" >>"$2""#,
    );
    let mut ui = open(&stack.with_env("VISUAL", editor.to_str().unwrap()), &[]);
    ui.press("4")
        .shows("then 5 to go on")
        .press("1e")
        .shows("var.9th")
        .shows("Press 2 to read");
    assert!(stack.read("main.tf").contains("# line +2"));
    ui.press("5")
        .shows("Stale: main.tf has changed")
        .press(ENTER)
        .shows("Stale: main.tf has changed");
    assert!(!ui.screen().contains("Type commit"));
    commit(ui.press("p").shows("then 5 to go on"));
}

#[test]
fn a_missing_variable_is_asked_for_and_never_recorded() {
    let stack = Stack::new(&["random"]);
    stack.write("main.tf", "variable \"token\" {}\nresource \"random_id\" \"1a\" {\n  byte_length = \"${length(var.token)}\"\n}\n");
    stack
        .init(Tf::V0_11)
        .apply_with(Tf::V0_11, &["-var=token=QZXJ"]);
    let mut ui = open(
        &stack,
        &["--record", "../session.cast", "--show-keys", "--read-only"],
    );
    ui.press("4")
        .shows("needs a value for var.token")
        .press("QZXJ")
        .shows("• • • •")
        .press(ENTER)
        .shows("then 5 to go on");
    ui.press("@")
        .shows("exit 0 after")
        .escape_to("SAFE")
        .press("5")
        .press(ENTER)
        .shows("disabled by --read-only");
    assert_eq!(ui.press("q").exit_code(), 0);

    let cast = stack.read("../session.cast");
    let mut lines = cast
        .lines()
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let header = lines.next().unwrap();
    assert_eq!(
        [&header["version"], &header["width"], &header["height"]],
        [2, 80, 24]
    );
    let mut replay = super::terminal::emulator();
    for event in lines {
        replay.process(event[2].as_str().unwrap().as_bytes());
    }
    assert!(replay.screen().contents().contains("Will be changed"));
    assert!(!cast.contains("QZXJ") && !cast.contains("Q Z"));
}

#[test]
fn data_at_risk_is_accepted_only_by_typing_its_address() {
    let stack = Stack::applied(
        &["random"],
        &DISKS.replace("1-disk", "disk").replace("= 2", "= 1"),
    );
    stack.write(
        "main.tf",
        "resource \"random_id\" \"other\" {\n  byte_length = 8\n}\n",
    );
    let mut ui = open(&stack, &["--protect", "random_id"]);
    ui.press("4")
        .shows("2 changes to accept")
        .press("\x01")
        .press("5")
        .shows("Blocked by 2")
        .press("4g")
        .shows("DATA AT RISK");
    ui.press(" ")
        .shows("Type random_id.disk to go on")
        .press("yes")
        .press(ENTER)
        .shows("That is not it");
    ui.press(CLEAR)
        .press("random_id.disk")
        .press(ENTER)
        .shows("1 change to accept")
        .shows("byte_length: \"4\" → \"8\"  forces replacement");
    ui.press(" random_id.other")
        .press(ENTER)
        .shows("then 5 to go on");
    assert_eq!(ui.press("q").exit_code(), 0);
    open(&stack, &["--protect", "random_id"])
        .press("4")
        .shows("2 changes to accept");
}

#[test]
fn look_alikes_are_paired_by_hand() {
    let pair = |a: &str, b: &str| {
        [a, b]
            .map(|name| format!("resource \"random_id\" \"{name}\" {{\n  byte_length = 4\n}}\n"))
            .concat()
    };
    let stack = Stack::applied(&["random"], &pair("apple", "pear"));
    let mut ui = open(stack.write("main.tf", pair("north", "south")), &[]);
    ui.press("4").shows("2 changes to accept").press("m");
    assert_snapshot!(
        "4-pair",
        ui.shows("Which of these")
            .screen()
            .lines()
            .take(16)
            .collect::<Vec<_>>()
            .join("\n")
    );
    ui.press("sou")
        .press(ENTER)
        .shows("1 change to accept")
        .press("m")
        .press(ENTER)
        .shows("then 5 to go on");
    commit(&mut ui);
    assert_plans_nothing(&stack, Tf::V0_12);
}

#[test]
fn choosing_a_later_binary_changes_the_target() {
    let stack = disks();
    let mut ui = open_with(
        &stack,
        &[],
        &[Tf::V0_11, Tf::V0_12, Tf::Tofu].map(|tf| nearby(&stack, tf)),
    );
    ui.shows("Press 2 to read")
        .press("3G")
        .press(ENTER)
        .shows("0.13 → tofu")
        .press("p")
        .shows("then 5 to go on");
    commit(&mut ui);
    assert_plans_nothing(&stack, Tf::Tofu);
}

#[test]
fn a_running_plan_streams_can_be_cancelled_and_ends_with_a_signal() {
    let stack = disks();
    let hangs = r#"[ "$1" = plan ] && { echo "random_id.other: Refreshing state... [id=1]"; exec sleep 600; }"#;
    let mut ui = open_with(
        &stack,
        &[],
        &[Tf::V0_11.path(), wrapped(&stack, Tf::V0_12, hangs)],
    );
    ui.press("4")
        .shows("migrated · 1 of 3 refreshed")
        .press("1")
        .shows("What stands in the way");
    ui.press("q")
        .shows("Stop it and quit?")
        .press("n")
        .press("c")
        .shows("Cancelled")
        .press("5")
        .shows("Only what was rehearsed");
    ui.press("p").shows("migrated · 1 of 3 refreshed");
    kill_process(Pid::from_raw(ui.process_id() as i32).unwrap(), Signal::TERM).unwrap();
    assert_eq!(ui.exit_code(), 0);
}

#[test]
fn no_key_is_held_back_after_a_burst_or_beside_a_resize() {
    let stack = disks();
    let mut ui = open(&stack, &[]);
    ui.shows("What stands in the way");
    let process = Pid::from_raw(ui.process_id() as i32).unwrap();

    // While it is stopped, all this piles up as it does behind a slow connection.
    kill_process(process, Signal::STOP).unwrap();
    ui.press(&"k".repeat(1500)).press("?");
    kill_process(process, Signal::WINCH).unwrap();
    kill_process(process, Signal::CONT).unwrap();

    ui.shows("Keys in step 1");
}

#[test]
fn a_runbook_never_overwrites_another_file_and_is_written_before_quitting() {
    let stack = disks();
    let main_tf = stack.read("main.tf");
    let mut ui = open(stack.write("RUNBOOK.md", "Our own notes\n"), &[]);
    ui.press("4")
        .shows("then 5 to go on")
        .press("w")
        .shows("exists and is no runbook");
    ui.press(CLEAR).press("main.tf").shows("> main.tf");
    assert!(!ui.screen().contains("is no runbook"));
    ui.press(ENTER)
        .shows("exists and is no runbook")
        .shows("> main.tf");
    assert_eq!(ui.press(CLEAR).press("steps.md\rq").exit_code(), 0);

    assert_eq!(stack.read("RUNBOOK.md"), "Our own notes\n");
    assert_eq!(stack.read("main.tf"), main_tf);
    assert!(
        stack
            .read("steps.md")
            .starts_with(tfuplift::internals::RUNBOOK_TITLE)
    );
}

#[test]
fn errors_leave_a_way_forward() {
    let stack = disks();
    let mut ui = open_with(
        stack.write("bad.tf", "output {"),
        &[],
        &[nearby(&stack, Tf::V0_12)],
    );
    ui.shows("That did not work").shows("bad.tf:1");
    stack.write("bad.tf", "");
    ui.press("r").shows("Press 2 to read").press("4");
    assert_snapshot!("error", ui.shows("no Terraform 0.11 binary").screen());
    let is_bold = |row| ui.parser.screen().cell(row, 3).unwrap().bold();
    assert!(
        !is_bold(11) && is_bold(12),
        "the hint does not stand out from the message"
    );
    ui.press("3").shows("0.11 is missing");
}

#[test]
fn an_interrupted_commit_is_finished_from_the_ui() {
    let stack = disks();
    migrate_with(&stack, before_first_push(&stack, "kill -9 $PPID; exit 1")).exits(-1);
    let mut ui = open(&stack, &[]);
    let screen = ui.shows("Press f to finish it").screen();
    assert!(
        screen.matches("Press ").count() == 1 && !screen.contains("tfuplift migrate"),
        "{screen}"
    );
    assert!(
        screen.contains("terraform.tfstate") && !screen.contains("could not be read"),
        "{screen}"
    );
    ui.press("5")
        .shows("until the interrupted commit is finished");
    let refusal = ui.press("z").shows("Press f to finish it").screen();
    assert!(!refusal.contains("nothing to undo"), "{refusal}");
    let question = ui.press("f").shows("Type finish").screen();
    assert_eq!(
        question.matches("terraform.tfstate").count(),
        2,
        "{question}"
    );
    ui.press("finish").press(ENTER).shows("Next steps");
    assert_plans_nothing(&stack, Tf::V0_12);
}

#[test]
fn no_color_and_redact_hold_on_screen() {
    let stack = Stack::new(&["null"]).with_env("NO_COLOR", "1");
    stack.write(
        "main.tf",
        "output \"1a\" {\n  value = \"${\"arn:aws:iam::123456789012:root at 10.1.2.3\"}\"\n}\n",
    );
    let mut ui = open(&stack, &["--redact"]);
    let text = ui
        .shows("Press 2 to read")
        .press("2")
        .shows("arn:aws:iam")
        .screen();
    assert!(
        !text.contains("123456789012") && !text.contains("10.1.2.3"),
        "{text}"
    );
    let cells = || {
        (0..24)
            .flat_map(|row| (0..80).map(move |column| (row, column)))
            .filter_map(|(r, c)| ui.parser.screen().cell(r, c))
    };
    assert!(
        cells().all(|cell| cell.fgcolor() == vt100::Color::Default
            && cell.bgcolor() == vt100::Color::Default)
    );
    assert!(cells().any(vt100::Cell::inverse));
}
