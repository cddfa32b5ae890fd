use super::*;
use crate::plan::explain::Lock;

fn explained(name: &str) -> Failure {
    explain(&fixture(&format!("errors/{name}.txt")))
}

#[test]
fn each_version_s_spelling_gives_the_same_kind() {
    let all = &["0.11", "0.12", "1.15"][..];
    let random = || "random".to_owned();
    for (name, versions, kind) in [
        (
            "missing-variable",
            all,
            FailureKind::MissingVariables(vec!["region".into(), "db-name".into()]),
        ),
        ("newer-state", all, FailureKind::NewerState("1.99.0".into())),
        ("required-version", all, FailureKind::RequiredVersion),
        (
            "prevent-destroy",
            &["0.11"],
            FailureKind::PreventDestroy("random_id.disk".into()),
        ),
        (
            "prevent-destroy",
            &["0.12", "1.15"],
            FailureKind::PreventDestroy("random_id.disk[0]".into()),
        ),
        ("credentials", &["0.11", "0.12"], FailureKind::Credentials),
        (
            "incompatible-plugin",
            &["0.12"],
            FailureKind::IncompatiblePlugin(Some("template".into())),
        ),
        (
            "legacy-provider",
            &["1.15"],
            FailureKind::LegacyProviderAddress(random()),
        ),
        (
            "no-provider",
            &["0.11", "0.12"],
            FailureKind::MissingProvider(random()),
        ),
        (
            "no-provider",
            &["1.15"],
            FailureKind::MissingProvider("registry.terraform.io/hashicorp/random".into()),
        ),
        (
            "no-provider-init",
            &["0.11"],
            FailureKind::MissingProvider(random()),
        ),
        (
            "no-provider-init",
            &["1.15"],
            FailureKind::MissingProvider("hashicorp/random".into()),
        ),
        ("missing-file", &["0.11", "0.12"], FailureKind::Other),
        ("no-pem", &["0.11", "0.12"], FailureKind::Other),
    ] {
        for version in versions {
            let failure = explained(&format!("{name}-{version}"));
            assert_eq!(failure.kind, kind, "{name} {version}");
            assert!(
                failure.cause.is_some() && failure.remedy.is_some(),
                "{name} {version}"
            );
            assert_eq!(failure.without_refresh, name == "no-pem");
        }
    }
}

#[test]
fn a_lock_gives_its_holder_and_age() {
    for version in ["0.11", "1.15"] {
        let failure = explained(&format!("lock-{version}"));
        let lock = Lock {
            id: Some("9c2f6f1e-0b1a-4c52-8d3e-5a7b1c9d0e2f".into()),
            who: Some("ana@build-7".into()),
            operation: Some("apply".into()),
            created: Some("2020-03-04T10:15:30.123456789Z".parse().unwrap()),
        };
        assert_eq!(failure.kind, FailureKind::Locked(lock));
        assert!(!failure.summary.contains("-lock=false"));
        let cause = failure.cause.unwrap();
        assert!(
            cause.contains("by ana@build-7 (apply) for ") && cause.contains(" days"),
            "{cause}"
        );
    }
}

#[test]
fn an_unknown_error_keeps_terraform_s_words_and_place() {
    let modern = explained("syntax-0.12");
    let words = "main.tf:5: Invalid expression. Expected the start of an expression, but found an invalid expression token.";
    assert_eq!((modern.summary.as_str(), modern.cause), (words, None));
    assert_eq!(
        explained("syntax-0.11").location,
        Some(("/stack/main.tf".into(), 5))
    );
    assert_eq!(
        explained("prevent-destroy-0.12").location,
        Some(("main.tf".into(), 2))
    );
    assert!(
        explained("no-provider-0.11")
            .summary
            .contains("provider.random: no suitable version installed")
    );
    assert_eq!(explain("").summary, "Terraform failed and said nothing");
    assert_eq!(
        explain("╷\n│ Error: Odd\n│\n│ Very.\n╵\n").summary,
        "Odd. Very."
    );
}

#[test]
fn a_signature_that_cannot_be_verified_is_explained() {
    let output = "Error installing provider \"aws\": openpgp: signature made by unknown entity.\n";
    assert_eq!(explain(output).kind, FailureKind::BadSignature);
}

#[test]
fn the_preface_of_a_failed_init_is_not_taken_for_the_error() {
    let failure = explain(
        "Error: Terraform encountered problems during initialisation, including problems\n\
         with the configuration, described below.\n\n\
         Error: Invalid argument name\n\n  on main.tf line 8, in resource \"a\" \"b\":\n   8:   \"c d\" = true\n\n\
         Argument names must not be quoted.\n",
    );
    assert_eq!(
        failure.summary,
        "main.tf:8: Invalid argument name. Argument names must not be quoted."
    );
}

#[test]
fn a_failed_init_keeps_the_reason() {
    for (name, reason) in [
        (
            "checksum-1.15",
            "doesn't match any of the checksums previously",
        ),
        (
            "checksum-tofu",
            "doesn't match any of the checksums previously",
        ),
        ("module-0.11", "does not appear to be a git repository"),
        ("module-0.12", "does not appear to be a git repository"),
        ("module-1.15", "does not appear to be a git repository"),
        ("no-provider-init-0.11", "provider plugins: random"),
        ("no-provider-init-1.15", "hashicorp/random"),
    ] {
        let failure = explained(name);
        assert!(failure.summary.contains(reason), "{name}: {failure}");
        assert!(failure.remedy.is_some(), "{name}");
    }
}

#[test]
fn a_missing_provisioner_is_named_by_its_file() {
    for version in ["0.11", "0.12", "0.13", "1.15"] {
        let cause = explained(&format!("no-provisioner-{version}")).cause;
        assert!(cause.unwrap().contains("terraform-provisioner-mine"));
    }
}

#[test]
fn a_byte_order_mark_is_named_in_place_of_the_help_text_of_0_11() {
    let reason = "invalid value \"terraform.tfvars\" for flag -var-file-default: \
                  Error parsing terraform.tfvars: At 1:1: illegal char";
    let help = "Usage: terraform plan [options] [DIR-OR-PLAN]\n\n  Generates an execution plan for Terraform.\n";
    let failure = explain(&format!("{reason}\n{help}"));
    assert_eq!(failure.summary, reason);
    for failure in [failure, explain(help)] {
        let said = failure.to_string();
        assert!(said.contains("byte-order mark") && !said.contains("Generates"));
    }
}
