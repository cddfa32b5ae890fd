//! Stacks as operators really have them, and input that is plainly bad.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::safety::{DISKS, assert_plans_nothing, disks};
use crate::support::{Stack, Tf, run, tfuplift};

#[track_caller]
fn assert_migrates(stack: &Stack) {
    let ids = stack.object_ids();
    stack.tfuplift("migrate", &["--yes"]).exits(0);
    assert_eq!(stack.object_ids(), ids);
    assert_plans_nothing(stack, Tf::V0_12);
}

#[test]
fn untidy_files_in_an_odd_folder_reached_through_a_link() {
    let stack = Stack::new(&["random"]).sibling("café réseau");
    let untidy = format!(
        "# é ☃\r\n{}",
        DISKS.trim().replacen('\n', "\r\n", 2).replace("  ", "\t")
    );
    stack.write("main.tf", untidy).write("empty.tf", "");
    for ignored in ["main.tf~", ".hidden.tf", "#main.tf#", "main.tf.bak"] {
        stack.write(ignored, "not { terraform");
    }
    stack
        .init(Tf::V0_11)
        .apply(Tf::V0_11)
        .write("terraform.tfstate", stack.local_state().to_string());
    symlink(stack.dir(), stack.root().join("link")).unwrap();
    run(tfuplift().args(["scan", "."]).current_dir(stack.dir()))
        .exits(2)
        .says("random_id.1-disk");
    assert_migrates(&stack.sibling("link"));
    assert_eq!(stack.read("main.tf~"), "not { terraform");
}

#[test]
fn files_outside_the_stack_are_found_in_the_copy() {
    let stack = Stack::new(&["random"]);
    stack
        .write("../keys/ops.pub", "key")
        .write("../env/prod/motd", "hello");
    let main_tf = r#"variable "up" { default = ".." }
resource "random_id" "1a" {
  byte_length = 4
  keepers {
    key  = "${file("../keys/ops.pub")}"
    motd = "${file(format("%s/%s/%s/motd", var.up, lower("ENV"), lower("PROD")))}"
  }
}
"#;
    assert_migrates(
        stack
            .write("main.tf", main_tf)
            .init(Tf::V0_11)
            .apply(Tf::V0_11),
    );
}

#[test]
fn formats_1_and_2_go_through_0_11() {
    for format in [1, 2] {
        let stack = Stack::new(&["null"]);
        let entry =
            json!({"type": "null_resource", "primary": {"id": "7", "attributes": {"id": "7"}}});
        let state = json!({"version": format, "serial": 3, "modules": [{"path": ["root"], "resources": {"null_resource.1a": entry}}]});
        stack
            .write("main.tf", "resource \"null_resource\" \"1a\" {}\n")
            .write("terraform.tfstate", state.to_string());
        stack.tfuplift("scan", &[]).exits(2);
        stack.tfuplift("migrate", &["--yes"]).exits(0);
        assert_eq!(stack.object_ids(), ["7"]);
        assert_plans_nothing(&stack, Tf::V0_12);
        stack.tfuplift("undo", &["--yes"]).exits(0);
        stack.init(Tf::V0_11).plan(Tf::V0_11, &[]).exits(0);
    }
}

#[test]
fn a_bad_state_is_named_and_nothing_changes() {
    let stack = disks();
    let good = stack.read("terraform.tfstate");
    let utf_16: Vec<u8> = format!("\u{feff}{good}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for (bytes, cause) in [
        (good.as_bytes()[..300].to_vec(), "cut short"),
        (format!("\u{feff}{good}").into(), "byte-order mark"),
        (utf_16, "UTF-16"),
        (
            br#"{"name": "package.json"}"#.into(),
            "not a Terraform state",
        ),
        ("[".repeat(1 << 20).into(), "nested deeper"),
    ] {
        let files = stack.write("terraform.tfstate", bytes).files();
        for verb in ["scan", "migrate"] {
            stack
                .tfuplift(verb, &["--yes"])
                .exits(1)
                .says("terraform.tfstate")
                .says(cause);
        }
        assert_eq!(stack.files(), files);
    }
}

#[test]
fn a_bad_configuration_is_named_and_nothing_changes() {
    type Fault = fn(&Stack);
    let faults: [(Fault, &str); 5] = [
        (
            |stack| _ = stack.write("bad.tf", "locals {\r  # a\r}\r"),
            "CR alone",
        ),
        (
            |stack| _ = stack.write("bad.tf", "output \"a\" {\n  value = \n"),
            "bad.tf:",
        ),
        (
            |stack| _ = stack.write("bad.tf", "module \"self\" {\n  source = \"./\"\n}\n"),
            "calls itself",
        ),
        (
            |stack| symlink("bad.tf", stack.dir().join("bad.tf")).unwrap(),
            "bad.tf",
        ),
        (
            |stack| {
                _ = stack.write(
                    "bad.tf",
                    format!("locals {{ a = {} }}", "[".repeat(100_000)),
                )
            },
            "bad.tf:",
        ),
    ];
    for (fault, cause) in faults {
        let stack = Stack::new(&["random"]);
        fault(stack.write("main.tf", DISKS));
        stack
            .tfuplift("scan", &[])
            .exits(2)
            .says(cause)
            .says("random_id.1-disk");
        stack.tfuplift("migrate", &["--yes"]).exits(1).says(cause);
        assert_eq!(stack.read("main.tf"), DISKS);
    }
}

#[test]
fn a_program_that_is_not_terraform_is_named() {
    run(&mut disks().tfuplift_command("migrate", &["--yes"], &["/bin/echo".into()]))
        .exits(1)
        .says("/bin/echo is not Terraform");
}

#[test]
fn a_file_that_0_11_would_misread_or_reject_is_named_with_the_cause() {
    // Without the mark it is valid in both dialects, and means 3 in one and 3.5 in the other.
    let half = "# half\noutput \"half\" {\n  value = \"${7 / 2}\"\n}\n";
    let files = [
        ("half.tf", half),
        ("terraform.tfvars", "# name\nname = \"a\"\n"),
        ("prod.backend", "# place\npath = \"prod.tfstate\"\n"),
    ];
    type Saving = fn(&str) -> Vec<u8>;
    let ways: [(Saving, &str); 4] = [
        (|text| format!("\u{feff}{text}").into(), "byte-order mark"),
        (|text| text.replace('\n', "\r").into(), "CR alone"),
        (
            |text| [b"# caf\xe9\n", text.as_bytes()].concat(),
            "not UTF-8",
        ),
        (
            |text| {
                format!("\u{feff}{text}")
                    .encode_utf16()
                    .flat_map(u16::to_le_bytes)
                    .collect()
            },
            "UTF-16",
        ),
    ];
    for (name, text) in files {
        for (saved, cause) in ways {
            let stack = Stack::new(&["null"]);
            let main_tf = "terraform {\n  backend \"local\" {}\n}\nvariable \"name\" {}\n";
            stack.write("main.tf", main_tf);
            for (name, text) in files {
                stack.write(name, text);
            }
            let before = stack.write(name, saved(text)).files();
            stack
                .tfuplift("migrate", &["--yes", "--backend-config", "prod.backend"])
                .exits(1)
                .says(name)
                .says(cause);
            assert_eq!(stack.files(), before);
        }
    }
}

#[test]
fn a_byte_order_mark_is_no_fault_in_a_stack_that_0_12_has_applied() {
    let stack = Stack::new(&["null"]);
    let main_tf =
        "\u{feff}variable \"name\" {\n  type = string\n}\nmodule \"m\" {\n  source = \"./m\"\n}\n";
    stack
        .write("main.tf", main_tf)
        .write("m/main.tf", "\u{feff}resource \"null_resource\" \"a\" {}\n")
        .write("terraform.tfvars", "\u{feff}name = \"a\"\n")
        .init(Tf::V0_12)
        .apply(Tf::V0_12);
    stack.tfuplift("rehearse", &[]).exits(0).says("No changes");

    // Only the state shows that this one is not for 0.11.
    let stack = Stack::new(&["null"]);
    stack
        .write(
            "main.tf",
            "\u{feff}variable \"name\" {}\nresource \"null_resource\" \"a\" {}\n",
        )
        .write("terraform.tfvars", "\u{feff}name = \"a\"\n")
        .init(Tf::V0_12)
        .apply(Tf::V0_12);
    stack.tfuplift("rehearse", &[]).exits(0).says("No changes");
}
