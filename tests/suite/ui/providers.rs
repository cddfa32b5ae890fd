//! Step 3 chooses the providers' versions.

use insta::assert_snapshot;

use super::{CLEAR, ENTER, nearby, open_with};
use crate::support::{Stack, Tf, fixture};

#[test]
fn providers_are_upgraded_by_keyboard() {
    let old = Stack::new(&["tls@2.2.0"]);
    old.copy_from(fixture("upgrades/certificates"))
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    let stack = Stack::new(&["tls@2.2.0", "tls@4.3.0"]);
    stack.copy_from(old.dir());
    let mut ui = open_with(
        &stack,
        &[],
        &[Tf::V0_11, Tf::V0_12, Tf::V1_15].map(|tf| nearby(&stack, tf)),
    );

    ui.shows("Press 2 to read")
        .press("3")
        .shows("before and after")
        .press("u")
        .shows("1.0 or later");
    ui.press("G").press(ENTER).shows("0.13 → 1.15");
    assert_snapshot!(
        "3-upgrade",
        ui.press("u")
            .shows("automatic")
            .shows("Press 4 to plan")
            .screen()
    );
    ui.press("U")
        .press("tls=1")
        .press(ENTER)
        .shows("older than the version in use");
    ui.press(CLEAR)
        .press("tls=keep")
        .press(ENTER)
        .shows("before and after");
    ui.press("U")
        .press("tls=4")
        .press(ENTER)
        .shows("2.2.0 → 4.3.0");

    ui.press("4").shows("then 5 to go on");
    assert_snapshot!(
        "5-edits",
        ui.press("5").shows("Press enter to commit").screen()
    );
    ui.press(ENTER)
        .press("commit")
        .press(ENTER)
        .shows("Committed. Press 6");
    assert_eq!(stack.object_ids(), old.object_ids());
    assert!(stack.read("versions.tf").contains("~> 4.3.0"));
}
