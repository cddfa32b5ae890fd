//! Checks the settings that each binary is given against that binary's own schema of the backend.
//!
//! No `init` here gets as far as a connection. Stand-ins take those of tfuplift, and each real one has a setting that
//! ends it before that.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value, json};

use crate::safety::wrapped;
use crate::support::{Stack, Tf, run};

const BINARIES: [Tf; 5] = [Tf::V0_11, Tf::V0_12, Tf::V0_13, Tf::V1_15, Tf::Tofu];
const UNKNOWN: &str = "no_such_setting";

static REJECTED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"invalid or unknown key: (\w+)|No argument or block type is named "(\w+)"|"(\w+)": \[REMOVED\]"#).unwrap()
});

type Settings = Map<String, Value>;

fn configuration(kind: &str, settings: &Settings) -> String {
    json!({"terraform": [{"backend": [{kind: settings}]}]}).to_string()
}

/// The settings that the real binary rejects by their names.
fn rejected(tf: Tf, kind: &str, settings: &Settings) -> BTreeSet<String> {
    let mut settings = settings.clone();
    // An unknown name would hide the complaint about a removed setting, which only gcs has.
    let (name, complaint) = if kind == "gcs" {
        ("credentials", "credentials")
    } else {
        (UNKNOWN, UNKNOWN)
    };
    settings.insert(name.into(), "not valid".into());
    let stack = Stack::new(&[]);
    stack.write("backend.tf.json", configuration(kind, &settings));
    let said = stack
        .terraform(tf, &["init", "-no-color", "-input=false"])
        .exits(1)
        .text();
    let said = Vec::from_iter(said.split_whitespace()).join(" ");
    let found = REJECTED
        .captures_iter(&said)
        .map(|found| found.extract::<1>().1[0].to_owned());
    let mut names: BTreeSet<String> = found.collect();
    names.remove(UNKNOWN);
    assert!(
        !names.is_empty() || said.contains(complaint),
        "{tf:?}: {said}"
    );
    names
}

/// What tfuplift gives each of [`BINARIES`] for a block with these settings.
fn given(kind: &str, settings: &Settings) -> [Settings; 5] {
    let stack = Stack::new(&[]);
    stack.write("backend.tf.json", configuration(kind, settings));
    let keep = r#"[ "$1" = version ] || { cp backend.tf.json "$0.json"; exit 1; }"#;
    let stand_ins = BINARIES.map(|tf| wrapped(&stack, tf, keep));
    // With an empty home, cache and PATH, tfuplift finds no real binary beside them.
    let empty = stack.sibling("empty").dir().to_owned();
    std::os::unix::fs::symlink(which::which("cp").unwrap(), empty.join("cp")).unwrap();
    let mut command = stack.tfuplift_command("rehearse", &[], &stand_ins);
    command.env_clear().env("CHECKPOINT_DISABLE", "1");
    run(command.envs(["HOME", "PATH"].map(|name| (name, &empty))))
        .exits(1)
        .says("Reaching the");
    stand_ins.map(|path| {
        let file: Value =
            serde_json::from_str(&std::fs::read_to_string(path.with_extension("json")).unwrap())
                .unwrap();
        file["terraform"][0]["backend"][0][kind]
            .as_object()
            .unwrap()
            .clone()
    })
}

/// Each binary takes all that it is given, and loses a setting only if it rejects that, or gets it under a name in
/// `successors`. Returns what they are given.
fn assert_each_gets_its_own(
    kind: &str,
    settings: &Value,
    successors: &[(&str, &str)],
) -> [Settings; 5] {
    let settings = settings.as_object().unwrap();
    let all = given(kind, settings);
    for (tf, own) in BINARIES.into_iter().zip(&all) {
        assert_eq!(rejected(tf, kind, own), [].into(), "{tf:?}");
        let rejected = rejected(tf, kind, settings);
        for name in settings.keys().filter(|name| !own.contains_key(*name)) {
            match successors.iter().find(|(old, _)| old == name) {
                Some((_, new)) => assert!(
                    Value::from(own.clone()).pointer(new).is_some(),
                    "{tf:?} lacks {new}"
                ),
                None => assert!(rejected.contains(name), "{tf:?} takes {name}"),
            }
        }
    }
    all
}

#[test]
fn every_s3_setting_of_0_11() {
    let url = "http://127.0.0.1:1";
    let settings = json!({
        "bucket": "b", "key": "k", "region": "us-east-1", "workspace_key_prefix": "w", "acl": "private", "encrypt": true,
        "kms_key_id": "i", "access_key": "a", "secret_key": "s", "token": "t", "profile": "p", "max_retries": 1,
        "shared_credentials_file": "/dev/null", "lock_table": "locks", "force_path_style": true,
        "endpoint": url, "dynamodb_endpoint": url, "iam_endpoint": url, "sts_endpoint": url,
        "role_arn": "arn:aws:iam::123456789012:role/r", "session_name": "ci", "external_id": "id", "assume_role_policy": "{}",
        "skip_credentials_validation": true, "skip_get_ec2_platforms": true, "skip_metadata_api_check": true,
        "skip_region_validation": true, "skip_requesting_account_id": true,
        // It came in 1.6.
        "skip_s3_checksum": true,
    });
    let successors = [
        ("lock_table", "/dynamodb_table"),
        ("force_path_style", "/use_path_style"),
        ("shared_credentials_file", "/shared_credentials_files/0"),
        ("endpoint", "/endpoints/s3"),
        ("dynamodb_endpoint", "/endpoints/dynamodb"),
        ("iam_endpoint", "/endpoints/iam"),
        ("sts_endpoint", "/endpoints/sts"),
        ("role_arn", "/assume_role/role_arn"),
        ("session_name", "/assume_role/session_name"),
        ("external_id", "/assume_role/external_id"),
        ("assume_role_policy", "/assume_role/policy"),
    ];
    assert_each_gets_its_own("s3", &settings, &successors);
}

#[test]
fn the_role_settings_of_0_13_are_never_dropped() {
    let later = json!({
        "assume_role_duration_seconds": 900, "assume_role_policy_arns": ["arn"], "assume_role_tags": {"a": "b"},
        "assume_role_transitive_tag_keys": ["a"],
    });
    let later = later.as_object().unwrap();
    let mut settings = json!({"bucket": "b", "key": "k", "region": "us-east-1", "role_arn": "arn"});
    let settings = settings.as_object_mut().unwrap();
    settings.extend(later.clone());
    for (tf, own) in BINARIES.into_iter().zip(given("s3", settings)) {
        // Without them, the role would have more rights.
        let is_too_old = matches!(tf, Tf::V0_11 | Tf::V0_12);
        let wanted = later.keys().filter(|_| is_too_old).cloned().collect();
        assert_eq!(rejected(tf, "s3", &own), wanted, "{tf:?}");
    }
}

#[test]
fn every_gcs_setting_of_0_11() {
    let settings = json!({"bucket": "b", "prefix": "p", "credentials": "{}", "encryption_key": "k", "project": "p", "region": "r"});
    assert_each_gets_its_own("gcs", &settings, &[]);
    let with_path = json!({"bucket": "b", "path": "p"});
    for (tf, own) in BINARIES
        .into_iter()
        .zip(given("gcs", with_path.as_object().unwrap()))
    {
        // It names the state, so it is never dropped.
        assert_eq!(
            rejected(tf, "gcs", &own).contains("path"),
            matches!(tf, Tf::V1_15 | Tf::Tofu)
        );
    }
}

#[test]
fn every_azurerm_setting_of_0_11_in_either_spelling() {
    let old = json!({
        "storage_account_name": "s", "container_name": "c", "key": "k", "environment": "public", "access_key": "a",
        "resource_group_name": "g", "arm_client_id": "1", "arm_client_secret": "2", "arm_subscription_id": "3",
        "arm_tenant_id": "4",
    });
    let successors = [
        ("arm_client_id", "/client_id"),
        ("arm_client_secret", "/client_secret"),
        ("arm_subscription_id", "/subscription_id"),
        ("arm_tenant_id", "/tenant_id"),
    ];
    let from_old = assert_each_gets_its_own("azurerm", &old, &successors);
    let new: Settings = serde_json::from_str(&old.to_string().replace("arm_", "")).unwrap();
    assert_eq!(given("azurerm", &new), from_old);
    assert_eq!(
        (&from_old[0], &from_old[3]),
        (old.as_object().unwrap(), &new)
    );
}
