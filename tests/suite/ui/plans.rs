//! Reading plans and diffs on the screen.

use serde_json::json;

use super::{CLEAR, ENTER, open};
use crate::support::{Moto, Stack};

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
    was_user_data = "${{sha1("{action}")}}"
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
    ui.shows(NAME).shows("byte_length: \"7\", dec:");
    ui.press(ENTER).shows("  byte_length: \"7\"");
    // On a small screen, the changed lines come without their context.
    ui.escape_to("keeps 1 of 2")
        .press("j")
        .shows("+    \"put\"");
    assert!(!ui.screen().contains("\"Action\""), "{}", ui.screen());
    ui.resize(180, 50)
        .shows("\"Action\"")
        .shows("These are hashes");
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
    assert_eq!(ui.colour_of("recreate random_pet"), vt100::Color::Default);
    let accepted = ui.press("5").shows("Press enter to commit").screen();
    assert!(
        accepted.contains("(its data is lost)") && !accepted.contains("(needs review)"),
        "{accepted}"
    );
    ui.press(ENTER);
    ui.press("commit").press(ENTER).shows("COMMITTED");
    let after = ui.press("4").shows("[migrated").screen();
    assert!(
        !after.contains("RECREATE") && after.contains("for the next apply"),
        "{after}"
    );
    ui.press("1").shows("What was found before the commit");
    assert_eq!(ui.press("q").exit_code(), 0);
}

#[test]
fn in_the_wrong_account_the_commit_says_to_check_it() {
    let (moto, stack) = (Moto::start(), Stack::new(&["aws"]));
    let mut main = moto.provider("access_key = \"test\"\n  secret_key = \"test\"");
    let mut resources = serde_json::Map::new();
    for name in ["1-a", "2-b"] {
        main +=
            &format!("resource \"aws_vpc\" \"{name}\" {{\n  cidr_block = \"10.0.0.0/16\"\n}}\n");
        let id = format!("vpc-0000000{}", resources.len());
        let primary = json!({"id": id, "attributes": {"id": id, "cidr_block": "10.0.0.0/16"}, "meta": {"schema_version": "1"}});
        let resource = json!({"type": "aws_vpc", "provider": "provider.aws", "primary": primary});
        resources.insert(format!("aws_vpc.{name}"), resource);
    }
    let modules = [json!({"path": ["root"], "outputs": {}, "resources": resources})];
    let state = json!({"version": 3, "terraform_version": "0.11.14", "serial": 1, "lineage": "elsewhere", "modules": modules});
    stack
        .write("main.tf", main)
        .write("terraform.tfstate", state.to_string());

    let mut ui = open(&stack, &[]);
    ui.press("4").shows("then press p to plan again");
    let screen = ui.press("5").shows("Blocking the commit").screen();
    assert_eq!(screen.matches("Check the account").count(), 2, "{screen}");
    ui.press("4 ")
        .shows("[x]")
        .press(" ")
        .shows("then 5 to go on");
    ui.press("5")
        .shows("Press enter to commit")
        .shows("Check the account");
}
