//! The triggers that a destroy-time provisioner gets, and where it gets none.

use crate::propose::Resolution;
use crate::propose::rules::tests::{MODERN, assert_becomes};
use crate::propose::testing::Case;

const COMMENT: &str = "# For the destroy-time provisioner. A new value replaces this resource.";

fn resource(above: &str, command: &str) -> String {
    format!(
        "resource \"null_resource\" \"a\" {{\n{above}  provisioner \"local-exec\" {{\n    when    = destroy\n    command = {command}\n  }}\n}}\n"
    )
}

#[test]
fn a_trigger_joins_whatever_the_resource_has() {
    let added = format!("    {COMMENT}\n    at_destroy_zone = var.zone\n");
    for (before, after) in [
        ("", format!("  triggers = {{\n{added}  }}\n\n")),
        (
            "  count = 2 # two\n\n",
            format!("  count = 2 # two\n\n  triggers = {{\n{added}  }}\n\n"),
        ),
        (
            "  triggers = { a = 1 }\n\n",
            format!("  triggers = {{\n    a = 1\n\n{added}  }}\n\n"),
        ),
        (
            "  triggers = var.all\n\n",
            format!("  triggers = merge(var.all, {{\n{added}  }})\n\n"),
        ),
    ] {
        let command = r#""a ${var.zone} ${var.zone}""#;
        let reading = command.replace("var.zone", "self.triggers.at_destroy_zone");
        let proposal = assert_becomes(
            "1.15",
            &resource(before, command),
            &resource(&after, &reading),
        );
        assert_eq!(
            Vec::from_iter(&proposal.triggers[0].new_keys),
            ["at_destroy_zone"]
        );
    }
}

#[test]
fn a_string_is_stored_as_it_is_and_any_other_value_as_json() {
    for (command, stored, read) in [
        (r#"join(",", var.x)"#, r#"join(",", var.x)"#, "KEY"),
        (
            r#"var.x ? a_b.c[0].id : """#,
            r#"var.x ? a_b.c[0].id : """#,
            "KEY",
        ),
        ("file(var.x)", "var.x", "file(KEY)"),
        (
            "join(self.id, var.x)",
            "jsonencode(var.x)",
            "join(self.id, jsondecode(KEY))",
        ),
        (
            r#""%{for y in var.x}${y}%{endfor}""#,
            "jsonencode(var.x)",
            r#""%{for y in jsondecode(KEY)}${y}%{endfor}""#,
        ),
    ] {
        let above =
            format!("  triggers = {{\n    {COMMENT}\n    at_destroy_x = {stored}\n  }}\n\n");
        let read = read.replace("KEY", "self.triggers.at_destroy_x");
        assert_becomes("1.15", &resource("", command), &resource(&above, &read));
    }
}

#[test]
fn where_no_trigger_will_do_the_finding_says_why() {
    let plain = resource("", "var.x");
    for (text, why) in [
        (
            plain.replace("null_resource", "random_id"),
            "Only a null_resource",
        ),
        (
            resource(
                "  lifecycle {\n    ignore_changes = [triggers]\n  }\n",
                "var.x",
            ),
            "ignore_changes",
        ),
        (
            resource("  lifecycle {\n    prevent_destroy = true\n  }\n", "var.x"),
            "prevent_destroy",
        ),
        (
            plain.clone() + "output \"a\" {\n  value = null_resource.a.triggers\n}\n",
            "as a whole",
        ),
        (
            resource("", "\"${var.x} ${jsonencode(self.triggers)}\""),
            "as a whole",
        ),
        (resource("", "var.x[self.id]"), "the resource itself"),
        (
            resource("", "self.id == \"\" ? a_b.c[0].id : \"\""),
            "only in some cases",
        ),
        (
            resource("", "local.a") + "locals {\n  a = local.b\n  b = timestamp()\n}\n",
            "the time",
        ),
    ] {
        let proposal = assert_becomes("1.15", &text, &text);
        let found = Vec::from_iter(
            proposal
                .findings
                .iter()
                .filter(|one| one.fix == Resolution::Manual),
        );
        assert!(
            found.len() == 1 && found[0].remedy.contains(why),
            "{text}{found:?}"
        );
    }
}

#[test]
fn a_secret_enters_the_state_only_on_request() {
    let text = resource("", "\"leave ${var.api_token}\"");
    let mut case = Case::new("1.15", &[MODERN, ("main.tf", &text)]);
    let proposal = case.rewrite();
    assert_eq!(case.read("main.tf"), text);
    let offer = proposal
        .findings
        .iter()
        .find(|one| one.fix == Resolution::Offered);
    case.decisions
        .accepted_fixes
        .insert(offer.unwrap().id.clone());
    case.rewrite();
    assert!(
        case.read("main.tf")
            .contains("at_destroy_api_token = sensitive(var.api_token)")
    );
    // Later runs still know the key, but not as their own.
    let triggers = &case.propose().triggers[0];
    assert_eq!((triggers.keys.len(), triggers.new_keys.len()), (1, 0));
}

#[test]
fn json_gets_its_triggers_too() {
    let text = r#"{"resource": {"null_resource": {"a": {
        "provisioner": [{"local-exec": {"when": "destroy", "command": "a ${join(\",\", var.x)}"}}]}}}}"#;
    let mut case = Case::new("1.15", &[MODERN, ("a.tf.json", text)]);
    case.rewrite();
    let after: serde_json::Value = serde_json::from_str(&case.read("a.tf.json")).unwrap();
    let resource = &after["resource"]["null_resource"]["a"];
    assert_eq!(
        resource["triggers"]["at_destroy_x"],
        "${join(\",\", var.x)}"
    );
    assert_eq!(
        resource["provisioner"][0]["local-exec"]["command"],
        "a ${self.triggers.at_destroy_x}"
    );
}

#[test]
fn what_a_caller_passes_decides_whether_a_trigger_is_added() {
    let child =
        resource("", "\"leave ${local.a}\"") + "variable \"a\" {}\nlocals {\n  a = var.a\n}\n";
    for (given, expected) in [
        ("var.zone", Resolution::Automatic),
        (r#""https://u:${var.db_password}@h""#, Resolution::Offered),
        ("data.a_b.newest.id", Resolution::Offered),
        (r#"pathexpand("~/.kube/config")"#, Resolution::Manual),
        (r#"file("a.sh")"#, Resolution::Manual),
        ("substr(timestamp(), 0, 10)", Resolution::Manual),
    ] {
        let main = format!("module \"m\" {{\n  source = \"./m\"\n  a = {given}\n}}\n");
        let case = Case::new("1.15", &[MODERN, ("main.tf", &main), ("m/main.tf", &child)]);
        let findings = case.propose().findings.into_iter();
        let own = findings.filter(|one| one.rule.name == "destroy-provisioner");
        assert_eq!(
            Vec::from_iter(own.map(|one| one.fix)),
            [expected],
            "{given}"
        );
    }
}
