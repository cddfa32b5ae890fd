//! `verify`: the real files and states after a commit, beside the rehearsal.

use std::fs;

use serde_json::json;

use crate::support::{Moto, Stack, Tf, files_in, fixture, run};

const RECORD: &str = ".tfuplift/journal/0001/verification.json";
const PROTECT: [&str; 2] = ["--protect", "random_id"];

fn disk(name: &str, bytes: u8) -> String {
    format!("resource \"random_id\" \"{name}\" {{\n  byte_length = {bytes}\n}}\n")
}

fn edit(stack: &Stack, file: &str, old: &str, new: &str) {
    let text = stack.read(file);
    assert!(text.contains(old), "{text}");
    stack.write(file, text.replace(old, new));
}

#[test]
fn only_what_was_rehearsed_or_accepted_verifies() {
    let stack = Stack::applied(&["random"], &(disk("1-kept", 4) + &disk("spare", 4)));
    stack
        .tfuplift("verify", &[])
        .exits(2)
        .says("nothing to verify");
    let old_state = stack.read("terraform.tfstate");
    stack.write("main.tf", disk("1-kept", 4) + &disk("spare", 6));
    let accepting = [&PROTECT[..], &["--yes", "--allow", "random_id.spare"]].concat();
    stack
        .tfuplift("migrate", &accepting)
        .exits(0)
        .says("State: terraform.tfstate (serial ");

    let (files, data_dir) = (stack.files(), files_in(&stack.dir().join(".terraform")));
    let verified = stack
        .tfuplift("verify", &["--json", "--read-only"])
        .exits(0)
        .json();
    let deployment = &verified["deployments"][0];
    let kept = &deployment["data"][0];
    assert_eq!(kept["new_address"], "random_id.id-1-kept");
    assert!(
        kept["id"].is_string() && kept["id"] == kept["new_id"],
        "{kept}"
    );
    assert_eq!(
        deployment["plan"]["planned"]["rows"][0]["action"],
        "replace"
    );
    assert_eq!(stack.files(), files);
    assert_eq!(files_in(&stack.dir().join(".terraform")), data_dir);
    assert!(stack.read(RECORD).contains("random_id.id-1-kept"));

    // A colleague's clone has no record of what was accepted.
    let clone = stack.sibling("clone");
    clone
        .copy_from(stack.dir())
        .tfuplift("verify", &[])
        .exits(2)
        .says("no rehearsal to compare with");

    edit(&stack, "main.tf", "= 6", "= 8");
    stack
        .tfuplift("verify", &[])
        .exits(2)
        .says("changes that were not rehearsed: byte_length");
    edit(&stack, "main.tf", "= 8", "= 6");

    // The accepted replacement is applied, and then one that nobody accepted.
    stack.init(Tf::V0_12).apply(Tf::V0_12);
    stack
        .tfuplift("verify", &[])
        .exits(0)
        .says("changed")
        .says("Verified: as rehearsed");
    stack
        .terraform(Tf::V0_12, &["taint", "random_id.id-1-kept"])
        .exits(0);
    stack.apply(Tf::V0_12);
    stack
        .tfuplift("verify", &[])
        .exits(2)
        .says("random_id.id-1-kept is ")
        .says("at the commit");
    stack
        .tfuplift("verify", &["--allow", "random_id.id-1-kept"])
        .exits(0)
        .says("Verified: with 1 accepted difference");
    stack
        .tfuplift("runbook", &[])
        .says("Accepted at the verification");

    let mut other = serde_json::from_str::<serde_json::Value>(&old_state).unwrap();
    other["lineage"] = "other".into();
    stack.write("terraform.tfstate", other.to_string());
    stack
        .tfuplift("verify", &[])
        .exits(2)
        .says("Terraform 0.11 again")
        .says("its lineage is other")
        .says("addresses from before the commit: random_id.1-kept");

    stack.write("broken.tf", "output \"a\" {\n  value = var.missing\n}\n");
    stack
        .tfuplift("verify", &[])
        .exits(1)
        .says("Not verified: a plan failed");
}

#[test]
fn the_providers_are_those_of_init_and_a_stored_path_is_no_change() {
    let main_tf = "resource \"null_resource\" \"a\" {\n  triggers = {\n    cwd = path.cwd\n  }\n}\n\
                   output \"pending\" {\n  value = \"old\"\n}\n";
    let stack = Stack::new(&["null"]);
    stack
        .write("main.tf", main_tf)
        .init(Tf::V0_12)
        .apply(Tf::V0_12);
    edit(&stack, "main.tf", "\"old\"", "\"new\"");
    let tfuplift = |stack: &Stack, verb: &str, args: &[&str]| {
        run(&mut stack.tfuplift_command(verb, args, &[Tf::V0_12.path(), Tf::V1_15.path()]))
    };
    tfuplift(&stack, "migrate", &["--to", "1.15", "--yes"]).exits(0);

    let newer = stack.with_providers(&["null", "null@3.2.4"]);
    stack.write(
        "versions.tf",
        "terraform {\n  required_version = \">= 1.15\"\n}\n",
    );
    tfuplift(&newer, "verify", &[])
        .exits(0)
        .says("`init` chooses null 3.2.4, and the rehearsal ran 2.1.2");

    stack.init(Tf::V1_15);
    let files = stack.files();
    let locked = tfuplift(&newer, "verify", &["--json"]).exits(0).json();
    let providers = json!([{"name": "null", "rehearsed": "2.1.2", "now": "2.1.2"}]);
    assert_eq!(locked["deployments"][0]["providers"], providers);
    assert_eq!(stack.files(), files);

    stack.write("pin.tf", "provider \"null\" {\n  version = \">= 3.0\"\n}\n");
    tfuplift(&newer, "verify", &[])
        .exits(1)
        .says("the lock file has null 2.1.2");
}

/// The estate of the stacks `stack` and `second`, and the first of them.
fn two_stacks() -> (Stack, Stack) {
    let first = Stack::applied(&["random"], &disk("1-a", 4));
    let second = first.sibling("second");
    second
        .write("main.tf", disk("2-b", 4))
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    let estate = first.sibling("");
    estate.write(
        "tfuplift.toml",
        "[[deployment]]\nstack = \"stack\"\n[[deployment]]\nstack = \"second\"\n",
    );
    (estate, first)
}

#[test]
fn each_deployment_is_planned_with_the_target_of_its_own_commit() {
    let (estate, first) = two_stacks();
    let binaries = [Tf::V0_11, Tf::V0_12, Tf::V1_15].map(Tf::path);
    let tfuplift = |verb, args: &[&str]| run(&mut estate.tfuplift_command(verb, args, &binaries));
    tfuplift("migrate", &["--yes", "--only", "stack"]).exits(0);
    tfuplift("migrate", &["--yes", "--only", "second", "--to", "1.15"]).exits(0);
    tfuplift("verify", &[])
        .exits(0)
        .says("stack was planned with Terraform 0.12");
    first.write("main.tf", "");
    tfuplift("verify", &[])
        .exits(2)
        .says("destroy random_id.id-1-a, which was not rehearsed");
    tfuplift("verify", &["--to", "1.15", "--only", "second"]).exits(0);
}

#[test]
fn a_workspace_that_is_gone_is_missed_even_if_its_place_is_masked() {
    let main_tf = "terraform {\n  backend \"local\" {\n    workspace_dir = \"payments-states\"\n  }\n}\n\
                   output \"a\" {\n  value = \"payments-states\"\n  sensitive = true\n}\n";
    let stack = Stack::applied(&["random"], &(disk("1-a", 4) + main_tf));
    let workspace = |args| stack.terraform(Tf::V0_11, args).exits(0);
    workspace(&["workspace", "new", "prod"]);
    stack.apply(Tf::V0_11);
    workspace(&["workspace", "select", "default"]);
    stack.tfuplift("migrate", &["--yes"]).exits(0);
    fs::remove_dir_all(stack.dir().join("payments-states/prod")).unwrap();
    stack.tfuplift("verify", &[]).exits(1).says("prod");
}

#[test]
fn a_secret_that_only_the_old_files_name_stays_masked() {
    let old = "variable \"db_password\" {\n  default = \"madeupswordfish\"\n}\n\
               resource \"null_resource\" \"a\" {\n  triggers {\n    cmd = \"use ${var.db_password}\"\n  }\n}\n";
    let stack = Stack::applied(&["null", "random"], &(disk("a", 4) + old));
    stack.tfuplift("rewrite", &[]).exits(0);
    stack.write("main.tf", disk("a", 4));
    let migrated = stack.tfuplift(
        "migrate",
        &["--yes", "--json", "--allow", "null_resource.a"],
    );
    let verified = stack.tfuplift("verify", &["--json"]);
    let record = stack.read(".tfuplift/journal/0002/verification.json");
    for text in [migrated.exits(0).text(), verified.exits(0).text(), record] {
        assert!(
            text.contains("null_resource.a") && !text.contains("swordfish"),
            "{text}"
        );
    }
}

#[test]
fn an_estate_is_verified_as_far_as_it_is_migrated() {
    let (estate, first) = two_stacks();
    estate
        .tfuplift("migrate", &["--yes", "--only", "stack"])
        .exits(0);
    estate
        .tfuplift("migrate", &["--yes", "--only", "second", "--files-only"])
        .exits(0);
    let half = estate.tfuplift("verify", &["--json"]).exits(0).json();
    assert_eq!(
        (&half["deployments"][0]["id"], &half["not_migrated"]),
        (&json!("stack"), &json!(["second"]))
    );

    estate.tfuplift("migrate", &["--yes"]).exits(0);
    first.write("more.tf", disk("new", 4));
    estate.tfuplift("verify", &["--only", "second"]).exits(0);
    let differs = estate.tfuplift("verify", &[]).exits(2);
    assert!(
        !differs.text().contains("are missing"),
        "{}",
        differs.text()
    );
    differs.says("create random_id.new, which was not rehearsed");
}

#[test]
fn a_moved_journal_of_format_1_is_compared_with_unless_it_is_unfinished_or_undone() {
    let stack = Stack::new(&["random"]);
    stack.copy_from(fixture("fixtures/stored-format-1"));
    let store = stack.dir().join(".tfuplift");
    fs::rename(stack.dir().join("tfuplift-folder"), &store).unwrap();
    stack
        .tfuplift("verify", &[])
        .exits(0)
        .says("Verified: as rehearsed");

    let (state, mut other) = (stack.read("terraform.tfstate"), stack.local_state());
    other["lineage"] = "other".into();
    stack.write("terraform.tfstate", other.to_string());
    stack
        .tfuplift("verify", &[])
        .exits(2)
        .says("its lineage is other");
    stack.write("terraform.tfstate", state);

    let [done, writing] = ["DONE", "WRITING"].map(|name| store.join("journal/0001").join(name));
    fs::rename(&done, &writing).unwrap();
    stack
        .tfuplift("verify", &[])
        .exits(1)
        .says("was interrupted");
    fs::rename(&writing, &done).unwrap();
    stack.tfuplift("undo", &["--yes"]).exits(0);
    stack
        .tfuplift("verify", &[])
        .exits(2)
        .says("nothing to verify");
}

#[test]
fn a_state_in_s3_is_named_and_only_read() {
    let moto = Moto::start();
    let stack = Stack::new(&["random"]);
    stack
        .write("main.tf", moto.backend("app.tfstate") + &disk("1-a", 4))
        .init(Tf::V0_11);
    stack
        .terraform(Tf::V0_11, &["workspace", "new", "prod"])
        .exits(0);
    stack.apply(Tf::V0_11);
    let serial = stack.pull(Tf::V0_11)["serial"].clone();
    let migrated = stack
        .tfuplift("migrate", &["--yes", "--json"])
        .exits(0)
        .json();
    let place = "s3://tfstate/env:/prod/app.tfstate";
    let site = json!({"place": place, "serial": serial, "regions": [], "accounts": []});
    assert_eq!(migrated["workspaces"][0]["site"], site);

    let stored = moto.get("env:/prod/app.tfstate");
    stack.tfuplift("verify", &[]).exits(0).says(place);
    assert_eq!(moto.get("env:/prod/app.tfstate"), stored);

    moto.delete("env:/prod/app.tfstate");
    stack
        .terraform(Tf::V0_11, &["workspace", "select", "default"])
        .exits(0);
    stack
        .tfuplift("verify", &[])
        .exits(1)
        .says("the backend has no workspace \"prod\"");
}

#[test]
fn a_verification_that_finds_nothing_ends_with_the_account() {
    let moto = Moto::start();
    let buckets = "resource \"aws_s3_bucket\" \"a\" {\n  count = 3\n  bucket = \"made-up-${count.index}\"\n}\n";
    let stack = Stack::applied(
        &["aws"],
        &(moto.provider("s3_force_path_style = true") + buckets),
    );
    stack.tfuplift("migrate", &["--yes"]).exits(0);
    let state = stack.read("terraform.tfstate");
    stack
        .init(Tf::V0_12)
        .terraform(Tf::V0_12, &["destroy", "-auto-approve"])
        .exits(0);
    stack.write("terraform.tfstate", state);

    let text = stack
        .tfuplift("verify", &[])
        .exits(2)
        .says("1 difference")
        .stdout;
    let last = text.lines().last().unwrap();
    assert!(
        last.starts_with("Not verified: check the account, region and credentials."),
        "{text}"
    );
    assert!(text.lines().count() < 20, "{text}");
    let runbook = stack
        .tfuplift("runbook", &[])
        .says("**Not as rehearsed**")
        .stdout;
    assert_eq!(
        runbook.matches("| `aws_s3_bucket.a[0]` |").count(),
        1,
        "{runbook}"
    );
}
