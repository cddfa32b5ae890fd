//! After the commit, the operator's own `init` works and gets what was rehearsed, and nothing else is harmed.

use super::{DISKS, assert_plans_nothing, disks, stops, wrapped};
use crate::support::{Consul, Moto, Ran, Stack, Tf, plugins, provider, run};

fn to(stack: &Stack, verb: &str, target: Tf) -> Ran {
    let release = target.binary().release.to_string();
    run(&mut stack.tfuplift_command(
        verb,
        &["--yes", "--to", &release],
        &[Tf::V0_11.path(), target.path()],
    ))
}

#[test]
fn a_later_minor_release_of_a_provider_is_kept_out() {
    let file = "provider \"local\" {\n  version = \"~> 1.3\"\n}\n\n\
                resource \"local_file\" \"f\" {\n  filename = \"f.txt\"\n  content  = \"x\"\n}\n";
    let stack = Stack::applied(&["local@1.3.0"], file);
    stack.tfuplift("migrate", &["--yes"]).exits(0);
    // 1.4.0 replaces the files that 1.3.0 wrote.
    let both = format!(
        "-plugin-dir={}",
        plugins(&["local@1.3.0", "local@1.4.0"]).display()
    );
    stack
        .init_with(Tf::V0_12, &[&both])
        .plan(Tf::V0_12, &[])
        .exits(0);
}

#[test]
fn a_backend_that_the_target_cannot_open_stops_the_commit() {
    let moto = Moto::start();
    let backend = moto.backend("app").replace(
        "    bucket",
        "    workspace_key_prefix = \"spaces/\"\n    bucket",
    );
    let stack = Stack::applied(&["random"], &(backend + DISKS));
    stops(&stack, "migrate", &["--allow", "*"])
        .says("with Terraform 0.12.31 failed")
        .says("workspace_key_prefix");
}

#[test]
fn the_operators_plugin_cache_is_left_alone() {
    let stack = disks();
    let cached = "../cache/registry.terraform.io/hashicorp/random/2.3.0/linux_amd64/terraform-provider-random_v2.3.0";
    stack.write(cached, std::fs::read(provider("random").path).unwrap());
    stack.write(
        "../terraformrc",
        format!("plugin_cache_dir = \"{}/cache\"\n", stack.root().display()),
    );
    let stack = stack.with_env(
        "TF_CLI_CONFIG_FILE",
        stack.root().join("terraformrc").to_str().unwrap(),
    );
    to(&stack, "rehearse", Tf::V1_15).exits(0);
    assert!(stack.dir().join(cached).is_file());
}

#[test]
fn a_lock_file_is_no_hindrance_and_the_fence_is_described_truly() {
    let stack = disks();
    to(&stack, "migrate", Tf::V1_15)
        .exits(0)
        .says("Terraform 0.11 to 0.13 refuse")
        .says("Later releases do not.");
    assert_plans_nothing(&stack, Tf::V1_15);
    // The registry's package has other names and files than the folder that the rehearsal lays out.
    let lock = stack.read(".terraform.lock.hcl");
    let hash = lock.split("h1:").nth(1).unwrap().split('"').next().unwrap();
    let lock = lock.replace(hash, &format!("{}=", "A".repeat(43)));
    to(
        stack.write(".terraform.lock.hcl", &lock),
        "rehearse",
        Tf::V1_15,
    )
    .exits(0)
    .says("Nothing to write");
    assert_eq!(stack.read(".terraform.lock.hcl"), lock);
}

#[test]
fn a_state_that_opentofu_would_encrypt_is_refused_before_anything_is_written() {
    let stack = disks();
    let files = stack.files();
    to(
        &stack.with_env("TF_ENCRYPTION", "state {}"),
        "migrate",
        Tf::Tofu,
    )
    .exits(1)
    .says("TF_ENCRYPTION is set");
    assert_eq!(stack.files(), files);
    stack.write(
        "terraform.tfstate",
        r#"{"serial": 1, "lineage": "x", "encrypted_data": "AAAA"}"#,
    );
    to(&stack, "rehearse", Tf::Tofu)
        .exits(1)
        .says("OpenTofu has encrypted it");
}

#[test]
fn undo_is_not_promised_where_0_11_cannot_open_the_backend() {
    let consul = Consul::start();
    let stack = Stack::new(&["random"]);
    stack
        .write(
            "main.tf",
            consul.backend("app") + &DISKS.replace("1-disk", "disk"),
        )
        .init(Tf::V0_12)
        .apply(Tf::V0_12);
    let lacks_the_backend = wrapped(
        &stack,
        Tf::V0_11,
        r#"[ "$1" = init ] && { echo "Error: unknown backend" >&2; exit 1; }"#,
    );
    let binaries = [lacks_the_backend, Tf::V0_12.path(), Tf::V1_15.path()];
    let done = run(&mut stack.tfuplift_command("migrate", &["--yes", "--to", "1.15"], &binaries))
        .exits(0)
        .says("Undo cannot bring the old state back");
    assert!(!done.stdout.contains("`tfuplift undo` restores"));
    stack
        .tfuplift("runbook", &[])
        .exits(0)
        .says("`tfuplift undo` cannot push the old state back");
}
