//! The main job from the first key to the undo, with a snapshot of every screen at 80x24.

use insta::assert_snapshot;

use super::{CLEAR, ENTER, above_next_steps, open};
use crate::support::{Stack, Tf};

#[test]
fn a_cluster_is_migrated_by_keyboard() {
    let stack = Stack::new(&["aws"]).sibling("demo");
    tfuplift::internals::unpack_demo(stack.dir()).unwrap();
    let (ids, original) = (stack.object_ids(), stack.read("kubernetes.tf"));
    let mut ui = open(&stack, &["--no-refresh"]);

    assert_snapshot!("1-findings", ui.shows("Press 2 to read").screen());
    assert_snapshot!(
        "1-rename-refused",
        ui.press(ENTER)
            .press(CLEAR)
            .press("9lives")
            .shows("9lives")
            .screen()
    );
    ui.press(ENTER)
        .press(CLEAR)
        .press("ebs-1-etcd-main-demo-k8s-local")
        .shows("has this name");
    ui.press(CLEAR)
        .press("events-a")
        .shows("kOps will undo this name")
        .press(ENTER)
        .shows("Press ctrl-r to restore")
        .shows("▸!aws_ebs")
        .press("4")
        .shows("Press 1, then ctrl-r")
        .press("1\x12")
        .shows("It has the proposed name")
        .shows("→ ebs-1-etcd-events")
        .press(ENTER)
        .press(CLEAR)
        .press("ebs-1-etcd-events-demo-k8s-local")
        .press(ENTER)
        .shows("It becomes")
        .shows("Press 2 to read");
    // Starting again leaves no plan of that name.
    assert_eq!(ui.press("q").exit_code(), 0);
    let mut ui = open(&stack, &["--no-refresh"]);
    ui.shows("Press 2 to read");
    assert_snapshot!("help", ui.press("?").shows("Keys in step 1").screen());
    assert_snapshot!(
        "2-changes",
        ui.escape_to("What stands").press("2").shows("⋯").screen()
    );
    assert_snapshot!(
        "2-moves",
        ui.press("\x1b[Z").shows("Moves in the state").screen()
    );
    assert_snapshot!(
        "3-terraform",
        ui.press("3").shows("Providers and route").screen()
    );
    assert_snapshot!(
        "5-unrehearsed",
        ui.press("5")
            .press(ENTER)
            .shows("Only what was rehearsed")
            .screen()
    );

    assert_snapshot!(
        "4-migrated",
        ui.press("4").shows("then 5 to go on").screen()
    );
    assert_snapshot!("4-today", ui.press("\t").shows("as they are").screen());
    assert_snapshot!(
        "4-without-moves",
        ui.press("\t").shows("COMPARISON").screen()
    );
    assert_snapshot!(
        "4-wide",
        ui.resize(200, 60).shows("Whatever holds data").screen()
    );
    assert_snapshot!(
        "too-small",
        ui.resize(60, 20).shows("this one is 60x20").screen()
    );
    ui.resize(80, 24)
        .shows("COMPARISON")
        .press("@")
        .shows("exit 0 after")
        .escape_to("COMPARISON");

    assert_snapshot!(
        "5-commit",
        ui.press("5").shows("Press enter to commit").screen()
    );
    // Step 5 always opens at its verdict.
    let end = ui.press("G").shows("Terraform 0.11 refuses").screen();
    assert!(!end.contains("SAFE"), "{end}");
    ui.press("45").shows("SAFE  Terraform");
    assert_snapshot!(
        "5-confirm",
        ui.press(ENTER)
            .press("y")
            .press(ENTER)
            .shows("That is not it")
            .screen()
    );
    assert_eq!(stack.read("kubernetes.tf"), original);
    ui.press(CLEAR)
        .press("commit")
        .press(ENTER)
        .shows("Committed. Press 6");
    ui.shows("1. Run `tfuplift verify")
        .shows("Use kOps 1.18.3 or later");
    assert_snapshot!("5-committed", above_next_steps(&ui));
    let commands = ui.press("o").shows("\nexport KOPS_").screen();
    assert!(commands.contains("\nterraform init\n"), "{commands}");
    ui.escape_to("Next steps");
    ui.press("w").press(ENTER).shows("Wrote RUNBOOK.md");
    assert!(
        stack
            .read("RUNBOOK.md")
            .contains("Plan without the moves: 6 volumes")
    );
    assert_eq!(stack.object_ids(), ids);
    assert!(
        stack
            .read("terraform.tfstate")
            .contains("aws_ebs_volume.ebs-1-etcd-events-demo-k8s-local")
    );
    assert_eq!(stack.planned(Tf::V0_12, &["-refresh=false"]), [].into());

    assert_snapshot!(
        "1-no-findings",
        ui.press("1r").shows("Press 4 to confirm").screen()
    );
    ui.press("z").press("undo").press(ENTER).shows("Undone");
    assert_eq!(stack.read("kubernetes.tf"), original);
    assert_eq!(ui.press("q").exit_code(), 0);
}
