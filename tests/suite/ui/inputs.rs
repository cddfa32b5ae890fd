//! Variables, their files and the environment, given without quitting.

use super::{CLEAR, ENTER, nearby, open_with};
use crate::safety::wrapped;
use crate::support::{Stack, Tf};

const MAIN: &str = r#"variable "size" {}
variable "word" { default = "" }
resource "random_id" "1a" {
  byte_length = "${var.size}"
}
output "out" {
  value     = "${var.word}"
  sensitive = true
}
"#;
/// Its plans want the credentials that the test pastes.
const EXPIRED: &str = r#"[ "$1" = plan ] && [ "$AWS_SESSION_TOKEN" != QZXJ/renewed== ] &&
    { echo "Error: ExpiredToken: the token has expired" >&2; exit 1; }"#;

#[test]
fn a_file_and_renewed_credentials_are_given_without_quitting() {
    let stack = Stack::new(&["random"]);
    stack
        .write("main.tf", MAIN)
        .write("env/prod.tfvars", "size = 4\n");
    stack
        .init(Tf::V0_11)
        .apply_with(Tf::V0_11, &["-var=size=4"]);
    let binaries = [
        nearby(&stack, Tf::V0_11),
        wrapped(&stack, Tf::V0_12, EXPIRED),
    ];
    let args = ["--record", "../session.cast", "--show-keys"];
    let mut ui = open_with(&stack, &args, &binaries);

    ui.shows("Press 2 to read")
        .press("vsise\r")
        .shows("The nearest is size");
    ui.press(CLEAR)
        .press("word=QZXJ\r")
        .shows("> word=••••")
        .shows("Type the name alone");
    ui.press(CLEAR)
        .press("size\r31337")
        .shows("> 31337")
        .escape_to("Press 2 to read");
    ui.press("vword\rQZXJ")
        .shows("> ••••")
        .escape_to("Press 2 to read");
    ui.press("Vmissing\r")
        .shows("There is no such file")
        .press(CLEAR);
    ui.shows("[ ] env/prod.tfvars")
        .press(ENTER)
        .shows("Using env/prod.tfvars");

    ui.press("4").shows("Press E to paste new ones");
    ui.press("ETF_CLI_ARGS_plan=-lock=false\r")
        .shows("never passed on")
        .press(CLEAR);
    ui.press(
        "\x1b[200~export AWS_REGION=\"\"\rexport AWS_SESSION_TOKEN=\"QZXJ/renewed==\"\r\x1b[201~",
    );
    ui.shows("AWS_SESSION_TOKEN (sensitive)")
        .press(ENTER)
        .shows("then 5 to go on");
    let log = ui.press("@").shows("-var-file=env/prod.tfvars").screen();
    assert!(!log.contains("scratch"), "{log}");

    // A plan that was held up by an unreadable state is made too, although there is an older one.
    let state = stack.read("terraform.tfstate");
    stack.write("terraform.tfstate", "{ torn");
    ui.press("5p").shows("That did not work");
    stack.write("terraform.tfstate", state);
    stack.write(
        "main.tf",
        format!("{MAIN}resource \"random_pet\" \"added\" {{}}\n"),
    );
    ui.press("EAWS_SECRET_ACCESS_KEY=QZXJ\r")
        .shows("random_pet.added");

    // A terminal may also send a paste as keys. Credentials alone leave the plan current.
    ui.press("5EAWS_ACCESS_KEY_ID=QZXJ\rAWS_SECRET_ACCESS_KEY=qQZXJ\r")
        .shows("Set 2 environment");
    ui.press("5").shows("Press enter to commit");
    ui.press("EAWS_PROFILE\r")
        .shows("The value of AWS_PROFILE")
        .press("other")
        .shows("> other");
    ui.press(ENTER)
        .shows("Set AWS_PROFILE")
        .press("5")
        .shows("Stale: you have changed an input");
    ui.press("V")
        .shows("[x] env/prod.tfvars")
        .press(ENTER)
        .shows("No longer using");
    ui.press("EAWS_SESSION_TOKEN=\r")
        .shows("Unset")
        .press("p")
        .shows("Press E to paste new ones");
    assert_eq!(ui.press("q").exit_code(), 0);

    let cast = stack.read("../session.cast");
    assert!(!cast.contains("QZXJ") && !cast.contains("Q Z"));
    for (path, bytes) in crate::support::files_in(&stack.dir().join(".tfuplift")) {
        assert!(
            !String::from_utf8_lossy(&bytes).contains("QZXJ"),
            "{path:?}"
        );
    }
}
