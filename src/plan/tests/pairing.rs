use super::*;
use crate::plan::pairing::model::{Agreement, Ambiguity};

fn listed(pairs: &[Pair]) -> Vec<String> {
    pairs
        .iter()
        .map(|pair| format!("{} {}", pair.from, pair.to))
        .collect()
}

fn destroy(at: &str, mut values: Json) -> Json {
    values["id"] = json!(format!("id-of-{at}"));
    entry(at, &["delete"], values, Json::Null)
}

fn create(at: &str, values: Json) -> Json {
    entry(at, &["create"], Json::Null, values)
}

#[test]
fn matches_follow_references_counts_and_modules() {
    let case = Case::new("renamed");
    for version in ["0.12", "1.15"] {
        let pairing = pair(&case.plan(version));
        let matches = [
            "random_id.disk_a random_id.primary",
            "random_id.disk_b random_id.replica",
            "random_pet.mount_a random_pet.mount_primary",
            "random_pet.mount_b random_pet.mount_replica",
            "random_pet.worker[0] random_pet.node[0]",
            "random_pet.worker[1] random_pet.node[1]",
            "module.old.random_integer.vlan module.new.random_integer.vlan",
        ];
        assert_eq!(listed(&pairing.matches), matches, "{version}");
        assert!(pairing.matches.iter().all(|found| found.differ.is_empty()));
        let evidence = Agreement {
            path: "keepers.n".into(),
            value: Shown::Text("0".into()),
            identifying: true,
        };
        assert_eq!(pairing.matches[0].agree[0], evidence);
        assert_eq!(
            listed(&pairing.suggestions),
            ["random_id.lonely random_id.solo"]
        );
        let [from, to] = [
            ["random_id.apple", "random_id.pear"],
            ["random_id.north", "random_id.south"],
        ];
        assert_eq!(
            pairing.ambiguous,
            [Ambiguity {
                from: from.map(address).into(),
                to: to.map(address).into()
            }]
        );
        // The new seed comes from a resource that is really new. The triggers are unknown as a whole, so
        // that resource has to wait for the next plan.
        let near = pairing
            .near_misses
            .iter()
            .map(|near| format!("{} {}", near.to.name, near.differ[0].path));
        assert_eq!(
            near.collect::<Vec<_>>(),
            ["listener max", "sequence seed"],
            "{version}"
        );
    }
}

#[test]
fn a_volume_needs_more_than_its_size_and_zone() {
    let pairing = pair(&Case::new("volumes").plan("0.12"));
    assert_eq!(
        listed(&pairing.matches),
        ["aws_ebs_volume.logs aws_ebs_volume.ebs-logs"]
    );
    assert_eq!(
        listed(&pairing.suggestions),
        ["aws_ebs_volume.scratch aws_ebs_volume.untagged"]
    );
    let values = json!({"size": 5, "kms_key_id": "key-1", "snapshot_id": "snap-1"});
    let shared = pair(&plan_of(vec![
        destroy("aws_ebs_volume.a", values.clone()),
        create("aws_ebs_volume.b", values),
    ]));
    assert_eq!((shared.matches.len(), shared.suggestions.len()), (0, 1));
}

#[test]
fn a_default_is_no_difference_but_a_dropped_argument_is() {
    let old = json!({"name": "web", "note": "", "list": [], "on": false, "n": 0, "map": null});
    let new = json!({"name": "web", "note": null, "list": null, "on": null, "n": null, "map": {}});
    assert_eq!(
        pair(&plan_of(vec![
            destroy("a_b.old", old),
            create("a_b.new", new.clone())
        ]))
        .matches
        .len(),
        1
    );
    let pairing = pair(&plan_of(vec![
        destroy("a_b.old", json!({"name": "web", "on": true})),
        create("a_b.new", new),
    ]));
    assert_eq!(
        (
            pairing.matches.len(),
            pairing.near_misses[0].differ[0].path.as_str()
        ),
        (0, "on")
    );
}

#[test]
fn one_to_many_is_ambiguous_either_way() {
    let web = || json!({"name": "web"});
    for third in [destroy("a_b.other", web()), create("a_b.other", web())] {
        let pairing = pair(&plan_of(vec![
            destroy("a_b.old", web()),
            create("a_b.new", web()),
            third,
        ]));
        assert_eq!((pairing.matches.len(), pairing.ambiguous.len()), (0, 1));
    }
    let other_type = pair(&plan_of(vec![
        destroy("a_b.old", web()),
        create("a_c.new", web()),
    ]));
    assert_eq!(other_type, Pairing::default());
}

#[test]
fn only_a_value_that_the_provider_computes_may_be_unknown() {
    let matches = |expression: Json| {
        let mut new = create("a_b.new", json!({"name": "web"}));
        new["change"]["after_unknown"]["net"] = json!(true);
        let mut json = document(vec![
            destroy("a_b.old", json!({"name": "web", "net": "n-1"})),
            new,
        ]);
        json["configuration"]["root_module"]["resources"] =
            json!([{"address": "a_b.new", "expressions": expression}]);
        pair(&Case::with(State::empty()).read(&json, "").unwrap())
            .matches
            .len()
    };
    assert_eq!(matches(json!({})), 1);
    assert_eq!(
        matches(json!({"net": {"references": ["var.left_null"]}})),
        1
    );
    assert_eq!(
        matches(json!({"net": {"references": ["local.anything"]}})),
        0
    );
    assert_eq!(matches(json!({"net": {}})), 0);
}

#[test]
fn an_object_is_not_moved_to_another_provider_configuration() {
    let case = Case::new("volumes");
    let mut json = case.json("0.12");
    for block in json["configuration"]["root_module"]["resources"]
        .as_array_mut()
        .unwrap()
    {
        block["provider_config_key"] = json!("aws.other_account");
    }
    let pairing = pair(&case.read(&json, "").unwrap());
    assert!(pairing.matches.is_empty());
    assert_eq!(pairing.near_misses[0].differ[0].path, "provider alias");
}

#[test]
fn two_thousand_pairs_are_found_beside_two_thousand_that_are_ambiguous() {
    let rule =
        |n: usize| json!({"group": format!("sg-{}", n % 40), "port": n / 40, "protocol": "tcp"});
    let entries = (0..2000).flat_map(|n| {
        let twin = || json!({"group": "same"});
        [
            destroy(&format!("a_rule.old[{n}]"), rule(n)),
            create(&format!("a_rule.new[{}]", 1999 - n), rule(n)),
            destroy(&format!("a_rule.twin[{n}]"), twin()),
            create(&format!("a_rule.copy[{n}]"), twin()),
        ]
    });
    let pairing = pair(&plan_of(entries.collect()));
    let expected: Vec<_> = (0..2000)
        .map(|n| format!("a_rule.old[{n}] a_rule.new[{}]", 1999 - n))
        .collect();
    assert_eq!(listed(&pairing.matches), expected);
    assert_eq!(
        (pairing.ambiguous.len(), pairing.ambiguous[0].to.len()),
        (1, 2000)
    );
}
