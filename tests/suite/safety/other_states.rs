//! A rename is not committed while the files may serve a state that was not rehearsed.

use super::{DISKS, assert_plans_nothing, disks, in_checkout, stops};
use crate::support::{Consul, Moto, Stack, Tf};

const LOCAL_BACKEND: &str = "terraform {\n  backend \"local\" {}\n}\n";

/// The state of another deployment of [`DISKS`].
fn another_state() -> String {
    disks().read("terraform.tfstate")
}

#[test]
fn a_state_of_any_name_in_above_or_beside_the_stack_stops_it() {
    let stack = in_checkout(&["random"]);
    stack
        .write("main.tf", DISKS)
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    let state = another_state();
    for name in [
        "terraform.tfstate.prod",
        "a/b/c/d/.prod",
        "../terraform.tfstate",
        "../states/prod.json",
    ] {
        stack.write(name, &state);
        stops(&stack, "migrate", &["--allow", "*"])
            .says(&format!("{name} is another state of this stack"));
        std::fs::remove_file(stack.dir().join(name)).unwrap();
    }
    stack
        .write("old", state)
        .tfuplift("migrate", &["--yes", "--allow", "other-state"])
        .exits(0);
}

#[test]
fn backups_and_the_states_of_other_stacks_are_no_signs() {
    let stack = in_checkout(&["random"]);
    stack
        .write("main.tf", DISKS)
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    stack.write("backups/monday.json", stack.read("terraform.tfstate"));
    stack
        .terraform(Tf::V0_11, &["taint", "random_id.other"])
        .exits(0);
    stack.apply(Tf::V0_11);
    stack
        .write("../twin/main.tf", DISKS)
        .write("../twin/terraform.tfstate", another_state());
    stack.write(
        "../network.tfstate",
        another_state().replace("random_id", "random_pet"),
    );
    stack.tfuplift("migrate", &["--yes"]).exits(0);
    assert_plans_nothing(&stack, Tf::V0_12);
}

#[test]
fn an_absent_state_stops_a_rename_and_nothing_else() {
    let stack = Stack::new(&["random"]);
    stops(stack.write("main.tf", DISKS), "migrate", &[])
        .says("holds no state")
        .says("--allow no-state");
    stack
        .write("main.tf", DISKS.replace("1-disk", "disk"))
        .tfuplift("migrate", &["--yes"])
        .exits(0);
}

#[test]
fn a_partial_backend_stops_a_rename_and_each_state_then_follows() {
    let stack = Stack::new(&["random"]);
    stack.write("main.tf", LOCAL_BACKEND.to_owned() + DISKS);
    let elsewhere = tempfile::tempdir().unwrap();
    let path = |name: &str| format!("path={}", elsewhere.path().join(name).display());
    for name in ["prod", "dev"] {
        stack
            .init_with(Tf::V0_11, &["-backend-config", &path(name)])
            .apply(Tf::V0_11);
    }
    stops(&stack, "migrate", &[]).says("The backend block leaves path to -backend-config");

    stack
        .tfuplift("migrate", &["--yes", "--allow", "other-state"])
        .exits(0);
    stack
        .tfuplift("migrate", &["--yes", "--backend-config", &path("prod")])
        .exits(0)
        .says("Plan today: No changes");
    stack
        .init_with(Tf::V0_12, &["-backend-config", &path("prod")])
        .plan(Tf::V0_12, &[])
        .exits(0);
}

#[test]
fn backend_files_are_signs_and_credentials_are_not() {
    let consul = Consul::start();
    let stack = Stack::applied(&["random"], &(consul.backend("app/dev") + DISKS));
    for (name, text) in [
        ("env/prod.conf", "path = \"app/prod\"\n".to_owned()),
        ("backend.tf.prod", consul.backend("app/prod")),
    ] {
        stops(stack.write(name, text), "migrate", &[]).says(&format!("{name} names another state"));
        std::fs::remove_file(stack.dir().join(name)).unwrap();
    }
    stack.write("dev.hcl", "path = \"app/dev\"\n");
    stack
        .tfuplift(
            "migrate",
            &["--yes", "--backend-config", "access_token=made-up-token"],
        )
        .exits(0);
}

#[test]
fn an_option_that_would_have_no_effect_is_an_error() {
    let stack = disks();
    for verb in ["scan", "migrate"] {
        stack
            .tfuplift(verb, &["--backend-config", "path=prod.tfstate"])
            .exits(1)
            .says("has no backend block");
    }
    stack
        .tfuplift("migrate", &["--var", "sise=3"])
        .exits(1)
        .says("declares no variable \"sise\"");
    stack.write("backend.tf", LOCAL_BACKEND);
    stack
        .tfuplift("migrate", &["--backend-config", "key=prod"])
        .exits(1)
        .says("has no setting \"key\"");
}

#[test]
fn a_workspace_past_the_first_thousand_keys_of_a_bucket_is_migrated() {
    let moto = Moto::start();
    let stack = Stack::applied(&["random"], &(moto.backend("app") + DISKS));
    stack
        .terraform(Tf::V0_11, &["workspace", "new", "prod"])
        .exits(0);
    stack
        .apply(Tf::V0_11)
        .terraform(Tf::V0_11, &["workspace", "select", "default"])
        .exits(0);
    for number in 0..1000 {
        moto.put(&format!("env:/dev/other-{number}"));
    }
    assert!(
        !stack
            .terraform(Tf::V0_11, &["workspace", "list"])
            .stdout
            .contains("prod")
    );

    stack
        .in_workspace("gone")
        .tfuplift("rehearse", &[])
        .exits(1)
        .says("\"gone\" is selected");
    stack.tfuplift("migrate", &["--yes"]).exits(0);
    assert_plans_nothing(&stack.in_workspace("prod"), Tf::V0_12);
}

#[test]
fn backend_blocks_files_and_scripts_are_signs_wherever_the_repository_keeps_them() {
    let consul = Consul::start();
    let stack = in_checkout(&["random"]);
    stack
        .write("main.tf", consul.backend("app/dev") + DISKS)
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    let settings = "path = \"app/prod\"\n";
    for (name, text) in [
        ("backends/prod.tf", &*consul.backend("app/prod")),
        ("../env/prod.backend", settings),
        ("../config/prod/backend.tfvars", settings),
        ("prod.hcl", "address = \"consul.prod.example\"\n"),
        (
            "../Makefile",
            "init:\n\tterraform init -backend-config=\"path=app/$(ENV)\"\n",
        ),
    ] {
        stops(stack.write(name, text), "migrate", &[])
            .says(name)
            .says("--allow other-state");
        std::fs::remove_file(stack.dir().join(name)).unwrap();
    }
    stack.write("files/check.json", r#"{"path": "/health", "port": 80}"#);
    stack
        .write("../network/main.tf", "")
        .write("../env/network.backend", settings);
    stack.tfuplift("migrate", &["--yes"]).exits(0);
}

#[test]
fn a_second_state_stops_a_rewrite_of_values_too() {
    let stack = Stack::applied(&["random"], &DISKS.replace("1-disk", "disk"));
    stops(stack.write("prod.tfstate", another_state()), "migrate", &[])
        .says("prod.tfstate is another state");
}

#[test]
fn a_second_state_stops_the_moves_that_follow_files_which_are_already_new() {
    let stack = disks();
    let new_files = "terraform {\n  required_version = \">= 0.12\"\n}\n".to_owned()
        + &DISKS
            .replace("1-disk", "prefix_1-disk")
            .replace("other", "another");
    stack
        .write("main.tf", new_files)
        .write("prod.tfstate", another_state());
    stops(&stack, "migrate", &["--allow", "*"]).says("prod.tfstate is another state");
    std::fs::remove_file(stack.dir().join("terraform.tfstate")).unwrap();
    stops(&stack, "migrate", &["--allow", "*"]).says("prod.tfstate is another state");
}

#[test]
fn a_copy_of_the_same_lineage_is_no_backup_once_it_has_gone_its_own_way() {
    let stack = disks();
    let mut later = stack.local_state();
    later["serial"] = 100.into();
    let mut diverged: serde_json::Value = serde_json::from_str(&another_state()).unwrap();
    diverged["lineage"] = later["lineage"].clone();
    diverged["serial"] = 0.into();
    for copy in [later, diverged] {
        stops(
            stack.write("prod.tfstate", copy.to_string()),
            "migrate",
            &[],
        )
        .says("prod.tfstate is another state");
    }
}

#[test]
fn an_empty_local_backend_and_an_old_backup_raise_no_question() {
    let valid_names = DISKS.replace("1-disk", "disk");
    let stack = Stack::applied(&["random"], &(LOCAL_BACKEND.to_owned() + &valid_names));
    stack.write("terraform.tfstate.backup", another_state());
    stack.tfuplift("migrate", &["--yes"]).exits(0);
}

#[test]
fn the_second_state_follows_the_names_that_the_first_was_given() {
    let stack = Stack::new(&["random"]);
    let passwords = "resource \"random_password\" \"1st\" {\n  length = 9\n}\n";
    stack.write("main.tf", [LOCAL_BACKEND, DISKS, passwords].concat());
    let path = |name: &str| format!("path={name}.state");
    for name in ["prod", "dev"] {
        let _ = std::fs::remove_dir_all(stack.dir().join(".terraform"));
        stack
            .init_with(Tf::V0_11, &["-backend-config", &path(name)])
            .apply(Tf::V0_11);
    }
    stack
        .tfuplift(
            "migrate",
            &[
                "--yes",
                "--allow",
                "other-state",
                "--rename",
                "random_id.1-disk=data",
            ],
        )
        .exits(0);
    stack
        .tfuplift("migrate", &["--yes", "--backend-config", &path("prod")])
        .exits(0)
        .says("Plan migrated: No changes");
}

#[test]
fn a_blank_local_backend_stops_a_rename() {
    let stack = Stack::applied(&["random"], &(LOCAL_BACKEND.to_owned() + DISKS));
    stops(&stack, "migrate", &[]).says("leaves every setting to -backend-config");
    stack
        .tfuplift("migrate", &["--yes", "--allow", "other-state"])
        .exits(0);
    stops(
        &stack,
        "migrate",
        &["--backend-config", "path=mistyped.tfstate"],
    )
    .says("holds no state");
}

#[test]
fn ordinary_neighbours_and_scripts_are_no_signs() {
    let stack = in_checkout(&["random"]);
    stack
        .write("main.tf", DISKS)
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    stack
        .terraform(Tf::V0_11, &["destroy", "-auto-approve"])
        .exits(0);
    stack
        .terraform(Tf::V0_11, &["workspace", "new", "prod"])
        .exits(0);
    stack.apply(Tf::V0_11);
    let name = stack.dir().file_name().unwrap().to_str().unwrap();
    let globals = "terraform {\n  backend \"consul\" {}\n}\noutput \"a\" {\n  value = 1\n}\n";
    stack
        .write("../globals/main.tf", globals)
        .write(
            "../Makefile",
            format!("plan:\n\tterraform plan -state={name}/terraform.tfstate\n"),
        )
        .write("issues.sh", "hub issue -state open\n");
    stack.tfuplift("rehearse", &[]).exits(0);
    stack.write(
        "deploy.sh",
        "export TF_CLI_ARGS_apply=\"-state=/srv/prod.tfstate\"\n",
    );
    stops(&stack, "migrate", &[]).says("deploy.sh runs Terraform with another state");
}
