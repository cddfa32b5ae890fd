use std::assert_matches;
use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::*;
use crate::config::ModuleGraph;
use crate::config::{LoadOptions, Schemas};
use crate::propose::Decisions;
use crate::propose::providers::ProviderChoices;
use crate::propose::{Inputs, propose};
use crate::state::State;
use crate::version::Release;

/// Entries are `(module names, key, provider)`; an empty key only lists the module.
fn state(entries: &[(&[&str], &str, &str)]) -> State {
    let mut modules: BTreeMap<&[&str], Value> = BTreeMap::from([(&[][..], json!({}))]);
    for (path, key, provider) in entries {
        let resources = modules.entry(path).or_insert(json!({}));
        if !key.is_empty() {
            resources[key] = json!({"provider": provider, "primary": {"id": key}});
        }
    }
    let listed = modules
        .iter()
        .map(|(path, r)| json!({"path": ([&["root"], *path].concat()), "resources": r}));
    State::parse(
        json!({"version": 3, "modules": listed.collect::<Vec<_>>()})
            .to_string()
            .as_bytes(),
    )
    .unwrap()
}

fn moves(
    files: &[(&str, &str)],
    state: &State,
    renames: &[(&str, &str)],
) -> Result<Vec<String>, PairingError> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs_err::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs_err::write(folder.path().join(name), text).unwrap();
    }
    let graph = ModuleGraph::load(&[folder.path().to_owned()], &LoadOptions::default()).unwrap();
    let renames = renames
        .iter()
        .map(|(old, new)| ((*old).into(), (*new).into()))
        .collect();
    let decisions = Decisions {
        renames,
        ..Decisions::default()
    };
    let (schemas, providers, target) = (
        Schemas::default(),
        ProviderChoices::default(),
        Release::V0_12,
    );
    let inputs = Inputs {
        target,
        states: &[],
        backends: &Default::default(),
        schemas: &schemas,
        providers: &providers,
        decisions: &decisions,
    };
    check_decisions(&graph, &[state], &decisions)?;
    let input = MoveInput {
        graph: &graph,
        root: folder.path(),
        proposal: &propose(&graph, &inputs),
        decisions: &decisions,
        earlier_renames: &[],
        target,
    };
    let plan = plan_moves(&input, state)?;
    assert!(!state.moved(&plan.moves).unwrap().has_invalid_names());
    Ok(plan
        .listed
        .iter()
        .map(|listed| {
            format!(
                "{} > {}",
                listed.moved.old_text(),
                listed.moved.new_text().unwrap_or_default()
            )
        })
        .collect())
}

const VOLUME: &str = r#"resource "aws_ebs_volume" "1a" {}"#;

#[test]
fn a_rename_moves_the_resource_in_every_call_of_its_module() {
    let calls = "module \"2nd\" { source = \"./m\" }\nmodule \"b\" { source = \"./m\" }";
    let stored = state(&[
        (&["2nd"], "aws_ebs_volume.1a", ""),
        (&["b"], "aws_ebs_volume.1a.3", ""),
    ]);
    assert_eq!(
        moves(&[("main.tf", calls), ("m/main.tf", VOLUME)], &stored, &[]).unwrap(),
        [
            "module.2nd > module.second",
            "module.2nd.aws_ebs_volume.1a > module.second.aws_ebs_volume.ebs-1a",
            "module.b.aws_ebs_volume.1a > module.b.aws_ebs_volume.ebs-1a",
        ]
    );
}

#[test]
fn what_a_hand_made_move_left_behind_is_repaired() {
    let files = [
        ("main.tf", r#"module "m1" { source = "./m" }"#),
        ("m/main.tf", r#"resource "aws_vpc" "a" {}"#),
    ];
    let stored = state(&[
        (&["m1"], "aws_vpc.a", "module.1m.provider.aws.zone.a"),
        (&["1m"], "", ""),
    ]);
    assert_eq!(
        moves(&files, &stored, &[]).unwrap(),
        [
            "module.1m > ",
            "module.1m.provider.aws.zone.a > module.m1.provider.aws.prefix_zone_a"
        ]
    );
}

#[test]
fn the_operators_pairs_must_name_both_ends() {
    let files = [("main.tf", r#"resource "aws_vpc" "north" {}"#)];
    let stored = state(&[(&[], "aws_vpc.apple", "")]);
    assert!(moves(&files, &stored, &[]).unwrap().is_empty());
    for new in ["north", "aws_vpc.north"] {
        assert_eq!(
            moves(&files, &stored, &[("aws_vpc.apple", new)]).unwrap(),
            ["aws_vpc.apple > aws_vpc.north"]
        );
    }
    assert_matches!(
        moves(&files, &stored, &[("aws_vpc.apple", "south")]),
        Err(PairingError::NoDestination { .. })
    );
    assert_matches!(
        moves(&files, &stored, &[("aws_vpc.aple", "aws_vpc.north")]),
        Err(PairingError::NoSource(_))
    );
    let finished = state(&[(&[], "aws_vpc.north", "")]);
    assert!(
        moves(&files, &finished, &[("aws_vpc.apple", "aws_vpc.north")])
            .unwrap()
            .is_empty()
    );
}

#[test]
fn every_provider_alias_and_module_is_qualified() {
    let stored = state(&[
        (&[], "aws_vpc.a", "provider.aws.west"),
        (&["m"], "github_team.b", "module.m.provider.github"),
        (&[], "data.terraform_remote_state.c", "provider.terraform"),
    ]);
    let sources = |name: &str| {
        [("aws", "hashicorp/aws"), ("github", "Integrations/github")]
            .iter()
            .find(|s| s.0 == name)
            .map(|s| s.1)
    };
    let qualified: Vec<String> = qualified_providers(&stored, Release::Tofu, sources)
        .unwrap()
        .providers
        .into_values()
        .collect();
    assert_eq!(
        qualified,
        [
            r#"module.m.provider["registry.opentofu.org/integrations/github"]"#,
            r#"provider["registry.opentofu.org/hashicorp/aws"].west"#,
            r#"provider["terraform.io/builtin/terraform"]"#,
        ]
    );
    assert_eq!(
        qualified_providers(&stored, Release::Tofu, |_| None).unwrap_err(),
        "aws"
    );
}
