//! The `remote` backend, against a stand-in whose workspaces are set to run 0.11 on the service.

use super::{init_again, migrate, tfuplift};
use crate::safety::{DISKS, before_first_push, migrate_with};
use crate::support::{RemoteService, Stack, Tf, run};

const NAMED: &str = "\n    workspaces {\n      name = \"app\"\n    }\n";
const PREFIXED: &str = "\n    workspaces {\n      prefix = \"app-\"\n    }\n";

/// The stand-in makes no runs, so the operator's own plans and applies are made here.
fn locally(stack: &Stack, workspace: &str) -> Stack {
    stack
        .in_workspace(workspace)
        .with_env("TF_FORCE_LOCAL_BACKEND", "1")
}

/// A stack that 0.11 has applied in these workspaces, the first of which is selected.
fn applied(service: &RemoteService, lines: &str, main_tf: &str, workspaces: &[&str]) -> Stack {
    let stack = service.serve(&Stack::new(&["random"]));
    stack
        .write("backend.tf", service.backend(lines))
        .write("main.tf", main_tf);
    stack.in_workspace(workspaces[0]).init(Tf::V0_11);
    stack.write(".terraform/environment", workspaces[0]);
    for name in workspaces {
        locally(&stack, name).apply(Tf::V0_11);
    }
    stack
}

/// `names` are the workspaces as the service and as Terraform call them.
fn there_and_back(target: Tf, lines: &str, names: &[(&str, &str)]) {
    let (stored, own): (Vec<&str>, Vec<&str>) = names.iter().copied().unzip();
    let service = RemoteService::start(&[&stored[..], &["other"]].concat());
    let stack = applied(&service, lines, DISKS, &own);
    let ids = || {
        Vec::from_iter(
            stored
                .iter()
                .map(|name| Stack::ids_in(&service.state(name))),
        )
    };
    let (files, before) = (stack.files(), ids());
    let set_version = |tf: Tf| {
        for name in &stored {
            service.change(name, |one| {
                one.terraform_version = tf.binary().version.to_string()
            });
        }
    };

    migrate(&stack, target, &[])
        .exits(0)
        .says("-reconfigure")
        .says("auto-apply");
    assert_eq!(ids(), before);
    let operator = stack.sibling("operator");
    operator.copy_from(stack.dir());
    for name in [".terraform/terraform.tfstate", ".terraform/environment"] {
        operator.write(name, stack.read(name));
    }
    init_again(&operator, target, &[])
        .exits(1)
        .says(if target == Tf::V0_12 {
            "Failed to decode current backend config"
        } else {
            "Backend configuration changed"
        });
    init_again(&operator, target, &["-reconfigure"]).exits(0);
    set_version(target);
    for name in &own {
        locally(&operator, name).plan(target, &[]).exits(0);
    }
    std::fs::remove_dir_all(operator.dir()).unwrap();

    set_version(Tf::V0_11);
    tfuplift(&stack, target, "undo", &["--yes"]).exits(0);
    assert_eq!((stack.files(), ids()), (files, before));
    for name in &own {
        locally(&stack, name).plan(Tf::V0_11, &[]).exits(0);
    }
    let organization = service.organization();
    assert_eq!(organization.unexpected, [""; 0]);
    assert!(organization.workspaces.values().all(|one| !one.is_locked));
    assert_eq!(organization.workspaces["other"].state, None);
}

const TWO: [(&str, &str); 2] = [("app-dev", "dev"), ("app-prod", "prod")];

#[test]
fn a_name_goes_to_0_12_and_back() {
    there_and_back(Tf::V0_12, NAMED, &[("app", "default")]);
}

#[test]
fn a_name_goes_to_1_x_and_back() {
    there_and_back(Tf::V1_15, NAMED, &[("app", "default")]);
}

#[test]
fn a_name_goes_to_tofu_and_back() {
    there_and_back(Tf::Tofu, NAMED, &[("app", "default")]);
}

#[test]
fn a_prefix_goes_to_0_12_and_back() {
    there_and_back(Tf::V0_12, PREFIXED, &TWO);
}

#[test]
fn a_prefix_goes_to_1_x_and_back() {
    there_and_back(Tf::V1_15, PREFIXED, &TWO);
}

#[test]
fn a_lock_or_a_colleagues_write_stops_the_commit() {
    let service = RemoteService::start(&["app"]);
    let stack = applied(&service, NAMED, DISKS, &["default"]);
    let before = (stack.files(), service.state("app"));
    service.change("app", |one| one.is_locked = true);
    migrate(&stack, Tf::V1_15, &[])
        .exits(1)
        .says("locked")
        .says("rolled back");
    assert_eq!((stack.files(), service.state("app")), before);
    assert!(service.organization().workspaces["app"].is_locked);

    service.change("app", |one| one.is_locked = false);
    let colleague = stack.sibling("colleague");
    colleague.copy_from(stack.dir()).init(Tf::V0_11);
    let taint = format!(
        "(cd '{}' && \"$REAL\" taint random_id.other)",
        colleague.dir().display()
    );
    migrate_with(&stack, before_first_push(&stack, &taint))
        .exits(1)
        .says("someone else has written");
    let other = &service.state("app")["modules"][0]["resources"]["random_id.other"];
    assert_eq!(other["primary"]["tainted"], true);
}

#[test]
fn a_state_of_0_12_goes_to_1_x_and_back() {
    let service = RemoteService::start(&["app"]);
    let stack = applied(&service, NAMED, DISKS, &["default"]);
    migrate(&stack, Tf::V0_12, &[]).exits(0);
    locally(&stack, "default").init(Tf::V0_12).apply(Tf::V0_12);
    service.change("app", |one| one.terraform_version = "0.12.31".into());
    let before = service.state("app");
    assert_eq!(before["version"], 4);

    migrate(&stack, Tf::V1_15, &[])
        .exits(0)
        .says("workspace to 1.15");
    tfuplift(&stack, Tf::V1_15, "undo", &["--yes"]).exits(0);
    assert_eq!(Stack::ids_in(&service.state("app")), Stack::ids_in(&before));
    locally(&stack, "default").plan(Tf::V0_12, &[]).exits(0);
    assert_eq!(service.organization().unexpected, [""; 0]);
}

#[test]
fn a_prefix_is_opened_by_1_x_alone_in_a_fresh_clone() {
    let service = RemoteService::start(&["app-dev", "app-prod"]);
    let stack = applied(&service, PREFIXED, DISKS, &["dev", "prod"]);
    migrate(&stack, Tf::V1_15, &[]).exits(0);
    std::fs::remove_dir_all(stack.dir().join(".terraform")).unwrap();
    let mut status = stack.tfuplift_command("status", &["--to", "1.15"], &[Tf::V1_15.path()]);
    // These are where tfuplift would find older binaries.
    let empty = stack.sibling("empty");
    status.envs(["HOME", "PATH", "TFUPLIFT_CACHE_DIR"].map(|name| (name, empty.dir())));
    run(&mut status).exits(0).says("dev").says("prod");
    assert_eq!(service.organization().unexpected, [""; 0]);
}

#[test]
fn a_prefix_that_matches_nothing_stops_the_commit() {
    let service = RemoteService::start(&["db-prod"]);
    let stack = service.serve(&Stack::new(&["random"]));
    let files = stack
        .write("main.tf", service.backend(PREFIXED) + DISKS)
        .files();
    migrate(&stack, Tf::V1_15, &[])
        .exits(1)
        .says("lists no workspace");
    assert_eq!(stack.files(), files);
    assert_eq!(service.organization().unexpected, [""; 0]);
}

#[test]
fn a_stack_that_reads_another_workspace_is_migrated() {
    let service = RemoteService::start(&["app", "reader"]);
    let output = "output \"hex\" {
  value = \"${random_id.other.hex}\"
}
";
    let upstream = applied(&service, NAMED, &(DISKS.to_owned() + output), &["default"]);
    let config = service.backend(NAMED).replace(
        "terraform {
  backend \"remote\"",
        "data \"terraform_remote_state\" \"app\" {
  backend = \"remote\"

  config",
    );
    let uses = "resource \"random_id\" \"1a\" {
  byte_length = 4
  prefix = \"${data.terraform_remote_state.app.hex}\"
}
";
    let reader = applied(
        &service,
        &NAMED.replace("app", "reader"),
        &(config + uses),
        &["default"],
    );
    migrate(&upstream, Tf::V1_15, &[]).exits(0);
    migrate(&reader, Tf::V1_15, &[]).exits(0);
    locally(&reader, "default")
        .init(Tf::V1_15)
        .plan(Tf::V1_15, &[])
        .exits(0);
}

#[test]
fn a_workspace_that_init_has_not_seen_is_not_guessed_at() {
    let service = RemoteService::start(&["app", "db"]);
    let stack = applied(&service, NAMED, DISKS, &["default"]);
    stack
        .write("backend.tf", service.backend(&NAMED.replace("app", "db")))
        .tfuplift("rehearse", &[])
        .exits(1)
        .says("disagree on `workspaces`");
}

#[test]
fn the_workspace_may_come_from_a_file_and_is_then_a_sign_of_other_states() {
    let service = RemoteService::start(&["app"]);
    let stack = applied(&service, NAMED, DISKS, &["default"]);
    stack
        .write("backend.tf", service.backend(""))
        .write("app.hcl", NAMED);
    let given = ["--backend-config", "app.hcl"];
    migrate(&stack, Tf::V1_15, &given)
        .exits(2)
        .says("leaves workspaces to");
    migrate(
        &stack,
        Tf::V1_15,
        &[&given[..], &["--allow", "other-state"]].concat(),
    )
    .exits(0);
    assert_eq!(service.state("app")["version"], 4);
}

#[test]
fn a_selected_workspace_that_is_gone_is_not_created() {
    let service = RemoteService::start(&["app-prod"]);
    let stack = applied(&service, PREFIXED, DISKS, &["prod"]);
    migrate(&stack.in_workspace("gone"), Tf::V1_15, &[])
        .exits(1)
        .says("does not list it");
    assert_eq!(service.organization().unexpected, [""; 0]);
}
