use super::*;

pub(super) fn state(version: &str, attribute: &str) -> State {
    let entry = format!(
        r#"{{"type": "null_resource", "primary": {{"id": "1", "attributes": {{{attribute}}}}}}}"#
    );
    let modules = format!(r#"[{{"path": ["root"], "resources": {{"null_resource.a": {entry}}}}}]"#);
    let text = format!(
        r#"{{"version": 3, "terraform_version": "{version}", "serial": 1, "lineage": "x", "modules": {modules}}}"#
    );
    State::parse(text.as_bytes()).unwrap()
}

fn deployed(target: &str, files: &[(&str, &str)]) -> Case {
    let offers = vec!["null 2.1.2", "aws 2.70.0", "template 2.2.0", "fastly 0.9.1"];
    Case {
        offers,
        state: Some(state("0.11.14", "")),
        ..Case::new(target, files)
    }
}

#[test]
fn a_rewritten_stack_is_marked_and_pinned() {
    let main =
        "resource \"null_resource\" \"a\" {}\r\n\r\nmodule \"m\" {\r\n  source = \"./m\"\r\n}\r\n";
    let child = "terraform {\n  required_version = \">= 0.9, < 0.14\"\n}\n\nprovider \"template\" {\n  version = \"~> 1.0\"\n}\n\n\
                 provider \"aws\" {\n  version = \"2.46.0\"\n}\n\nprovider \"fastly\" {}\n";
    let mut case = deployed("0.12", &[("main.tf", main), ("m/main.tf", child)]);
    let proposal = case.rewrite();
    let root = "terraform {\n  required_version = \">= 0.12\"\n\n  required_providers {\n    aws      = \"~> 2.70.0\"\n    \
                fastly   = \"~> 0.9.1\"\n    null     = \"~> 2.1.2\"\n    template = \"~> 2.2.0\"\n  }\n}\n";
    assert_eq!(case.read("versions.tf"), root.replace('\n', "\r\n"));
    assert_eq!(
        case.read("m/main.tf"),
        child
            .replace("0.9,", "0.12,")
            .replace("~> 1.0", "~> 2.2")
            .replace("2.46", "2.70")
    );
    assert_eq!(
        said(&proposal, "provider-pin", Resolution::Automatic),
        [
            "6: provider template \"~> 1.0\" is too old: 0.12 needs 2.1.0 or later",
            "10: provider aws \"2.46.0\" excludes 2.70.0, the installed version"
        ]
    );
}

#[test]
fn a_library_is_not_pinned_and_a_0_12_stack_is_not_touched() {
    let main = ("main.tf", "resource \"null_resource\" \"a\" {}\n");
    let mut library = Case {
        state: None,
        ..deployed("0.12", &[main, ("versions.tf", "# Versions")])
    };
    library.rewrite();
    assert_eq!(
        library.read("versions.tf"),
        format!("# Versions\n\n{}", MODERN.1)
    );
    let migrated = Case {
        state: Some(state("0.12.31", "")),
        ..deployed("0.12", &[main, MODERN])
    }
    .propose();
    assert_eq!((migrated.files, migrated.findings), (vec![], vec![]));
}

#[test]
fn a_pin_is_added_unless_the_others_already_exclude_every_later_minor_release() {
    let pinned = |pin: &str| {
        let main = format!("provider \"null\" {{\n  version = \"{pin}\"\n}}\n");
        !said(
            &deployed("0.12", &[("main.tf", &main), MODERN]).propose(),
            "provider-unpinned",
            Resolution::Automatic,
        )
        .is_empty()
    };
    assert!(
        ["~> 2.1", ">= 2.0, != 2.2.0", "< 3.0"]
            .into_iter()
            .all(pinned)
    );
    assert!(
        !["2.1.2", "~> 2.1.0", ">= 2.0, < 2.2"]
            .into_iter()
            .any(pinned)
    );
}

#[test]
fn later_targets_get_sources_in_one_block() {
    let first = "terraform {\n  required_version = \"~> 0.12.0\"\n\n  required_providers {\n    aws = \">= 2.7\"\n  }\n}\n";
    let second = "terraform {\n  required_providers { fastly = { version = \"0.9.1\" } }\n}\n\nresource \"null_resource\" \"a\" {}\n";
    let mut case = deployed("tofu", &[("a.tf", first), ("b.tf", second)]);
    case.rewrite();
    assert_eq!(
        case.read("a.tf"),
        r#"terraform {
  required_version = ">= 1.6"

  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 2.70.0"
    }
    fastly = {
      version = "0.9.1"
      source  = "fastly/fastly"
    }
    null = {
      source  = "hashicorp/null"
      version = "~> 2.1.2"
    }
  }
}
"#
    );
    assert_eq!(
        case.read("b.tf"),
        "terraform {\n}\n\nresource \"null_resource\" \"a\" {}\n"
    );
}

#[test]
fn json_settings_are_completed_in_place() {
    let text =
        r#"{"terraform": {"required_providers": {"aws": "~> 2.7"}}, "provider": {"acme": {}}}"#;
    let mut case = deployed("0.13", &[("main.tf.json", text)]);
    let asked = said(&case.propose(), "provider-source", Resolution::Manual);
    assert_eq!(
        asked,
        ["1: from 0.13 this module has to say where provider acme comes from"]
    );
    let subjects: Vec<_> = case
        .propose()
        .findings
        .into_iter()
        .filter_map(|finding| finding.subject)
        .collect();
    assert_eq!(subjects, [Subject::ProviderWithoutSource("acme".into())]);
    case.decisions
        .provider_sources
        .insert("acme".into(), "example/acme".into());
    case.rewrite();
    let after: serde_json::Value = case.read("main.tf.json").parse().unwrap();
    let expected = serde_json::json!({"aws": {"source": "hashicorp/aws", "version": "~> 2.70.0"}, "acme": {"source": "example/acme"}});
    assert_eq!(after["terraform"]["required_providers"], expected);
}

#[test]
fn a_providers_breaking_changes_are_named_with_their_lines() {
    let text = "provider \"aws\" {\n  version = \"~> 1.21\"\n}\n\nresource \"aws_route53_zone\" \"z\" {\n  vpc_id = \"v\"\n}\n\n\
                resource \"aws_lambda_function\" \"f\" {\n  reserved_concurrent_executions = 0\n}\n";
    let proposal = Case::new("0.12", &[("main.tf", text)]).propose();
    let removed = "6: aws_route53_zone.z: release 2.0.0 of its provider removed vpc_id";
    assert_eq!(
        said(&proposal, "provider-breaking-change", Resolution::Manual),
        [removed]
    );
    assert_eq!(
        said(&proposal, "provider-breaking-change", Resolution::Note).len(),
        1
    );
    let missing = proposal
        .findings
        .iter()
        .find(|finding| finding.rule.name == "provider-version")
        .unwrap();
    assert_eq!(missing.remedy, "Use aws 2.7.0.");
    let current = Case::new("0.12", &[("main.tf", &text.replace("1.21", "2.21"))]).propose();
    assert_eq!(
        said(&current, "provider-breaking-change", Resolution::Note),
        [""; 0]
    );
}

#[test]
fn pins_leave_provider_blocks_where_they_are_rejected() {
    let main = "provider \"terraform\" {\n  version = \"~> 1.0\"\n}\n\nprovider \"aws\" {\n  version = \"~> 2.7\"\n\n  region = \"r\"\n}\n\n\
                provider \"aws\" {\n  alias   = \"b\"\n  version = \"!= 2.8.0\"\n}\n";
    let mut case = Case {
        state: None,
        ..deployed("1.15", &[("main.tf", main)])
    };
    case.rewrite();
    let bare = "provider \"terraform\" {}\n\nprovider \"aws\" {\n  region = \"r\"\n}\n\nprovider \"aws\" {\n  alias = \"b\"\n}\n";
    assert_eq!(case.read("main.tf"), bare);
    assert!(
        case.read("versions.tf")
            .contains("source  = \"hashicorp/aws\"\n      version = \"~> 2.7, != 2.8.0\"\n")
    );
}
