//! What the registry says of the addresses and versions that are written. It is a stand-in on loopback.

use std::process::Command;

use serde_json::json;

use super::web_server::{Fault, WebServer};
use crate::support::{Stack, Tf, provider, run, tfuplift};

const PLATFORMS: [&str; 4] = ["linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64"];

fn list(registry: &WebServer, address: &str, versions: &[&str], platforms: &[&str]) {
    let platforms: Vec<_> = platforms
        .iter()
        .filter_map(|platform| platform.split_once('_'))
        .map(|(os, arch)| json!({"os": os, "arch": arch}))
        .collect();
    let versions: Vec<_> = versions
        .iter()
        .map(|version| json!({"version": version, "protocols": ["5.0"], "platforms": platforms}))
        .collect();
    registry.serve(
        &format!("/v1/providers/{address}/versions"),
        json!({"versions": versions}).to_string(),
    );
}

/// tfuplift without a plugin folder and with a cache of its own. All that it could ask leads to `registry`.
fn asking(registry: &WebServer, stack: &Stack, args: &[&str]) -> Command {
    let mut command = tfuplift();
    command
        .args(args)
        .arg(stack.dir())
        .arg("--source=releases")
        .env("HOME", stack.root())
        .env("TFUPLIFT_CACHE_DIR", stack.root().join("cache"))
        .env("TFUPLIFT_RELEASES_URL", &registry.url)
        .env("TFUPLIFT_KEY_URL", &registry.url)
        .env(
            "TFUPLIFT_REGISTRY_URL",
            format!("{}/v1/providers/", registry.url),
        );
    command
}

fn old_providers() -> Stack {
    let stack = Stack::new(&[]);
    stack.write(
        "main.tf",
        "provider \"cloudflare\" {\n  version = \"~> 1.16\"\n}\n\nprovider \"vsphere\" {\n  version = \"~> 1.12.0\"\n}\n",
    );
    stack
}

/// Applied with null 2.1.2, which is in the stack's own folder of plugins.
fn applied() -> Stack {
    let stack = Stack::applied(&["null"], "resource \"null_resource\" \"a\" {}\n");
    let plugins = stack.root().join(".terraform.d/plugins");
    std::fs::create_dir_all(&plugins).unwrap();
    std::os::unix::fs::symlink(
        provider("null").path,
        plugins.join("terraform-provider-null_v2.1.2"),
    )
    .unwrap();
    stack
}

fn to_1_15(registry: &WebServer, stack: &Stack, args: &[&str]) -> Command {
    let mut command = asking(registry, stack, args);
    command.arg("--to=1.15");
    for binary in [Tf::V0_11, Tf::V0_12, Tf::V1_15] {
        command.arg("--terraform").arg(binary.path());
    }
    command
}

#[test]
fn a_rewrite_stops_at_a_pin_that_the_address_lacks_and_names_what_would_work() {
    let (registry, stack) = (WebServer::start(), old_providers());
    list(
        &registry,
        "cloudflare/cloudflare",
        &["4.0.0", "2.9.0"],
        &PLATFORMS,
    );
    list(&registry, "hashicorp/vsphere", &["1.12.0"], &PLATFORMS);
    let before = stack.files();
    run(&mut asking(&registry, &stack, &["rewrite", "--to=tofu"]))
        .exits(2)
        .says("has no version of cloudflare/cloudflare")
        .says("--provider cloudflare=2.9.0")
        .says("has no provider vmware/vsphere")
        .says("--provider-source vsphere=hashicorp/vsphere");
    assert_eq!(stack.files(), before);

    list(&registry, "cloudflare/cloudflare", &["1.18.1"], &PLATFORMS);
    let args = [
        "rewrite",
        "--to=tofu",
        "--provider-source=vsphere=hashicorp/vsphere",
    ];
    run(&mut asking(&registry, &stack, &args)).exits(0);
    assert!(stack.read("versions.tf").contains("\"hashicorp/vsphere\""));
}

#[test]
fn it_is_not_asked_by_a_scan_for_0_12_or_with_a_plugin_folder() {
    let (registry, stack) = (WebServer::start(), old_providers());
    let folder = format!("--plugin-dir={}", stack.plugins().display());
    for args in [
        &["scan", "--to=tofu"][..],
        &["rewrite", "--diff", "--to=0.12"],
        &["rewrite", "--diff", "--to=tofu", &folder],
    ] {
        let ran = run(&mut asking(&registry, &stack, args));
        assert_ne!(ran.code, 1, "{}", ran.text());
        assert_eq!(registry.requests(), [""; 0], "{args:?}");
    }
}

#[test]
fn a_registry_that_does_not_answer_stops_nothing() {
    for fault in [Fault::Silent, Fault::Status(403), Fault::Status(200)] {
        let (registry, stack) = (WebServer::start(), old_providers());
        registry.fail("", fault);
        run(&mut asking(&registry, &stack, &["rewrite", "--to=tofu"])).exits(0);
        assert_eq!(registry.requests().len(), 2);
    }
}

#[test]
fn a_provider_in_a_local_mirror_needs_no_listing() {
    let (registry, stack) = (WebServer::start(), applied());
    let mirror = "terraform.d/plugins/registry.terraform.io/hashicorp/null";
    std::fs::create_dir_all(stack.dir().join(mirror)).unwrap();
    run(&mut to_1_15(&registry, &stack, &["rehearse"])).exits(0);
}

#[test]
fn a_migration_waits_until_an_unlisted_version_is_accepted() {
    let (registry, stack) = (WebServer::start(), applied());
    list(&registry, "hashicorp/null", &["3.0.0"], &PLATFORMS);
    let before = stack.files();
    run(&mut to_1_15(&registry, &stack, &["migrate", "--yes"]))
        .exits(2)
        .says("does not have version 2.1.2 of hashicorp/null");
    assert_eq!(stack.files(), before);
    run(&mut to_1_15(
        &registry,
        &stack,
        &["migrate", "--yes", "--allow=unlisted-provider"],
    ))
    .exits(0);
    assert_eq!(stack.local_state()["version"], 4);
}

#[test]
fn a_rehearsal_says_what_a_native_init_will_not_find_or_that_it_is_unknown() {
    let (registry, stack) = (WebServer::start(), applied());
    list(&registry, "hashicorp/null", &["2.1.2"], &["solaris_amd64"]);
    run(&mut to_1_15(&registry, &stack, &["rehearse"]))
        .exits(0)
        .says("will not find null 2.1.2")
        .says("--providers latest");
    assert_eq!(
        registry.requests(),
        ["/v1/providers/hashicorp/null/versions"]
    );

    registry.fail("", Fault::Status(503));
    run(&mut to_1_15(&registry, &stack, &["rehearse"]))
        .exits(0)
        .says("The registry did not answer");
}
