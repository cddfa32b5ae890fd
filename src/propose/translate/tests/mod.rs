//! What needs no real binary to judge. `tests/suite/rewrite` has the rest.

mod reported;
mod tidiness;

use crate::config::VarFile;
use crate::propose::providers::{self, Availability};
use crate::propose::testing::{Case, said};
use crate::propose::{Draft, Inputs, Names, Proposal, Resolution};
use crate::state::State;
use crate::syntax::Span;

const CLOUD: &str = r#"{"resource_schemas": {"aws_instance": {"block": {
  "attributes": {
    "groups": {"type": ["set", "string"], "optional": true},
    "public_ip": {"type": "string", "computed": true},
    "rule": {"type": ["set", ["object", {"port": "number", "note": "string"}]], "optional": true},
    "tags": {"type": ["map", "string"], "optional": true},
    "wait": {"type": "number", "optional": true}},
  "block_types": {"disk": {"nesting_mode": "list", "block": {
    "attributes": {"id": {"type": "string", "computed": true}, "size": {"type": "number", "optional": true}},
    "block_types": {"backup": {"nesting_mode": "list", "block": {"attributes": {"at": {"type": "string", "optional": true}}}}}}}}}}}}"#;

fn cloud(files: &[(&str, &str)]) -> Case {
    let mut case = Case::new("0.12", files);
    case.schemas.add("aws", CLOUD).unwrap();
    case
}

#[track_caller]
fn assert_becomes(before: &str, after: &str) -> Proposal {
    let mut case = cloud(&[("main.tf", before)]);
    let proposal = case.rewrite();
    assert_eq!(case.read("main.tf"), after);
    proposal
}

#[test]
fn every_comment_is_kept_wherever_it_stood() {
    let before = "# 1\nresource /* 2 */ aws_instance a { // 3\n  wait = /* 4 */ 1 # 5\n  wait = 2 /* 6 */\n  \
                  tags = [ # 7\n{ /* 8 */ a = 1 # 9\n}]\n  disk = [ # 10\n]\n  groups = [ /* 11 */ \"${list(\"a\")}\" ]\n  \
                  depends_on = [ # 12\n]\n  # 13\n}\n# 14";
    let mut case = cloud(&[("main.tf", before)]);
    case.rewrite();
    let after = case.read("main.tf");
    for number in 1..=14 {
        let comments = [
            format!("# {number}\n"),
            format!("// {number}\n"),
            format!("/* {number} */"),
        ];
        assert_eq!(
            comments
                .iter()
                .map(|comment| after.matches(comment).count())
                .sum::<usize>(),
            1,
            "{number} in\n{after}"
        );
    }
}

#[test]
fn a_list_of_maps_becomes_dynamic_blocks_at_every_depth() {
    let before = "variable disks { type = \"list\" }\nresource aws_instance a {\n  rule = []\n  disk = \"${var.disks}\"\n}\n";
    let after = r#"variable "disks" { type = list(any) }
resource "aws_instance" "a" {
  rule = []

  dynamic "disk" {
    for_each = var.disks

    content {
      size = lookup(disk.value, "size", null)

      dynamic "backup" {
        for_each = flatten([try(disk.value.backup, [])])

        content {
          at = lookup(backup.value, "at", null)
        }
      }
    }
  }
}
"#;
    assert_becomes(before, after);
}

#[test]
fn a_connection_gets_the_host_that_the_provider_gave() {
    let provisioner = "  provisioner \"file\" {\n    source = \"a\"\n  }\n}\n";
    let after = "resource \"aws_instance\" \"a\" {\n  provisioner \"file\" {\n    source = \"a\"\n\n    connection {\n      \
                 host = coalesce(self.public_ip, self.private_ip)\n    }\n  }\n}\n";
    assert_becomes(
        &format!("resource \"aws_instance\" \"a\" {{\n{provisioner}"),
        after,
    );
    let unknown = cloud(&[(
        "main.tf",
        &format!("resource \"other_server\" \"a\" {{\n{provisioner}"),
    )])
    .propose();
    assert_eq!(
        said(&unknown, "connection-host", Resolution::Manual).len(),
        1
    );
}

#[test]
fn a_boolean_default_of_a_numeric_argument_still_admits_numbers() {
    assert_becomes(
        "variable \"wait\" { default = false }\n\nresource \"aws_instance\" \"a\" { wait = \"${var.wait}\" }\n",
        "variable \"wait\" { default = false }\n\nlocals {\n  \
         # Terraform 0.11 read true and false without quotes as \"1\" and \"0\".\n  \
         wait = var.wait == true ? \"1\" : var.wait == false ? \"0\" : var.wait\n}\n\n\
         resource \"aws_instance\" \"a\" { wait = local.wait }\n",
    );
}

#[test]
fn a_set_is_converted_and_its_order_is_a_note() {
    let proposal = assert_becomes(
        "resource \"aws_instance\" \"a\" {}\nlocals { b = \"${aws_instance.a.groups[0]}\" }\n",
        "resource \"aws_instance\" \"a\" {}\nlocals { b = tolist(aws_instance.a.groups)[0] }\n",
    );
    assert_eq!(said(&proposal, "set-order", Resolution::Note).len(), 1);
}

#[test]
fn json_spells_out_what_an_argument_of_objects_leaves_unset() {
    let mut case = cloud(&[(
        "main.tf.json",
        r#"{"resource": {"aws_instance": {"a": {"rule": {"port": 22}}}}}"#,
    )]);
    case.rewrite();
    assert_eq!(
        case.read("main.tf.json"),
        r#"{"resource": {"aws_instance": {"a": {"rule": [{"note": null, "port": 22}]}}}}"#
    );
}

#[test]
fn without_a_schema_the_state_decides_or_else_the_authors_form_stays() {
    let before = "resource \"x_y\" \"a\" {\n  tags {\n    on = true\n  }\n\n  disk = {\n    size = 1\n  }\n}\n";
    let mut case = Case::new("0.12", &[("main.tf", before)]);
    let unchecked = case.propose();
    assert!(
        unchecked
            .files
            .iter()
            .all(|file| !file.path.ends_with("main.tf"))
    );
    assert_eq!(said(&unchecked, "no-schema", Resolution::Note).len(), 1);

    let state = r#"{"version": 3, "terraform_version": "0.11.14", "serial": 1, "lineage": "l", "modules": [{"path": ["root"],
      "resources": {"x_y.a": {"type": "x_y", "provider": "provider.x", "primary": {"id": "1",
        "attributes": {"id": "1", "tags.%": "1", "tags.on": "1", "disk.#": "1", "disk.0.size": "1"}}}}}]}"#;
    case.state = Some(State::parse(state.as_bytes()).unwrap());
    assert_eq!(
        said(&case.rewrite(), "no-schema", Resolution::Note),
        [""; 0]
    );
    assert_eq!(
        case.read("main.tf"),
        "resource \"x_y\" \"a\" {\n  tags = {\n    on = \"1\"\n  }\n\n  disk {\n    size = 1\n  }\n}\n"
    );
}

#[test]
fn each_workspaces_variable_file_gets_the_entries_that_were_merged_into_it() {
    let mut case = cloud(&[
        ("main.tf", "variable \"m\" { default = { a = 1 } }\n"),
        ("terraform.tfvars", "m = { b = 2 }\n"),
        ("z.auto.tfvars", "m = { z = 0 }\n"),
        ("common.tfvars", "m = { d = 5 }\n"),
        ("env/dev.tfvars", "m = { a = 3 }\n"),
        ("env/prod.tfvars", "m = { c = 4 }\n"),
        ("backend.tfvars", "bucket=\"b\""),
    ]);
    let for_workspace = |name: &str| VarFile {
        path: format!("env/{name}.tfvars").into(),
        only: crate::config::Only::workspace(name),
    };
    let common = VarFile {
        path: "common.tfvars".into(),
        only: Default::default(),
    };
    case.options.var_files = vec![common, for_workspace("dev"), for_workspace("prod")];
    case.rewrite();
    let entries = |name| case.read(name).replace([' ', '\n'], "");
    let files = [
        "terraform.tfvars",
        "z.auto.tfvars",
        "common.tfvars",
        "env/dev.tfvars",
        "env/prod.tfvars",
    ];
    // The default is merged in the configuration. A named file hid those that 0.11 loads by itself.
    assert_eq!(
        files.map(entries),
        [
            "m={b=2}",
            "m={b=2z=0}",
            "m={d=5}",
            "m={d=5a=3}",
            "m={d=5c=4}"
        ]
    );
    assert_eq!(case.read("backend.tfvars"), "bucket=\"b\"");
}

#[test]
fn a_linked_file_is_rewritten_once_for_all_its_modules() {
    let mut case = cloud(&[
        (
            "main.tf",
            "module \"a\" { source = \"./a\" }\nmodule \"b\" { source = \"./b\" }\n",
        ),
        (
            "common/variables.tf",
            "variable \"zones\" { default = [] }\n",
        ),
        (
            "a/main.tf",
            "locals { first = \"${element(var.zones, 0)}\" }\n",
        ),
        ("b/main.tf", ""),
    ]);
    for module in ["a", "b"] {
        std::os::unix::fs::symlink(
            "../common/variables.tf",
            case.root.join(module).join("variables.tf"),
        )
        .unwrap();
    }
    let proposal = case.rewrite();
    assert_eq!(
        proposal
            .files
            .iter()
            .filter(|file| file.path.ends_with("variables.tf"))
            .count(),
        1
    );
    assert!(
        case.read("common/variables.tf").contains("list(string)")
            && said(&proposal, "shared-file", Resolution::Manual).is_empty()
    );
}

#[test]
fn a_garbled_format_is_corrected_only_on_request() {
    let mut case = cloud(&[(
        "main.tf",
        "variable \"port\" {}\nlocals { a = \"${format(\"%03d\", var.port)}\" }\n",
    )]);
    let text = |proposal: &Proposal| proposal.files[0].after.clone().unwrap();
    let kept = case.propose();
    assert!(text(&kept).contains(r#"format("%%!d(string=%03s)", var.port)"#));
    let offered = kept
        .findings
        .iter()
        .filter(|finding| finding.fix == Resolution::Offered);
    case.decisions.accepted_fixes = offered.map(|finding| finding.id.clone()).collect();
    assert!(text(&case.propose()).contains(r#"format("%03d", var.port)"#));
}

#[test]
fn a_long_chain_of_local_values_is_followed_without_recursion() {
    let chain: String = (1..20_000)
        .map(|n| format!("v{n} = \"${{var.on ? local.v{} : \"\"}}\"\n", n - 1))
        .collect();
    let main = format!(
        "variable on {{}}\nlocals {{\n{chain}v0 = true\n}}\noutput o {{ value = \"${{local.v19999}}\" }}\n"
    );
    let proposal = cloud(&[("main.tf", &main)]).propose();
    assert!(
        proposal.files[0]
            .after
            .as_ref()
            .unwrap()
            .contains("local.v0 ? \"1\" : \"0\"")
    );
}

#[test]
fn what_0_12_cannot_say_is_left_to_the_operator() {
    let main = "module \"m\" {\n  source = \"acme/m/aws\"\n  count = \"${var.absent}\"\n}\n";
    let proposal = cloud(&[("main.tf", main)]).propose();
    let expected = [
        "3: 0.12 allows no argument called count",
        "3: var.absent is not declared in this module",
    ];
    assert_eq!(said(&proposal, "unsupported", Resolution::Manual), expected);
}

#[test]
fn only_a_registry_module_keeps_its_version() {
    for (source, keeps) in [
        ("acme/net/aws//modules/a", true),
        ("app.example.test:8443/acme/net/aws", true),
        ("github.com/acme/net", false),
        ("github.com/acme/net/aws", false),
        ("git::https://example.test/net.git?ref=v1", false),
        ("git@example.test:acme/net/aws", false),
        ("./m", false),
    ] {
        let main = format!("module \"m\" {{\n  source = \"{source}\"\n\n  version = \"1.0\"\n}}\n");
        let mut case = cloud(&[("main.tf", &main), ("m/main.tf", "")]);
        case.rewrite();
        assert_eq!(
            case.read("main.tf").contains("# version"),
            !keeps,
            "{source}"
        );
    }
}

#[test]
fn deep_input_is_rewritten_or_refused_without_overflowing_the_stack() {
    for (depth, is_rewritten) in [(25, true), (60, false)] {
        let expression = format!(
            "{}1{}{}",
            "max(1, ".repeat(depth),
            " + 1".repeat(depth * 4),
            ")".repeat(depth)
        );
        let (open, close) = ("a = {\n".repeat(depth), "}\n".repeat(depth));
        let proposal = cloud(&[(
            "main.tf",
            &format!("locals {{\n{open}a = \"${{{expression}}}\"\n{close}}}\n"),
        )])
        .propose();
        let refusals = said(&proposal, "unsupported", Resolution::Manual);
        assert_eq!(
            proposal
                .files
                .iter()
                .any(|file| file.path.ends_with("main.tf")),
            is_rewritten,
            "{refusals:?}"
        );
        assert_eq!(refusals.is_empty(), is_rewritten);
    }
}

#[test]
fn an_added_type_stays_out_of_a_comment_of_several_lines() {
    assert_becomes(
        "variable \"a\" { /* one\ntwo */\n  default = [\"x\"]\n}\n",
        "variable \"a\" { /* one\ntwo */\n  type    = list(string)\n  default = [\"x\"]\n}\n",
    );
}

#[test]
fn only_what_lowering_has_added_is_simplified() {
    let file = |values: [&str; 6]| {
        let [a, b, c, d, e, f] = values;
        format!(
            "locals {{\n  l = [\"x\"]\n  t = true\n  a = {a}\n  b = {b}\n  c = {c}\n  d = {d}\n  e = {e}\n  f = {f}\n}}\n"
        )
    };
    let before = file([
        r#"["${local.l}"]"#,
        r#""${flatten(list(local.l))}""#,
        r#""${(local.t == "0") || (local.t == "1")}""#,
        r#""${"${local.t ? "1" : "0"}" == "1"}""#,
        r#""${length(local.l) / 2}""#,
        r#""${ceil(1.5 - length(local.l)) == 0.5 - length(local.l)}""#,
    ]);
    let after = file([
        "local.l",
        "flatten([local.l])",
        "(! local.t) || local.t",
        r#"(local.t ? "1" : "0") == "1""#,
        "floor(length(local.l) / 2)",
        r#"ceil(1.5 - length(local.l)) == parseint(split(".", 0.5 - length(local.l))[0], 10)"#,
    ]);
    let comment =
        "# Terraform 0.11 dropped the fraction. Unlike floor(), this does so below zero too.";
    assert_becomes(
        &before,
        &after.replace("  f = ", &format!("  {comment}\n  f = ")),
    );
}

#[test]
fn the_source_map_leads_from_the_final_text_to_the_authors() {
    let main = "variable n {}\r\nresource aws_instance a {\r\n\r\n  tags { half = \"${var.n / 2}\" }\r\n  wait=1\r\n}\r\n";
    let heredoc = "locals {\ntext = <<-EOT\n      é\n    ${upper(var.n)}\n    EOT\n}\n";
    let json = r#"{"locals": {"list": "${list(1)}", "kept": "x"}}"#;
    let moved = "\n\noutput \"o\" { value = \"${local.kept}\" }\n";
    let case = cloud(&[
        ("main.tf", main),
        ("heredoc.tf", heredoc),
        ("more.tf.json", json),
        ("override.tf", moved),
    ]);
    let graph = case.load();
    let providers = providers::choose(&graph, &[], Availability::Unknown, case.target);
    let inputs = Inputs {
        target: case.target,
        states: &[],
        backends: &Default::default(),
        schemas: &case.schemas,
        providers: &providers,
        decisions: &case.decisions,
    };
    let mut draft = Draft::default();
    super::apply(&graph, &inputs, &Names::default(), &mut draft);
    for (file, new, source, written) in [
        ("main.tf", "\"aws_instance\"", "main.tf", "aws_instance"),
        ("main.tf", "var.n", "main.tf", "var.n"),
        ("main.tf", "%", "main.tf", "var.n / 2"),
        ("main.tf", "half", "main.tf", "half"),
        ("main.tf", "wait", "main.tf", "wait"),
        ("heredoc.tf", "upper", "heredoc.tf", "upper"),
        ("more.tf.json", "[1]", "more.tf.json", "\"${list(1)}\""),
        ("more.tf.json", "kept", "more.tf.json", "kept"),
        ("declared.tf", "local.kept", "override.tf", "local.kept"),
    ] {
        let path = case.root.join(file);
        let start = draft.changed(&path).unwrap().find(new).unwrap();
        let location = draft.source_maps[&path].locate(Span::new(start, start + new.len()), new);
        assert_eq!(
            (location.file.name(), location.span.of(&location.file.text)),
            (source, written)
        );
    }
}
