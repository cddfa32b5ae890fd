//! Provider versions, types that changed kind, garbled ports and remote modules.

use std::path::Path;

use serde_json::Value;

use crate::git_modules::{assert_is_migrated, call, estate};
use crate::support::{Stack, Tf, command, run, tfuplift};

/// `scan --json` with no binary, provider or cache to lean on.
fn scan_alone(stack: &Stack) -> Vec<Value> {
    let mut scan = tfuplift();
    scan.env_clear()
        .env("HOME", stack.root())
        .arg("scan")
        .arg(stack.dir())
        .arg("--json");
    run(&mut scan).exits(2).json()["findings"]
        .as_array()
        .unwrap()
        .clone()
}

fn with_rule<'a>(findings: &'a [Value], rule: &'a str) -> impl Iterator<Item = &'a Value> {
    findings
        .iter()
        .filter(move |finding| finding["rule"] == rule)
}

#[test]
fn certificate_requests_become_resources_and_remote_state_a_data_source() {
    let text = r#"
resource "tls_private_key" "node" {
  algorithm = "ECDSA"
}

KIND "tls_cert_request" "1node" {
  count           = 2
  key_algorithm   = "ECDSA"
  private_key_pem = "${tls_private_key.node.private_key_pem}"

  subject = {
    common_name = "${terraform_remote_state.net.domain}-${count.index}"
  }
}

resource "terraform_remote_state" "net" {
  backend = "local"

  config {
    path = "net.json"
  }
}

resource "null_resource" "signed" {
  depends_on = ["PREFIXtls_cert_request.1node"]

  triggers {
    first = "${PREFIXtls_cert_request.1node.0.cert_request_pem}"
    all   = "${join(",", PREFIXtls_cert_request.1node.*.cert_request_pem)}"
  }
}
"#;
    let stack = Stack::new(&["tls", "null"]);
    let other = stack.sibling("net");
    other
        .write("main.tf", "output \"domain\" {\n  value = \"lab\"\n}\n")
        .apply(Tf::V0_11);
    stack.write("net.json", other.read("terraform.tfstate"));
    stack
        .write(
            "main.tf",
            text.replace("KIND", "resource").replace("PREFIX", ""),
        )
        .init(Tf::V0_11)
        .apply_with(Tf::V0_11, &["-target=terraform_remote_state.net"])
        .apply(Tf::V0_11);
    let mut ids = stack.object_ids();
    let remote_state =
        &stack.local_state()["modules"][0]["resources"]["terraform_remote_state.net"];
    ids.retain(|id| remote_state["primary"]["id"] != *id);
    // No provider at hand has the data source any more, so its state is made from the resource's.
    let state = stack
        .read("terraform.tfstate")
        .replace("\"tls_cert_request.", "\"data.tls_cert_request.");
    stack.write("terraform.tfstate", state).write(
        "main.tf",
        text.replace("KIND", "data").replace("PREFIX", "data."),
    );

    stack.tfuplift("migrate", &["--yes"]).exits(0);

    assert_eq!(stack.planned(Tf::V0_12, &[]), [].into());
    assert_eq!(stack.object_ids(), ids);
}

#[test]
fn scan_names_providers_and_dotted_keys_before_any_init() {
    let stack = Stack::new(&[]);
    stack.write(
        "main.tf",
        "provider \"kubernetes\" {\n  version = \"~> 1.4.0\"\n}\n\nresource \"helm_release\" \"app\" {}\n\n\
         resource \"kubernetes_secret\" \"tls\" {\n  data {\n    tls.crt = \"x\"\n  }\n}\n",
    );
    let findings = scan_alone(&stack);
    let remedies: Vec<_> = with_rule(&findings, "provider-version")
        .map(|finding| &finding["remedy"])
        .collect();
    assert_eq!(remedies, ["Use kubernetes 1.6.2.", "Use helm 1.3.2."]);
    assert_eq!(with_rule(&findings, "provider-pin").count(), 1);
    assert!(
        findings
            .iter()
            .any(|finding| finding.to_string().contains("tls.crt"))
    );
}

#[test]
fn garbled_ports_are_kept_until_their_corrections_are_accepted() {
    let stack = Stack::new(&["null"]);
    let main = r#"resource "null_resource" "agent" {
  triggers {
    manifest = "${file("${path.module}/agent.yaml")}"
    port     = "${format("%q", 9090)}"
  }
}
"#;
    stack
        .write("agent.yaml", "prometheus.io/port: '⎂'\n")
        .write("main.tf", main)
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    let findings = scan_alone(&stack);
    let in_state = with_rule(&findings, "garbled-port").filter(|finding| finding["fix"] == "note");
    assert_eq!(in_state.count(), 2);
    let offered = findings
        .iter()
        .filter(|finding| finding["fix"] == "offered");
    let fixes: Vec<&str> = offered
        .flat_map(|finding| ["--fix", finding["id"].as_str().unwrap()])
        .collect();
    assert_eq!(fixes.len(), 4);

    stack.tfuplift("rehearse", &[]).exits(0);
    stack
        .tfuplift("migrate", &[&["--yes"], &fixes[..]].concat())
        .exits(2);
    stack
        .tfuplift(
            "migrate",
            &[&["--yes", "--allow", "null_resource.agent"], &fixes[..]].concat(),
        )
        .exits(0);

    let triggers = &stack.init(Tf::V0_12).apply(Tf::V0_12).local_state()["resources"][0]["instances"]
        [0]["attributes"]["triggers"];
    assert_eq!(triggers["manifest"], "prometheus.io/port: '9090'\n");
    assert!(triggers["port"].as_str().unwrap().contains("9090"));
}

fn commit_all(repository: &Path) {
    for args in [
        &["init", "-q"][..],
        &["add", "."],
        &[
            "-c",
            "user.name=t",
            "-c",
            "user.email=t@example.com",
            "commit",
            "-qm",
            "Add",
        ],
    ] {
        run(command("git").current_dir(repository).args(args)).exits(0);
    }
}

#[test]
fn a_git_module_is_vendored_with_its_names_moved_and_undone() {
    let stack = Stack::new(&["random"]);
    let remote = stack.sibling("storage");
    remote.write("pool/main.tf", "variable \"count\" {}\n\nmodule \"disks\" {\n  source = \"../disks\"\n  size = \"${var.count / 2}\"\n}\n");
    remote.write("disks/seed.bin", [0xff, 0xfe, 0]).write(
        "disks/main.tf",
        "variable \"size\" {}\n\nresource \"random_id\" \"1st\" {\n  byte_length = 4\n\n  keepers {\n    size = \"${var.size}\"\n  }\n}\n",
    );
    crate::support::script(&remote.dir().join("disks/format.sh"), "true");
    commit_all(remote.dir());
    let call = |name: &str| {
        format!(
            "module \"{name}\" {{\n  source = \"git::file://{}//pool\"\n  count = 5\n}}\n",
            remote.dir().display()
        )
    };
    stack
        .write("main.tf", call("a") + &call("b"))
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    let (ids, before) = (stack.object_ids(), stack.files());
    std::fs::remove_dir_all(remote.dir()).unwrap();

    stack.tfuplift("scan", &[]).exits(2).says("--vendor");
    stack.tfuplift("migrate", &["--yes", "--vendor"]).exits(0);

    assert_eq!(
        stack
            .read("main.tf")
            .matches("\"./vendored/storage/pool\"")
            .count(),
        2
    );
    assert_eq!(
        stack.files()[Path::new("vendored/storage/disks/seed.bin")],
        [0xff, 0xfe, 0]
    );
    run(&mut command(
        stack.dir().join("vendored/storage/disks/format.sh"),
    ))
    .exits(0);
    assert_eq!(
        (stack.planned(Tf::V0_12, &[]), stack.object_ids()),
        ([].into(), ids)
    );
    stack.tfuplift("undo", &["--yes"]).exits(0);
    assert_eq!(
        stack.read("main.tf").as_bytes(),
        before[Path::new("main.tf")]
    );
    assert!(!stack.dir().join("vendored").exists());
}

#[test]
fn each_stack_of_an_estate_plans_with_its_own_providers() {
    let stack = Stack::new(&["local@1.3.0", "local@1.4.0", "random"]);
    let shared = "resource \"local_file\" \"a\" {\n  content  = \"a\"\n  filename = \"a.txt\"\n}\n";
    stack.sibling("live/shared").write("main.tf", shared);
    let mains = ["~> 1.3.0", "1.4.0"].map(|pin| {
        format!("provider \"local\" {{\n  version = \"{pin}\"\n}}\n") + &call("shared", "../shared")
    });
    let [top, a, b] = estate(&stack, [&mains[0], &mains[1]]);
    let ids = [a.object_ids(), b.object_ids()];
    let list = top.read("tfuplift.toml");
    top.write("c/main.tf", "resource \"null_resource\" \"a\" {}\n")
        .write("tfuplift.toml", list + "\n[[deployment]]\nstack = \"c\"\n");

    let report = top.tfuplift("rehearse", &["--json"]).json();
    let migrated = |position: usize| &report["workspaces"][position]["migrated"];
    assert_eq!(
        migrated(0)["planned"]["headline"],
        "No changes",
        "{report:#}"
    );
    assert_eq!(migrated(1)["planned"]["headline"], "No changes");
    assert!(migrated(2)["failed"].to_string().contains("null"));

    top.tfuplift("migrate", &["--only", "a", "--only", "b", "--yes"])
        .exits(0);
    assert_is_migrated(&a, &ids[0]);
    assert_is_migrated(&b, &ids[1]);
}
