//! Which empty `provider` blocks of a child module can go.

use super::{Case, MODERN, Resolution, State, said};

const EMPTY: &str = "provider \"null\" {}\n";
const ALIASED: &str = "provider \"null\" {\n  alias = \"west\"\n}\n";
const CONFIGURED: &str = "provider \"null\" {\n  setting = 1\n}\n";

fn call(name: &str, source: &str, providers: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"{source}\"\n  providers = {{ {providers} }}\n}}\n")
}

fn upgraded(root: &str, child: &str) -> Case {
    let mut case = Case::new(
        "1.15",
        &[MODERN, ("main.tf", root), ("child/main.tf", child)],
    );
    case.write("child/terraform.tf", MODERN.1);
    case.write("leaf/terraform.tf", MODERN.1);
    case.offers = vec!["null 2.1.2", "null 3.3.0"];
    case.upgrades
        .named
        .insert("null".into(), "3.3.0".parse().unwrap());
    case
}

fn is_removed(case: &Case) -> bool {
    let proposal = case.propose();
    let [removed, kept] = [Resolution::Automatic, Resolution::Note]
        .map(|fix| said(&proposal, "proxy-provider", fix).len());
    assert_eq!(removed + kept, 1);
    removed == 1
}

#[test]
fn a_block_goes_only_where_every_call_keeps_its_configuration() {
    let passing = |providers: &str| call("a", "./child", providers);
    let passes_on = EMPTY.to_owned() + &call("leaf", "../leaf", "null = null");
    for (root, child, goes) in [
        (passing(""), EMPTY, true),
        (passing("") + EMPTY, EMPTY, true),
        (passing("") + CONFIGURED, EMPTY, false),
        (passing("null = null") + CONFIGURED, EMPTY, true),
        (
            passing("null = null") + &call("b", "./child", "") + CONFIGURED,
            EMPTY,
            false,
        ),
        (passing("null.west = null") + CONFIGURED, ALIASED, true),
        (passing(""), ALIASED, false),
        (passing(""), &passes_on, false),
        (passing("null = null") + EMPTY, &passes_on, true),
    ] {
        assert_eq!(is_removed(&upgraded(&root, child)), goes, "{root}{child}");
    }
}

#[test]
fn a_configuration_is_inherited_through_a_module_between() {
    let case = upgraded(&(call("a", "./between", "") + CONFIGURED), EMPTY);
    case.write("between/main.tf", call("b", "../child", ""));
    assert!(!is_removed(&case));
}

#[test]
fn a_resource_that_only_the_state_has_keeps_its_block() {
    let mut case = upgraded(&call("a", "./child", ""), EMPTY);
    let state = r#"{"version": 4, "terraform_version": "0.12.31", "serial": 1, "lineage": "x", "resources": [{
        "module": "module.a", "mode": "managed", "type": "null_resource", "name": "old",
        "provider": "module.a.provider.null", "instances": [{"attributes": {"id": "1"}}]}]}"#;
    case.state = Some(State::parse(state.as_bytes()).unwrap());
    assert!(!is_removed(&case));
    case.write("child/old.tf", "resource \"null_resource\" \"old\" {}\n");
    assert!(is_removed(&case));
}

#[test]
fn comments_and_earlier_aliases_stay() {
    let child = format!("{EMPTY}\nprovider \"null\" {{\n  alias = \"west\" # the replica\n}}\n");
    let mut case = upgraded(
        &(call(
            "a",
            "./child",
            "null = null, null.west = null, null.east = null",
        ) + EMPTY),
        &child,
    );
    let required = "terraform {\n  required_providers {\n    null = {\n      configuration_aliases = [null.east]\n    }\n  }\n}\n";
    case.write("child/versions.tf", required);
    case.rewrite();
    assert_eq!(case.read("child/main.tf"), "# the replica\n");
    assert!(
        case.read("child/versions.tf")
            .contains("= [null.west, null.east]")
    );
}
