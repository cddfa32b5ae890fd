//! Functions whose value, or whose time of evaluation, changed.

use super::{Case, MODERN, Resolution, State, said};

const CHANGED: &str = "changed-function";

fn state(version: &str) -> Option<State> {
    let json = format!(
        r#"{{"version": 4, "terraform_version": "{version}", "serial": 1, "lineage": "a", "resources": []}}"#
    );
    Some(State::parse(json.as_bytes()).unwrap())
}

/// A stack that `version` has applied.
fn applied(version: &str, target: &str, files: &[(&str, &str)]) -> Case {
    let mut case = Case::new(target, &[&[MODERN], files].concat());
    case.state = state(version);
    case
}

fn local(expr: &str) -> String {
    format!("locals {{\n  a = {expr}\n}}\n")
}

fn lines_of(case: &Case, rule: &str, fix: Resolution) -> Vec<usize> {
    let found = said(&case.propose(), rule, fix);
    found
        .iter()
        .map(|said| said.split(':').next().unwrap().parse().unwrap())
        .collect()
}

#[test]
fn only_a_release_with_the_old_meaning_keeps_it() {
    let text = local("substr(var.s, 0, 0)");
    for (version, target, length) in [
        ("0.12.31", "0.12", "0"),
        ("0.12.31", "0.13", "-1"),
        ("0.12.31", "tofu", "-1"),
        ("0.13.7", "1.15", "0"),
        ("1.15.5", "1.15", "0"),
    ] {
        let mut case = applied(version, target, &[("main.tf", &text)]);
        case.rewrite();
        assert_eq!(
            case.read("main.tf"),
            local(&format!("substr(var.s, 0, {length})")),
            "{version} to {target}"
        );
    }
}

#[test]
fn without_a_state_the_files_tell_the_release_or_the_fix_is_offered() {
    let text = local("substr(var.s, 0, 0)");
    for (constraint, automatic, offered) in
        [("~> 0.12.0", 1, 0), (">= 0.12", 0, 1), (">= 0.13", 0, 0)]
    {
        let versions = format!("terraform {{\n  required_version = \"{constraint}\"\n}}\n");
        let case = Case::new("1.15", &[("versions.tf", &versions), ("main.tf", &text)]);
        let count = |fix| lines_of(&case, CHANGED, fix).len();
        assert_eq!(
            (count(Resolution::Automatic), count(Resolution::Offered)),
            (automatic, offered),
            "{constraint}"
        );
    }
}

#[test]
fn a_module_of_stacks_that_read_it_differently_is_not_edited() {
    let call = "module \"m\" {\n  source = \"../m\"\n}\n";
    let mut case = applied(
        "0.13.7",
        "1.15",
        &[
            ("main.tf", &call.replace("../", "./")),
            (
                "old/main.tf",
                &(call.to_owned()
                    + &local("\"${map(\"a\", 1)}\"")
                    + "resource \"a_b\" \"1c\" {}\n"),
            ),
            ("m/terraform.tf", MODERN.1),
            ("m/main.tf", &local("substr(var.s, 0, 0)")),
        ],
    );
    case.other_stacks.push("old");
    assert_eq!(lines_of(&case, CHANGED, Resolution::Manual), [2]);
}

#[test]
fn what_cannot_differ_is_left_alone() {
    for expr in [
        "substr(var.s, 0, 8)",
        "substr(var.s, -3, var.n)",
        "substr(var.s, 0, min(length(var.s), 32))",
        "substr(var.s, 0, max(var.n, 1))",
        "substr(var.s, 0, length(var.t) + 1)",
        "var.n > 0 && var.on ? substr(var.s, 0, var.n) : var.s",
        "tonumber(var.n) /* none */ == 0 ? \"\" : substr(var.s, 0, var.n)",
        "floor(var.a / var.b / 3) + ceil(var.a * 1.5) + ceil(var.a / 2 * 3)",
        "merge(var.a, { b = 1 }) == {}",
        "formatdate(\"YYYY'T'hh''\", var.t)",
        "yamldecode(\"[1000, '1_000']\")",
    ] {
        let proposal = applied("0.12.31", "1.15", &[("main.tf", &local(expr))]).propose();
        assert!(
            proposal
                .findings
                .iter()
                .all(|finding| finding.rule.name != CHANGED),
            "{expr}"
        );
    }
}

#[test]
fn the_translation_of_substr_is_not_edited_again() {
    let text =
        "variable \"on\" {\n  default = true\n}\n\nvariable \"n\" {\n  default = \"010\"\n}\n\n"
            .to_owned()
            + &local(
                r#""${substr("abc", 0, var.n)}${substr("abc", 0, var.on)}${substr("abc", 0, var.n / 2)}""#,
            );
    let mut case = Case::new("0.12", &[("main.tf", &text)]);
    case.rewrite();
    (case.target, case.state) = ("1.15".parse().unwrap(), state("0.12.31"));
    assert_eq!(
        said(&case.propose(), CHANGED, Resolution::Automatic),
        [""; 0],
        "{}",
        case.read("main.tf")
    );
}

#[test]
fn edits_suit_json_heredocs_and_either_line_end() {
    let json =
        r#"{"locals": {"j": "${substr(\"a\", 0, var.m[\"n\"])}${formatdate(\"hh'Z'\", var.t)}"}}"#;
    let native =
        "locals {\r\n  a = {\r\n    b = <<E\r\n${substr(var.s, 0, var.n - 1)}\r\nE\r\n  }\r\n}\r\n";
    let mut case = applied(
        "0.12.31",
        "1.15",
        &[("a.tf.json", json), ("main.tf", native)],
    );
    case.rewrite();
    assert_eq!(
        case.read("a.tf.json"),
        r#"{"locals": {"j": "${substr(\"a\", 0, tonumber(var.m[\"n\"]) == 0 ? -1 : var.m[\"n\"])}${formatdate(\"hh\", var.t)}"}}"#
    );
    let commented = "    # A length of 0 takes the whole rest, as in Terraform 0.12.\r\n    b =";
    assert_eq!(
        case.read("main.tf"),
        native
            .replace("    b =", commented)
            .replace("- 1", "- 1 == 0 ? -1 : var.n - 1")
    );
}

#[test]
fn a_rare_argument_is_a_finding_that_names_the_function() {
    for (function, arguments) in [
        ("cidrnetmask", r#""fd00::/64""#),
        ("timeadd", r#""2020-01-02T3:04:05Z", "1h""#),
        ("formatdate", r#"var.on ? "hh'Z'" : "hh", var.t"#),
        ("fileset", r#"".", "[!a]*""#),
        ("templatefile", r#""a.tpl", { "a b" = 1 }"#),
        ("jsonencode", r#"{ a = "\u0008" }"#),
        ("coalesce", r#"var.ports, ["all"]"#),
        ("substr", "var.arguments..."),
        ("yamldecode", r#""a: 1_000""#),
    ] {
        let text = local(&format!("{function}({arguments})"))
            + "variable \"ports\" {\n  type = list(number)\n}\n";
        let found = said(
            &applied("0.12.31", "tofu", &[("main.tf", &text)]).propose(),
            CHANGED,
            Resolution::Manual,
        );
        assert!(
            found.len() == 1 && found[0].starts_with("2: ") && found[0].contains(function),
            "{function}: {found:?}"
        );
    }
}

#[test]
fn yaml_is_edited_only_if_nothing_else_reads_it() {
    let (decode, yaml) = (
        r#"yamldecode(file("${path.module}/a.yaml"))"#,
        "a: 1\r\nb: 1_000\r\nc: 0x10\r\n",
    );
    let case = |version, expr: &str| {
        applied(
            version,
            "1.15",
            &[("main.tf", &local(expr)), ("a.yaml", yaml)],
        )
    };
    for (version, result) in [
        ("0.12.31", "a: 1\r\nb: 1000\r\nc: \"0x10\"\r\n"),
        ("1.9.8", "a: 1\r\nb: 1000\r\nc: 0x10\r\n"),
        ("1.10.0", yaml),
    ] {
        let mut case = case(version, decode);
        case.rewrite();
        assert_eq!(case.read("a.yaml"), result);
    }
    for expr in [
        &format!(r#"[{decode}, filemd5("a.yaml")]"#),
        r#"[for name in fileset(path.module, "*.yaml") : yamldecode(file("${path.module}/${name}"))]"#,
    ] {
        assert_eq!(
            lines_of(&case("0.12.31", expr), CHANGED, Resolution::Manual),
            [2, 3],
            "{expr}"
        );
    }
    assert_eq!(
        lines_of(
            &case("0.12.31", "yamldecode(var.text)"),
            CHANGED,
            Resolution::Note
        ),
        [2]
    );
    let mut inline = case(
        "0.12.31",
        "yamldecode(<<-E\n    a: ${var.a}\n    b: 1_0\n  E\n  )",
    );
    inline.rewrite();
    assert!(inline.read("main.tf").contains("b: 10\n"));
}

#[test]
fn a_template_of_the_replaced_provider_keeps_that_providers_substr() {
    let text = "data \"template_file\" \"a\" {\n  template = file(\"a.tpl\")\n}\n";
    let mut case = applied(
        "1.15.5",
        "1.15",
        &[("main.tf", text), ("a.tpl", "a${substr(\"bc\", 1, 0)}")],
    );
    case.upgrades
        .named
        .insert("template".into(), "latest".parse().unwrap());
    case.rewrite();
    assert_eq!(case.read("a.tpl"), "a${substr(\"bc\", 1, -1)}");
}

fn resource(body: &str) -> String {
    format!("resource \"a_b\" \"c\" {{\n  {body}\n}}\n")
}

#[test]
fn a_steady_part_of_the_time_is_planned_from_1_5_on_and_a_finding_before() {
    for expr in [
        "substr(timestamp(), 0, 10)",
        r#"element(split("-", timeadd(timestamp(), "1h")), 0)"#,
        r#"replace(timestamp(), "/T.*/", "")"#,
        r#"md5(substr(replace(timestamp(), "-", ""), 0, 6))"#,
        r#"lookup(map("a", "b", "made", timestamp()), "a")"#,
    ] {
        let text = resource(&format!("name = \"${{{expr}}}\""));
        let case = Case::new("1.4", &[("main.tf", &text)]);
        assert_eq!(
            lines_of(&case, "planned-timestamp", Resolution::Manual),
            [2],
            "{expr}"
        );
        let mut case = Case::new("1.5", &[("main.tf", &text)]);
        case.rewrite();
        assert!(case.read("main.tf").contains("plantimestamp()"), "{expr}");
    }
}

#[test]
fn a_time_that_no_plan_needs_is_left_alone() {
    for body in [
        r#"name = "${timestamp()}""#,
        r#"name = "a-${replace(timestamp(), "/[-:]/", "")}""#,
        r#"name = "${join("", split(":", timestamp()))}""#,
        r#"name = "${replace(timestamp(), "/[^0-9]/", "")}""#,
        "name = \"${local.now != \"\" ? local.now : \"a\"}\"\n}\nlocals {\n  now = \"a-${timestamp()}\"",
        r#"name = "${substr(md5(timestamp()), 0, 8)}${substr(uuid(), 0, 8)}""#,
        r#"tags = "${merge(map("a", "b"), map("made", timestamp()))}""#,
        r#"count = "${length(list(timestamp()))}""#,
        "name = \"${substr(timestamp(), 0, 4)}\"\n  lifecycle {\n    ignore_changes = [\"name\"]\n  }",
        "provisioner \"local-exec\" {\n    command = \"${substr(timestamp(), 0, 4)}\"\n  }",
    ] {
        for target in ["0.12", "1.15"] {
            let proposal = Case::new(target, &[("main.tf", &resource(body))]).propose();
            assert!(
                proposal
                    .findings
                    .iter()
                    .all(|finding| finding.rule.name != "planned-timestamp"),
                "{body}"
            );
        }
    }
}

#[test]
fn a_child_that_gets_plantimestamp_requires_1_5() {
    let main_tf = "module \"m\" {\n  source = \"./m\"\n}\n".to_owned()
        + &resource(r#"name = "${substr(module.m.now, 0, 4)}""#);
    let child = "output \"now\" {\n  value = \"${timestamp()}\"\n}\n";
    let mut case = Case::new("1.15", &[("main.tf", &main_tf), ("m/main.tf", child)]);
    case.rewrite();
    assert!(case.read("m/main.tf").contains("plantimestamp()"));
    assert!(case.read("m/versions.tf").contains("\">= 1.5\""));
}

#[test]
fn only_a_call_that_fails_without_instances_waits_for_one() {
    for (count, expr, is_guarded) in [
        ("0", r#"file("absent")"#, true),
        (
            "${var.none}",
            r#"file("${path.module}/${local.name}.absent")"#,
            true,
        ),
        (
            "${length(var.two)}",
            r#"filemd5("~/absent/for/sure")"#,
            true,
        ),
        ("0", "file(local.absent)", true),
        ("0", "file(local.present)", false),
        ("0", r#"file("keys/${terraform.workspace}.pub")"#, true),
        ("0", r#"cidrsubnet("10.0.0.0/24", 2, 4)"#, true),
        ("0", r#"cidrsubnet("010.0.0.0/24", 2, 3)"#, false),
        ("1", r#"file("absent")"#, false),
        ("${var.two}", r#"file("absent")"#, false),
        ("0", "file(var.two)", false),
        ("0", r#"file("${path.module}/${local.name}.txt")"#, false),
        ("0", r#"filemd5("files/binary")"#, false),
    ] {
        let text = resource(&format!("count = \"{count}\"\n  name = \"${{{expr}}}\""));
        let others = "variable \"none\" {\n  default = 0\n}\nvariable \"two\" {\n  default = 2\n}\nlocals {\n  name = \"a\"\n  absent = \"${path.module}/absent\"\n  present = \"${path.module}/a.txt\"\n}\n";
        let mut case = Case::new(
            "0.12",
            &[("main.tf", &text), ("other.tf", others), ("a.txt", "")],
        );
        case.write("files/binary", [0xff]);
        case.rewrite();
        assert_eq!(
            case.read("main.tf").contains("count.index < 0"),
            is_guarded,
            "{count} {expr}"
        );
    }
}

#[test]
fn a_negative_host_is_a_finding_in_a_large_ipv6_network() {
    for (arguments, manual, notes) in [
        (r#""fd00::/64", -2"#, 1, 0),
        ("cidrsubnet(var.six, 8, 1), var.last", 1, 0),
        ("aws_vpc.a.ipv6_cidr_block, -1", 1, 0),
        ("var.any, -1", 0, 1),
        (r#""fd00::/65", -2"#, 0, 0),
        ("var.six, 2", 0, 0),
        (r#""10.0.0.0/8", -2"#, 0, 0),
    ] {
        let text = local(&format!("\"${{cidrhost({arguments})}}\""))
            + "variable \"six\" {\n  default = \"fd00::/48\"\n}\nvariable \"last\" {\n  default = -1\n}\nvariable \"any\" {}\n";
        let case = Case::new("0.12", &[("main.tf", &text)]);
        let count = |fix| lines_of(&case, "address-function", fix).len();
        assert_eq!(
            (count(Resolution::Manual), count(Resolution::Note)),
            (manual, notes),
            "{arguments}"
        );
    }
}
