use super::*;

#[test]
fn what_0_12upgrade_leaves_is_repaired() {
    let before = r#"provider "aws" {
  alias = "zone.a"
}

resource "aws_ebs_volume" "1-etcd" {
  provider = "aws.zone.a"
  tags = {
    tls.crt = "aws_ebs_volume.1-etcd" # text
    9lives  = var.version             # a reference
  }
}

variable "version" {}

output "id" {
  value      = <<-END
    ${aws_ebs_volume.1-etcd.id}
  END
  depends_on = ["aws_ebs_volume.1-etcd"]
}
"#;
    let after = r#"provider "aws" {
  alias = "zone_a"
}

resource "aws_ebs_volume" "ebs-1-etcd" {
  provider = "aws.zone_a"
  tags = {
    "tls.crt" = "aws_ebs_volume.1-etcd" # text
    "9lives"  = var.NEW # a reference
  }
}

variable "NEW" {}

output "id" {
  value      = <<-END
    ${aws_ebs_volume.ebs-1-etcd.id}
  END
  depends_on = ["aws_ebs_volume.ebs-1-etcd"]
}
"#;
    let mut case = Case::new(
        "0.12",
        &[
            MODERN,
            ("main.tf", before),
            ("terraform.tfvars", "\"version\" = 1\nm {\n  a.b = 2\n}\n"),
        ],
    );
    case.decisions
        .renames
        .insert("var.version".into(), "the_very_same_width".into());
    let proposal = case.rewrite();
    assert_eq!(
        case.read("main.tf"),
        after.replace("NEW", "the_very_same_width")
    );
    assert_eq!(
        case.read("terraform.tfvars"),
        "the_very_same_width = 1\nm = {\n  \"a.b\" = 2\n}\n"
    );
    let volume = proposal
        .renames
        .iter()
        .find(|rename| rename.old == "1-etcd")
        .unwrap();
    assert_eq!(
        volume
            .references
            .iter()
            .map(|place| place.line())
            .collect::<Vec<_>>(),
        [17, 19]
    );
}

#[test]
fn callers_follow_a_childs_names() {
    let caller = "module \"m\" {\n  source = \"./m\"\n  count  = 2\n}\n\noutput \"o\" {\n  value = module.m.1st\n}\n";
    let child = r#"{"variable": {"count": {}}, "output": {"1st": {"value": "\"${var.count}"}},
                    "terraform": {"required_version": ">= 0.12"}}"#;
    let mut case = Case::new("0.12", &[("main.tf", caller), ("m/main.tf.json", child)]);
    case.rewrite();
    let call = "module \"m\" {\n  source         = \"./m\"\n  instance_count = 2\n}\n";
    assert_eq!(
        case.read("main.tf"),
        format!("{call}\noutput \"o\" {{\n  value = module.m.first\n}}\n")
    );
    assert_eq!(
        case.read("m/main.tf.json"),
        child
            .replace("count", "instance_count")
            .replace("1st", "first")
    );
}

#[test]
fn a_key_that_may_be_a_reference_is_left_to_the_operator() {
    let text = "variable \"k\" {}\nlocals {\n  a = { var.k = 1 }\n}\n";
    let proposal = assert_becomes("0.12", text, text);
    assert_eq!(
        said(&proposal, "unquoted-key", Resolution::Manual),
        ["3: 0.12 rejects the bare key var.k"]
    );
}

#[test]
fn a_type_that_changed_kind_takes_its_references_along() {
    let before = r#"data "tls_cert_request" "a" {}
resource "terraform_remote_state" "b" {}
output "o" {
  value      = [data.tls_cert_request.a[*].id, terraform_remote_state.b.vpc, terraform_remote_state.b.outputs.x]
  depends_on = ["data.tls_cert_request.a", terraform_remote_state.b]
}
"#;
    let after = r#"resource "tls_cert_request" "a" {}
data "terraform_remote_state" "b" {}
output "o" {
  value      = [tls_cert_request.a[*].id, data.terraform_remote_state.b.outputs.vpc, data.terraform_remote_state.b.outputs.x]
  depends_on = ["tls_cert_request.a", data.terraform_remote_state.b]
}
"#;
    let changes = assert_becomes("0.12", before, after).kind_changes;
    let changes: Vec<_> = changes
        .iter()
        .map(|change| format!("{} {:?}", change.name, change.to))
        .collect();
    assert_eq!(changes, ["a Managed", "b Data"]);
}

#[test]
fn in_json_a_block_moves_to_the_other_keyword() {
    let text =
        r#"{"data": {"tls_cert_request": {"a": {"count": 2}}, "tls_public_key": {"b": {}}}}"#;
    let mut case = Case::new("0.12", &[MODERN, ("main.tf.json", text)]);
    case.rewrite();
    let after: serde_json::Value = case.read("main.tf.json").parse().unwrap();
    let expected = r#"{"resource": {"tls_cert_request": {"a": {"count": 2}}}, "data": {"tls_public_key": {"b": {}}}}"#;
    assert_eq!(after, expected.parse::<serde_json::Value>().unwrap());
}

#[test]
fn a_kind_change_that_would_collide_or_lose_a_block_is_manual() {
    let text = "data \"tls_cert_request\" \"a\" {}\nresource \"tls_cert_request\" \"a\" {}\n\
                resource \"ignition_file\" \"b\" {\n  lifecycle {}\n}\n";
    let proposal = assert_becomes("0.12", text, text);
    assert_eq!(
        (
            said(&proposal, "kind-change", Resolution::Manual).len(),
            proposal.kind_changes.len()
        ),
        (2, 0)
    );
}

#[test]
fn a_garbled_port_is_corrected_only_once_accepted() {
    let reader = "locals {\n  name = \"agent\"\n  text = file(\"${path.module}/data/${local.name}.yaml\")\n  port = \"'ƻ'\"\n}\n";
    let mut case = Case::new(
        "0.12",
        &[
            ("main.tf", reader),
            ("data/agent.yaml", "a:\r\n  prometheus.io/port: '⎂'\r\n"),
        ],
    );
    let offered = case.rewrite();
    assert_eq!(
        (
            offered.files.len(),
            said(&offered, "garbled-port", Resolution::Offered).len()
        ),
        (0, 2)
    );
    case.decisions.accepted_fixes = offered
        .findings
        .iter()
        .map(|finding| finding.id.clone())
        .collect();
    case.rewrite();
    assert_eq!(
        case.read("data/agent.yaml"),
        "a:\r\n  prometheus.io/port: '9090'\r\n"
    );
    assert_eq!(case.read("main.tf"), reader.replace("'ƻ'", "443"));
}

#[test]
fn a_garbled_port_in_the_state_is_named_with_its_number() {
    let mut case = Case::new("0.12", &[MODERN]);
    case.state = Some(versions::state(
        "0.11.14",
        r#""triggers.manifest": "a:\n  port: '\u2382'\n""#,
    ));
    let expected = "1: in the state, triggers.manifest of null_resource.a holds port 9090 as a single character";
    assert_eq!(
        said(&case.propose(), "garbled-port", Resolution::Note),
        [expected]
    );
}

#[test]
fn an_escaped_alias_and_a_bare_folder_are_repaired() {
    let text = |alias: &str, source: &str| {
        format!(
            "provider \"null\" {{\n  alias = \"{alias}\"\n}}\n\nresource \"null_resource\" \"a\" {{\n  provider = \"null.{alias}\"\n}}\n\n\
                 module \"m\" {{\n  source = \"{source}\"\n}}\n"
        )
    };
    let main = text("$${var.stage}", "parts/m");
    let mut case = Case::new(
        "0.12",
        &[MODERN, ("main.tf", &main), ("parts/m/main.tf", MODERN.1)],
    );
    case.rewrite();
    assert_eq!(case.read("main.tf"), text("var_stage", "./parts/m"));
}

#[test]
fn any_folder_without_its_prefix_is_repaired_in_both_dialects() {
    let call = |source: &str| format!("module \"m\" {{\n  source = \"{source}\"\n}}\n");
    for marker in [MODERN.1, ""] {
        for (before, after) in [(".parts/a", "./.parts/a"), ("./.parts/a", "./.parts/a")] {
            let mut case = Case::new(
                "0.12",
                &[(MODERN.0, marker), (".parts/a/main.tf", MODERN.1)],
            );
            case.write("main.tf", call(before));
            case.rewrite();
            assert_eq!(case.read("main.tf"), call(after));
        }
    }
}

#[test]
fn a_finding_points_into_the_authors_text_after_other_fixes() {
    let text = "variable \"version\" {}\n\nlocals {\n  a = [var.version, \"map\", { b.c = 1 }, map(var.version)]\n}\n";
    let proposal = Case::new("0.15", &[("main.tf", text)]).propose();
    let finding = proposal
        .findings
        .iter()
        .find(|finding| finding.rule.name == "removed-function");
    assert_eq!(
        finding.unwrap().location.span.start,
        text.find("map(").unwrap()
    );
}

#[test]
fn modules_that_share_a_file_each_add_to_it() {
    let shared = "terraform {\n  required_version = \">= 0.12\"\n  required_providers {}\n}\n";
    let mut case = Case::new(
        "0.13",
        &[
            (
                "main.tf",
                "provider \"datadog\" {}\nmodule \"m\" { source = \"./m\" }\n",
            ),
            ("m/main.tf", "provider \"fastly\" {}\n"),
            ("shared.tf", shared),
        ],
    );
    std::os::unix::fs::symlink("../shared.tf", case.root.join("m/shared.tf")).unwrap();
    case.rewrite();
    let after = case.read("shared.tf");
    assert!(
        after.contains("DataDog/datadog") && after.contains("fastly/fastly"),
        "{after}"
    );
}

#[test]
fn a_bare_folder_is_repaired_after_the_translation_too() {
    let main = "module m {\n  source  = \".parts/m\"\n  size    = \"${1 + 1}\"\n}\n";
    let case = Case::new("0.12", &[("main.tf", main), (".parts/m/main.tf", MODERN.1)]);
    let proposal = case.propose();
    let file = proposal
        .files
        .iter()
        .find(|file| file.path == case.root.join("main.tf"));
    assert_eq!(
        file.unwrap().after.as_deref(),
        Some("module \"m\" {\n  source = \"./.parts/m\"\n  size   = 1 + 1\n}\n")
    );
}
