//! What lies around a stack on an operator's machine: plugins of their own, and folders with unusual names.

use std::os::unix::fs::symlink;

use crate::support::{Ran, Stack, Tf, provider, run, script, tfuplift};

const PROVISIONED: &str = r#"resource "null_resource" "1a" {
  provisioner "mine" {
    command = "true"
  }
}
"#;

/// A stack whose programs have a home folder of their own, and the real one's cache.
fn with_own_home(stack: &Stack) -> Stack {
    let cache = crate::support::environment().cache_dir().unwrap();
    stack
        .with_env("HOME", stack.root().join("home").to_str().unwrap())
        .with_env("TFUPLIFT_CACHE_DIR", cache.to_str().unwrap())
}

/// A state of 0.11 with one `null_resource` of this name.
fn state_of(name: &str, provider: &str) -> String {
    let entry = serde_json::json!({"type": "null_resource", "provider": provider, "primary": {"id": "7", "attributes": {"id": "7"}}});
    let resources = serde_json::json!({format!("null_resource.{name}"): entry});
    serde_json::json!({"version": 3, "terraform_version": "0.11.14", "serial": 1, "lineage": "a",
        "modules": [{"path": ["root"], "resources": resources}]})
    .to_string()
}

fn provisioned() -> Stack {
    let stack = with_own_home(&Stack::new(&["null"]));
    stack
        .write("main.tf", PROVISIONED)
        .write("terraform.tfstate", state_of("1a", "provider.null"));
    stack
}

/// Installs Terraform's own `local-exec` as the provisioner `mine`. `later` serves the releases after 0.11.
fn install_provisioner(folder: &std::path::Path, later: Tf) {
    // Without TF_FORK it would start a child, which outlives a refused handshake and keeps Terraform waiting.
    let body = format!(
        "case \"$PLUGIN_PROTOCOL_VERSIONS\" in *5*) tf='{}';; *) tf='{}';; esac\n\
         TF_FORK=0 exec \"$tf\" internal-plugin provisioner local-exec",
        later.path().display(),
        Tf::V0_11.path().display()
    );
    script(&folder.join("terraform-provisioner-mine"), &body);
}

/// Runs a command with the stack's `null` provider in the plugin folder `plugins`.
fn with_plugin_folder(stack: &Stack, verb: &str, plugins: &Stack, args: &[&str]) -> Ran {
    let link = plugins.dir().join("terraform-provider-null_v2.1.2");
    symlink(provider("null").path, link).unwrap();
    let mut command = tfuplift();
    command.current_dir(stack.dir()).arg(verb).arg(stack.dir());
    for tf in [Tf::V0_11, Tf::V0_12] {
        command.arg("--terraform").arg(tf.path());
    }
    run(command.arg("--plugin-dir").arg(plugins.dir()).args(args))
}

#[test]
fn a_provisioner_is_found_where_terraform_finds_it_and_in_the_plugin_folder() {
    for place in ["../home/.terraform.d/plugins", "."] {
        let stack = provisioned();
        install_provisioner(&stack.dir().join(place), Tf::V0_12);
        stack
            .tfuplift("rehearse", &[])
            .exits(0)
            .says("Plan today: No changes")
            .says("Plan migrated: No changes");
    }
    let stack = provisioned();
    let plugins = stack.sibling("plugins");
    install_provisioner(plugins.dir(), Tf::V0_12);
    with_plugin_folder(&stack, "migrate", &plugins, &["--yes"]).exits(0);
}

#[test]
fn a_provisioner_that_the_target_lacks_is_named() {
    let stack = provisioned();
    stack
        .tfuplift("rehearse", &[])
        .exits(1)
        .says("terraform-provisioner-mine was not found");
    install_provisioner(stack.dir(), Tf::V0_11);
    stack
        .tfuplift("rehearse", &[])
        .exits(1)
        .says("Plan today: No changes")
        .says("terraform-provisioner-mine was built for another release");
}

#[test]
fn a_provider_without_a_version_goes_past_0_12_once_the_advice_is_followed() {
    let stack = with_own_home(&Stack::new(&[]));
    let main_tf =
        "provider \"mine\" {}\n\nresource \"null_resource\" \"a\" {\n  provider = \"mine\"\n}\n";
    let plugins = stack.root().join("home/.terraform.d/plugins");
    let file = plugins.join("terraform-provider-mine");
    stack
        .write("main.tf", main_tf)
        .write("terraform.tfstate", state_of("a", "provider.mine"));
    std::fs::create_dir_all(&plugins).unwrap();
    symlink(provider("null").path, &file).unwrap();
    let migrate = || {
        let mut command = tfuplift();
        command.arg("migrate").arg(stack.dir()).arg("--yes");
        command.args([
            "--to",
            "1.15",
            "--provider-source",
            "mine=example.com/us/mine",
        ]);
        for tf in [Tf::V0_11, Tf::V0_12, Tf::V1_15] {
            command.arg("--terraform").arg(tf.path());
        }
        run(command.arg("--plugin-dir").arg(&plugins))
    };

    let versioned = "terraform-provider-mine_v0.0.1";
    let advice = format!("Rename {} to {versioned}", file.display());
    let said = migrate().exits(1).says(&advice).text();

    std::fs::rename(&file, plugins.join(versioned)).unwrap();
    migrate().exits(0);
    let (_, rest) = said.split_once("in ~/.terraform.d/plugins/").unwrap();
    let folder = plugins.join(rest.lines().next().unwrap());
    std::fs::create_dir_all(&folder).unwrap();
    symlink(provider("null").path, folder.join(versioned)).unwrap();
    stack.terraform(Tf::V1_15, &["init"]).exits(0);
    stack.plan(Tf::V1_15, &[]).exits(0);
}

/// Each of these characters is special in a shell, in JSON or in Terraform's strings.
const ODD: &str = r#"a ${b} %{c} "d" 'e' f\g &h"#;

#[test]
fn the_path_of_the_copy_is_taken_out_of_a_plan_however_it_is_quoted() {
    let stack = Stack::new(&["null"]).sibling(ODD);
    let main_tf = "resource \"null_resource\" \"a\" {\n  triggers = {\n    folder = \"${path.cwd}\"\n  }\n}\n";
    stack
        .write("main.tf", main_tf)
        .init(Tf::V0_11)
        .apply(Tf::V0_11)
        .write("main.tf", main_tf.replace("cwd}", "cwd}/new"));
    let said = stack.tfuplift("rehearse", &[]).exits(2).says("/new").text();
    assert!(!said.contains("scratch"), "{said}");
}

#[test]
fn folders_and_files_may_have_any_name() {
    // 0.11 itself finds no local module if the stack's path holds `%{`.
    let folder = format!("{}/stack", ODD.replace('%', ""));
    let stack = Stack::new(&["null"]).sibling(&folder);
    let main_tf = r#"variable "name" {}

module "m" {
  source = "../my module"
  name   = "${var.name}"
}
"#;
    let module = r#"variable "name" {}

resource "null_resource" "1a" {
  triggers {
    name = "${var.name}"
    text = "${file("${path.module}/text")}"
  }
}
"#;
    let values = format!("{ODD}.tfvars");
    stack
        .write("main.tf", main_tf)
        .write("../my module/main.tf", module)
        .write("../my module/text", "hello")
        .write(&values, "name = \"a\"\n")
        .init(Tf::V0_11)
        .apply_with(Tf::V0_11, &["-var-file", &values]);
    let plugins = stack.sibling(&format!("plugins {ODD}"));

    let (args, ids) = (["--yes", "--var-file", &values], stack.object_ids());
    with_plugin_folder(&stack, "migrate", &plugins, &args)
        .exits(0)
        .says("Plan today: No changes")
        .says("Plan migrated: No changes");
    assert_eq!(stack.object_ids(), ids);
    assert!(stack.planned(Tf::V0_12, &args[1..]).is_empty());
}

#[test]
fn modules_come_from_the_folder_that_tf_data_dir_names() {
    let stack = Stack::new(&["null"]);
    let library = stack.sibling("library");
    library.write("main.tf", "resource \"null_resource\" \"1a\" {}\n");
    let commit = "git init -q && git add . && git -c user.name=t -c user.email=t@t commit -qm t";
    let mut shell = crate::support::command("sh");
    run(shell.args(["-c", commit]).current_dir(library.dir())).exits(0);
    let source = format!("git::file://{}", library.dir().display());
    let call = format!("module \"m\" {{\n  source = \"{source}\"\n}}\n");
    let with_variable = stack.with_env("TF_DATA_DIR", ".tf-prod");
    with_variable
        .write("main.tf", call)
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    // Now only the data folder has the module.
    std::fs::remove_dir_all(library.dir()).unwrap();

    let rehearse = |stack: &Stack| {
        stack
            .tfuplift("rehearse", &["--vendor"])
            .exits(0)
            .says("Plan today: No changes")
            .says("vendored/library/main.tf")
    };
    rehearse(&with_variable);
    let estate = "[[deployment]]\nstack = \".\"\nenv = { TF_DATA_DIR = \".tf-prod\" }\n";
    rehearse(stack.write("tfuplift.toml", estate));
}
