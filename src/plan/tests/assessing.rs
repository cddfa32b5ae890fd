use std::collections::{BTreeMap, BTreeSet};

use super::*;
use FilesAuthor::{Rewritten, Unknown, Untouched};

fn row<'a>(assessment: &'a Assessment, address: &str) -> &'a Row {
    assessment
        .rows
        .iter()
        .find(|row| row.subject.to_string() == address)
        .unwrap()
}

fn blockers(assessment: &Assessment, allow: &[&str]) -> Vec<String> {
    let allow: Vec<String> = allow.iter().map(|pattern| (*pattern).to_owned()).collect();
    let allow = Globs::new(&allow);
    let blockers = assessment.rows.iter().filter(|row| !allow.accept(row));
    blockers.map(|row| row.subject.to_string()).collect()
}

fn judged(entries: Vec<Json>, configuration: FilesAuthor) -> Assessment {
    assess(
        &plan_of(entries),
        &Case::with(State::empty()).input(configuration),
    )
}

#[test]
fn the_empty_plan_is_safe() {
    let assessment = assess(&Plan::default(), &Case::new("changes").input(Rewritten));
    assert_eq!(
        (assessment.verdict, assessment.headline.as_str()),
        (Verdict::Safe, "No changes")
    );
}

#[test]
fn volumes_come_first_and_a_renamed_one_is_one_row() {
    let case = Case::new("volumes");
    let assessment = assess(&case.plan("0.12"), &case.generated());
    let rows: Vec<_> = assessment
        .rows
        .iter()
        .map(|r| format!("{}: {} {}", r.risk, r.action, r.subject))
        .collect();
    let expected = [
        "Data at risk: recreate aws_ebs_volume.logs",
        "Data at risk: destroy aws_ebs_volume.scratch",
        "Data at risk: replace aws_ebs_volume.rezoned",
        "Safe: create aws_ebs_volume.untagged",
        "Safe: update aws_security_group.web",
    ];
    assert_eq!(rows, expected);
    assert_eq!(
        assessment.headline,
        "2 volumes would be destroyed and recreated empty, 1 volume destroyed"
    );
    assert_eq!(
        assessment.rows[0]
            .new_address
            .as_ref()
            .map(ToString::to_string)
            .as_deref(),
        Some("aws_ebs_volume.ebs-logs")
    );
    assert!(
        assessment.rows[2]
            .why
            .starts_with("availability_zone cannot change in place")
    );
}

#[test]
fn pairs_that_the_caller_knows_are_one_row_too() {
    let case = Case::new("volumes");
    let same_objects = &[(
        address("aws_ebs_volume.scratch"),
        address("aws_ebs_volume.untagged"),
    )];
    for version in ["0.11", "0.12"] {
        let assessment = assess(
            &case.plan(version),
            &AssessmentInput {
                same_objects,
                ..case.input(Untouched)
            },
        );
        assert_eq!(
            assessment
                .rows
                .iter()
                .filter(|row| row.action == Action::Recreate)
                .count(),
            2,
            "{version}"
        );
        assert_eq!(assessment.rows.len(), 4);
    }
}

#[test]
fn data_needs_its_exact_address_and_the_rest_takes_globs() {
    let case = Case::new("changes");
    let assessment = assess(&case.plan("0.12"), &case.generated());
    assert_eq!(blockers(&assessment, &["*"]), ["random_password.db"]);
    assert_eq!(
        blockers(&assessment, &["**", "random_password.db"]),
        [""; 0]
    );
    let allow = [
        "random_password.db",
        "null_resource.*",
        "*.gone[0]",
        "random_id.replaced[?]",
        "*.gone[01]",
    ];
    assert_eq!(blockers(&assessment, &allow), ["random_id.gone[1]"]);
}

#[test]
fn what_today_plans_too_is_already_planned() {
    for (name, versions) in [
        ("changes", &["0.12", "0.13", "1.15", "tofu"][..]),
        ("volumes", &["0.12"]),
    ] {
        let case = Case::new(name);
        let today = case.plan("0.11");
        for version in versions {
            let assessment = assess(
                &case.plan(version),
                &AssessmentInput {
                    today: Some(&today),
                    ..case.input(Rewritten)
                },
            );
            for row in assessment.rows.iter().filter(|row| row.address().is_some()) {
                assert_eq!(
                    row.cause,
                    ChangeCause::AlreadyPlanned,
                    "{version} {}",
                    row.subject
                );
                assert_eq!(
                    row.risk == Verdict::Safe,
                    !row.action.destroys(),
                    "{version} {}",
                    row.subject
                );
            }
        }
    }
}

#[test]
fn another_change_to_the_same_resource_is_the_migrations() {
    let case = Case::new("volumes");
    let plan = case.plan("0.12");
    let risk = |today: &str, address: &str| {
        let today = Plan::from_text(today, &case.context()).unwrap();
        row(
            &assess(
                &plan,
                &AssessmentInput {
                    today: Some(&today),
                    ..case.input(Rewritten)
                },
            ),
            address,
        )
        .risk
    };
    let today = case.text("0.11");
    let tag = today
        .lines()
        .find(|line| line.contains("tags.Team"))
        .unwrap();
    for edited in [
        today.replace(r#""blue""#, r#""green""#),
        today.replace(r#""22""#, r#""23""#),
        today.replace(tag, ""),
        today.replace(tag, &format!("{tag}\n      tags.Old: \"x\" => \"\"")),
        today.replace(r#""red" => "blue""#, "<sensitive> => <sensitive>"),
    ] {
        assert_eq!(
            risk(&edited, "aws_security_group.web"),
            Verdict::NeedsReview,
            "{edited}"
        );
    }
    assert_eq!(
        risk(
            &today.replace(r#""5""#, r#""6""#),
            "aws_ebs_volume.untagged"
        ),
        Verdict::NeedsReview
    );
    assert_eq!(
        row(
            &assess(&plan, &case.input(Rewritten)),
            "aws_security_group.web"
        )
        .risk,
        Verdict::NeedsReview
    );
}

#[test]
fn a_list_in_another_order_is_another_change() {
    let update = |to: Json| {
        plan_of(vec![entry(
            "a_b.c",
            &["update"],
            json!({"l": []}),
            json!({"l": to}),
        )])
    };
    let (case, today) = (Case::with(State::empty()), update(json!(["x", "y"])));
    let input = AssessmentInput {
        today: Some(&today),
        ..case.input(Rewritten)
    };
    assert_eq!(
        assess(&update(json!(["x", "y"])), &input).verdict,
        Verdict::Safe
    );
    assert_eq!(
        assess(&update(json!(["y", "x"])), &input).verdict,
        Verdict::NeedsReview
    );
}

#[test]
fn todays_addresses_follow_the_renames() {
    let case = Case::new("volumes");
    let today =
        Plan::from_text(&case.text("0.11").replace(".web", ".1web"), &case.context()).unwrap();
    let migrated_address = &|old: &Address| Address {
        name: old.name.replace("1web", "web"),
        ..old.clone()
    };
    let input = AssessmentInput {
        today: Some(&today),
        migrated_address,
        ..case.input(Rewritten)
    };
    assert_eq!(
        row(
            &assess(&case.plan("0.12"), &input),
            "aws_security_group.web"
        )
        .cause,
        ChangeCause::AlreadyPlanned
    );
}

#[test]
fn a_volume_that_vanished_is_data_at_risk() {
    let case = Case::new("volumes");
    let create = entry(
        "aws_ebs_volume.logs[0]",
        &["create"],
        Json::Null,
        json!({"size": 20}),
    );
    let assessment = assess(
        &case.read(&document(vec![create]), "").unwrap(),
        &case.generated(),
    );
    assert_eq!(
        (assessment.verdict, assessment.rows[0].id.as_deref()),
        (Verdict::DataAtRisk, Some("vol-0a71"))
    );
}

#[test]
fn a_volume_that_vanished_under_its_old_name_is_data_at_risk() {
    let case = Case::new("volumes");
    let verdict = |kept: &[&str]| {
        let kept = kept.iter().map(|name| {
            entry(
                &format!("aws_ebs_volume.{name}"),
                &["no-op"],
                json!({}),
                json!({}),
            )
        });
        let create = entry(
            "aws_ebs_volume.journal",
            &["create"],
            Json::Null,
            json!({"size": 20}),
        );
        assess(
            &case
                .read(&document(kept.chain([create]).collect()), "")
                .unwrap(),
            &case.generated(),
        )
        .verdict
    };
    assert_eq!(verdict(&["logs[0]", "scratch", "rezoned"]), Verdict::Safe);
    assert_eq!(verdict(&["scratch", "rezoned"]), Verdict::DataAtRisk);
}

#[test]
fn the_folder_excuses_anything_but_a_loss_of_data() {
    let case = Case::new("changes");
    let folder_only = &BTreeSet::from(["null_resource.copy", "random_password.db"].map(address));
    let assessment = assess(
        &case.plan("0.12"),
        &AssessmentInput {
            folder_only,
            ..case.input(Rewritten)
        },
    );
    let copy = row(&assessment, "null_resource.copy");
    assert_eq!(
        (copy.risk, copy.cause),
        (Verdict::Safe, ChangeCause::RehearsalFolder)
    );
    assert_eq!(
        row(&assessment, "random_password.db").risk,
        Verdict::DataAtRisk
    );
}

#[test]
fn what_is_not_understood_is_never_safe() {
    let one = |at: &str, action: &str| {
        judged(vec![entry(at, &[action], json!({}), json!({}))], Untouched).verdict
    };
    assert_eq!(one("aws_ebs_volume.a", "melt"), Verdict::DataAtRisk);
    assert_eq!(one("aws_route.a", "melt"), Verdict::NeedsReview);
    assert_eq!(one("aws_route.a", "read"), Verdict::NeedsReview);
    assert_eq!(one("aws_ebs_volume.a", "forget"), Verdict::NeedsReview);
    assert_eq!(one("data.aws_ebs_volume.a", "read"), Verdict::Safe);
}

#[test]
fn the_catalogue_covers_versions_endings_and_protected_types() {
    assert_eq!(
        holds("openstack_blockstorage_volume_v3", &[]),
        Some("volume")
    );
    assert_eq!(holds("hcloud_volume", &[]), Some("volume"));
    for harmless in [
        "aws_volume_attachment",
        "aws_s3_bucket_policy",
        "aws_launch_configuration",
        "random_id",
    ] {
        assert_eq!(holds(harmless, &[]), None);
    }
    let case = Case::new("changes");
    let input = AssessmentInput {
        protected: &["random_id".to_owned()],
        ..case.generated()
    };
    assert_eq!(
        row(&assess(&case.plan("0.12"), &input), "random_id.gone[0]").risk,
        Verdict::DataAtRisk
    );
}

#[test]
fn outputs_that_our_rewrite_changed_need_review() {
    let case = Case::new("changes");
    for version in ["0.12", "0.13", "1.15", "tofu"] {
        let outputs = |input: &AssessmentInput| {
            let rows = assess(&case.plan(version), input).rows.into_iter();
            let outputs =
                rows.filter(|row| row.address().is_none() && row.risk == Verdict::NeedsReview);
            outputs
                .map(|r| {
                    format!(
                        "{} {} {}",
                        r.subject, r.attributes[0].before, r.attributes[0].after
                    )
                })
                .collect()
        };
        let changed: Vec<String> = outputs(&case.input(Rewritten));
        assert_eq!(
            changed,
            [
                r#"output.half "3" "3.5""#,
                "output.hidden (sensitive) (sensitive)",
                r#"output.ports "string" "number""#
            ],
            "{version}"
        );
        assert!(outputs(&case.generated()).is_empty());
        let renamed_outputs = &BTreeMap::from([("ports".to_owned(), "half".to_owned())]);
        assert_eq!(
            outputs(&AssessmentInput {
                renamed_outputs,
                ..case.input(Rewritten)
            })
            .len(),
            3
        );
    }
}

#[test]
fn rows_hold_no_secret() {
    let case = Case::new("changes");
    let password = &case
        .state
        .objects()
        .find(|object| object.address.name == "db")
        .unwrap()
        .attributes()["result"];
    for version in ["0.11", "0.12", "0.13", "1.15", "tofu"] {
        let plan = case.plan(version);
        let shown = format!("{plan:?} {:?}", assess(&plan, &case.input(Rewritten)));
        assert!(
            !shown.contains(password) && !shown.contains("hidden-value"),
            "{version}"
        );
    }
}

#[test]
fn only_what_kops_generated_is_trusted_without_a_plan_of_today() {
    let case = Case::with(State::empty());
    let create = entry(
        "aws_route.new",
        &["create"],
        Json::Null,
        json!({"gateway_id": "igw-1"}),
    );
    let plan = case.read(&document(vec![create]), "").unwrap();
    assert_eq!(assess(&plan, &case.generated()).verdict, Verdict::Safe);
    let unknown = assess(&plan, &case.input(Unknown));
    assert_eq!(
        (unknown.verdict, unknown.rows[0].cause),
        (Verdict::NeedsReview, ChangeCause::Unknown)
    );
}

#[test]
fn an_update_of_what_holds_data_needs_review_unless_it_is_of_tags_or_planned_today() {
    let case = Case::with(State::empty());
    let plan = |before: Json, after: Json| {
        let update = entry("aws_cloudwatch_log_group.audit", &["update"], before, after);
        case.read(&document(vec![update]), "").unwrap()
    };
    let shorter = plan(
        json!({"retention_in_days": 3653}),
        json!({"retention_in_days": 1}),
    );
    let assessment = assess(&shorter, &case.generated());
    assert_eq!(assessment.verdict, Verdict::NeedsReview);
    assert_eq!(
        assessment.rows[0].changed_attributes(),
        ["retention_in_days"]
    );
    assert_eq!(
        assess(
            &shorter,
            &AssessmentInput {
                today: Some(&shorter),
                ..case.input(Rewritten)
            }
        )
        .verdict,
        Verdict::Safe
    );

    let tagged = plan(json!({"tags": {"a": "1"}}), json!({"tags": {"a": "2"}}));
    assert_eq!(assess(&tagged, &case.generated()).verdict, Verdict::Safe);
}

/// A state with one object of each of these addresses.
fn state_with(addresses: &[&str]) -> State {
    let resource = |at: &&str| {
        let Address {
            type_name, name, ..
        } = address(at);
        json!({"mode": "managed", "type": type_name, "name": name, "provider": "provider.aws",
               "instances": [{"attributes": {"id": name}}]})
    };
    let state = json!({"version": 4, "terraform_version": "0.12.31", "serial": 1, "lineage": "l",
                       "resources": Vec::from_iter(addresses.iter().map(resource))});
    State::parse(state.to_string().as_bytes()).unwrap()
}

#[test]
fn a_plan_that_misses_most_objects_is_never_safe_and_doubts_the_account() {
    let stored = [
        "aws_vpc.a",
        "aws_vpc.b",
        "aws_ebs_volume.c",
        "aws_vpc.d",
        "local_file.e",
        "local_file.f",
    ];
    let case = Case::with(state_with(&stored));
    let missing = |gone: &[usize]| {
        let create = |at: &usize| entry(stored[*at], &["create"], Json::Null, json!({}));
        let plan = case.read(&document(gone.iter().map(create).collect()), "");
        let input = AssessmentInput {
            named_place: Some("It names a region."),
            ..case.input(Untouched)
        };
        assess(&plan.unwrap(), &input)
    };
    let doubt = "Check the account, region and credentials: the refresh did not find 3 objects, which is most of the state";
    let networks = missing(&[0, 1, 3]);
    assert_eq!(
        (networks.verdict, &*networks.headline),
        (Verdict::NeedsReview, doubt)
    );
    assert!(networks.rows[0].why.ends_with("It names a region."));
    let with_data = missing(&[0, 1, 2]);
    assert_eq!(with_data.verdict, Verdict::DataAtRisk);
    assert_eq!(
        with_data.headline,
        format!("{doubt}. 1 volume would be created again, empty")
    );
    // Half is not most, and local files are in no account.
    assert_eq!(
        missing(&[0, 1, 4, 5]).headline,
        "4 changes, nothing destroyed"
    );
}

#[test]
fn a_destroy_shows_its_attributes_masked() {
    let containers = r#"[{"environment":[{"name":"DB_PASSWORD","value":"made-up-1"}]}]"#;
    let before = json!({"id": "x", "family": "web", "password": "pw", "note": "", "containers": containers,
                        "variable": [{"name": "API_TOKEN", "value": "made-up-2"}]});
    let case = Case::with(State::empty());
    let plan = case.read(
        &document(vec![entry("aws_x.a", &["delete"], before, Json::Null)]),
        "",
    );
    let assessment = assess(&plan.unwrap(), &case.input(Rewritten));
    let attributes = assessment.rows[0].attributes.iter();
    let shown = Vec::from_iter(attributes.map(|it| format!("{} {}", it.path, it.before)));
    let containers = format!(
        "containers {:?}",
        containers.replace("made-up-1", "(sensitive)")
    );
    let expected = [
        &containers,
        "family \"web\"",
        "password (sensitive)",
        "variable.0.name \"API_TOKEN\"",
        "variable.0.value (sensitive)",
    ];
    assert_eq!(shown, expected);
    assert_eq!(assessment.rows[0].distinguishing_attributes(), []);

    let old = Case::new("changes");
    let assessment = assess(&old.plan("0.11"), &old.input(Untouched));
    let mut destroys = assessment
        .rows
        .iter()
        .filter(|row| row.action == Action::Destroy);
    assert!(destroys.any(|row| !row.attributes.is_empty()));
}
