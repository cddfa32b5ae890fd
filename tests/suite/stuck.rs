//! Stacks that are regenerated, half-upgraded or stuck, each made so with the real binaries.

use crate::safety::{assert_plans_nothing, migrate_with, wrapped};
use crate::support::{Stack, Tf, run};

/// Disks that their keepers tell apart.
fn disks(names: &[&str]) -> String {
    let disk = |(slot, name)| {
        format!(
            "resource \"random_id\" \"{name}\" {{\n  byte_length = 4\n  keepers = {{\n    slot = \"slot-{slot}\"\n  }}\n}}\n"
        )
    };
    names.iter().enumerate().map(disk).collect()
}

#[track_caller]
fn assert_finishes(stack: &Stack, args: &[&str]) {
    let ids = stack.object_ids();
    stack
        .tfuplift("migrate", &[args, &["--yes"]].concat())
        .exits(0);
    assert_eq!(stack.object_ids(), ids);
    assert_plans_nothing(stack, Tf::V0_12);
}

#[test]
fn unrelated_names_are_paired_through_references_modules_and_counts() {
    let chain = |[net, rule, leaf]: [&str; 3]| {
        format!(
            r#"resource "null_resource" "{net}" {{
  triggers = {{ cidr = "10.0.0.0/16" }}
}}
locals {{ net = "${{null_resource.{net}.id}}" }}
resource "null_resource" "{rule}" {{
  count    = 2
  triggers = {{ net = "${{local.net}}", port = "${{8000 + count.index}}" }}
}}
resource "random_id" "{leaf}" {{
  byte_length = 4
  keepers     = {{ rule = "${{element(null_resource.{rule}.*.id, 1)}}" }}
}}
"#
        )
    };
    let stack = Stack::applied(&["null", "random"], &chain(["a", "b", "c"]));
    let marker = "terraform {\n  required_version = \">= 0.12\"\n}\n";
    stack
        .write("net/main.tf", chain(["x", "y", "z"]) + marker)
        .write(
            "main.tf",
            format!("{marker}module \"net\" {{\n  source = \"./net\"\n}}\n"),
        );
    stack
        .tfuplift("rehearse", &[])
        .exits(0)
        .says("module.net.null_resource.y[1]")
        .says("same triggers.cidr");
    assert_finishes(&stack, &[]);
}

#[test]
fn look_alikes_are_left_to_the_operator() {
    let pair = |a: &str, b: &str| {
        [a, b]
            .map(|name| format!("resource \"random_id\" \"{name}\" {{\n  byte_length = 4\n}}\n"))
            .concat()
    };
    let stack = Stack::applied(&["random"], &pair("apple", "pear"));
    let files = stack.write("main.tf", pair("north", "south")).files();
    stack
        .tfuplift("migrate", &["--yes"])
        .exits(2)
        .says("any of random_id.north, random_id.south")
        .says("--rename");
    assert_eq!(stack.files(), files);
    let id_of = |name: &str| {
        stack.local_state()["modules"][0]["resources"][format!("random_id.{name}")]["primary"]["id"]
            .clone()
    };
    let apple = id_of("apple");
    assert_finishes(
        &stack,
        &[
            "--rename",
            "random_id.apple=random_id.south",
            "--rename",
            "random_id.pear=north",
        ],
    );
    assert_eq!(id_of("south"), apple);
}

#[test]
fn a_near_miss_names_what_differs() {
    let stack = Stack::applied(&["random"], &disks(&["old"]));
    stack.write("main.tf", disks(&["new"]).replace("= 4", "= 8"));
    stack
        .tfuplift("migrate", &["--yes"])
        .exits(2)
        .says("resembles random_id.new, but differs in byte_length");
}

#[test]
fn a_digit_name_in_format_4_is_repaired_without_0_11() {
    let stack = Stack::applied(&["random"], &disks(&["208-example-net", "2-disk"]));
    stack
        .write("main.tf", disks(&["prefix_208-example-net", "replica"]))
        .init(Tf::V0_12)
        .terraform(Tf::V0_12, &["refresh"])
        .exits(0);
    let ids = stack.object_ids();
    let nothing_else = stack
        .with_env("PATH", "")
        .with_env("HOME", "")
        .with_env("TFUPLIFT_CACHE_DIR", stack.root().to_str().unwrap());
    run(&mut nothing_else.tfuplift_command("migrate", &["--yes"], &[Tf::V0_12.path()])).exits(0);
    assert_eq!(stack.object_ids(), ids);
    assert_plans_nothing(&stack, Tf::V0_12);
}

#[test]
fn a_hand_made_module_move_is_completed() {
    let call = |name: &str| format!("module \"{name}\" {{\n  source = \"./m\"\n}}\n");
    let stack = Stack::new(&["random"]);
    stack.write(
        "m/main.tf",
        format!("provider \"random\" {{}}\n{}", disks(&["disk"])),
    );
    stack
        .write("main.tf", call("3tier"))
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    stack
        .terraform(Tf::V0_11, &["state", "mv", "module.3tier", "module.app"])
        .exits(0);
    stack
        .write("main.tf", call("app"))
        .terraform(Tf::V0_12, &["state", "list"])
        .exits(1);
    assert_finishes(&stack, &[]);
}

#[test]
fn the_moves_that_0_12upgrade_left_out_are_made() {
    let counted = "resource \"random_id\" \"7disk\" {\n  count = 3\n  byte_length = 4\n  keepers {\n    slot = \"${count.index}\"\n  }\n}\n";
    let stack = Stack::applied(&["random"], counted);
    stack
        .init(Tf::V0_12)
        .terraform(Tf::V0_12, &["0.12upgrade", "-yes"])
        .exits(0);
    assert_finishes(&stack, &[]);
}

#[test]
fn a_move_made_twice_or_mistyped_is_put_right() {
    let stack = Stack::applied(&["random"], &disks(&["1-main", "2-main"]));
    for (old, new) in [
        ("1-main", "prefix_prefix_1-main"),
        ("2-main", "prefix_2-mian"),
    ] {
        stack
            .terraform(
                Tf::V0_11,
                &[
                    "state",
                    "mv",
                    &format!("random_id.{old}"),
                    &format!("random_id.{new}"),
                ],
            )
            .exits(0);
    }
    assert_finishes(
        stack.write("main.tf", disks(&["prefix_1-main", "prefix_2-main"])),
        &[],
    );
}

#[test]
fn regenerated_files_stay_as_they_are() {
    let stack = Stack::applied(&["random"], &disks(&["1-main"]));
    stack.write(
        "main.tf",
        disks(&["prefix_1-main"]) + "output \"id\" {\n  value = random_id.prefix_1-main.id\n}\n",
    );
    let before = stack.read("main.tf");
    stack
        .tfuplift("scan", &[])
        .exits(2)
        .says("already has the new name");
    assert_finishes(&stack, &[]);
    assert_eq!(stack.read("main.tf"), before);
    assert!(stack.read("versions.tf").contains("random = \"~> 2.3.0\""));
}

#[test]
fn a_missing_variable_and_prevent_destroy_are_explained() {
    let guarded = "variable \"size\" {}\nresource \"random_id\" \"a\" {\n  byte_length = \"${var.size}\"\n  lifecycle {\n    prevent_destroy = true\n  }\n}\n";
    let stack = Stack::new(&["random"]);
    stack
        .write("main.tf", guarded)
        .init(Tf::V0_11)
        .apply_with(Tf::V0_11, &["-var=size=4"]);
    stack
        .tfuplift("rehearse", &[])
        .exits(1)
        .says("size")
        .says("--var");
    stack
        .tfuplift("rehearse", &["--var", "size=8"])
        .exits(2)
        .says("prevent_destroy");
    stack.tfuplift("rehearse", &["--var", "size=4"]).exits(0);
}

#[test]
fn a_volume_is_not_taken_for_another_on_a_likeness() {
    let stack = Stack::new(&["aws"]);
    tfuplift::internals::unpack_demo(stack.dir()).unwrap();
    let state = stack.read("terraform.tfstate");
    stack
        .tfuplift("migrate", &["--yes", "--no-refresh"])
        .exits(0);
    let text = stack
        .read("kubernetes.tf")
        .replace("1.etcd-main.demo.k8s.local", "scratch");
    let rehearse = |name: &str| {
        stack.write("terraform.tfstate", &state).write(
            "kubernetes.tf",
            text.replace("ebs-1-etcd-main-demo-k8s-local", name),
        );
        stack.tfuplift("rehearse", &["--no-refresh"]).exits(2)
    };
    rehearse("scratch-1-etcd-main-demo-k8s-local")
        .says("Needs review")
        .says("names are alike");
    rehearse("scratch")
        .says("Data at risk")
        .says("differs in tags.Name");
}

#[test]
fn a_key_that_a_refresh_cannot_read_is_explained() {
    let stack = Stack::new(&["tls"]);
    stack.write(
        "main.tf",
        "data \"tls_public_key\" \"a\" {\n  private_key_pem = \"0a1b2c\"\n}\n",
    );
    stack
        .tfuplift("rehearse", &[])
        .exits(1)
        .says("PEM block")
        .says("does not read the key back");
}

#[test]
fn the_migration_goes_on_when_todays_plan_cannot_run() {
    let stack = Stack::applied(&["random"], &disks(&["1-main"]));
    let broken = wrapped(
        &stack,
        Tf::V0_11,
        r#"[ "$1" = plan ] && { echo "Error: no provider" >&2; exit 1; }"#,
    );
    migrate_with(&stack, broken)
        .exits(0)
        .says("Plan today: the plan failed")
        .says("no provider");
    assert_plans_nothing(&stack, Tf::V0_12);
}
