//! Reading plans and diffs on the screen.

use super::{CLEAR, ENTER, open};
use crate::support::Stack;

const NAME: &str = "1-a-name-so-long-that-the-old-one-must-give-way-to-it";

fn configuration(action: &str, paired: &str, rest: &str) -> String {
    format!(
        r#"
resource "random_id" "{NAME}" {{
  byte_length = 4
}}

resource "random_pet" "{paired}" {{
  keepers = {{
    role = "paired"
  }}
}}

resource "null_resource" "policy" {{
  triggers = {{
    policy    = "{{\"Action\":[\"{action}\"]}}"
    user_data = "${{base64encode("join now\nDB_PASSWORD=made-up-word-1\nrun {action}\n")}}"
  }}
}}
{rest}"#
    )
}

#[test]
fn plans_and_diffs_can_be_read_and_a_comparison_is_never_the_outcome() {
    let dropped = "resource \"random_id\" \"dropped\" {\n  byte_length = 7\n}\n";
    let stack = Stack::applied(
        &["null", "random"],
        &configuration("get", "before", dropped),
    );
    stack.write("main.tf", configuration("put", "after", ""));
    let mut ui = open(&stack, &["--protect", "random_id"]);

    let findings = ui.shows("Press 2 to read").screen();
    let row = findings.lines().find(|line| line.contains('▸')).unwrap();
    assert!(row.split_once('→').unwrap().1.contains(NAME), "{row}");

    ui.press("2/NAME-SO").shows("match 1 of 3").press(ENTER);
    ui.press("N")
        .shows("match 3 of 3")
        .shows("Moves in the state");
    ui.press("/").press(CLEAR).press("REQUIRED_version");
    ui.shows("╭ versions.tf").press(CLEAR).press("made-up-word");
    ui.press(ENTER).shows("No diff and no move has");

    ui.press("4")
        .shows("2 changes to accept")
        .shows("keeps 1 of 2");
    ui.shows(NAME).press(ENTER).shows("byte_length: \"7\"");
    ui.escape_to("keeps 1 of 2").resize(180, 50).press("j");
    ui.shows("-    \"get\"").shows("+    \"put\"");
    ui.shows("DB_PASSWORD=(sensitive)").shows("+run put");
    ui.resize(80, 24)
        .press("1")
        .shows("found under a new name (1)");
    ui.shows("random_pet.before");

    ui.press("4 k ")
        .shows("erase")
        .press("random_id.dropped")
        .press(ENTER);
    ui.shows("then 5 to go on").press("\x1b[Z");
    let comparison = ui.shows("COMPARISON  Without the moves").screen();
    assert!(!comparison.contains("DATA AT RISK") && comparison.contains("comparison only"));
    ui.press("5").shows("Press enter to commit").press(ENTER);
    ui.press("commit").press(ENTER).shows("COMMITTED");
    let after = ui.press("4").shows("[migrated").screen();
    assert!(
        !after.contains("RECREATE") && after.contains("for the next apply"),
        "{after}"
    );
    assert_eq!(ui.press("q").exit_code(), 0);
}
