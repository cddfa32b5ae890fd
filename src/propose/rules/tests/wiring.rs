//! Provider configurations between modules: one that is passed over another, and aliases that are inherited.

use serde_json::json;

use super::{Case, MODERN, Resolution, State, said};

const WEST: &str = "provider \"aws\" {\n  alias  = \"west\"\n  region = \"w\"\n}\n";
const OWN: &str = "provider \"aws\" {\n  region = \"own\"\n}\n\n";
const VPC: &str = "resource \"aws_vpc\" \"a\" {}\n";
const PASSED: &str = "aws = aws.west";

fn call(name: &str, source: &str, providers: &str) -> String {
    let map = if providers.is_empty() {
        String::new()
    } else {
        format!("\n  providers = {{\n    {providers}\n  }}\n")
    };
    format!("module \"{name}\" {{\n  source = \"{source}\"\n{map}}}\n")
}

/// A state of 0.12 with an `aws_vpc.a` in each module, and the provider that it records for that.
fn state(entries: &[(&str, &str)]) -> Option<State> {
    let resource = |(module, provider): &(&str, &str)| {
        json!({"module": module, "mode": "managed", "type": "aws_vpc", "name": "a", "provider": provider,
               "instances": [{"attributes": {"id": "1"}}]})
    };
    let resources = Vec::from_iter(entries.iter().map(resource));
    let text =
        json!({"version": 4, "terraform_version": "0.12.31", "resources": resources}).to_string();
    Some(State::parse(text.as_bytes()).unwrap())
}

fn modern(target: &str, calls: &str, child: &str, entries: &[(&str, &str)]) -> Case {
    let files = [
        MODERN,
        ("aws.tf", WEST),
        ("main.tf", calls),
        ("child/main.tf", child),
        ("child/terraform.tf", MODERN.1),
    ];
    let mut case = Case::new(target, &files);
    case.state = state(entries);
    case
}

#[test]
fn the_configuration_that_the_state_records_stays() {
    let (calls, child) = (call("a", "./child", PASSED), format!("{OWN}{VPC}"));
    for target in ["0.12", "1.15"] {
        for (recorded, calls_after, child_after) in [
            ("provider.aws.west", calls.clone(), VPC),
            ("module.a.provider.aws", call("a", "./child", ""), &child),
        ] {
            let mut case = modern(target, &calls, &child, &[("module.a", recorded)]);
            case.rewrite();
            assert_eq!(
                [case.read("main.tf"), case.read("child/main.tf")],
                [&calls_after, child_after]
            );
        }
    }
}

#[test]
fn objects_further_down_are_evidence_and_a_pin_stays() {
    let pinned = "provider \"aws\" {\n  version = \"~> 2.0\"\n}\n";
    let leaf = call("b", "../leaf", "");
    let child = pinned.replace("}\n", "  region  = \"own\"\n}\n") + &leaf;
    let mut case = modern(
        "0.12",
        &call("a", "./child", PASSED),
        &child,
        &[("module.a.module.b", "provider.aws.west")],
    );
    case.write("leaf/main.tf", VPC);
    case.rewrite();
    assert_eq!(case.read("child/main.tf"), format!("{pinned}{leaf}"));
}

#[test]
fn without_one_answer_from_the_states_the_operator_chooses() {
    let (a, west) = (call("a", "./child", PASSED), "provider.aws.west");
    let both = a.clone() + &call("b", "./child", PASSED);
    for (calls, entries, why) in [
        (&a, vec![], "No state"),
        (
            &a,
            vec![("module.a", "provider.aws")],
            "a third configuration",
        ),
        (
            &a,
            vec![
                ("module.a", west),
                ("module.a.module.gone", "module.a.provider.aws"),
            ],
            "different configurations",
        ),
        (
            &(a.clone() + &call("b", "./child", "")),
            vec![("module.a", west)],
            "other uses",
        ),
        (
            &both,
            vec![("module.a", west), ("module.b", "module.b.provider.aws")],
            "other uses",
        ),
    ] {
        let child = format!("{OWN}{VPC}");
        let mut case = modern("0.12", calls, &child, &entries);
        let proposal = case.rewrite();
        let found = Vec::from_iter(
            proposal
                .findings
                .iter()
                .filter(|one| one.fix == Resolution::Manual),
        );
        assert_eq!((found.len(), found[0].location.line()), (1, 5), "{why}");
        assert!(found[0].remedy.contains(why), "{}", found[0].remedy);
        assert_eq!(case.read("child/main.tf"), child);
    }
}

#[test]
fn a_block_that_a_link_shares_is_not_removed() {
    let case = modern(
        "0.12",
        &call("a", "./child", PASSED),
        VPC,
        &[("module.a", "provider.aws.west")],
    );
    case.write("child/aws.tf", OWN);
    std::os::unix::fs::symlink("child/aws.tf", case.root.join("default.tf")).unwrap();
    let proposal = case.propose();
    assert_eq!(
        said(&proposal, "passed-provider", Resolution::Manual).len(),
        1
    );
    assert_eq!(proposal.files, []);
}

#[test]
fn a_proxy_is_no_conflict_and_an_aliased_block_always_won() {
    let calls = call(
        "a",
        "./child",
        "aws      = aws.west\n    aws.west = aws.west",
    );
    let child = format!("provider \"aws\" {{\n  version = \"~> 2.0\"\n}}\n\n{WEST}");
    assert_eq!(modern("0.12", &calls, &child, &[]).propose().files, []);
    let mut case = modern("1.15", &calls, &child, &[]);
    case.rewrite();
    assert_eq!(case.read("main.tf"), call("a", "./child", PASSED));
}

#[test]
fn json_loses_the_settings_or_the_entry() {
    let calls = r#"{"module": {"a": {"source": "./child", "providers": {"aws": "aws.west"}}}}"#;
    let block = r#"{"provider": {"aws": {"region": "own"}}}"#;
    for (recorded, after) in [
        ("provider.aws.west", [calls, r#"{"provider": {"aws": {}}}"#]),
        (
            "module.a.provider.aws",
            [r#"{"module": {"a": {"source": "./child"}}}"#, block],
        ),
    ] {
        let mut case = modern("0.12", "", VPC, &[("module.a", recorded)]);
        case.write("a.tf.json", calls);
        case.write("child/a.tf.json", block);
        case.rewrite();
        assert_eq!(
            [case.read("a.tf.json"), case.read("child/a.tf.json")],
            after
        );
    }
}

fn user(alias: &str) -> String {
    format!("resource \"aws_vpc\" \"a\" {{\n  provider = \"aws.{alias}\"\n}}\n")
}

fn proxy(alias: &str) -> String {
    format!("\nprovider \"aws\" {{\n  alias = \"{alias}\"\n}}\n")
}

/// For 0.11. The root declares `alias`, and only `leaf` uses it.
fn three_levels(target: &str, alias: &str, providers: &str) -> Case {
    Case::new(
        target,
        &[
            ("aws.tf", &(WEST.replace("west", alias) + &proxy("east"))),
            ("main.tf", &call("a", "./middle", providers)),
            ("middle/main.tf", &call("b", "../leaf", "")),
            ("leaf/main.tf", &user(alias)),
        ],
    )
}

#[test]
fn an_alias_is_passed_down_every_level_under_its_new_name() {
    for alias in ["west", "1st"] {
        let mut case = three_levels("0.12", alias, "");
        let proposal = case.rewrite();
        let new = proposal.renames.first().map_or(alias, |rename| &rename.new);
        let entry = format!("aws.{new} = aws.{new}");
        assert_eq!(case.read("main.tf"), call("a", "./middle", &entry));
        assert_eq!(
            case.read("middle/main.tf"),
            call("b", "../leaf", &entry) + &proxy(new)
        );
        assert!(
            case.read("leaf/main.tf")
                .ends_with(&format!("provider = aws.{new}\n}}\n{}", proxy(new)))
        );
        assert!(
            proposal
                .findings
                .iter()
                .all(|one| one.fix != Resolution::Manual)
        );
    }
}

#[test]
fn later_targets_list_the_alias_instead() {
    let mut case = three_levels("1.15", "west", "");
    case.rewrite();
    for module in ["middle", "leaf"] {
        assert!(
            case.read(&format!("{module}/versions.tf"))
                .contains("configuration_aliases = [aws.west]")
        );
        assert!(!case.read(&format!("{module}/main.tf")).contains("alias"));
    }
}

#[test]
fn an_entry_that_0_11_ignored_gets_the_configuration_that_it_used() {
    let mut case = three_levels("0.12", "west", "\"aws.west\" = \"aws.east\"");
    case.rewrite();
    assert_eq!(
        case.read("main.tf"),
        call("a", "./middle", "aws.west = aws.west")
    );

    let mut declared = three_levels("0.12", "west", "\"aws.west\" = \"aws.east\"");
    declared.write("middle/aws.tf", proxy("west"));
    declared.rewrite();
    assert_eq!(
        declared.read("main.tf"),
        call("a", "./middle", "aws.west = aws.east")
    );
}

#[test]
fn an_alias_in_a_modules_own_providers_and_in_json_is_passed_too() {
    let mut case = modern("0.12", "", &call("b", "../leaf", PASSED), &[]);
    case.write("leaf/main.tf", VPC);
    case.write("a.tf.json", r#"{"module": {"a": {"source": "./child"}}}"#);
    case.rewrite();
    let calls: serde_json::Value = serde_json::from_str(&case.read("a.tf.json")).unwrap();
    assert_eq!(
        calls["module"]["a"]["providers"],
        json!({"aws.west": "aws.west"})
    );
    assert!(case.read("child/main.tf").ends_with(&proxy("west")));
}

#[test]
fn an_alias_that_no_caller_declares_gets_no_empty_configuration() {
    let mut case = three_levels("0.12", "west", "");
    case.write("aws.tf", "");
    let found = said(&case.rewrite(), "inherited-alias", Resolution::Manual);
    assert!(found.len() == 1 && found[0].starts_with("2: "), "{found:?}");
    assert!(!case.read("leaf/main.tf").contains("alias"));
}

#[test]
fn a_download_gets_its_part_of_a_fix_once_it_is_vendored() {
    let manifest = r#"{"Modules": [{"Key": "a", "Source": "x/net/aws", "Version": "1.0.0", "Dir": ".terraform/modules/a"}]}"#;
    let mut case = modern(
        "0.12",
        &call("a", "x/net/aws", PASSED),
        "",
        &[("module.a", "provider.aws.west")],
    );
    case.write(".terraform/modules/modules.json", manifest);
    case.write(".terraform/modules/a/terraform.tf", MODERN.1);
    case.write(".terraform/modules/a/main.tf", format!("{OWN}{VPC}"));
    case.write(
        ".terraform/modules/a/west.tf",
        user("west").replace("\"a\"", "\"b\""),
    );
    assert_eq!(
        said(&case.propose(), "passed-provider", Resolution::Manual).len(),
        1
    );

    case.decisions.vendor = true;
    case.rewrite();
    assert!(case.read("main.tf").contains("aws.west = aws.west"));
    assert_eq!(case.read("vendored/aws/main.tf"), VPC);
    assert!(case.read("vendored/aws/west.tf").ends_with(&proxy("west")));
}
