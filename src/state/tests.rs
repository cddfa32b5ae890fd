use std::assert_matches;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::version::Version;

fn parse(value: &Value) -> State {
    State::parse(value.to_string().as_bytes()).unwrap()
}

fn written(state: &State) -> Value {
    serde_json::from_slice(&state.to_json()).unwrap()
}

fn entry(id: &str, provider: &str, depends_on: &[&str]) -> Value {
    json!({"type": "random_id", "depends_on": depends_on, "provider": provider, "deposed": [], "future": 1,
           "primary": {"id": id, "attributes": {"id": id}, "meta": {"schema_version": "2"}, "tainted": false}})
}

fn format3(modules: Value) -> Value {
    json!({"version": 3, "terraform_version": "0.11.14", "serial": 4, "lineage": "l", "modules": modules})
}

fn moves(resources: &[(&str, &str)], modules: &[(&str, &str)]) -> Moves {
    Moves {
        resources: resources
            .iter()
            .map(|(from, to)| (from.parse().unwrap(), to.parse().unwrap()))
            .collect(),
        modules: modules
            .iter()
            .map(|(from, to)| (from.parse().unwrap(), to.parse().unwrap()))
            .collect(),
        ..Moves::default()
    }
}

#[test]
fn a_move_keeps_indexes_and_leaves_namesakes_alone() {
    let stack = |name: &str| {
        let counted = format!("random_id.{name}.*");
        format3(json!([
            {"path": ["root"], "resources": {
                format!("random_id.{name}.0"): entry("a", "provider.random", &[]),
                format!("random_id.{name}.2"): entry("b", "provider.random", &[]),
                "data.random_id.1": entry("c", "provider.random", &[&counted, "data.random_id.1", "local.1"]),
            }},
            {"path": ["root", "m"], "resources": {"random_id.1": entry("d", "provider.random", &["random_id.1"])}},
        ]))
    };
    let moved = parse(&stack("1"))
        .moved(&moves(&[("random_id.1", "random_id.one")], &[]))
        .unwrap();
    assert_eq!(written(&moved), stack("one"));
}

#[test]
fn a_module_takes_its_children_providers_and_dependents_along() {
    let stack = |name: &str| {
        let provider = format!("module.{name}.provider.random.zone.a");
        format3(json!([
            {"path": ["root"], "resources": {"random_id.x": entry("a", "", &[&format!("module.{name}")])}},
            {"path": ["root", name], "resources": {}, "outputs": {"o": {"value": "v"}}},
            {"path": ["root", name, "inner"], "resources": {"random_id.y": entry("b", &provider, &[])}},
        ]))
    };
    let moved = parse(&stack("3tier"))
        .moved(&moves(&[], &[("module.3tier", "module.tier")]))
        .unwrap();
    assert_eq!(written(&moved), stack("tier"));
}

#[test]
fn format_4_moves_keys_deposed_objects_and_dependencies() {
    let resource = |name: &str, instances: Value| json!({"mode": "managed", "type": "t_x", "name": name, "provider": "provider.t", "instances": instances});
    let state = parse(
        &json!({"version": 4, "serial": 1, "lineage": "l", "resources": [
            resource("1a", json!([{"attributes": {"id": "a"}}, {"deposed": "00", "attributes": {"id": "old"}}])),
            resource("z", json!([{"attributes": {"id": "z"}, "dependencies": ["t_x.1a"]}])),
        ]}),
    );
    let after = written(
        &state
            .moved(&moves(&[("t_x.1a", "module.m.t_x.a[\"k\"]")], &[]))
            .unwrap(),
    );
    assert_eq!(
        after["resources"][0]["instances"][0]["dependencies"],
        json!(["module.m.t_x.a"])
    );
    assert_eq!(after["resources"][1]["each"], "map");
    assert_eq!(
        after["resources"][1]["instances"],
        json!([{"index_key": "k", "attributes": {"id": "a"}},
               {"index_key": "k", "deposed": "00", "attributes": {"id": "old"}}])
    );
}

#[test]
fn moves_that_would_lose_an_object_are_refused() {
    let resources =
        json!({"random_id.a": entry("a", "", &[]), "random_id.b.0": entry("b", "", &[])});
    let state = parse(&format3(
        json!([{"path": ["root"], "resources": resources}]),
    ));
    let refused = |to| {
        state
            .moved(&moves(&[("random_id.a", to)], &[]))
            .unwrap_err()
    };
    assert_matches!(refused("random_id.b"), MoveError::Collision { .. });
    assert_matches!(refused("random_pet.a"), MoveError::OtherType { .. });
    assert_matches!(refused("random_id.c[\"k\"]"), MoveError::KeyNeedsFormat4(_));
}

#[test]
fn a_changed_or_missing_object_is_noticed() {
    let with = |resources| {
        parse(&format3(
            json!([{"path": ["root"], "resources": resources}]),
        ))
    };
    let state = with(json!({"random_id.a": entry("a", "", &[])}));
    for other in [
        with(json!({})),
        with(json!({"random_id.a": entry("b", "", &[])})),
    ] {
        assert_eq!(
            state
                .first_lost(&Moves::default(), &other)
                .unwrap()
                .to_string(),
            "random_id.a"
        );
        assert_ne!(state.fingerprint(), other.fingerprint());
    }
    assert_eq!(
        state.fingerprint(),
        state.clone().with_position("other", 9).fingerprint()
    );
    assert_ne!(
        state.fingerprint(),
        state.with_writer(Version::new(0, 12, 31)).fingerprint()
    );
}

#[test]
fn bad_files_name_their_cause_and_quote_no_value() {
    let deep = "[".repeat(100_000);
    for (bytes, cause) in [
        (&br#"{"version": 3, "modules": [{"#[..], "cut short"),
        (b"\xEF\xBB\xBF{}", "byte-order mark"),
        (
            br#"{"version": 3, "serial": "7"}"#,
            "its `serial` has another type",
        ),
        (b"\xFF\xFE{\0", "UTF-16"),
        (br#"{"name": "package"}"#, "not a Terraform state"),
        (br#"{"version": 3, "sources": []}"#, "not a Terraform state"),
        (
            br#"{"version": 3, "modules": "hunter2"}"#,
            "not a Terraform state",
        ),
        (br#"{"version": 2}"#, "only Terraform 0.11"),
        (br#"{"version": 5}"#, "newer"),
        (deep.as_bytes(), "nested deeper"),
    ] {
        let message = State::parse(bytes).unwrap_err().to_string();
        assert!(
            message.contains(cause) && !message.contains("hunter2"),
            "{message}"
        );
    }
}

#[test]
fn provider_strings_of_every_age_are_read() {
    for (text, printed) in [
        ("", "provider.aws"),
        ("aws.west", "provider.aws.west"),
        (
            "module.1m.module.n.provider.aws.zone.a",
            "module.1m.module.n.provider.aws.zone.a",
        ),
        (
            r#"module.m.provider["h.io/ns/aws"].west"#,
            r#"module.m.provider["h.io/ns/aws"].west"#,
        ),
    ] {
        let provider = ProviderRef::parse(text, "aws_vpc");
        assert_eq!(
            (provider.to_string().as_str(), provider.short_name()),
            (printed, "aws")
        );
    }
}

const NAMES: [&str; 6] = ["1", "2048", "1-disk", "disk", "data", "module"];

/// Resources as (module, name, count, the name of a dependency), all from a few colliding names.
fn generated(resources: &[(usize, usize, u64, usize)]) -> Value {
    let mut modules = vec![json!({}); NAMES.len() + 1];
    for (number, &(module, name, count, needs)) in resources.iter().enumerate() {
        let provider = NAMES.get(module).map_or("provider.random".into(), |m| {
            format!("module.{m}.provider.random")
        });
        for index in 0..count {
            let needs = format!("random_id.{}.*", NAMES[needs]);
            modules[module][format!("random_id.{}.{}", NAMES[name], index * 2)] =
                entry(&format!("{number}-{index}"), &provider, &[&needs]);
        }
    }
    let path = |index: usize| {
        NAMES
            .get(index)
            .map_or(json!(["root"]), |name| json!(["root", name]))
    };
    format3(
        modules
            .into_iter()
            .enumerate()
            .map(|(i, r)| json!({"path": path(i), "resources": r}))
            .collect(),
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_moves_keep_every_object_and_their_inverse_restores_the_state(
        resources in prop::collection::vec((0..=NAMES.len(), 0..NAMES.len(), 1..4u64, 0..NAMES.len()), 0..20),
        names in Just(NAMES.to_vec()).prop_shuffle(),
        calls in Just(NAMES.to_vec()).prop_shuffle(),
    ) {
        let document = generated(&resources);
        let state = parse(&document);
        let mut forward = Moves::default();
        let call = |name: &str| ModulePath::from_names([name]);
        forward.modules.extend(NAMES.iter().zip(&calls).map(|(from, to)| (call(from), call(to))));
        for module in state.listed_modules() {
            let at = |module: &ModulePath, name: &str| Address {
                module: module.clone(), mode: Mode::Managed, type_name: "random_id".into(), name: name.into(), key: None,
            };
            let new_module = forward.module_destination(module);
            forward.resources.extend(NAMES.iter().zip(&names).map(|(from, to)| (at(module, from), at(&new_module, to))));
        }
        let back = Moves {
            resources: forward.resources.iter().map(|(from, to)| (to.clone(), from.clone())).collect(),
            modules: forward.modules.iter().map(|(from, to)| (to.clone(), from.clone())).collect(),
            ..Moves::default()
        };
        let moved = State::parse(&state.moved(&forward).unwrap().to_json()).unwrap();
        prop_assert_eq!(moved.objects().count(), state.objects().count());
        prop_assert_eq!(state.first_lost(&forward, &moved), None);
        prop_assert_eq!(written(&moved.moved(&back).unwrap()), document);
    }

    #[test]
    fn a_damaged_state_never_panics(at in 0..600usize, length in 0..12usize, filler in r#"[\]\[{}":,0-9a-z.]{0,4}|null"#) {
        let mut text = generated(&[(0, 0, 1, 1), (6, 2, 1, 0)]).to_string();
        text.replace_range(at..at + length, &filler);
        if let Ok(state) = State::parse(text.as_bytes()) {
            prop_assert_eq!(State::parse(&state.to_json()).unwrap().fingerprint(), state.fingerprint());
        }
    }
}
