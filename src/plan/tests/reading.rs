use std::assert_matches;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn find<'a>(plan: &'a Plan, name: &str) -> &'a Change {
    plan.changes
        .iter()
        .find(|change| change.address.name == name)
        .unwrap()
}

#[test]
fn every_version_reads_as_the_same_plan() {
    let case = Case::new("changes");
    let stored = |name: &str| {
        case.state
            .objects()
            .find(|o| o.address.name == name)
            .unwrap()
            .id()
    };
    for version in ["0.11", "0.12", "0.13", "1.15", "tofu"] {
        let plan = case.plan(version);
        let mut actions: Vec<_> = plan
            .changes
            .iter()
            .map(|c| format!("{} {}", c.action, c.address.name))
            .collect();
        actions.sort();
        let expected = "create new, destroy gone, destroy gone, read late, replace copy, replace db, \
                        replace replaced, replace tainted";
        assert_eq!(actions.join(", "), expected, "{version}");
        assert_eq!(find(&plan, "gone").id, stored("gone"), "{version}");
        assert_eq!(
            find(&plan, "db").forcing().collect::<Vec<_>>(),
            ["length"],
            "{version}"
        );
        assert!(
            find(&plan, "tainted").tainted && find(&plan, "tainted").forcing().next().is_none()
        );
        let forcing = AttributeChange {
            path: r#"keepers.zone: "a" => b"#.into(),
            before: Shown::Text("one".into()),
            after: Shown::Text("two\n\"é\" (forces new resource)".into()),
            forces_replacement: true,
        };
        let replaced = find(&plan, "replaced");
        assert_eq!(
            (&replaced.attributes[0], replaced.forcing().count()),
            (&forcing, 1),
            "{version}"
        );
    }
}

#[test]
fn a_destroy_has_its_id_and_size() {
    let case = Case::new("volumes");
    for plan in ["0.11", "0.12"].map(|version| case.plan(version)) {
        let logs = find(&plan, "logs");
        assert_eq!(
            (logs.id.as_deref(), logs.size.as_deref()),
            (Some("vol-0a71"), Some("20 GiB"))
        );
        assert_eq!(
            find(&plan, "rezoned").forcing().collect::<Vec<_>>(),
            ["availability_zone"]
        );
    }
}

#[test]
fn line_ends_make_no_difference() {
    let case = Case::new("changes");
    let plan = Plan::from_text(&case.text("0.11").replace('\n', "\r\n"), &case.context()).unwrap();
    assert_eq!(format!("{plan:?}"), format!("{:?}", case.plan("0.11")));
}

#[test]
fn text_that_is_not_a_whole_plan_is_an_error() {
    let case = Case::new("changes");
    let text = case.text("0.11");
    let read = |text: &str| Plan::from_text(text, &case.context());
    for end in (0..text.trim_end().len()).filter(|end| text.is_char_boundary(*end)) {
        assert!(read(&text[..end]).is_err(), "cut at {end}");
    }
    assert_matches!(
        read(&text.replace("  - random_id.gone[1]\n", "")),
        Err(PlanError::Miscounted { .. })
    );
    assert_matches!(
        read(&text.replace("  - random", "  ! random")),
        Err(PlanError::UnreadableLine(_))
    );
    assert!(read(&case.text("0.12")).is_err());
    let empty = "\nNo changes. Infrastructure is up-to-date.\n";
    assert!(read(empty).unwrap().changes.is_empty());
    assert!(read(&format!("Interrupt received.\n{empty}")).is_err());
    assert_eq!(read(&format!("{empty}{text}")).unwrap().changes.len(), 8);
}

#[test]
fn a_deposed_object_beside_a_replacement_is_a_destroy_of_its_own() {
    let case = Case::new("changes");
    let text = case
        .text("0.11")
        .replace(".copy (new", ".copy (deposed) (new");
    let plan = Plan::from_text(&text, &case.context()).unwrap();
    let copies = plan
        .changes
        .iter()
        .filter(|change| change.address.name == "copy");
    let copies: Vec<_> = copies
        .map(|change| (change.action, change.deposed))
        .collect();
    assert_eq!(copies, [(Action::Destroy, true), (Action::Replace, false)]);
}

#[test]
fn json_that_is_not_a_whole_plan_is_an_error() {
    let case = Case::new("changes");
    let with = |field: &str, value: Json| {
        let mut json = case.json("1.15");
        json[field] = value;
        case.read(&json, &case.text("1.15"))
    };
    assert!(with("format_version", json!("1.9")).is_ok());
    assert_matches!(
        with("format_version", json!("2.0")),
        Err(PlanError::UnknownFormat(_))
    );
    assert_matches!(with("errored", json!(true)), Err(PlanError::Errored));
    assert_matches!(with("complete", json!(false)), Err(PlanError::Errored));
    assert_matches!(
        with("planned_values", Json::Null),
        Err(PlanError::Incomplete)
    );
    assert_matches!(
        with("resource_changes", json!([])),
        Err(PlanError::Miscounted { .. })
    );
    let error = with("resource_changes", json!("hunter2")).unwrap_err();
    assert!(!error.to_string().contains("hunter2"));
    assert!(Plan::from_json(b"", "", &case.context()).is_err());
}

#[test]
fn later_actions_are_read() {
    let mut moved = entry("a_b.moved[0]", &["no-op"], json!({}), json!({}));
    moved["previous_address"] = json!("a_b.moved");
    let mut deposed = entry("a_b.old", &["delete"], json!({"id": "1"}), Json::Null);
    deposed["deposed"] = json!("00000001");
    let plain = |actions: &[&str]| entry("a_b.c", actions, json!({}), json!({}));
    let others = [
        &["no-op"][..],
        &["forget"],
        &["create", "delete"],
        &["melt"],
        &[],
    ]
    .map(plain);
    let plan = plan_of([moved, deposed].into_iter().chain(others).collect());
    let actions: Vec<_> = plan
        .changes
        .iter()
        .map(|change| change.action.to_string())
        .collect();
    assert_eq!(
        actions,
        ["move", "destroy", "forget", "replace", "unknown", "unknown"]
    );
    assert!(plan.changes[1].deposed);
}

#[test]
fn secrets_are_masked_by_schema_mark_name_and_copy() {
    let mut case = Case::with(State::empty());
    let schema = json!({"resource_schemas": {"a_b": {"block": {"block_types": {"login": {
        "nesting_mode": "list", "block": {"attributes": {"pin": {"type": "string", "sensitive": true}}}}}}}}});
    case.schemas.add("a", &schema.to_string()).unwrap();
    let copy = entry(
        "a_b.copy",
        &["create"],
        Json::Null,
        json!({"script": "run marked-value now"}),
    );
    let after = json!({"login": [{"pin": "77"}], "note": "marked-value", "db_password": "x1", "name": "plain"});
    let mut source = entry("a_b.source", &["update"], json!({"note": "y2"}), after);
    source["change"]["after_sensitive"] = json!({"note": true, "login": [{}]});
    let plan = case.read(&document(vec![copy, source]), "").unwrap();
    let shown = format!("{plan:?}");
    assert!(
        ["77", "marked-value", "x1", "y2"]
            .iter()
            .all(|secret| !shown.contains(secret)),
        "{shown}"
    );
    assert!(shown.contains("plain") && shown.contains("run (sensitive) now"));
}

#[test]
fn an_element_added_to_a_list_does_not_show_the_others_as_changed() {
    let (before, after) = (
        json!({"tag": [{"k": "b"}, {"k": "c"}]}),
        json!({"tag": [{"k": "a"}, {"k": "b"}, {"k": "c"}]}),
    );
    let plan = plan_of(vec![entry("a_b.c", &["update"], before, after)]);
    let paths: Vec<_> = plan.changes[0]
        .attributes
        .iter()
        .map(|a| (a.path.as_str(), &a.before))
        .collect();
    assert_eq!(paths, [("tag.0.k", &Shown::Absent)]);
}

#[test]
fn a_cause_inside_a_block_is_found_in_the_text() {
    let text = "  # a_b.c must be replaced\n-/+ resource \"a_b\" \"c\" {\n      ~ zones = [\n          + \"b\",\n        \
                ] # forces replacement\n      ~ disk {\n          ~ label = \"x\" -> \"y\"\n          \
                ~ size  = 1 -> 2 # forces replacement\n        }\n    }\n";
    let before = json!({"disk": [{"label": "x", "size": 1}], "zones": []});
    let after = json!({"disk": [{"label": "y", "size": 2}], "zones": ["b"]});
    let json = document(vec![entry("a_b.c", &["delete", "create"], before, after)]);
    let plan = Case::with(State::empty()).read(&json, text).unwrap();
    assert_eq!(
        plan.changes[0].forcing().collect::<Vec<_>>(),
        ["disk.0.size", "zones.0"]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..Default::default() })]

    #[test]
    fn damaged_text_never_panics_or_loses_a_destroy(
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..40usize, r#"[-+~/<=>"\\ \nxuU0-9:()é]{0,8}|.{0,4}"#), 1..4)
    ) {
        let case = Case::new("changes");
        let mut text: Vec<char> = case.text("0.11").chars().collect();
        for (at, length, new) in edits {
            let at = at.index(text.len());
            text.splice(at..text.len().min(at + length), new.chars());
        }
        let text: String = text.into_iter().collect();
        if let Ok(plan) = Plan::from_text(&text, &case.context()) {
            prop_assert_eq!(plan.changes.iter().filter(|change| change.action.destroys()).count(), 6);
        }
        explain(&text);
    }
}
